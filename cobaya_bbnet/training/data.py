"""From run tables to the rows that are fitted, validated on and tested on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..conventions import Array
from ..errors import BBNetError
from ..model.domain import Domain, contains, to_unit_box
from ..runs.run_table import Runs, find_twins, join
from .ratio import smooth

TRAIN, VALIDATION, TEST = range(3)

MIN_RUNS = 20
MAX_RUNS = 50_000
MAX_PAIRS = 1500


class Dataset(NamedTuple):
    """Runs, each assigned to a part of the training."""

    points: Array
    values: Array
    parts: NDArray[np.intp]  # TRAIN, VALIDATION or TEST

    def only(self, rows: NDArray[np.bool_]) -> "Dataset":
        """The runs for which `rows` is true."""
        return Dataset(self.points[rows], self.values[rows], self.parts[rows])


def _random_parts(count: int, proportions: Sequence[int], seed: int) -> NDArray[np.intp]:
    return np.random.default_rng(seed).permutation(np.resize(proportions, count))


def split(points: Array, values: Array, seed: int, what: str = "runs") -> Dataset:
    """The runs at random in the proportions 8:1:1. `what` names them in a message."""
    _require_count(len(points), what)
    return Dataset(points, values, _random_parts(len(points), [TEST, VALIDATION] + [TRAIN] * 8, seed))


def _require_count(count: int, what: str, most: int = MAX_RUNS) -> None:
    if not MIN_RUNS <= count <= most:
        raise BBNetError(f"Training takes {MIN_RUNS} to {most:,} {what}, not {count:,}.")


def corrected(precise: Dataset, points: Array, values: Array, domain: Domain, seed: int) -> Dataset:
    """The cheap runs' `values` times the smoothed ratio precise/cheap. Nothing at a test point takes part."""
    _require_count(len(points), "cheap runs")
    twins = find_twins(domain, points, precise.points)
    paired = twins >= 0
    _require_count(
        paired.sum(), "points run in both modes (generate them with one count and seed)", MAX_PAIRS
    )
    parts = np.where(
        paired, precise.parts[twins], _random_parts(len(points), [VALIDATION] + [TRAIN] * 8, seed)
    )
    points, values, parts, twins = (array[parts != TEST] for array in (points, values, parts, twins))
    paired, unit = twins >= 0, to_unit_box(domain, points)

    def correct(cheap: Array, better: Array) -> Array:
        return cheap * np.exp(smooth(unit[paired], np.log(better[twins[paired]] / cheap[paired]), unit))

    if "ombh2" in domain:  # at one eta10, it follows the mode's Yp
        column = list(domain).index("ombh2")
        points[:, column] = correct(points[:, column], precise.points[:, column])
    return Dataset(points, np.column_stack(list(map(correct, values.T, precise.values.T))), parts)


def unseen_tests(
    precise: Dataset, extra: Sequence[Runs], outputs: Sequence[str], fitted: Array, domain: Domain
) -> tuple[Array, Array, NDArray[np.str_]]:
    """The points, values and spacing of the test runs that lie in the domain and that no fit has seen."""
    held_out = precise.only(precise.parts == TEST)
    parts = [(held_out.points, held_out.values), *(join([runs], list(domain), outputs) for runs in extra)]
    points, values = (np.vstack(side) for side in zip(*parts, strict=True))
    spacings = np.repeat(
        ["", *(runs.settings.get("spacing", "") for runs in extra)], [len(part[0]) for part in parts]
    )
    usable = contains(domain, points) & (find_twins(domain, points, fitted) < 0)
    if not usable.any():
        raise BBNetError("No held-out run lies in the domain, so no error could be measured. Add runs there.")
    return points[usable], values[usable], spacings[usable]
