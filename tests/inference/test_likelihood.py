import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, norm

from cobaya_bbnet import BBNetError, Emulator
from cobaya_bbnet.conventions import ABUNDANCES
from cobaya_bbnet.inference.likelihood import AbundanceLikelihood
from cobaya_bbnet.inference.measurements import load_measurements, measurement_names, overlap_warnings
from cobaya_bbnet.inference.planck import PLANCK_COVARIANCE, planck_compressed
from cobaya_bbnet.inference.rates import shifted

from ..support import POINT, moments

DEFAULT, NACRE2 = Emulator.load(), Emulator.load("nacre2")
DH = {"quantity": "DH", "mean": 2.5e-5, "sigma": 3e-7}


def at(likelihood, **changes):
    return likelihood(**POINT | changes)


def test_without_theory_errors_it_is_half_of_chi2():
    found = AbundanceLikelihood(theory_errors="none").of_abundances([0.248, 2.45e-5, 1e-5, 5e-10])
    assert found == pytest.approx(-(1 + 4) / 2)


@given(
    st.lists(
        st.sampled_from([name for name in measurement_names() if name != "yp_empress2022"]),
        min_size=1,
        unique=True,
    ),
    st.floats(0.015, 0.03),
)
def test_marginalised_rates_match_a_plain_multivariate_normal(names, ombh2):
    measurements = load_measurements(names)
    point = POINT | {"ombh2": ombh2}
    rows = [ABUNDANCES.index(m.quantity) for m in measurements]
    excess = np.array(DEFAULT.predict(**point))[rows] - [m.mean for m in measurements]
    sigmas = np.where(
        excess > 0, [m.sigma_above for m in measurements], [m.sigma_below for m in measurements]
    )
    total = np.eye(len(rows)) + DEFAULT.covariance(**point)[np.ix_(rows, rows)] / np.outer(sigmas, sigmas)
    expected = multivariate_normal.logpdf(excess / sigmas, cov=total) + len(rows) * np.log(2 * np.pi) / 2
    assert at(AbundanceLikelihood(DEFAULT, names), ombh2=ombh2) == pytest.approx(expected, rel=1e-9)


def test_explicit_errors_add_in_quadrature():
    likelihood = AbundanceLikelihood(DEFAULT, [DH], {"DH": "4e-7"})
    assert likelihood.of_abundances([0.25, 2.6e-5, 0, 0]) == pytest.approx(-2 - np.log(5 / 3))


def test_an_asymmetric_error_takes_its_side():
    likelihood = AbundanceLikelihood(DEFAULT, "yp_empress2022", "none")
    assert [likelihood.of_abundances([Yp]) for Yp in (0.2337, 0.2404)] == pytest.approx([-0.5, -0.5])


@pytest.mark.parametrize("ombh2", [0.0218, 0.0224, 0.023])
def test_sampled_rates_average_to_the_marginalised_likelihood(ombh2):
    abundances, responses = DEFAULT.predict_with_responses(**POINT | {"ombh2": ombh2})
    # Only two directions of the twelve rates move Yp and D/H, so two-dimensional quadrature is exact.
    directions = np.linalg.qr(responses[:2].T)[0]
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    sampled = AbundanceLikelihood(theory_errors="sampled").of_abundances
    values = np.exp([[sampled(abundances, responses, directions @ [a, b]) for a in nodes] for b in nodes])
    assert np.log(weights @ values @ weights / (2 * np.pi)) == pytest.approx(
        at(AbundanceLikelihood(), ombh2=ombh2), abs=1e-8
    )


def test_planck_is_its_gaussian():
    gaussian = multivariate_normal(
        [22.24, 2.89, 0.2457], PLANCK_COVARIANCE * np.outer([1e3, 1, 1], [1e3, 1, 1])
    )
    assert planck_compressed(0.0225, 0.2, 0.25) == pytest.approx(
        gaussian.logpdf([22.5, 3.244, 0.25]) - gaussian.logpdf(gaussian.mean)
    )


