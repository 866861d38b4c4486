"""The smooth ratio of a solver's precise mode to its cheap one, as a Gaussian process."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from ..model.domain import Array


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
    separations = (known[:, None, :] - known[None, :, :]) ** 2

    def cost(log_settings: Array) -> tuple[float, Array]:
        """Minus the log marginal likelihood at the best amplitude, and its gradient."""
        lengths, noise = np.exp(log_settings[:-1]), np.exp(log_settings[-1])
        kernel = _kernel(known, known, lengths)
        factor = cho_factor(kernel + noise * np.eye(count))
        inverse = cho_solve(factor, np.eye(count))
        weights = cho_solve(factor, scaled)
        amplitude = scaled @ weights / count
        slope = (inverse - np.outer(weights, weights) / amplitude) / 2
        gradient = [*np.tensordot(slope * kernel, separations, 2) / lengths**2, noise * np.trace(slope)]
        return count / 2 * np.log(amplitude) + np.log(np.diag(factor[0])).sum(), np.array(gradient)

    bounds = np.log([(0.05, 100.0)] * known.shape[1] + [(1e-11, 1e3)])
    starts = [np.log([length] * known.shape[1] + [noise]) for length, noise in ((0.7, 1e-5), (2.0, 0.1))]
    best = min((minimize(cost, start, jac=True, bounds=bounds) for start in starts), key=lambda fit: fit.fun)
    lengths, noise = np.exp(best.x[:-1]), np.exp(best.x[-1])
    weights = cho_solve(cho_factor(_kernel(known, known, lengths) + noise * np.eye(count)), scaled)
    return np.asarray(mean + spread * (_kernel(wanted, known, lengths) @ weights))
