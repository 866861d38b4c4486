"""Choosing a model's domain, and refusing one that its runs do not fill.

Held-out rows lie where the other rows do, so their error says nothing about a hole.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from ..conventions import Array
from ..errors import BBNetError
from ..model.domain import Domain, contains, corners, from_unit_box, to_unit_box, with_ranges
from ..runs.run_table import Runs, columns_of

# The outermost runs stop short of a face by this fraction of the range, or by chance this many mean spacings.
FACE_GAP, FACE_SPACINGS = 0.02, 8
# Three evenly spaced values leave gaps of a half.
LARGEST_GAP = 0.7
MAX_CORRELATION = 0.75
# An empty rectangle is a hole if it has this share of the area, and its row and column promise this many
# runs.
HOLE_AREA, HOLE_RUNS, _CELLS = 0.14, 10, 8
_ADVICE = "Add runs there, as `bbnet generate` spreads them, or narrow the domain with --range."


def claimed_domain(runs: Runs) -> Domain:
    """The box that a table was generated for, or else the box around its runs."""
    return {name: (low, high) for name, (low, high) in runs.settings.get("domain", runs.box).items()}


def choose_domain(tables: Sequence[Runs], ranges: Mapping[str, tuple[float, float]]) -> Domain:
    """What all the `tables` cover, with the user's `ranges` in place."""
    first, *others = map(claimed_domain, tables)
    for other in others:
        for name in first.keys() & other.keys():
            first[name] = max(first[name][0], other[name][0]), min(first[name][1], other[name][1])
    return with_ranges(first, ranges)


def require_covered(tables: Sequence[Runs], domain: Domain) -> None:
    """Refuse a `domain` in part of which a model would have to guess, from these `tables` together."""
    path, claimed = tables[0].path, claimed_domain(tables[0])
    for name, (wanted_low, wanted_high) in domain.items():
        low, high = claimed.get(name, (0.0, 0.0))
        gap = FACE_GAP * (high - low)
        # A gap is a fraction of the range, but for ombh2 also of the value: networks see its logarithm.
        low_gap = min(gap, FACE_GAP * low) if name == "ombh2" else gap
        if not low - low_gap <= wanted_low <= wanted_high <= high + gap:
            raise BBNetError(
                f"{path} covers {name} from {low:g} to {high:g}, not the model's range, {wanted_low:g} to "
                f"{wanted_high:g}."
            )
    varied = {name: bounds for name, bounds in domain.items() if bounds[0] < bounds[1]}
    if not varied:
        raise BBNetError(f"No input varies in {path}. Name the columns that do with --input.")
    points = np.vstack([columns_of(runs, varied) for runs in tables])
    unit = to_unit_box(varied, points.clip(*corners(varied)))
    fault = _gap(varied, points, unit) or _hole(varied, points, unit)
    if fault:
        raise BBNetError(f"The rows of {path} do not fill the box: {fault}. {_ADVICE}")


def _gap(domain: Domain, points: Array, unit: Array) -> str | None:
    """A stretch of one input that has no runs."""
    for (name, (low, high)), column, scaled in zip(domain.items(), points.T, unit.T, strict=True):
        values = np.r_[low, np.sort(column.clip(low, high)), high]
        # A design may be even in the input itself, or in the networks' coordinate.
        gaps = np.minimum(np.diff(values) / (high - low), np.diff(np.r_[0, np.sort(scaled), 1]))
        allowed = np.full(len(gaps), LARGEST_GAP)
        allowed[[0, -1]] = max(2 * FACE_GAP, FACE_SPACINGS / len(column))
        worst = (gaps / allowed).argmax()
        if gaps[worst] > allowed[worst]:
            return f"none has {name} between {values[worst]:.4g} and {values[worst + 1]:.4g}"
    return None


def _hole(domain: Domain, points: Array, unit: Array) -> str | None:
    """A region of two inputs that has no runs, though each input alone has some there."""
    names, edges = list(domain), np.linspace(0, 1, _CELLS + 1)
    start, stop = np.triu_indices(_CELLS + 1, 1)
    for one, other in combinations(range(len(names)), 2):
        pair = {names[n]: domain[names[n]] for n in (one, other)}
        if abs(np.corrcoef(unit[:, one], unit[:, other])[0, 1]) > MAX_CORRELATION:
            return f"{names[one]} and {names[other]} vary together, so two corners have none"
        inside = unit[contains(pair, points[:, [one, other]])]
        counts = np.histogram2d(inside[:, one], inside[:, other], [edges, edges])[0]
        below = np.pad(counts.cumsum(0).cumsum(1), (1, 0))
        strips = below[stop] - below[start]
        found = strips[:, stop] - strips[:, start]
        expected = np.outer(strips[:, -1], below[-1, stop] - below[-1, start]) / max(len(inside), 1)
        area = np.outer(stop - start, stop - start) / _CELLS**2
        holes = area * ((found == 0) & (expected >= HOLE_RUNS))
        if holes.max() >= HOLE_AREA:
            sides = np.unravel_index(holes.argmax(), holes.shape)
            low, high = from_unit_box(pair, edges[np.array([start[[*sides]], stop[[*sides]]])])
            where = (f"{name} from {a:.4g} to {b:.4g}" for name, a, b in zip(pair, low, high, strict=True))
            return f"none has both {' and '.join(where)}"
    return None
