"""A parameter's limits, and whether the data or the prior set them."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ..conventions import Array
from .chains import Chain

LEVELS = {68: 0.6827, 95: 0.95}
# Where a range ends for a physical reason, a posterior that peaks there gives a true one-tailed limit.
_PHYSICAL_EDGES = {"kappa10": 0.0, "mnu": 0.0, "m_ncdm": 0.0}
# In standard deviations: the width of the bins that find the peak, and of the one at an edge.
_BIN, _EDGE_BIN = 0.4, 0.15
# A posterior this close to its prior has learnt nothing from the data.
_SAME_WIDTH, _SAME_MEAN = 0.9, 0.3
_STRONG_CORRELATION = 0.5
_BATCHES = 25


@dataclass
class Limits:
    """A parameter's summary. A limit is None on a side where the posterior runs into the end of its range."""

    mean: float
    std: float
    lower68: float | None
    upper68: float | None
    lower95: float | None
    upper95: float | None
    prior_limited: bool

    def at(self, level: int) -> tuple[float | None, float | None]:
        """The lower and the upper limit at 68 or 95 per cent."""
        return getattr(self, f"lower{level}"), getattr(self, f"upper{level}")


def _mean_and_std(values: Array, weights: Array) -> tuple[float, float]:
    mean = float(np.average(values, weights=weights))
    return mean, math.sqrt(np.average((values - mean) ** 2, weights=weights))


def _edge_heights(chain: Chain, name: str) -> Array:
    """The posterior density at each end of the range of `name`, over that at its peak."""
    values, weights = chain.columns[name], chain.weights
    mean, std = _mean_and_std(values, weights)
    peak = np.histogram(values, mean + std * np.arange(-4, 4.1, _BIN), weights=weights)[0].max() / _BIN
    ends = chain.ranges.get(name, (-math.inf, math.inf))
    return np.array(
        [weights[np.abs(values - end) < _EDGE_BIN * std].sum() / _EDGE_BIN / peak for end in ends]
    )


def _open_sides(heights: Array, level: float) -> Array:
    """A side has no limit if the posterior at its end is higher than a Gaussian is at that limit."""
    return np.asarray(heights > math.exp(-(ndtri((1 + level) / 2) ** 2) / 2))


def _is_cut_by_the_prior(chain: Chain, name: str) -> bool:
    is_open = _open_sides(_edge_heights(chain, name), LEVELS[95])
    return any(is_open[side] and chain.ranges[name][side] != _PHYSICAL_EDGES.get(name) for side in (0, 1))


def limits(chain: Chain, name: str) -> Limits:
    """Of the varying column `name`: two equal tails, one tail, or none, as its posterior allows."""
    values, weights = chain.columns[name], chain.weights
    mean, std = _mean_and_std(values, weights)
    order = np.argsort(values)
    below = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    heights, found = _edge_heights(chain, name), []
    for level in LEVELS.values():
        is_open = _open_sides(heights, level)
        tail = (1 - level) / (1 if is_open.any() else 2)
        ends = np.interp([tail, 1 - tail], below, values[order]).tolist()
        found += [None if is_open[side] else ends[side] for side in (0, 1)]

    prior = chain.priors.get(name)
    is_prior = (
        prior is not None and std > _SAME_WIDTH * prior.std() and abs(mean - prior.mean()) < _SAME_MEAN * std
    )
    # A derived parameter inherits the cut of a sampled one that it follows.
    sources = [name] + [
        other for other in chain.sampled if name not in chain.sampled and _follows(chain, name, other)
    ]
    is_limited = bool(is_prior or any(_is_cut_by_the_prior(chain, each) for each in sources))
    lower68, upper68, lower95, upper95 = found
    return Limits(mean, std, lower68, upper68, lower95, upper95, is_limited)


def _follows(chain: Chain, name: str, other: str) -> bool:
    (own, shared), (_, theirs) = np.cov(chain.columns[name], chain.columns[other], aweights=chain.weights)
    return bool(shared**2 > _STRONG_CORRELATION**2 * own * theirs)


def effective_samples(chain: Chain) -> float:
    """What the `chain` is worth for its worst sampled parameter, from the scatter between its stretches."""
    weights, sizes = chain.weights / chain.weights.sum(), []
    starts = np.linspace(0, len(weights), min(_BATCHES, len(weights)), endpoint=False).astype(int)
    for name in chain.sampled if chain.is_markov else ():
        mean, std = _mean_and_std(chain.columns[name], weights)
        sums = np.add.reduceat(weights * (chain.columns[name] - mean), starts)
        sizes.append(std**2 / (sums @ sums) if np.ptp(chain.columns[name]) else 1.0)
    return float(min([*sizes, 1 / (weights @ weights)]))
