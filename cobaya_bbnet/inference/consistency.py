"""Whether a Boltzmann code used the same universe as BBN did, judged from what it reads back."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..conventions import CMB_TEMPERATURE, NEFF_STANDARD
from ..errors import BBNetError


class Universe(NamedTuple):
    ombh2: float
    N_eff: float
    T_cmb: float
    YHe: float

    @classmethod
    def of_bbn(cls, ombh2: float, dNeff: float, YHe: float) -> "Universe":
        return cls(ombh2, NEFF_STANDARD + dNeff, CMB_TEMPERATURE, YHe)

    @classmethod
    def of_camb(cls, params: Any) -> "Universe":
        return cls(params.ombh2, params.N_eff, params.TCMB, params.YHe)

    @classmethod
    def of_class(cls, cosmo: Any) -> "Universe":
        return cls(
            cosmo.omega_b(), cosmo.Neff(), cosmo.T_cmb(), cosmo.get_current_derived_parameters(["YHe"])["YHe"]
        )


# CLASS builds N_eff from rounded inputs, so a small offset is allowed; 3.046 for 3.044 is not.
TOLERANCE = Universe(ombh2=1e-9, N_eff=1e-3, T_cmb=1e-3, YHe=1e-9)
# An offset that changes from point to point, however small, means that the two are not tied.
DRIFT_TOLERANCE = TOLERANCE._replace(N_eff=1e-5)


def require_same_universe(
    code: str,
    readings: Sequence[tuple[Universe, Universe]],
    advice: Mapping[str, str],
    YHe_tolerance: float = TOLERANCE.YHe,
) -> None:
    """`readings` holds, for each point, what BBN used and what the Boltzmann code used."""
    limits = (tolerance._replace(YHe=YHe_tolerance) for tolerance in (TOLERANCE, DRIFT_TOLERANCE))
    faults = []
    for index, (name, largest, drift) in enumerate(zip(Universe._fields, *limits, strict=True)):
        pairs = [(ours[index], theirs[index]) for ours, theirs in readings]
        offsets = [theirs - ours for ours, theirs in pairs]
        if not all(abs(offset) <= largest for offset in offsets) or max(offsets) - min(offsets) > drift:
            ours, theirs = max(pairs, key=lambda pair: abs(pair[1] - pair[0]))
            faults.append(f"{code} used {name} = {theirs:.8g} where BBN has {ours:.8g}. {advice[name]}")
    if faults:
        raise BBNetError(" ".join(faults))
