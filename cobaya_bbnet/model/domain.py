"""The box of inputs in which a model is valid, and the coordinates in which it is smooth."""

import keyword
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..conventions import ABUNDANCES, LATEX, YP_ALIASES, Array, Values, default_label, eta10_per_ombh2
from ..errors import BBNetError, DomainError, NotANumberError, require_choice

# Each input's lowest and highest value, in the order of a model's or a table's columns.
Domain = dict[str, tuple[float, float]]

MAX_INPUTS = 32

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

# Networks see log(input + offset). Radiation vanishes at dNeff = -7.45, and the stiff fluid
# matters from kappa10 of about 300; the offset also keeps kappa10 = 0 inside the domain.
_LOG_OFFSETS = {"ombh2": 0.0, "tau_n": 0.0, "dNeff": 7.45, "kappa10": 300.0}
# Any other input is seen as its logarithm if it is positive and spans more than this factor.
_LOG_SPAN = 10.0
_RESERVED_NAMES = (*ABUNDANCES, "YHe", *YP_ALIASES, "index", "expansion", "self", "state")

# Values that a quantity takes when it is given in another unit or meaning.
_MIX_UPS = {
    "ombh2": [
        (1.0, 3.3, "It may be 100 ombh2: divide by 100."),
        (3.3, 30.0, f"It may be eta10: divide by {eta10_per_ombh2(0.247):.1f}."),
        (1e-10, 3e-9, f"It may be eta: multiply by {1e10 / eta10_per_ombh2(0.247):.4g}."),
    ],
    "tau_n": [
        (1e-3, 1.0, "tau_n is the neutron lifetime in seconds, not the optical depth tau."),
        (10.0, 16.0, "It may be in minutes: tau_n is in seconds."),
        (595.0, 625.0, "It may be the half-life: tau_n is the mean life."),
    ],
    "dNeff": [(2.0, 4.1, "If this is N_eff, subtract 3.044.")],
    "kappa10": [(-30.0, -1e-3, "kappa10 is a ratio of densities, not its logarithm.")],
    "Yp": [(1.0, 100.0, "Yp is a fraction, not a percentage.")],
    **{
        name: [(0.01, 1e4, f"{name} is a plain ratio, never scaled by a power of ten.")]
        for name in ABUNDANCES[1:]
    },
}


class Input(NamedTuple):
    """One input of a model or of a network."""

    name: str
    low: float
    high: float
    log_offset: float | None
    """Networks see log(value + log_offset) or, if this is None, the value itself."""
    label: str
    """LaTeX, without dollar signs."""


def describe_inputs(domain: Domain) -> tuple[Input, ...]:
    """The inputs of `domain`, each with the transform and the label that a new model gives it."""
    return tuple(
        Input(
            name,
            low,
            high,
            _LOG_OFFSETS.get(name, 0.0 if high > _LOG_SPAN * low > 0 else None),
            default_label(name),
        )
        for name, (low, high) in domain.items()
    )


def require_input_names(names: Iterable[str]) -> None:
    """Refuse names that cannot be keywords of `predict`, columns of a table and Cobaya parameters."""
    names = list(names)
    if not 1 <= len(names) <= MAX_INPUTS:
        raise BBNetError(f"A model takes 1 to {MAX_INPUTS} inputs, not {len(names)}.")
    taken = {name.casefold(): name for name in (*_RESERVED_NAMES, *LATEX)}
    for name in names:
        if not (name.isascii() and name.isidentifier()) or keyword.iskeyword(name) or name[0] == "_":
            raise BBNetError(f"{name!r} cannot name an input. Use a Python name that starts with a letter.")
        if name in _RESERVED_NAMES or taken.setdefault(name.casefold(), name) != name:
            raise BBNetError(f"{name!r} cannot name an input: {taken[name.casefold()]!r} has that name.")


def mix_up_hint(name: str, *values: float) -> str:
    """A sentence on units, if one mix-up would explain all of `values`."""
    for low, high, hint in _MIX_UPS.get(name, ()):
        if all(low <= value <= high for value in values):
            return f" {hint}"
    return ""


def outside_error(name: str, value: float, bounds: tuple[float, float], where: str = "") -> DomainError:
    """The error for a `value` outside `bounds`. `where` places it, as in an array."""
    return (NotANumberError if math.isnan(value) else DomainError)(
        f"{name} = {value!r}{where} is outside the valid range [{bounds[0]:g}, {bounds[1]:g}]."
        + mix_up_hint(name, value)
    )


def corners(domain: Domain) -> Array:
    """The lowest and the highest corner, as rows."""
    return np.array(list(domain.values()), dtype=float).T


def within(values: Values, low: Values, high: Values) -> Values:
    """Which values are inside their range, ends included. NaN is not."""
    return (low <= values) & (values <= high)


def contains(domain: Domain, points: Array) -> NDArray[np.bool_]:
    """Which rows of `points` lie in the domain."""
    return np.asarray(within(points, *corners(domain)).all(axis=-1))


def to_features(inputs: Sequence[Input], points: Array) -> Array:
    """`points` (..., inputs) as networks see them."""
    features = np.array(points, dtype=float)
    for column, each in enumerate(inputs):
        if each.log_offset is not None:
            features[..., column] = np.log(features[..., column] + each.log_offset)
    return features


def to_unit_box(domain: Domain, points: Array) -> Array:
    """`points` in the networks' coordinates, scaled so that `domain` runs from 0 to 1."""
    inputs = describe_inputs(domain)
    low, high = to_features(inputs, corners(domain))
    return np.asarray((to_features(inputs, points) - low) / np.where(high > low, high - low, 1.0))


def from_unit_box(domain: Domain, unit: Array) -> Array:
    """The inverse of `to_unit_box`."""
    inputs = describe_inputs(domain)
    low, high = to_features(inputs, corners(domain))
    points = low + unit * (high - low)
    for column, each in enumerate(inputs):
        if each.log_offset is not None:
            points[..., column] = np.exp(points[..., column]) - each.log_offset
    return np.asarray(np.clip(points, *corners(domain)))


def with_ranges(domain: Domain, ranges: Mapping[str, tuple[float, float]]) -> Domain:
    """`domain` with some ranges replaced by a user's, which must make physical sense."""
    for name, (low, high) in ranges.items():
        require_choice("parameter", name, domain)
        if low > high:
            raise BBNetError(f"The range of {name} must run from low to high, not {low:g} to {high:g}.")
        limits = PHYSICAL_LIMITS.get(name, (-math.inf, math.inf))
        for value in (low, high):
            if not (within(value, *limits) and math.isfinite(value)):
                raise outside_error(name, value, limits)
    return domain | dict(ranges)
