"""Whether a table's rows pin a model down between them."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..conventions import Array
from ..errors import BBNetError
from ..model.network import Network
from ..model.spec import Spec
from .data import VALIDATION, Dataset
from .fit import evaluate, fit_network
from .recipe import Recipe
from .scoring import percent_errors, statistics

# In per cent. Two fits may differ by this RMS, about a sixth of the best measurement's error, or else by
# this many times their errors on held-out rows.
_HARMLESS_DIFFERENCE = {"Yp": 0.1, "DH": 0.2, "He3H": 1.0, "Li7H": 3.0}
_OVER_HELD_OUT = 10


def difference_between_runs(
    spec: Spec, base: Network, fitting: Dataset, recipe: Recipe, probes: Array
) -> dict[str, Any]:
    """How far a second fit, from other starting weights, is from `base` across the domain.

    On a grid, the held-out rows share their coordinates with fitted ones, and so cannot show this.
    """
    other = fit_network("second fit", spec, fitting, replace(recipe, seed=recipe.seed + 1))
    differences = percent_errors(evaluate(other, probes), evaluate(base, probes))
    points, values, _ = fitting.only(fitting.parts == VALIDATION)
    held_out = np.vstack([percent_errors(evaluate(network, points), values) for network in (base, other)])
    for name, across, near in zip(spec.outputs, differences.T, held_out.T, strict=True):
        rms, held_out_rms = np.sqrt(np.mean(across**2)), np.sqrt(np.mean(near**2))
        if not rms <= max(_HARMLESS_DIFFERENCE[name], _OVER_HELD_OUT * held_out_rms):
            worst = zip(spec.domain, probes[np.abs(across).argmax()], strict=True)
            counts = {
                each: len(np.unique(column))
                for each, column in zip(spec.domain, fitting.points.T, strict=True)
            }
            sparse = "".join(
                f" {each} takes only {count} values." for each, count in counts.items() if 1 < count < 6
            )
            raise BBNetError(
                f"The rows do not fill the box: two fits to them differ by {rms:.2g} % in {name}, most of "
                f"all at {', '.join(f'{each} = {value:.4g}' for each, value in worst)}.{sparse} Add runs, "
                "or narrow the domain with --range."
            )
    return statistics(differences, spec.outputs)
