"""`cobaya post`, and likelihoods that share data or errors."""

import numpy as np
import pytest
from cobaya.log import LoggedError
from cobaya.model import get_model
from cobaya.run import run as cobaya_run

from cobaya_bbnet import AbundanceLikelihood, Emulator

from ..support import LIKELIHOOD, PLANCK, POINT, THEORY, shipped_input

AGAIN = {"remove": {"likelihood": {LIKELIHOOD: None}}, "add": {"likelihood": {LIKELIHOOD: None}}}


def chain(name="bbn_stiff", **likelihoods):
    info = shipped_input(name) | {"output": "chain"}
    info["likelihood"] |= likelihoods
    info["params"]["DHBBN"] = {"derived": "lambda DH: 1e5 * DH"}
    info["sampler"]["mcmc"] |= {"max_samples": 30, "seed": 1}
    cobaya_run(info)


def post(remove=None, add=None, **theory):
    add = (add or {}) | ({"theory": {THEORY: theory}} if theory else {})
    info = {"output": "chain", "force": True, "post": {"suffix": "new", "remove": remove or {}, "add": add}}
    return cobaya_run(info)[1].samples(combined=True).data


def test_another_model_renews_every_abundance_column(folder):
    chain()
    rows = post(**AGAIN, model="primat")
    expected = Emulator.load("primat").predict(*rows[list(POINT)].to_numpy().T)._asdict()
    for name, values in (expected | {"YpBBN": expected["Yp"], "DHBBN": 1e5 * expected["DH"]}).items():
        np.testing.assert_allclose(rows[name], values, rtol=1e-9)


def test_another_model_may_not_leave_the_old_ones_likelihood(folder):
    chain()
    with pytest.raises(LoggedError, match="would keep the old model's values"):
        post(model="primat")


@pytest.mark.parametrize(
    ("added", "message"),
    [
        ({"new": {"class": LIKELIHOOD, "measurements": ["dh_cooke2018"]}}, "both measure DH"),
        ({"new": {"class": PLANCK}}, "Planck's data twice"),
        ({"planck_prior": "lambda ombh2: -((ombh2 - 0.0224) / 1.5e-4)**2 / 2"}, "Planck's data twice"),
    ],
)
def test_the_chains_data_cannot_be_counted_again(folder, added, message):
    chain()
    with pytest.raises(LoggedError, match=message):
        post(add={"likelihood": added})


SPLIT = {
    LIKELIHOOD: {"measurements": ["dh_pdg2025"]},
    "lithium": {"class": LIKELIHOOD, "measurements": "li7_pdg2025"},
}


def test_two_instances_keep_the_rate_covariance_that_they_share():
    model = get_model(shipped_input() | {"likelihood": SPLIT})
    together = AbundanceLikelihood(measurements=["dh_pdg2025", "li7_pdg2025"])(**POINT)
    apart = sum(AbundanceLikelihood(measurements=name)(**POINT) for name in ("dh_pdg2025", "li7_pdg2025"))
    assert model.loglike(POINT, return_derived=False) == pytest.approx(together, rel=1e-12)
    assert abs(together - apart) > 0.5


def test_post_keeps_that_covariance_too(folder):
    chain("bbn_standard", **{LIKELIHOOD: SPLIT[LIKELIHOOD]})
    rows = post(add={"likelihood": {"lithium": SPLIT["lithium"]}})
    together = AbundanceLikelihood(measurements=["dh_pdg2025", "li7_pdg2025"])
    np.testing.assert_allclose(rows["chi2"], -2 * together(rows["ombh2"], rows["tau_n"], 0, 0), atol=1e-4)


def test_post_cannot_remove_what_a_kept_likelihood_was_conditioned_on(folder):
    chain("bbn_standard", **SPLIT)
    with pytest.raises(LoggedError, match="shares its nuclear-rate errors"):
        post(remove={"likelihood": {LIKELIHOOD: None}})
