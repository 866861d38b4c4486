"""Theories beside ours that are neither CAMB nor CLASS, and a user's own in its place."""

import pytest
from cobaya.log import LoggedError
from cobaya.model import get_model
from cobaya.theory import Theory

from cobaya_bbnet import AbundanceLikelihood, Emulator

from ..support import LIKELIHOOD, POINT, THEORY, start_up_error


def spectra_code(*takes):
    class Spectra(Theory):
        def get_requirements(self):
            return ["ombh2", *takes]

        def get_can_provide_params(self):
            return ["YHe", "sigma8"]

        def calculate(self, state, want_derived=True, **values):
            state["derived"] = {"YHe": 0.2401, "sigma8": 0.81}

    return Spectra


def derived_with(code, options=None, **changes):
    theories = {THEORY: options, "spectra": code}
    info = {
        "theory": theories,
        "likelihood": {LIKELIHOOD: None},
        "params": POINT | changes | {"sigma8": None},
    }
    return get_model(info).loglikes({}, as_dict=True)[1]


@pytest.mark.parametrize(
    ("takes", "options", "changes"),
    [
        ((), None, {}),
        (("YHe",), None, {"kappa10": 500}),
        (("dNeff",), None, {"dNeff": 1}),
        ((), {"unchecked": ["YHe"]}, {"kappa10": 500}),
    ],
)
def test_the_helium_column_is_always_ours(takes, options, changes):
    derived = derived_with(spectra_code(*takes), options, **changes)
    assert derived["YHe"] == pytest.approx(Emulator.load().predict(**POINT | changes).YHe, rel=1e-12)
    assert derived["sigma8"] == 0.81


@pytest.mark.parametrize("changes", [{"kappa10": 500}, {"dNeff": 1}, {"tau_n": 894}])
def test_a_code_that_ignores_our_helium_stops_once_that_is_not_standard(changes):
    with pytest.raises(LoggedError, match=r"does not take our helium.*unchecked: \[YHe\]"):
        derived_with(spectra_code(), **changes)


def test_unchecked_takes_only_its_four_names():
    with pytest.raises(LoggedError, match="Did you mean 'N_eff'"):
        derived_with(spectra_code(), {"unchecked": ["Neff"]})


class OwnBBN(Theory):
    def get_requirements(self):
        return ["scale"]

    def get_can_provide_params(self):
        return ["Yp", "DH"]

    def calculate(self, state, want_derived=True, **values):
        state["derived"] = {"Yp": 0.25, "DH": 2.6e-5 * values["scale"]}


def test_a_users_own_theory_feeds_the_likelihood():
    errors = {"Yp": 1e-3, "DH": 4e-7}
    info = {"theory": {"own": OwnBBN}, "params": {"scale": {"prior": {"min": 0, "max": 1e6}}}}
    assert "give errors such as" in start_up_error(info | {"likelihood": {LIKELIHOOD: None}})
    model = get_model(info | {"likelihood": {LIKELIHOOD: {"theory_errors": errors}}})
    assert model.loglike([1], return_derived=False) == AbundanceLikelihood(
        theory_errors=errors
    ).of_abundances([0.25, 2.6e-5])
    with pytest.raises(LoggedError, match="never scaled"):
        model.loglike([1e5])
