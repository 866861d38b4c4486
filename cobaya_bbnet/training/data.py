"""From run tables to the rows that are fitted, validated on and tested on."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..conventions import PARAMETERS
from ..errors import BBNetError
from ..model.domain import Array, Domain, contains, to_features, to_unit_box, with_ranges
from ..runs.run_table import Runs, find_twins, join
from .ratio import smooth

TRAIN, VALIDATION, TEST = range(3)

MIN_RUNS = 20
MAX_RUNS = 50_000
MAX_PAIRS = 1500
# A design's outermost runs stop a little short of its faces.
FACE_GAP = 0.02
MAX_CORRELATION = 0.75


class Dataset(NamedTuple):
    points: Array
    values: Array
    parts: NDArray[np.intp]  # TRAIN, VALIDATION or TEST

    def only(self, rows: NDArray[np.bool_]) -> "Dataset":
        return Dataset(self.points[rows], self.values[rows], self.parts[rows])


def _deal(count: int, cycle: Sequence[int], seed: int) -> NDArray[np.intp]:
    return np.random.default_rng(seed).permutation(np.resize(cycle, count))


def split(tables: Sequence[Runs], seed: int) -> Dataset:
    """Deal the runs 8:1:1."""
    points, values = join(tables)
    _require_count(len(points), f"runs in {tables[0].path}")
    return Dataset(points, values, _deal(len(points), [TEST, VALIDATION] + [TRAIN] * 8, seed))


def _require_count(count: int, what: str, most: int = MAX_RUNS) -> None:
    if not MIN_RUNS <= count <= most:
        raise BBNetError(f"Training takes {MIN_RUNS} to {most:,} {what}, not {count:,}.")


def corrected(precise: Dataset, cheap_tables: Sequence[Runs], domain: Domain, seed: int) -> Dataset:
    """The cheap runs times the smoothed ratio precise/cheap. Nothing at a test point takes part."""
    points, values = join(cheap_tables)
    _require_count(len(points), "cheap runs")
    twins = find_twins(points, precise.points)
    paired = twins >= 0
    _require_count(
        paired.sum(), "points run in both modes (generate them with one count and seed)", MAX_PAIRS
    )
    parts = np.where(paired, precise.parts[twins], _deal(len(points), [VALIDATION] + [TRAIN] * 8, seed))
    points, values, parts, twins = (array[parts != TEST] for array in (points, values, parts, twins))
    paired = twins >= 0
    # ombh2 is corrected like an abundance: at one eta10, it follows the mode's Yp.
    cheap = np.column_stack([points[:, 0], values])
    ratios = np.log(np.column_stack([precise.points[:, 0], precise.values])[twins[paired]] / cheap[paired])
    unit = to_unit_box(domain, points)
    better = cheap * np.exp(np.column_stack([smooth(unit[paired], ratio, unit) for ratio in ratios.T]))
    return Dataset(np.column_stack([better[:, 0], points[:, 1:]]), better[:, 1:], parts)


def covered_domain(runs: Runs) -> Domain:
    """The box that a table was generated for, or else the box around its runs."""
    around = {
        name: (float(c.min()), float(c.max())) for name, c in zip(PARAMETERS, runs.points.T, strict=True)
    }
    return {name: tuple(runs.settings.get("domain", around)[name]) for name in PARAMETERS}


def choose_domain(tables: Sequence[Runs], ranges: Mapping[str, tuple[float, float]]) -> Domain:
    """What all the tables cover, with the user's ranges in place."""
    boxes = [covered_domain(runs) for runs in tables]
    common = {name: (max(b[name][0] for b in boxes), min(b[name][1] for b in boxes)) for name in PARAMETERS}
    domain = with_ranges(common, ranges)
    for runs in tables:
        require_covered(runs, domain)
    return domain


def require_covered(runs: Runs, domain: Domain) -> None:
    """Refuse a domain in part of which a model would extrapolate from these runs."""
    for name, (low, high) in covered_domain(runs).items():
        gap = FACE_GAP * (high - low)
        # A gap is a fraction of the range, but for ombh2 also of the value: networks see its logarithm.
        low_gap = min(gap, FACE_GAP * low) if name == "ombh2" else gap
        if not low - low_gap <= domain[name][0] <= domain[name][1] <= high + gap:
            raise BBNetError(
                f"{runs.path} covers {name} from {low:g} to {high:g}, "
                f"not the model's range, {domain[name][0]:g} to {domain[name][1]:g}."
            )
    features = dict(zip(PARAMETERS, to_features(runs.points).T, strict=True))
    for one, other in combinations([name for name in PARAMETERS if np.ptp(features[name]) > 0], 2):
        if abs(np.corrcoef(features[one], features[other])[0, 1]) > MAX_CORRELATION:
            raise BBNetError(
                f"In {runs.path}, {one} and {other} vary together, so the corners of the domain have no "
                "runs. Train on points that fill a box, as `bbnet generate` makes them."
            )


def unseen_tests(
    precise: Dataset, extra: Sequence[Runs], fitted: Array, domain: Domain
) -> tuple[Array, Array]:
    """The test runs that lie in the domain and that no fit has seen."""
    held_out = precise.only(precise.parts == TEST)
    points = np.vstack([held_out.points, *(runs.points for runs in extra)])
    values = np.vstack([held_out.values, *(runs.values for runs in extra)])
    usable = contains(domain, points) & (find_twins(points, fitted) < 0)
    if not usable.any():
        raise BBNetError("No held-out run lies in the domain, so no error could be measured. Add runs there.")
    return points[usable], values[usable]
