"""The densities that the importance sampler draws from: the priors, and mixtures of Student t."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.random import Generator
from scipy.linalg import solve_triangular
from scipy.special import logsumexp, ndtr
from scipy.stats import multivariate_t

from ..conventions import Array
from ..model.domain import within

DEGREES_OF_FREEDOM = 6
# A t with the target's own covariance is too peaked, so it is widened by this.
_WIDENING = 1.12
_EM_STEPS = 10
_FARTHEST = 30.0  # sigmas; a little further, a normal's tail is lost to rounding


class Density(Protocol):
    """A normalised density over points (n, parameters)."""

    def draw(self, count: int, rng: Generator) -> Array:
        """`count` independent points."""

    def log_density(self, points: Array) -> Array:
        """At each of `points`."""


class Priors:
    """Independent `priors`, as SciPy's frozen distributions, in coordinates that make each one simple.

    A uniform prior runs from 0 to 1, and any other becomes a unit normal.
    """

    def __init__(self, priors: Sequence[Any]) -> None:
        self._priors = priors
        self._is_flat = np.array([prior.dist.name == "uniform" for prior in priors])
        self.bounds = np.where(self._is_flat, [[0.0], [1.0]], [[-_FARTHEST], [_FARTHEST]])
        self._ends = [
            prior.ppf([0, 1] if flat else ndtr([0, 1]))
            for prior, flat in zip(priors, self._is_flat, strict=True)
        ]

    def draw(self, count: int, rng: Generator) -> Array:
        shape = count, len(self._priors)
        return np.where(self._is_flat, rng.random(shape), rng.standard_normal(shape))

    def log_density(self, points: Array) -> Array:
        inside, normal = within(points, *self.bounds).all(axis=1), points[:, ~self._is_flat]
        return np.where(inside, -0.5 * (normal**2 + np.log(2 * np.pi)).sum(axis=1), -np.inf)

    def values(self, points: Array) -> Array:
        """The parameters themselves, (parameters, n), at `points` inside the priors."""
        rows = []
        for prior, (start, end), column in zip(self._priors, self._ends, points.T, strict=True):
            if prior.dist.name in ("uniform", "norm"):
                rows.append(start + (end - start) * column)
            else:
                tail = ndtr(-np.abs(column))
                rows.append(np.where(column < 0, prior.ppf(tail), prior.isf(tail)))
        return np.array(rows)


class StudentT:
    """A multivariate t that resembles a target with this `mean` and `covariance`."""

    def __init__(self, mean: Array, covariance: Array) -> None:
        self.mean, self.covariance = mean, covariance
        shape = (
            _WIDENING**2
            * (1 - 2 / DEGREES_OF_FREEDOM)
            * (covariance + 1e-12 * np.diag(covariance.diagonal()))
        )
        self.root = np.linalg.cholesky(shape + 1e-30 * np.eye(len(mean)))
        # SciPy takes a shape whose scales differ widely for singular, so it sees whitened points.
        self._unit = multivariate_t(np.zeros(len(mean)), df=DEGREES_OF_FREEDOM)
        self._whiten = solve_triangular(self.root, np.eye(len(mean)), lower=True).T

    def draw(self, count: int, rng: Generator) -> Array:
        return np.asarray(self.mean + self._unit.rvs(count, rng).reshape(count, len(self.mean)) @ self.root.T)

    def log_density(self, points: Array) -> Array:
        unit = self._unit.logpdf((points - self.mean) @ self._whiten)
        return np.asarray(np.atleast_1d(unit) - np.log(self.root.diagonal()).sum())


class Mixture:
    """The `parts`, in the proportions `shares`."""

    def __init__(self, parts: Sequence[Density], shares: Sequence[float] | Array) -> None:
        self.parts, self.shares = parts, np.divide(shares, np.sum(shares))

    def draw(self, count: int, rng: Generator) -> Array:
        counts = rng.multinomial(count, self.shares)
        return np.vstack([part.draw(n, rng) for part, n in zip(self.parts, counts, strict=True) if n])

    def log_terms(self, points: Array) -> Array:
        """Each part's share of the density at `points`, as logarithms: (parts, n)."""
        terms = np.array([part.log_density(points) for part in self.parts])
        return np.asarray(terms + np.log(self.shares)[:, None])

    def log_density(self, points: Array) -> Array:
        terms = self.log_terms(points)
        largest = terms.max(axis=0)
        return np.asarray(largest + np.log(np.exp(terms - largest).sum(axis=0)))


def moments(points: Array, weights: Array) -> tuple[Array, Array]:
    """The mean and the covariance of `points` (n, parameters) with these `weights`."""
    mean = weights @ points / weights.sum()
    offsets = points - mean
    return mean, (offsets.T * weights) @ offsets / weights.sum()


def fit_mixture(points: Array, weights: Array, count: int, rng: Generator) -> Mixture:
    """At most `count` Student t's for `points` with normalised `weights`, by expectation-maximisation."""
    whole = StudentT(*moments(points, weights))
    if count == 1:
        return Mixture([whole], [1.0])
    # Seeds far from each other, as in k-means++.
    scaled = solve_triangular(whole.root, points.T, lower=True).T
    distances = [((scaled - scaled[rng.choice(len(points), p=weights)]) ** 2).sum(axis=1)]
    while len(distances) < count:
        chances = weights * (np.min(distances, axis=0) + 1e-12)
        distances.append(
            ((scaled - scaled[rng.choice(len(points), p=chances / chances.sum())]) ** 2).sum(axis=1)
        )
    belonging = np.eye(count)[:, np.argmin(distances, axis=0)]
    for _ in range(_EM_STEPS):
        own = [row for row in belonging * weights if row.sum() ** 2 > 3 * points.shape[1] * (row @ row)] or [
            weights
        ]
        mixture = Mixture([StudentT(*moments(points, row)) for row in own], [row.sum() for row in own])
        terms = mixture.log_terms(points)
        belonging = np.exp(terms - logsumexp(terms, axis=0))
    return mixture
