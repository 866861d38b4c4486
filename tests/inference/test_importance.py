"""The importance sampler on posteriors whose answers are known."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from cobaya_bbnet.inference.importance import SamplingError, effective_size, importance_sample
from cobaya_bbnet.inference.profile import profile_likelihood

from ..support import moments

BOX = [stats.uniform(-10, 20)] * 3


def modes(*parts):
    """A normalised mixture of (share, centre, width)."""
    return lambda x: logsumexp(
        [np.log(share) + stats.norm.logpdf(x, centre, width).sum(axis=0) for share, centre, width in parts],
        axis=0,
    )


def ridge(thickness):
    def log_likelihood(x):
        along = stats.norm.logpdf(x[0]) + stats.norm.logpdf(x[2], 0, 0.1)
        return along + stats.norm.logpdf(x[1], x[0] ** 2 / 2 - 4, thickness)

    return log_likelihood


# Each has the mean and sigma of its first parameter, and an evidence of 1 / 20^3.
SHAPES = {
    "one mode": (modes((1, 2, 0.01)), 2, 0.01),
    "two modes": (modes((0.7, -3, 0.2), (0.3, 4, 0.2)), -0.9, np.sqrt(0.21 * 49 + 0.04)),
    "a narrow second mode": (
        modes((0.7, -3, 0.5), (0.3, 4, [[0.02], [0.5], [0.1]])),
        -0.9,
        np.sqrt(0.21 * 49 + 0.175),
    ),
    "a ridge": (ridge(0.1), 0, 1),
    "a thin ridge": (ridge(0.002), 0, 1),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("shape", SHAPES)
def test_a_hard_posterior_is_right_or_refused(shape, seed):
    log_likelihood, mean, sigma = SHAPES[shape]
    try:
        sample = importance_sample(log_likelihood, BOX, 20_000, np.random.default_rng(seed))
    except SamplingError:
        assert shape == "a thin ridge"
        return
    found = moments(sample.values[0], sample.weights)
    assert effective_size(sample.weights) > 19_990
    assert abs(found[0] - mean) < 0.03 * sigma and found[1] == pytest.approx(sigma, rel=0.02)
    assert sample.logZ == pytest.approx(-3 * np.log(20), abs=0.03)


def test_any_prior_is_sampled_as_itself():
    priors = [stats.loguniform(0.01, 1000), stats.norm(5, 2), stats.halfnorm(1, 3), stats.beta(2, 5)]
    sample = importance_sample(lambda x: np.zeros(x.shape[1]), priors, 20_000, np.random.default_rng(0))
    assert sample.logZ == pytest.approx(0, abs=0.02)
    for prior, values in zip(priors, sample.values, strict=True):
        assert np.average(prior.cdf(values) < 0.2, weights=sample.weights) == pytest.approx(0.2, abs=0.012)


@pytest.mark.parametrize(("value", "message"), [(np.nan, "NaN"), (-np.inf, "zero at nearly every point")])
def test_a_likelihood_with_no_posterior_is_refused(value, message):
    with pytest.raises(SamplingError, match=message):
        importance_sample(lambda x: np.where(x[0] > -9.999, value, 0), BOX, 1000, np.random.default_rng(0))


def test_a_profile_maximises_where_a_posterior_averages():
    def funnel(x):
        return -((x[0] - 1) ** 2) / 2 - ((x[1] - x[0]) / np.exp(0.4 * x[0])) ** 2 / 2 - x[2] ** 2 / 2

    sample = importance_sample(funnel, BOX, 5000, np.random.default_rng(0))
    profile = profile_likelihood(funnel, BOX, sample, 0)
    assert moments(sample.values[0], sample.weights)[0] > 1.25
    assert [profile.best, *profile.interval(1), *profile.interval(4)] == pytest.approx(
        [1, 0, 2, -1, 3], abs=0.005
    )
