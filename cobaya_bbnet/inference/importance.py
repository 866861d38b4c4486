"""Importance sampling for a likelihood that is cheap in batches.

1. Tempering leads from the priors to the posterior, and at each stage a mixture of Student t's is fitted to
   the weighted points. It has as many parts as pay.
2. Tempering can lose a narrow second mode. So scouts climb from points all over the priors, and the mixture
   gains a part wherever one ends up that it does not cover.
3. The final draws come from that mixture and, a few of them, from every earlier one, which bounds the
   weights. The result stands only if the weights are even enough, and their tail light enough.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.stats import genpareto

from ..conventions import Array
from ..errors import BBNetError
from .climbing import climb
from .proposals import Density, Mixture, Priors, StudentT, fit_mixture, moments

MAX_EFFECTIVE_SAMPLES = 1_000_000
_STAGE_POINTS, _MOST_STAGES, _KEPT_AT_EACH_STAGE = 4000, 25, 0.25
_GOOD_EFFICIENCY, _LEAST_EFFICIENCY, _MOST_PARTS = 0.35, 0.02, 32
_SCOUTS, _UNCOVERED_WEIGHT = (1200, 200), 200.0
_EARLIER_SHARE, _ATTEMPTS = 0.06, 3
# One point may hold ten effective samples' weight. A heavier one is allowed only in a tail with a variance.
_HARMLESS_WEIGHT, _HEAVIEST_WEIGHT, _HEAVIEST_TAIL = 10.0, 100.0, 0.5


class SamplingError(BBNetError):
    """The sampler cannot vouch for its result."""


class WeightedSample(NamedTuple):
    """Draws from a posterior, and its evidence."""

    values: Array
    """(parameters, n)"""
    weights: Array
    """Their mean is 1."""
    logZ: float
    logZstd: float


class _Draws(NamedTuple):
    points: Array
    log_likelihood: Array
    log_prior_over_proposal: Array
    log_proposal: Array
    made: int  # including the draws that had no weight, and were dropped

    def log_weights(self, power: float = 1.0) -> Array:
        """For the prior times the likelihood to this `power`."""
        return self.log_prior_over_proposal + max(power, 1e-300) * self.log_likelihood


def effective_size(weights: Array) -> float:
    """The number of equally weighted, independent points that `weights` are worth."""
    return float(weights.sum() ** 2 / (weights @ weights))


def _normalised(log_weights: Array) -> Array:
    weights = np.exp(log_weights - log_weights.max())
    return np.asarray(weights / weights.sum())


def importance_sample(
    log_likelihood: Callable[[Array], Array], priors: Sequence[Any], effective_samples: int, rng: Generator
) -> WeightedSample:
    """Sample a posterior, or raise `SamplingError`.

    Args:
        log_likelihood: From values (parameters, n) to ln L (n,), which may be -inf.
        priors: A frozen distribution of scipy.stats for each parameter.
        effective_samples: The least effective size of the result.
        rng: The source of the draws.
    """
    if not (isinstance(effective_samples, int | float) and 100 <= effective_samples <= MAX_EFFECTIVE_SAMPLES):
        raise BBNetError(
            f"effective_samples must be 100 to {MAX_EFFECTIVE_SAMPLES:,}, not {effective_samples!r}."
        )
    return _Sampler(log_likelihood, priors, rng).run(int(effective_samples))


class _Sampler:
    def __init__(
        self, log_likelihood: Callable[[Array], Array], priors: Sequence[Any], rng: Generator
    ) -> None:
        self._log_likelihood, self._priors, self._rng = log_likelihood, Priors(priors), rng
        self._count = _STAGE_POINTS * max(1, len(priors) // 5)
        self._earlier: list[Density] = [self._priors]

    def run(self, wanted: int) -> WeightedSample:
        proposal = self._temper()
        lost = self._scout(proposal)
        for attempt in range(_ATTEMPTS):
            if lost or attempt:
                proposal = self._adapt(Mixture([proposal, *lost], [max(len(lost), 1)] + [1] * len(lost)))
                lost = []
            draws, fault = self._final_draws(proposal, wanted)
            if not fault:
                log_weights = draws.log_weights()
                weights = _normalised(log_weights)
                # Shuffled, since tools drop the start of a chain, and the draws come part by part.
                kept = self._rng.permutation(np.flatnonzero(weights > 1e-9 * weights.max()))
                return WeightedSample(
                    self._priors.values(draws.points[kept]),
                    weights[kept] / weights[kept].mean(),
                    float(log_weights.max() - math.log(weights.max() * draws.made)),
                    math.sqrt(max(1 / effective_size(weights) - 1 / draws.made, 0.0)),
                )
            proposal = self._fit(draws, 1.0, thorough=True)
        raise SamplingError(f"This posterior's shape defeats importance sampling: {fault}.")

    def _evaluate(self, points: Array) -> tuple[Array, Array]:
        """ln prior and ln L. The likelihood sees only points inside the priors."""
        log_prior = self._priors.log_density(points)
        log_likelihood, inside = log_prior.copy(), log_prior > -math.inf
        if inside.any():
            log_likelihood[inside] = self._log_likelihood(self._priors.values(points[inside]))
        if not (log_likelihood < math.inf).all():
            raise SamplingError("The likelihood is NaN or infinite at some points inside the priors.")
        return log_prior, log_likelihood

    def _log_posterior(self, points: Array) -> Array:
        return np.asarray(np.sum(self._evaluate(points), axis=0))

    def _draw(self, proposal: Density, count: int) -> _Draws:
        """Those of `count` draws that have any weight."""
        points = proposal.draw(count, self._rng)
        log_prior, log_likelihood = self._evaluate(points)
        alive = log_likelihood > -math.inf
        if alive.sum() < 20 + 2 * points.shape[1]:
            raise SamplingError("The posterior is zero at nearly every point that was tried.")
        log_proposal = proposal.log_density(points[alive])
        return _Draws(
            points[alive], log_likelihood[alive], log_prior[alive] - log_proposal, log_proposal, count
        )

    def _temper(self) -> Mixture:
        power, draws = 0.0, self._draw(self._priors, self._count)
        for _ in range(_MOST_STAGES):
            was_cold = power == 1
            power = _next_power(draws, power, 20 * draws.points.shape[1])
            proposal = self._fit(draws, power)
            if was_cold or (
                power == 1 and effective_size(_normalised(draws.log_weights())) > self._count / 5
            ):
                return proposal
            self._earlier.append(proposal)
            draws = self._draw(proposal, self._count)
        raise SamplingError(f"Tempering did not reach the posterior in {_MOST_STAGES} stages.")

    def _adapt(self, proposal: Mixture) -> Mixture:
        """Refit a poor `proposal` a few times, on more points.

        What it covered stays among the earlier ones.
        """
        for _ in range(3):
            self._earlier.append(proposal)
            draws = self._draw(self._defended(proposal, 0.3), 4 * self._count)
            proposal = self._fit(draws, 1.0, thorough=True)
        return proposal

    def _fit(self, draws: _Draws, power: float, thorough: bool = False) -> Mixture:
        """The mixture with the fewest parts that promises a good efficiency, or else the best one."""
        log_weights = draws.log_weights(power)
        weights, log_target = _normalised(log_weights), log_weights + draws.log_proposal
        log_evidence = np.logaddexp.reduce(log_weights) - math.log(draws.made)
        # A few heavy points must not collapse the fit.
        capped = np.minimum(weights, np.sort(weights)[-10 - 2 * draws.points.shape[1]])
        rows = np.flatnonzero(capped > 1e-4 * capped.max())
        rows = self._rng.choice(rows, min(len(rows), self._count * (2 if thorough else 1)), replace=False)
        points, shares = draws.points[rows], capped[rows] / capped[rows].sum()
        best, best_cost, parts = None, math.inf, 1
        while best is None or parts <= (_MOST_PARTS if thorough else _MOST_PARTS // 4):
            mixture = fit_mixture(points, shares, parts, self._rng)
            # ln of the mean square of the weights that it would give, over the evidence.
            ratios = log_target[rows] - mixture.log_density(points)
            cost = np.logaddexp.reduce(np.log(shares) + ratios)
            efficiency = math.exp(log_evidence - cost)
            if best is None or cost < best_cost - 0.1:
                best, best_cost = mixture, cost
            elif parts >= 8:
                break
            if efficiency > (0.6 if thorough else _GOOD_EFFICIENCY):
                break
            parts *= 2
        return best

    def _defended(self, proposal: Mixture, share: float = _EARLIER_SHARE) -> Mixture:
        count = len(self._earlier)
        return Mixture([proposal, *self._earlier], [1 - share] + [share / count] * count)

    def _scout(self, proposal: Mixture) -> list[Density]:
        """Parts for the places, if any, where a draw would carry far more than its share of the weight."""
        sample = self._draw(proposal, self._count // 4)
        typical = np.logaddexp.reduce(sample.log_weights()) - math.log(sample.made)
        sigmas = np.sqrt(moments(sample.points, _normalised(sample.log_weights()))[1].diagonal())
        defended, points = self._defended(proposal), self._priors.draw(_SCOUTS[0], self._rng)
        # After one sweep, only those that the proposal covers worst go on.
        for count, sweeps in zip(_SCOUTS, (1, 2), strict=True):
            points, heights, widths = climb(
                self._log_posterior, points[:count], sigmas, self._priors.bounds, sweeps
            )
            excess = heights - defended.log_density(points) - typical
            order = np.argsort(-excess)
            points, heights, widths, excess = points[order], heights[order], widths[order], excess[order]
        parts: list[Density] = []
        while len(parts) < 8 and excess.max() > math.log(_UNCOVERED_WEIGHT):
            scout = excess.argmax()
            parts += [StudentT(points[scout], np.diag((size * widths[scout]) ** 2)) for size in (1, 4)]
            covered = Mixture(parts, [1.0] * len(parts)).log_density(points)
            excess = np.minimum(excess, heights - covered - typical)
            excess[scout] = -math.inf
        return parts

    def _final_draws(self, proposal: Mixture, wanted: int) -> tuple[_Draws, str]:
        """Draws worth `wanted`, and what is wrong with them, if anything."""
        defended, batches, count, more = self._defended(proposal), [], 0, max(wanted, self._count)
        while True:
            batches.append(self._draw(defended, more))
            count += more
            arrays = map(np.concatenate, zip(*(batch[:-1] for batch in batches), strict=True))
            draws = _Draws._make([*arrays, count])
            weights = _normalised(draws.log_weights())
            size = effective_size(weights)
            if size < _LEAST_EFFICIENCY * count:
                return draws, f"{count:,} draws are worth only {size:,.0f}"
            if size >= wanted:
                return draws, _tail_fault(weights * size)
            more = min(int(1.03 * count * (wanted / size - 1)) + 500, 10 * count)


def _next_power(draws: _Draws, power: float, fewest: int) -> float:
    """The highest power of the likelihood, up to 1, that keeps enough of the `draws`' effective size."""

    def size(power: float) -> float:
        return effective_size(_normalised(draws.log_weights(power)))

    least = max(_KEPT_AT_EACH_STAGE * size(power), fewest)
    if size(1.0) >= least:
        return 1.0
    low, high = max(power, 1e-30), 1.0
    while high > 1.05 * low:
        middle = math.sqrt(low * high)
        low, high = (middle, high) if size(middle) >= least else (low, middle)
    return low


def _tail_fault(weights: Array) -> str:
    """What is wrong, if anything, with the largest of `weights`, which are in effective samples."""
    if weights.max() <= _HARMLESS_WEIGHT:
        return ""
    threshold, *tail = np.sort(weights)[-int(3 * math.sqrt(len(weights))) :]
    index = genpareto.fit(np.array(tail) - threshold, floc=0)[0]
    if weights.max() <= _HEAVIEST_WEIGHT and index < _HEAVIEST_TAIL:
        return ""
    return f"one point weighs as much as {weights.max():.0f} samples, in a tail of Pareto index {index:.2f}"
