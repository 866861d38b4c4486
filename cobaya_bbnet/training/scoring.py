"""How far predictions are from solver runs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..conventions import ABUNDANCES
from ..model.domain import PAPER_DOMAIN, Array, contains

REGIONS = {"all": "Whole domain", "table1": "Inside the paper's Table 1", "rest": "Outside Table 1"}


def percent_errors(predicted: Array, true: Array) -> Array:
    return 100 * (predicted / true - 1)


def statistics(errors: Array, names: Sequence[str] = ABUNDANCES) -> dict[str, Any]:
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


def statistics_by_region(points: Array, errors: Array) -> dict[str, Any]:
    inside = contains(PAPER_DOMAIN, points)
    rows = {"all": inside | ~inside, "table1": inside, "rest": ~inside}
    return {region: statistics(errors[rows[region]]) for region in REGIONS if rows[region].any()}
