"""The calls to primat itself. They run in a worker process, whose working directory is private."""

import math
from functools import cache, partial
from pathlib import Path
from typing import Any

from primat.backend import run_bbn
from primat.background import StandardBackground
from primat.config import PRIMATConfig
from primat.plasma import Plasma

from ..model.curves import COLDEST, HOTTEST

# Without cache_dir primat writes into site-packages.
COMMON = {"cache_dir": str(Path.cwd()), "show_progress": False, "use_numba": False}
_RESULTS = {"Yp": "YPBBN", "DH": "DoH", "He3H": "He3oH", "Li7H": "Li7oH"}


@cache
def _background(dNeff: float = 0.0) -> Any:
    """a(T) follows from entropy conservation alone, so the standard background serves every run."""
    config = PRIMATConfig(COMMON | {"numerical_precision": 1e-9, "DeltaNeff": dNeff})
    return StandardBackground(config, Plasma(config))


@cache
def _stiff_density_per_kappa10(temperature: float) -> float:
    """MeV^4 at a photon temperature in MeV: the photons' density at 10 MeV, falling as a^-6."""
    a_of_T = _background().a_of_T
    return math.pi**2 / 15 * 10.0**4 * float(a_of_T(10.0) / a_of_T(temperature)) ** 6


@cache
def _hubble_rate(temperature: float) -> float:
    """The standard rate in 1/s, at a photon temperature in MeV."""
    background = _background()
    # The mean temperature carries the three flavours' energy. Beyond its table it scales with T.
    inside = min(max(temperature, background.cfg.T_end_MeV), background.cfg.T_start_cosmo_MeV)
    neutrinos = float(background.TnuofT(inside)) * temperature / inside
    return float(background.Hubble(temperature, neutrinos, neutrinos, neutrinos))


@cache
def _standard_density(temperature: float) -> float:
    """MeV^4, by the Friedmann equation."""
    config = _background().cfg
    return float(3 * (_hubble_rate(temperature) / config.MeV_to_secm1 * config.Mpl) ** 2 / (8 * math.pi))


@cache
def _place(temperature: float, count: int) -> tuple[int, float]:
    """The node below a temperature in MeV on a curve's grid of `count`, and the way to the next."""
    along = min(max(math.log(temperature / COLDEST) / math.log(HOTTEST / COLDEST), 0.0), 1.0) * (count - 1)
    node = min(int(along), count - 2)
    return node, along - node


def _extra_density(curve: list[float], temperature: float) -> float:
    """The density in MeV^4, positive or negative, that makes H follow `curve`."""
    node, way = _place(temperature, len(curve))
    factor = curve[node] + way * (curve[node + 1] - curve[node])
    return _standard_density(temperature) * (factor * factor - 1)


def standard_history(T: list[float]) -> dict[str, list[float]]:
    """The fields of `Background`, and the density of dNeff = 1, at temperatures `T` in MeV."""
    columns = {
        "T": float,
        "a": _background().a_of_T,
        "rho": _standard_density,
        "H": _hubble_rate,
        "rho_per_dNeff": _background(1.0).plasma.rho_nu_extra,
    }
    return {name: [float(f"{float(at(each)):.9g}") for each in T] for name, at in columns.items()}


def abundances(
    settings: dict[str, Any], tables: dict[str, str], kappa10: float = 0.0, curve: list[float] | None = None
) -> dict[str, float]:
    """One run with primat's `settings`, and the text of the rate `tables` that replace its own.

    `curve` is H / H_standard on a fine, even grid of ln T from `COLDEST` to `HOTTEST`.
    """
    extra = [lambda temperature: kappa10 * _stiff_density_per_kappa10(temperature)]
    if curve:
        extra = [partial(_extra_density, curve)]
    network = {"replaced": tables} if tables else None
    result = run_bbn(COMMON | settings, extra_rho=extra, custom_network=network, force_backend="c")
    return {name: float(result[theirs]) for name, theirs in _RESULTS.items()}
