"""Measurements with a shared theory error, on floats, arrays or tensors alike.

The measurements are taken one at a time, each given those before it. That is a Cholesky factorisation
written out, which at this size is far quicker than a library's, and needs nothing but arithmetic.
"""

import math
from collections.abc import Callable, Sequence
from operator import mul
from typing import NamedTuple

import numpy as np
from scipy import special

from ..conventions import Values


class Functions(NamedTuple):
    """The few functions that differ between floats, arrays and tensors."""

    log: Callable[[Values], Values]
    exp: Callable[[Values], Values]
    log_ndtr: Callable[[Values], Values]
    logaddexp: Callable[[Values, Values], Values]


_ON_ARRAYS = Functions(np.log, np.exp, special.log_ndtr, np.logaddexp)
_ON_FLOATS = _ON_ARRAYS._replace(log=math.log, exp=math.exp)
_TINY = 1e-10  # keeps a theory variance of zero out of a denominator, and gradients finite


def functions_for(values: Values) -> Functions:
    """Those that suit `values`."""
    if isinstance(values, float):
        return _ON_FLOATS
    if isinstance(values, np.ndarray):
        return _ON_ARRAYS
    import torch

    def log(value: Values) -> Values:
        return math.log(value) if isinstance(value, float) else torch.log(value)

    return Functions(log, torch.exp, torch.special.log_ndtr, torch.logaddexp)


class Datum(NamedTuple):
    """A measurement, and where its quantity lies among the predictions."""

    column: int
    mean: float
    sigma_below: float
    sigma_above: float


def log_likelihood(
    data: Sequence[Datum],
    predicted: Sequence[Values],
    covariance: Sequence[Sequence[Values]],
    units: Sequence[Values],
) -> tuple[Values, Values]:
    """ln L, which without theory errors is minus half of chi^2, and the chi^2 of the residuals.

    The theory covariance of `predicted` is `covariance[i][j] * units[i] * units[j]`. The result is exact if
    at most one measurement is asymmetric and it comes last. Otherwise it is close, and still smooth.
    """
    functions = functions_for(predicted[data[0].column])
    chi2, determinant, skew = 0.0, 1.0, 0.0
    earlier: list[tuple[int, Values, list[Values], Values, Values]] = []
    for column, mean, below, above in data:
        # In units of the measurement's sigma.
        scale, excess, row = units[column] / above, (predicted[column] - mean) / above, covariance[column]
        theory = row[column] * scale * scale
        factors: list[Values] = []
        for other, other_scale, other_factors, other_root, other_pull in earlier:
            shared = sum(map(mul, factors, other_factors)) if factors else 0.0
            factor = (row[other] * scale * other_scale - shared) / other_root
            factors.append(factor)
            theory, excess = theory - factor * factor, excess - factor * other_pull
        variance = theory + 1.0
        if below != above:
            exact, variance = _two_sided(excess, abs(theory) + _TINY, below / above, functions)
            skew = skew + exact + (excess * excess / variance + functions.log(variance)) / 2
        root = variance**0.5
        pull = excess / root
        earlier.append((column, scale, factors, root, pull))
        chi2, determinant = chi2 + pull * pull, determinant * variance
    return skew - 0.5 * (chi2 + functions.log(determinant)), chi2


def _two_sided(excess: Values, theory: Values, below: float, functions: Functions) -> tuple[Values, Values]:
    """ln L of a measurement with sigmas `below` and 1, averaged over a theory variance `theory`.

    Each side is a Gaussian integral, times the chance that the true value lies on that side. The total
    variance of a symmetric measurement that stands for it is returned too.
    """
    sides = []
    for signed_sigma in (1.0, -below):
        total = theory + signed_sigma**2
        on_this_side = functions.log_ndtr(excess * signed_sigma / (theory * total) ** 0.5)
        sides.append(on_this_side - (excess * excess / total + functions.log(total / signed_sigma**2)) / 2)
    both = functions.logaddexp(*sides)
    return both, theory + below**2 + (1 - below**2) * functions.exp(sides[0] - both)
