"""Measured abundances: the data files in this folder, and those that users write inline."""

import json
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from ...conventions import ABUNDANCES
from ...errors import BBNetError, require_choice
from ...model.domain import mix_up_hint

DEFAULT_MEASUREMENTS = ("yp_pdg2025", "dh_pdg2025")

_FOLDER = Path(__file__).parent
_KEYS = ("quantity", "mean", "sigma", "source", "sample")
# Wide of every published value, yet narrow enough to catch percentages and powers of ten.
_BELIEVABLE = {"Yp": (0.15, 0.4), "DH": (3e-6, 2e-4), "He3H": (1e-6, 1e-4), "Li7H": (2e-11, 3e-9)}
_RELATIVE_ERRORS = (1e-6, 0.5)


class Measurement(NamedTuple):
    """A measured abundance. Each sigma applies to predictions on its side of the mean."""

    name: str
    quantity: str
    mean: float
    sigma_below: float
    sigma_above: float
    sample: str | None  # measurements that name one sample share objects


def measurement_names() -> list[str]:
    """The names of the shipped measurements."""
    return sorted(path.stem for path in _FOLDER.glob("*.json"))


def _number(what: str, value: Any) -> float:
    # Text is allowed because PyYAML reads 1e-5 as text.
    try:
        return float(str(value))
    except ValueError:
        raise BBNetError(f"{what} must be a number, not {value!r}.") from None


def checked_error(what: str, value: Any, mean: float, allow_zero: bool = False) -> float:
    """The user's `value` as an absolute error on a quantity near `mean`. `what` names it in a message."""
    error = _number(what, value)
    low, high = (mean * fraction for fraction in _RELATIVE_ERRORS)
    if not (low <= error <= high or (allow_zero and error == 0)):
        raise BBNetError(
            f"{what} is {error:g}, but an error on {mean:g} must lie in [{low:.2g}, {high:.2g}]. "
            "Give it in the units of the value itself, not scaled or as a percentage."
        )
    return error


def load_measurement(entry: Any) -> Measurement:
    """From a name, or from {quantity, mean, sigma}, where sigma may be [below, above]."""
    if isinstance(entry, Mapping):
        name, fields = str(dict(entry)), entry
    else:
        require_choice("measurement", entry, measurement_names())
        name, fields = entry, json.loads((_FOLDER / f"{entry}.json").read_text())
    for key in fields:
        require_choice("key of a measurement", key, _KEYS)
    for key in _KEYS[:3]:
        if key not in fields:
            raise BBNetError(f"The measurement {name} has no {key}.")
    quantity = fields["quantity"]
    require_choice("quantity", quantity, ABUNDANCES)
    mean = _number(f"The mean of {quantity}", fields["mean"])
    low, high = _BELIEVABLE[quantity]
    if not low <= mean <= high:
        raise BBNetError(
            f"A measured {quantity} of {mean:g} is outside [{low:g}, {high:g}], so it is in other units."
            + mix_up_hint(quantity, mean)
        )
    sigma = fields["sigma"]
    sides = sigma if isinstance(sigma, list | tuple) and len(sigma) == 2 else (sigma, sigma)
    below, above = (checked_error(f"The sigma of {quantity}", side, mean) for side in sides)
    if isinstance(entry, Mapping):
        name = (
            f"{quantity} = {mean:g} +{above:g} -{below:g}"
            if above != below
            else f"{quantity} = {mean:g} +- {above:g}"
        )
    return Measurement(name, quantity, mean, below, above, fields.get("sample"))


def as_entries(given: Any) -> list[Any]:
    """The option `measurements` as a list, since users may give one entry alone."""
    entries = [given] if isinstance(given, str | Mapping) else given
    if not isinstance(entries, Sequence) or not entries:
        raise BBNetError(f"measurements must list at least one measurement, not {given!r}.")
    return list(entries)


def load_measurements(entries: Any) -> list[Measurement]:
    """The measurements that a user's `entries` name or spell out. None may be there twice."""
    measurements = [load_measurement(entry) for entry in as_entries(entries)]
    for one, other in combinations(measurements, 2):
        if one._replace(name=other.name, sample=other.sample) == other:
            also = "" if one.name == other.name else f", the second time as {other.name}"
            raise BBNetError(f"The measurement {one.name} is listed twice{also}. Remove one.")
    return measurements


def overlap_warnings(measurements: Sequence[Measurement]) -> list[str]:
    """A sentence for each pair of `measurements` that are not independent."""
    return [
        f"{one.name} and {other.name} share {one.sample}, so treating them as independent overstates "
        "their weight."
        for one, other in combinations(measurements, 2)
        if one.sample and one.sample == other.sample
    ]
