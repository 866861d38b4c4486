"""The importance sampler in Cobaya."""

import numpy as np
import pytest
from cobaya.log import LoggedError
from cobaya.run import run as cobaya_run
from getdist import loadMCSamples

from ..support import LIKELIHOOD, SAMPLER, assert_same_posterior, moments, shipped_input


def sample(info, seed=1, **options):
    return cobaya_run(info | {"sampler": {SAMPLER: {"seed": seed, **options}}})[1].products()


def moments_of(products, names):
    rows = products["sample"].data
    return {name: moments(rows[name], rows["weight"]) for name in names}


@pytest.mark.parametrize("theory_errors", ["rates", "sampled"])
def test_the_main_job_matches_direct_integration(main_job, theory_errors):
    expected, logZ = main_job
    info = shipped_input()
    info["likelihood"][LIKELIHOOD]["theory_errors"] = theory_errors
    runs = [sample(info, seed) for seed in range(20 if theory_errors == "rates" else 2)]
    for products in runs:
        assert_same_posterior(moments_of(products, expected), expected, 0.03, 0.02)
        assert products["logZ"] == pytest.approx(logZ, abs=0.03)
    if theory_errors == "rates":
        scatter = np.std([each["logZ"] for each in runs], ddof=1)
        assert scatter == pytest.approx(runs[0]["logZstd"], rel=0.4)


def test_the_chain_is_an_ordinary_one(folder):
    info = shipped_input() | {"output": "chain"}
    products = sample(info, effective_samples=500)
    chain = loadMCSamples("./chain", no_cache=True)
    assert chain.mean("kappa10") == pytest.approx(moments_of(products, ["kappa10"])["kappa10"][0], rel=1e-6)
    post = {"suffix": "cut", "add": {"prior": {"cut": "lambda kappa10: 0 if kappa10 < 50 else -np.inf"}}}
    assert 45 < cobaya_run({"output": "chain", "post": post})[1].samples(combined=True)["kappa10"].max() < 50
    with pytest.raises(LoggedError, match="Delete the previous output"):
        sample(info)
    assert sample(info | {"resume": True}, effective_samples=500)["logZ"] == products["logZ"]
    assert len(np.loadtxt("chain.1.txt")) == len(products["sample"])


def test_an_input_is_taken_as_it_is_written():
    info = shipped_input("bbn_neff")
    info["params"] |= {
        "x": {
            "prior": {"dist": "halfnorm", "loc": 0, "scale": 0.5},
            "ref": 0.3,
            "proposal": 0.3,
            "drop": True,
        },
        "kappa10": {"value": "lambda x: min(100 * x, 1000)"},
        "ratio": {"derived": "lambda Yp, DH: Yp / DH if Yp > 0.245 else 0"},
    }
    info["prior"] = {"cut": "lambda dNeff: 0 if dNeff > -0.3 else -np.inf"}
    info["likelihood"] |= {
        "line": "lambda ombh2: -((ombh2 - 0.0224) / 3e-4)**2 / 2",
        "derived": {
            "external": "lambda _self: -((_self.provider.get_param('YHe') - 0.246) / 0.004)**2 / 2",
            "requires": ["YHe"],
        },
    }
    info["sampler"]["mcmc"] |= {"seed": 1, "max_samples": 6000}
    names = ["ombh2", "dNeff", "kappa10", "ratio"]
    markov = cobaya_run(info)[1].products(skip_samples=0.1)
    assert_same_posterior(moments_of(sample(info, effective_samples=3000), names), moments_of(markov, names))


def test_what_cannot_be_batched_is_sent_to_mcmc():
    with pytest.raises(LoggedError, match=r"BBNSolver.*Use the sampler `mcmc`"):
        sample(shipped_input("benchmark_primat_small"))
    # On a vector this is no error, and is wrong only in the posterior's upper tail.
    info = shipped_input("bbn_standard")
    info["likelihood"]["odd"] = "lambda ombh2: 0 * ombh2 - (np.ndim(ombh2) == 0 and 0.0232 < ombh2 < 0.03)"
    with pytest.raises(LoggedError, match="where Cobaya has"):
        sample(info)