@pytest.mark.parametrize(
    ("model", "measurements", "theory_errors", "tau_n", "published"),
    [
        pytest.param(
            "primat",
            ["dh_cooke2018", "yp_aver2021"],
            "rates",
            (879.4, 0.6),
            (0.02195, 0.00022),
            id="Pitrou 2021",
        ),
        pytest.param(
            "parthenope",
            ["dh_cooke2018", "yp_aver2015"],
            {"Yp": 0, "DH": 6e-7},
            (879.4, 0.6),
            (0.02236, 0.00034),
            id="Schoeneberg 2024",
        ),
    ],
)
def test_published_baryon_densities(model, measurements, theory_errors, tau_n, published):
    likelihood = AbundanceLikelihood(model, measurements, theory_errors)
    ombh2 = np.linspace(0.02, 0.0245, 200)
    nodes, weights = np.polynomial.hermite_e.hermegauss(5)
    values = np.exp([[at(likelihood, ombh2=x, tau_n=tau_n[0] + tau_n[1] * z) for z in nodes] for x in ombh2])
    mean, sigma = moments(ombh2, values @ weights)
    print(f"ombh2 = {mean:.5f} +- {sigma:.6f}")
    assert abs(mean - published[0]) < 0.25 * published[1]
    assert sigma == pytest.approx(published[1], rel=0.1)


def test_desis_prior_on_the_baryon_density():
    likelihood = AbundanceLikelihood("nacre2", ["dh_pdg2024", "yp_pdg2025"])
    ombh2 = np.linspace(0.019, 0.026, 300)
    mean, sigma = moments(
        ombh2, np.exp(likelihood(ombh2[:, None], np.linspace(876.4, 882.4, 31), 0, 0)).sum(1)
    )
    print(f"ombh2 = {mean:.5f} +- {sigma:.6f}")
    assert abs(mean - 0.02218) < 0.25 * 0.00055
    assert sigma == pytest.approx(0.00055, rel=0.1)


@pytest.mark.parametrize(
    ("measurements", "theory_errors", "message"),
    [
        (["dh_pdg205"], "rates", "Did you mean 'dh_pdg2025'"),
        (["dh_pdg2025", "dh_pdg2025"], "rates", "listed twice"),
        (["dh_pdg2025", {"quantity": "DH", "mean": 2.508e-5, "sigma": 2.9e-7}], "rates", "listed twice"),
        ([], "rates", "at least one"),
        (None, "rates", "at least one"),
        ([DH | {"mean": 2.527}], "rates", "never scaled"),
        ([DH | {"mean": -4.6}], "rates", "other units"),
        ([DH | {"mean": float("nan")}], "rates", "nan"),
        ([DH | {"mean": "high"}], "rates", "must be a number"),
        ([DH | {"sigma": 0.03}], "rates", "units of the value"),
        ([DH | {"sigma": 0}], "rates", "sigma of DH"),
        ([DH | {"sigma": -3e-7}], "rates", "sigma of DH"),
        ([DH | {"quantity": "D/H"}], "rates", "Did you mean 'DH'"),
        ([DH | {"sigm": 1e-7}], "rates", "Did you mean 'sigma'"),
        ([{"quantity": "DH", "mean": 2.5e-5}], "rates", "has no sigma"),
        ([{"quantity": "Yp", "mean": 24.5, "sigma": 0.3}], "rates", "percentage"),
        ([{"quantity": "Yp", "mean": 0.082, "sigma": 0.001}], "rates", "other units"),
        ([DH], "rate", "Did you mean 'rates'"),
        ([DH], None, "Unknown theory_errors"),
        ([DH], {"DH": 0.06}, "units of the value"),
        ([DH], {"Yp": 3e-4}, "no error for DH"),
        ([DH], {"DH": 6e-7, "yp": 3e-4}, "Did you mean 'Yp'"),
    ],
)
def test_slips_name_their_cause(measurements, theory_errors, message):
    with pytest.raises(BBNetError, match=message):
        AbundanceLikelihood(DEFAULT, measurements, theory_errors)


def test_measurements_that_share_objects_draw_a_warning():
    assert (
        len(
            overlap_warnings(
                load_measurements(["dh_pdg2025", "dh_cooke2018", "yp_lbt2026", "yp_empress2026"])
            )
        )
        == 1
    )


