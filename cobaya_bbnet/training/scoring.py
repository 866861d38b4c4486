"""How far predictions are from solver runs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..conventions import Array
from ..model.domain import PAPER_DOMAIN, contains

# The keys of a manifest's `errors`, and their titles.
REGIONS = {
    "all": "Whole domain",
    "table1": "Inside the paper's Table 1",
    "rest": "Outside Table 1",
    "smooth": "Smooth histories",
    "sharp": "Sharp histories",
    "rough": "Histories of any shape",
    "between": "Two fits' difference between the runs",
    "rate_sigmas": "Size of the rate errors",
}


def percent_errors(predicted: Array, true: Array) -> Array:
    """How far `predicted` is above `true`, in per cent."""
    return 100 * (predicted / true - 1)


def statistics(errors: Array, names: Sequence[str]) -> dict[str, Any]:
    """Of percentage errors, a column for each name. RMSPE and MPE are the paper's Eqs. 15 and 14."""
    columns = {
        "RMSPE": np.sqrt(np.mean(errors**2, axis=0)),
        "MAPE": np.abs(errors).mean(axis=0),
        "MPE": errors.mean(axis=0),
        "median": np.median(errors, axis=0),
        "worst": np.abs(errors).max(axis=0),
    }
    by_name = {
        name: {key: float(f"{column[n]:.3g}") for key, column in columns.items()}
        for n, name in enumerate(names)
    }
    return {"runs": len(errors), "percent": by_name}


def statistics_by_region(
    inputs: Sequence[str], points: Array, outputs: Sequence[str], errors: Array, spacings: Any = ""
) -> dict[str, Any]:
    """`statistics` of the `errors` in `outputs` at `points`, for each of `REGIONS` that has some.

    `spacings` gives the design that each point came from, which tells kinds of history apart.
    """
    rows = {"all": np.full(len(points), True)}
    if tuple(inputs) == tuple(PAPER_DOMAIN):
        inside = contains(PAPER_DOMAIN, points)
        rows |= {"table1": inside, "rest": ~inside}
    rows |= {kind: rows["all"] & (spacings == kind) for kind in ("smooth", "sharp", "rough")}
    return {region: statistics(errors[chosen], outputs) for region, chosen in rows.items() if chosen.any()}
