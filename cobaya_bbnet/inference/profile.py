"""Profile likelihoods: the best fit at each value of one parameter."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import minimize

from ..conventions import Array
from .importance import WeightedSample
from .proposals import moments

_GRID_POINTS, _GRID_SIGMAS = 31, 5.0
_STEP = 1e-4  # of a posterior sigma, for the gradient
_NO_FIT = 1e30


class Profile(NamedTuple):
    """-2 ln L, less its minimum, at each of some values of a parameter."""

    values: Array
    delta_chi2: Array

    @property
    def best(self) -> float:
        """The value with the highest likelihood."""
        fine = np.linspace(self.values[0], self.values[-1], 3001)
        return float(fine[CubicSpline(self.values, self.delta_chi2)(fine).argmin()])

    def interval(self, delta_chi2: float) -> tuple[float | None, float | None]:
        """The outermost values at which the profile rises through `delta_chi2`, or None if it does not."""
        crossings = CubicSpline(self.values, self.delta_chi2).solve(delta_chi2, extrapolate=False)
        return (
            float(crossings[0]) if self.delta_chi2[0] > delta_chi2 else None,
            float(crossings[-1]) if self.delta_chi2[-1] > delta_chi2 else None,
        )


def profile_likelihood(
    log_likelihood: Callable[[Array], Array], priors: Sequence[Any], sample: WeightedSample, index: int
) -> Profile:
    """The profile of the parameter at `index`, over the range of a `sample` from the posterior.

    `log_likelihood` and `priors` are those of `importance_sample`. A normal prior counts as a measurement, as
    that on tau_n is. Any other only bounds its parameter.
    """
    mean, covariance = moments(sample.values.T, sample.weights)
    sigmas, free = np.sqrt(covariance.diagonal()), np.arange(len(priors)) != index
    low, high = np.transpose([prior.support() for prior in priors])
    normals = {
        n: (prior.kwds.get("loc", 0), prior.kwds.get("scale", 1))
        for n, prior in enumerate(priors)
        if prior.dist.name in ("norm", "truncnorm")
    }

    def chi2(points: Array) -> Array:
        pulls = sum(((points[n] - centre) / width) ** 2 for n, (centre, width) in normals.items())
        return np.asarray(np.minimum(pulls - 2 * log_likelihood(points), _NO_FIT))

    def best_at(value: float) -> float:
        # The search starts from the best of the sample's points, each moved along the ridge to this value.
        starts = sample.values[:, np.abs(sample.values[index] - value).argsort()[:200]]
        starts = starts + np.outer(covariance[index] / covariance[index, index], value - starts[index])
        starts = starts.clip(low[:, None], high[:, None])
        start = starts[:, chi2(starts).argmin()]
        if not free.any():
            return float(chi2(start[:, None])[0])

        def with_gradient(moves: Array) -> tuple[float, Array]:
            centre = start.copy()
            centre[free] += moves * sigmas[free]
            nudges = _STEP * np.diag(sigmas)[:, free]
            points = np.column_stack([centre, centre[:, None] + nudges, centre[:, None] - nudges])
            points = points.clip(low[:, None], high[:, None])
            here, (up, down) = (found := chi2(points))[0], np.split(found[1:], 2)
            spans = np.subtract(*np.split(points[free, 1:], 2, axis=1)).diagonal() / sigmas[free]
            return here, (up - down) / spans

        bounds = np.transpose([(low - start) / sigmas, (high - start) / sigmas])[free]
        return float(minimize(with_gradient, np.zeros(free.sum()), jac=True, bounds=bounds).fun)

    reach = _GRID_SIGMAS * sigmas[index]
    ends = mean[index] - reach, mean[index] + reach
    values = np.linspace(max(ends[0], low[index]), min(ends[1], high[index]), _GRID_POINTS)
    found = np.array([best_at(value) for value in values])
    values, found = values[found < _NO_FIT], found[found < _NO_FIT]
    lowest = CubicSpline(values, found)(np.linspace(values[0], values[-1], 3001)).min()
    return Profile(values, found - lowest)
