"""Finding what is wrong in a table before a network learns it: a bad run, or an input that was not named.

A network is flexible enough to pass through either. A polynomial with far fewer terms than rows is not,
so both stand out in its residuals.
"""

import math
import re
from itertools import combinations_with_replacement

import numpy as np
from scipy.linalg import orth

from ..conventions import Array
from ..errors import TableError
from ..model.domain import to_unit_box
from ..runs.column_names import column_key
from ..runs.run_table import Runs

_MOST_TERMS, _HIGHEST_DEGREE, _ROWS_PER_TERM = 400, 6, 3
# A bad run misses by this much in ln(abundance), by so many times the others' scatter, and by so many
# times the worst of them. Sound tables, whose corners are the hardest to fit, stay below these.
_SMALLEST_MISS, _OVER_SCATTER, _OVER_WORST, _MOST_BAD_RUNS = 1e-3, 25.0, 4.0, 8
# An unnamed input explains this share of the residuals, at this F statistic.
_SHARE_EXPLAINED, _SIGNIFICANCE = 0.3, 15.0
# Columns that hold results, or restate an input. They would explain the residuals too.
_RESULTS = re.compile(r"(sig|err|chi2|minuslog|yhe|ypbbn).*|eta(10)?|neff|[a-z]{1,2}\d{1,2}h?")


def screen(runs: Runs) -> None:
    """Refuse `runs` that are not one smooth function of their inputs, naming the column or the lines."""
    box = {name: bounds for name, bounds in runs.box.items() if bounds[0] < bounds[1]}
    if not box:
        return
    polynomials = _polynomials(2 * to_unit_box(box, runs.table.stack(list(box))) - 1)
    logs = np.log(runs.values)
    residuals = logs - polynomials @ (polynomials.T @ logs)
    _require_no_unnamed_input(runs, polynomials, residuals)
    for name, column in zip(runs.outputs, residuals.T, strict=True):
        bad = _bad_runs(polynomials, column)
        if bad:
            row = max(bad, key=lambda row: abs(bad[row]))
            others = ", ".join(str(runs.table.lines[each]) for each in sorted(bad) if each != row)
            raise runs.table.error(
                row,
                f"{name} is {math.expm1(bad[row]):+.1%} off what the other runs imply"
                + (f", and is off on line {others} too" if others else "")
                + ". Run it again, or delete it.",
            )


def _polynomials(points: Array) -> Array:
    """An orthonormal basis (rows, terms) of the polynomials in `points` that so many rows pin down."""
    rows, inputs = points.shape
    most = min(_MOST_TERMS, rows // _ROWS_PER_TERM)
    degree = max((d for d in range(2, _HIGHEST_DEGREE + 1) if math.comb(inputs + d, d) <= most), default=1)
    factors = np.column_stack([np.ones(rows), points])
    terms = combinations_with_replacement(range(inputs + 1), degree)
    return np.asarray(orth(np.column_stack([factors[:, term].prod(axis=1) for term in terms]), rcond=1e-9))


def _as_numbers(cells: list[str]) -> Array | None:
    """A column of numbers, or of a few labels that could each stand for a model."""
    try:
        numbers = np.array([float(re.sub("[dD]", "e", cell).replace(",", ".")) for cell in cells])
    except ValueError:
        labels, numbers = np.unique(cells, return_inverse=True)
        return numbers.astype(float) if len(labels) <= 3 else None
    return numbers if np.isfinite(numbers).all() else None


def _require_no_unnamed_input(runs: Runs, polynomials: Array, residuals: Array) -> None:
    freedom = len(polynomials) - polynomials.shape[1] - 2
    shares = {}
    for name, cells in runs.table.others:
        column = None if _RESULTS.fullmatch(column_key(name)) else _as_numbers(cells)
        if column is None or not np.ptp(column):
            continue
        # Its rank stands in for a logarithm, and its square for an effect that is even.
        scaled = (column - column.mean()) / column.std()
        rank = np.unique(column, return_inverse=True)[1]
        terms = np.column_stack([scaled, scaled**2, rank / rank.std()])
        terms -= polynomials @ (polynomials.T @ terms)
        if terms[:, 0].std() > 0.3:  # else the inputs determine it
            explained = ((orth(terms, rcond=1e-9).T @ residuals) ** 2).sum(axis=0)
            shares[name] = (explained / ((residuals**2).sum(axis=0) + 1e-16)).max()
    name = max(shares, key=shares.__getitem__, default="")
    share = shares.get(name, 0.0)
    if share > _SHARE_EXPLAINED and share * freedom > 3 * _SIGNIFICANCE * (1 - share):
        raise TableError(
            f"In {runs.path} the abundances depend on the column {name}, which is not an input. Add "
            f"`--input {name}`, or keep the rows of one value of it."
        )


def _bad_runs(polynomials: Array, residuals: Array) -> dict[int, float]:
    """The few rows, if any, that stand far apart from the rest, and by how much in the logarithm.

    The worst row is left out of the fit again and again, since one bad run can mask another.
    """
    residuals, freedom = residuals.copy(), 1 - (polynomials**2).sum(axis=1)
    left_out: list[Array] = []
    misses: dict[int, float] = {}
    smallest_score = math.inf
    bad: dict[int, float] = {}
    for _ in range(min(_MOST_BAD_RUNS, len(residuals) // 15) + 1):
        usable = freedom > 1e-3
        if usable.sum() < 10:
            break
        scores = np.abs(residuals) * usable / np.sqrt(np.maximum(freedom, 1e-3))
        scatter = np.sqrt(np.mean(scores[usable] ** 2))
        if misses and smallest_score > max(
            _OVER_SCATTER * scatter, _OVER_WORST * scores.max(), _SMALLEST_MISS
        ):
            bad = dict(misses)
        row = int(scores.argmax())
        misses[row], smallest_score = residuals[row] / freedom[row], scores[row]
        # Leaving a row out removes one direction from the residuals.
        direction = -(polynomials @ polynomials[row])
        direction[row] += 1
        for earlier in left_out:
            direction -= earlier * earlier[row]
        direction /= np.linalg.norm(direction)
        residuals -= direction * (direction @ residuals)
        freedom -= direction**2
        left_out.append(direction)
    return bad
