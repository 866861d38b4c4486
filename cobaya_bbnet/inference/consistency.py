"""Whether a Boltzmann code used the same universe as BBN did, judged from what it reads back."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from ..conventions import CMB_TEMPERATURE, NEFF_STANDARD
from ..errors import BBNetError, require_choice


class Universe(NamedTuple):
    """What BBN and the CMB must agree on. `T_cmb` is in kelvin, and `YHe` is the mass fraction."""

    ombh2: float
    N_eff: float
    T_cmb: float
    YHe: float

    @classmethod
    def of_bbn(cls, values: Mapping[str, float]) -> "Universe":
        """From a model's inputs and outputs, by name. What it lacks is NaN, and `dNeff` zero."""
        ombh2, YHe = (values.get(name, float("nan")) for name in ("ombh2", "YHe"))
        return cls(ombh2, NEFF_STANDARD + values.get("dNeff", 0.0), CMB_TEMPERATURE, YHe)

    @classmethod
    def of_camb(cls, params: Any) -> "Universe":
        """From a `CAMBparams`."""
        return cls(params.ombh2, params.N_eff, params.TCMB, params.YHe)

    @classmethod
    def of_class(cls, cosmo: Any) -> "Universe":
        """From a `classy.Class` that has been computed."""
        return cls(
            cosmo.omega_b(), cosmo.Neff(), cosmo.T_cmb(), cosmo.get_current_derived_parameters(["YHe"])["YHe"]
        )


# CLASS builds N_eff from rounded inputs, so a small offset is allowed; 3.046 for 3.044 is not.
TOLERANCE = Universe(ombh2=1e-9, N_eff=1e-3, T_cmb=1e-3, YHe=1e-9)
# An offset that changes from point to point, however small, means that the two are not tied.
DRIFT_TOLERANCE = TOLERANCE._replace(N_eff=1e-5)
# For spectra that took YHe from a table of standard BBN. Those tables differ from ours by up to half of
# this, and Planck's error on YHe is six times it.
STANDARD_YHE_TOLERANCE = 2e-3

NEGATIVE_N_UR = "CLASS rejects a negative N_ur, which would cut the prior"


def checked_names(unchecked: Any) -> list[str]:
    """The option `unchecked` as a list of fields of `Universe`."""
    names = (
        list(unchecked) if isinstance(unchecked, list | tuple) else [] if unchecked is None else [unchecked]
    )
    for name in names:
        require_choice("name in unchecked", name, Universe._fields)
    return names


def require_same_universe(
    code: str,
    readings: Sequence[tuple[Universe, Universe]],
    advice: Mapping[str, str],
    unchecked: Collection[str],
    option: str,
    YHe_tolerance: float = TOLERANCE.YHe,
) -> None:
    """Stop unless the Boltzmann `code` agrees with BBN in all but the `unchecked` names.

    `readings` holds, for each point, what BBN used and what the code used. `advice` has the cure for each
    name, and `option` shows how to leave some names unchecked, as a list {names} or as {bare} words.
    """
    limits = (tolerance._replace(YHe=YHe_tolerance) for tolerance in (TOLERANCE, DRIFT_TOLERANCE))
    faults = {}
    for name, largest, drift in zip(Universe._fields, *limits, strict=True):
        pairs = [(getattr(ours, name), getattr(theirs, name)) for ours, theirs in readings]
        offsets = [theirs - ours for ours, theirs in pairs]
        agrees = all(abs(offset) <= largest for offset in offsets) and max(offsets) - min(offsets) <= drift
        if not agrees and name not in unchecked:
            ours, theirs = max(pairs, key=lambda pair: abs(pair[1] - pair[0]))
            faults[name] = f"{code} used {name} = {theirs:.8g} where BBN has {ours:.8g}. {advice[name]}"
    if faults:
        on_purpose = option.format(names=[*unchecked, *faults], bare=", ".join([*unchecked, *faults]))
        raise BBNetError(f"{' '.join(faults.values())} If your model differs on purpose, {on_purpose}.")
