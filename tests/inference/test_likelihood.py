import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from cobaya_bbnet import BBNetError, Emulator
from cobaya_bbnet.conventions import ABUNDANCES
from cobaya_bbnet.inference.likelihood import PLANCK_COVARIANCE, AbundanceLikelihood, planck_compressed
from cobaya_bbnet.inference.measurements import load_measurements, measurement_names, overlap_warnings

from ..support import POINT, moments

DEFAULT = Emulator.load()
DH = {"quantity": "DH", "mean": 2.5e-5, "sigma": 3e-7}


def at(likelihood, emulator=DEFAULT, **changes):
    return likelihood.log_likelihood(*emulator.predict_with_responses(**POINT | changes))


def test_without_theory_errors_it_is_half_of_chi2():
    found = AbundanceLikelihood(theory_errors="none").log_likelihood([0.248, 2.45e-5, 1e-5, 5e-10])
    assert found == pytest.approx(-(1 + 4) / 2)


@given(st.lists(st.sampled_from(measurement_names()), min_size=1, unique=True), st.floats(0.015, 0.03))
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
    assert at(AbundanceLikelihood(names), ombh2=ombh2) == pytest.approx(expected, rel=1e-9)


def test_explicit_errors_add_in_quadrature():
    likelihood = AbundanceLikelihood([DH], {"DH": "4e-7"})
    assert likelihood.log_likelihood([0.25, 2.6e-5, 0, 0]) == pytest.approx(-2 - np.log(5 / 3))


def test_an_asymmetric_error_takes_its_side():
    likelihood = AbundanceLikelihood("yp_empress2022", "none")
    assert [likelihood.log_likelihood([Yp]) for Yp in (0.2337, 0.2404)] == pytest.approx([-0.5, -0.5])


@pytest.mark.parametrize("ombh2", [0.0218, 0.0224, 0.023])
def test_sampled_rates_average_to_the_marginalised_likelihood(ombh2):
    abundances, responses = DEFAULT.predict_with_responses(**POINT | {"ombh2": ombh2})
    # Only two directions of the twelve rates move Yp and D/H, so two-dimensional quadrature is exact.
    directions = np.linalg.qr(responses[:2].T)[0]
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    sampled = AbundanceLikelihood(theory_errors="sampled").log_likelihood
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
    emulator, likelihood = Emulator.load(model), AbundanceLikelihood(measurements, theory_errors)
    ombh2 = np.linspace(0.02, 0.0245, 200)
    nodes, weights = np.polynomial.hermite_e.hermegauss(5)
    values = np.exp(
        [[at(likelihood, emulator, ombh2=x, tau_n=tau_n[0] + tau_n[1] * z) for z in nodes] for x in ombh2]
    )
    mean, sigma = moments(ombh2, values @ weights)
    print(f"ombh2 = {mean:.5f} +- {sigma:.6f}")
    assert abs(mean - published[0]) < 0.25 * published[1]
    assert sigma == pytest.approx(published[1], rel=0.1)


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
        AbundanceLikelihood(measurements, theory_errors)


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
        assert AbundanceLikelihood([name]).check_model(emulator) == []
