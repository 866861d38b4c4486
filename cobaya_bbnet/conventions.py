"""Names, units and conversions that every other module shares."""

import re
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
# A float, a NumPy array or a torch tensor. Naming the last would import torch.
Values: TypeAlias = Any

# The inputs of the paper's models. Any model's own are in its spec.
PARAMETERS = ("ombh2", "tau_n", "dNeff", "kappa10")
ABUNDANCES: tuple[str, ...] = ("Yp", "DH", "He3H", "Li7H")

# CAMB's names for Yp. Cobaya's stock inputs ask for one or the other.
YP_ALIASES = ("YpBBN", "Y_p")
LATEX = {
    "ombh2": r"\Omega_\mathrm{b} h^2",
    "tau_n": r"\tau_n",
    "dNeff": r"\Delta N_\mathrm{eff}",
    "kappa10": r"\kappa_{10}",
    "xi_e": r"\xi_e",
    "N_eff": r"N_\mathrm{eff}",
    # Cobaya's stock inputs label the mass fraction Y_P.
    "Yp": r"Y_\mathrm{P}^\mathrm{nuc}",
    "DH": r"\mathrm{D/H}",
    "He3H": r"{}^3\mathrm{He/H}",
    "Li7H": r"{}^7\mathrm{Li/H}",
    "YHe": r"Y_\mathrm{He}",
    "YpBBN": r"Y_\mathrm{P}^\mathrm{BBN}",
}

# The twelve reactions that carry the error budget, named reactants__products.
REACTIONS = (
    "n_p__d_g",
    "d_p__He3_g",
    "d_d__He3_n",
    "d_d__t_p",
    "t_p__a_g",
    "t_d__a_n",
    "t_a__Li7_g",
    "He3_n__t_p",
    "He3_d__a_p",
    "He3_a__Be7_g",
    "Be7_n__Li7_p",
    "Li7_p__a_a",
)

# No universe that these solvers describe leaves these ranges, so a value outside is in other units.
PLAUSIBLE = {"Yp": (0.01, 0.9), "DH": (1e-12, 1e-2), "He3H": (1e-8, 1e-3), "Li7H": (1e-13, 1e-6)}

NEFF_STANDARD = 3.044
CMB_TEMPERATURE = 2.7255  # K; it ties ombh2 to the baryon-to-photon ratio

HELIUM_MASS = 4.0026032541
HYDROGEN_MASS = 1.00782503223


# Standard BBN. A model or a table that lacks one of the last three has it at zero.
FIDUCIAL: dict[str, Values] = {"ombh2": 0.02237, "tau_n": 878.4, "dNeff": 0.0, "kappa10": 0.0}
ZERO_IF_ABSENT = {"dNeff": 0.0, "kappa10": 0.0, "xi_e": 0.0}

_MASS_RATIO = 4.0 * HYDROGEN_MASS / HELIUM_MASS
_AS_FLOATS = _MASS_RATIO, 1.0 - _MASS_RATIO
_AS_ARRAYS = tuple(map(np.array, _AS_FLOATS))  # converting a float costs NumPy as much as a short sum


def helium_mass_fraction(Yp: Values) -> Values:
    """YHe, which CAMB and CLASS take, from `Yp` = 4 n_He / n_b, which observers quote."""
    constant, slope = _AS_ARRAYS if type(Yp) is np.ndarray else _AS_FLOATS
    return Yp / (constant + slope * Yp)


def helium_nucleon_fraction(YHe: Values) -> Values:
    """Yp = 4 n_He / n_b, from the mass fraction `YHe`."""
    return _MASS_RATIO * YHe / (1.0 - (1.0 - _MASS_RATIO) * YHe)


def eta10_per_ombh2(Yp: float) -> float:
    """Eq. 2 of the BBNet paper, at a helium fraction `Yp`. Binding lowers the mean mass of a baryon."""
    return 273.3036 * (1.0 + 7.16958e-3 * Yp)


def response_names(abundances: Sequence[str]) -> list[str]:
    """A run table's columns for the change in ln(abundance) per sigma of each rate."""
    return [f"{abundance}:{reaction}" for abundance in abundances for reaction in REACTIONS]


def default_label(name: str) -> str:
    """LaTeX for the parameter `name`: our own label, or else the name set upright."""
    return LATEX.get(name, r"\mathrm{" + re.sub(r"[^A-Za-z0-9_]", "", name).replace("_", r"\_") + "}")