def test_no_shipped_model_is_too_coarse_for_any_measurement(emulator):
    for name in measurement_names():
        assert AbundanceLikelihood(emulator, [name]).warnings() == []


def test_floats_arrays_and_tensors_agree():
    names = ["yp_empress2022", "dh_pdg2025", "li7_pdg2025"]
    ombh2, shift = np.array([0.021, 0.0224, 0.2, 0.024]), {"rate_d_d__t_p": 0.7}
    scripted = Emulator.load(engine="torchscript")
    for errors, rates in (("rates", {}), ("sampled", shift), ("none", {})):
        likelihood = AbundanceLikelihood(DEFAULT, names, errors, planck=True)
        singles = [at(likelihood, ombh2=value, **rates) for value in ombh2.tolist()]
        assert {type(each) for each in singles} == {float} and singles[2] == -np.inf
        np.testing.assert_allclose(at(likelihood, ombh2=ombh2, **rates), singles, rtol=1e-9)
        on_tensors = AbundanceLikelihood(scripted, names, errors, planck=True)
        tensor = torch.tensor(ombh2, requires_grad=True)
        found = at(on_tensors, ombh2=tensor, **rates)
        np.testing.assert_allclose(found.detach(), singles, rtol=1e-9)
        (slopes,) = torch.autograd.grad(found[1], tensor)
        step = at(likelihood, ombh2=0.0224 + 1e-8, **rates) - at(likelihood, ombh2=0.0224 - 1e-8, **rates)
        assert slopes.tolist() == pytest.approx([0, step / 2e-8, 0, 0], rel=1e-4)


def test_nan_is_an_error_and_not_a_rejected_point():
    for value in (np.nan, [0.02, np.nan]):
        with pytest.raises(BBNetError, match="ombh2 = nan"):
            at(AbundanceLikelihood(), ombh2=value)


def test_pulls_are_in_sigmas_of_both_errors():
    sigma = np.sqrt(DEFAULT.covariance(**POINT)[1, 1] + 0.029e-5**2)
    pulls = AbundanceLikelihood().pulls(**POINT | {"tau_n": [878.4, 878.4]})
    assert list(pulls) == ["yp_pdg2025", "dh_pdg2025"]
    assert pulls["dh_pdg2025"] == pytest.approx((DEFAULT.predict(**POINT).DH - 2.508e-5) / sigma)


@given(st.floats(2.2e-5, 2.8e-5), st.floats(1e-7, 1e-6), st.floats(1e-7, 1e-6), st.floats(1e-8, 1e-6))
def test_an_asymmetric_error_is_averaged_over_the_theory_error(predicted, below, above, error):
    other = {"quantity": "DH", "mean": 2.55e-5, "sigma": 5e-7}
    likelihood = AbundanceLikelihood(DEFAULT, [DH | {"sigma": [below, above]}, other], {"DH": error})
    true = np.linspace(1.5e-5, 3.5e-5, 40_001)
    logs = (
        -(((true - 2.5e-5) / np.where(true > 2.5e-5, above, below)) ** 2) / 2
        - ((true - 2.55e-5) / 5e-7) ** 2 / 2
    )
    expected = logsumexp(logs + norm.logpdf(true, predicted, error)) + np.log(true[1] - true[0])
    assert likelihood.of_abundances([0.25, predicted]) == pytest.approx(expected, abs=1e-4)


def test_two_asymmetric_errors_make_no_jump():
    measurements = [DH | {"sigma": [1e-7, 6e-7]}, DH | {"mean": 2.52e-5, "sigma": [5e-7, 2e-7]}]
    likelihood = AbundanceLikelihood(DEFAULT, measurements, {"DH": 4e-7})
    values = likelihood.of_abundances([None, np.linspace(2.45e-5, 2.57e-5, 2001)])
    assert np.abs(np.diff(values, 2)).max() < 1e-5


@given(st.floats(-60, 60))
def test_no_shift_of_a_rate_makes_an_abundance_negative(sigmas):
    abundances, responses = NACRE2.predict_with_responses(**POINT)
    moved = np.array(shifted(abundances[:4], responses, [sigmas] * 12))
    assert (moved > 0).all()
