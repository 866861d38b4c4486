"""The box of parameters in which a model is valid, and the coordinates in which it is smooth."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..conventions import ABUNDANCES, PARAMETERS, eta10_per_ombh2
from ..errors import BBNetError, DomainError, require_choice

Array = NDArray[np.float64]
Domain = dict[str, tuple[float, float]]

WIDE_DOMAIN: Domain = {
    "ombh2": (0.005, 0.1),
    "tau_n": (865.0, 895.0),
    "dNeff": (-3.0, 7.0),
    "kappa10": (0.0, 1000.0),
}

# Table 1 of the BBNet paper: where analyses live, so errors are quoted for it separately.
PAPER_DOMAIN: Domain = WIDE_DOMAIN | {"tau_n": (875.5, 884.5), "dNeff": (-1.0, 1.0)}

# Past these, a value in a table or a range is a slip and not a cosmology.
PHYSICAL_LIMITS: Domain = {
    "ombh2": (1e-4, 0.9),
    "tau_n": (650.0, 1800.0),
    "dNeff": (-3.044, 100.0),
    "kappa10": (0.0, 1e9),
}

# Networks see log(parameter + offset). Radiation vanishes at dNeff = -7.45, and the stiff fluid
# matters from kappa10 of about 300; the offset also keeps kappa10 = 0 inside the domain.
LOG_OFFSETS = (0.0, 0.0, 7.45, 300.0)

# Values that a parameter takes when it is given in another unit or meaning.
_MIX_UPS = {
    "ombh2": [
        (1.0, 3.3, "It may be 100 ombh2: divide by 100."),
        (3.3, 30.0, f"It may be eta10: divide by {eta10_per_ombh2(0.247):.1f}."),
        (1e-10, 3e-9, f"It may be eta: multiply by {1e10 / eta10_per_ombh2(0.247):.4g}."),
    ],
    "tau_n": [
        (0.0, 1.0, "tau_n is the neutron lifetime in seconds, not the optical depth tau."),
        (10.0, 16.0, "It may be in minutes: tau_n is in seconds."),
        (595.0, 625.0, "It may be the half-life: tau_n is the mean life."),
    ],
    "dNeff": [(3.0, 11.0, "If this is N_eff, subtract 3.044.")],
    "kappa10": [(-30.0, 0.0, "kappa10 is a ratio of densities, not its logarithm.")],
    "Yp": [(1.0, 100.0, "Yp is a fraction, not a percentage.")],
    **{
        name: [(0.01, 1e4, f"{name} is a plain ratio, never scaled by a power of ten.")]
        for name in ABUNDANCES[1:]
    },
}


def mix_up_hint(name: str, value: float) -> str:
    return next((f" {hint}" for low, high, hint in _MIX_UPS.get(name, ()) if low <= value <= high), "")


def outside_error(name: str, value: float, bounds: tuple[float, float], where: str = "") -> DomainError:
    return DomainError(
        f"{name} = {value!r}{where} is outside the valid range [{bounds[0]:g}, {bounds[1]:g}]."
        + mix_up_hint(name, value)
    )


def contains(domain: Domain, points: Array) -> NDArray[np.bool_]:
    """Which rows of `points` lie in the domain. NaN does not."""
    low, high = corners(domain)
    return np.asarray(((points >= low) & (points <= high)).all(axis=-1))


def corners(domain: Domain) -> Array:
    """The lowest and the highest corner, as rows."""
    return np.array([domain[name] for name in PARAMETERS]).T


def to_features(points: Array) -> Array:
    return np.log(points + LOG_OFFSETS)


def to_unit_box(domain: Domain, points: Array) -> Array:
    low, high = to_features(corners(domain))
    return np.asarray((to_features(points) - low) / np.where(high > low, high - low, 1.0))


def from_unit_box(domain: Domain, unit: Array) -> Array:
    low, high = to_features(corners(domain))
    return np.asarray(np.clip(np.exp(low + unit * (high - low)) - LOG_OFFSETS, *corners(domain)))


def with_ranges(domain: Domain, ranges: Mapping[str, tuple[float, float]]) -> Domain:
    """`domain` with some ranges replaced by a user's, which must make physical sense."""
    for name, (low, high) in ranges.items():
        require_choice("parameter", name, PARAMETERS)
        if low > high:
            raise BBNetError(f"The range of {name} must run from low to high, not {low:g} to {high:g}.")
        for value in (low, high):
            if not PHYSICAL_LIMITS[name][0] <= value <= PHYSICAL_LIMITS[name][1]:
                raise outside_error(name, value, PHYSICAL_LIMITS[name])
    return domain | dict(ranges)
