"""Neither our domain nor CLASS's may cut a chain in silence."""

import numpy as np
import pytest
from cobaya.log import LoggedError
from cobaya.model import get_model
from cobaya.run import run as cobaya_run
from cobaya.theory import Theory

from cobaya_bbnet import Emulator
from cobaya_bbnet.for_cobaya import priors

from ..support import LIKELIHOOD, POINT, SAMPLER, THEORY, shipped_input, start_up_error

WIDE_TAU_N = {"prior": {"dist": "norm", "loc": 885, "scale": 2.5}, "ref": 885, "proposal": 1}


class Stiff(Theory):
    def get_requirements(self):
        return ["x"]

    def get_can_provide_params(self):
        return ["kappa10"]

    def calculate(self, state, want_derived=True, **values):
        state["derived"] = {"kappa10": 10 ** values["x"]}


def provided(highest):
    info = shipped_input("bbn_standard")
    info["theory"]["stiff"] = Stiff
    del info["params"]["kappa10"]
    info["params"]["x"] = {"prior": {"min": 0, "max": highest}}
    return info


def test_an_input_from_another_theory_is_checked_at_start_up():
    message = start_up_error(provided(5))
    assert "Keep kappa10 within [0, 1000]" in message and 38 < float(message.split()[3].rstrip("%")) < 42
    derived = get_model(provided(3)).loglikes({"ombh2": 0.022, "tau_n": 878, "x": 2}, as_dict=True)[1]
    assert derived["Yp"] == pytest.approx(Emulator.load().predict(0.022, 878, 0, 100).Yp, rel=1e-12)


def test_a_theory_too_slow_to_check_at_start_up_is_watched(monkeypatch):
    monkeypatch.setattr(priors, "_SECONDS_FOR_OTHER_THEORIES", 0)
    model = get_model(provided(3.01))
    with pytest.raises(LoggedError, match=r"\[0, 1000\].*another theory"):
        model.loglike({"ombh2": 0.022, "tau_n": 878, "x": 3.005})


@pytest.mark.parametrize(("centre", "is_cut"), [(897, True), (880, False)])
def test_a_prior_block_may_not_pull_against_an_edge(centre, is_cut):
    info = shipped_input("bbn_standard") | {"prior": {"beam": f"lambda tau_n: -(tau_n - {centre})**2 / 2"}}
    info["params"]["tau_n"] = WIDE_TAU_N
    if is_cut:
        assert "`prior` block" in start_up_error(info)
    else:
        assert np.isfinite(get_model(info).logpost([0.022, 880]))


@pytest.mark.parametrize(("centre", "is_cut"), [(898, True), (885, False)])
def test_a_likelihood_may_not_pull_against_an_edge(centre, is_cut):
    info = shipped_input("bbn_standard")
    info["params"]["tau_n"] = WIDE_TAU_N
    info["likelihood"]["beam"] = f"lambda tau_n: -(tau_n - {centre})**2 / {2 if is_cut else 2000}"
    info["sampler"]["mcmc"] |= {"seed": 1, "max_samples": 3000, "learn_every": 300, "Rminus1_stop": 0}
    if is_cut:
        with pytest.raises(LoggedError, match=r"leans on the edge.*\[865, 895\]"):
            cobaya_run(info)
    else:
        assert len(cobaya_run(info)[1].samples()) == 3000


def test_nor_may_it_under_the_importance_sampler():
    info = shipped_input("bbn_standard") | {"sampler": {SAMPLER: {"seed": 1, "effective_samples": 2000}}}
    info["params"]["tau_n"] = WIDE_TAU_N
    assert cobaya_run(info)[1].products()["logZstd"] < 0.05
    info["likelihood"]["beam"] = "lambda tau_n: -(tau_n - 895)**2 / 2"
    with pytest.raises(LoggedError, match=r"leans on the edge.*\[865, 895\]"):
        cobaya_run(info)


def test_evaluate_outside_the_domain_names_it(caplog):
    info = shipped_input("bbn_standard")
    info["params"]["tau_n"] = WIDE_TAU_N
    cobaya_run(info | {"sampler": {"evaluate": {"override": {"tau_n": 896}}}})
    assert "tau_n = 896.0 is outside the valid range [865, 895]" in caplog.text


@pytest.mark.parametrize(
    ("name", "prior", "hint"),
    [
        ("dNeff", (0, 10), None),
        ("kappa10", (-3, 3), None),
        ("kappa10", (-4, -0.5), "logarithm"),
        ("ombh2", (2, 2.5), "100"),
    ],
)
def test_a_hint_on_units_comes_only_when_it_fits(name, prior, hint):
    info = shipped_input()
    info["params"][name] = {"prior": dict(zip(("min", "max"), prior, strict=True))}
    after = start_up_error(info).partition("]. ")[2]
    assert hint in after if hint else not after


def test_missing_lines_are_spelt_out():
    info = shipped_input()
    del info["params"]["tau_n"]
    assert "add `tau_n: {prior: {dist: norm, loc: 878.3, scale: 0.4}" in start_up_error(info)
    for likelihood in (LIKELIHOOD, "cobaya_bbnet.PlanckCompressed"):
        assert f"add the line `{THEORY}:`" in start_up_error(
            {"likelihood": {likelihood: None}, "params": POINT}
        )
