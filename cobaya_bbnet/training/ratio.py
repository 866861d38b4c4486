"""The smooth ratio of a solver's precise mode to its cheap one, as a Gaussian process."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from ..conventions import Array


def _kernel(left: Array, right: Array, lengths: Array) -> Array:
    return np.asarray(np.exp(-0.5 * cdist(left / lengths, right / lengths, "sqeuclidean")))


def smooth(known: Array, values: Array, wanted: Array) -> Array:
    """`values` at the unit-box points `known`, carried to the points `wanted`.

    The length scales and the noise maximise the marginal likelihood, so a noisy solver is smoothed
    through and a quiet one is interpolated.
    """
    mean, spread = values.mean(), values.std()
    if spread == 0:
        return np.full(len(wanted), mean)
    scaled, count = (values - mean) / spread, len(values)

    def cost(log_settings: Array) -> tuple[float, Array]:
        """Minus the log marginal likelihood at the best amplitude, and its gradient."""
        lengths, noise = np.exp(log_settings[:-1]), np.exp(log_settings[-1])
        kernel = _kernel(known, known, lengths)
        factor = cho_factor(kernel + noise * np.eye(count))
        inverse = cho_solve(factor, np.eye(count))
        weights = cho_solve(factor, scaled)
        amplitude = scaled @ weights / count
        slope = (inverse - np.outer(weights, weights) / amplitude) / 2
        # The sum over pairs of `pull` times their squared separation, with no array for each input.
        pull = slope * kernel
        separations = 2 * (pull.sum(axis=0) @ known**2 - ((pull @ known) * known).sum(axis=0))
        gradient = [*separations / lengths**2, noise * np.trace(slope)]
        return count / 2 * np.log(amplitude) + np.log(np.diag(factor[0])).sum(), np.array(gradient)

    bounds = np.log([(0.05, 100.0)] * known.shape[1] + [(1e-11, 1e3)])
    diagonal = np.sqrt(known.shape[1])
    starts = [
        np.log([share * diagonal] * known.shape[1] + [noise]) for share, noise in ((0.35, 1e-5), (1.0, 0.1))
    ]
    best = min((minimize(cost, start, jac=True, bounds=bounds) for start in starts), key=lambda fit: fit.fun)
    lengths, noise = np.exp(best.x[:-1]), np.exp(best.x[-1])
    weights = cho_solve(cho_factor(_kernel(known, known, lengths) + noise * np.eye(count)), scaled)
    return np.asarray(mean + spread * (_kernel(wanted, known, lengths) @ weights))
