"""Expansion histories in Cobaya."""

import json

import numpy as np
import pytest
from cobaya.log import LoggedError
from cobaya.model import get_model
from cobaya.run import run as cobaya_run

from cobaya_bbnet import Emulator

from ..support import ROOT, THEORY, bbnet, shipped_input, start_up_error
from .test_joint import PACKAGES, joint, reference


def newton(**options):
    info = shipped_input("bbn_newton")
    info["theory"][THEORY] |= options
    return info


@pytest.mark.parametrize(
    "expansion", ["lambda bg, G: G**0.5", lambda bg, G, unset=1: max(G, 0) ** 0.5 * unset]
)
def test_its_arguments_are_cobayas_parameters(expansion):
    derived = get_model(newton(expansion=expansion)).loglikes(
        {"ombh2": 0.022, "tau_n": 878, "G": 1.21}, as_dict=True
    )[1]
    expected = Emulator.load("nacre2_extended").predict(0.022, 878, 0, 0, expansion=lambda bg: 1.1)
    assert derived["DH"] == pytest.approx(expected.DH, rel=1e-10, abs=0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"expansion": "lambda bg, G: G"},
            "of its mass on expansion histories that the model cannot answer for",
        ),
        ({"expansion": "lambda bg, G: G - 1"}, "positive, finite"),
        ({"expansion": "lambda bg, G: G * bg.t"}, "no attribute 't'"),
        ({"expansion": "lambda bg, G, other: G"}, "add `other: VALUE`"),
        ({"expansion": "G**0.5"}, "must be a function such as"),
        ({"model": "primat"}, "takes no `expansion`"),
    ],
)
def test_slips_stop_at_start_up(options, message):
    assert message in start_up_error(newton(**options))


@pytest.mark.parametrize("as_text", [True, False])
def test_a_resume_refuses_another_expansion(folder, as_text):
    def run(power, rows):
        expansion = f"lambda bg, G: G**{power}" if as_text else lambda bg, G: G**power
        info = newton(expansion=expansion) | {"output": "chain"}
        info["sampler"]["mcmc"] |= {"max_samples": rows, "seed": 1}
        cobaya_run(info, resume=True)

    run(0.5, 20)
    run(0.5, 40)
    with pytest.raises(LoggedError, match="Resuming not possible"):
        run(0.4, 60)
    assert len(np.loadtxt("chain.1.txt")) == 40


def test_camb_gets_the_helium_of_the_history():
    info = joint("camb")
    info["theory"][THEORY] = {"model": "primat_extended", "expansion": "lambda bg, G: G**0.5"}
    info["params"] |= {"G": 1.2, "xi_e": 0.05, "kappa10": 0, "ombh2": 0.0224, "tau_n": 878.4}
    model = get_model(info)
    point = reference(model, 0)
    ours = Emulator.load("primat_extended").predict(
        0.0224, 878.4, point["dNeff"], 0, 0.05, expansion=lambda bg: 1.2**0.5
    )
    assert model.loglikes(point, as_dict=True)[1]["yheused"] == pytest.approx(ours.YHe, rel=1e-10)


@pytest.mark.parametrize(
    ("name", "parameter", "sigma"),
    [
        ("bbn_degeneracy", "xi_e", 0.015),
        ("bbn_newton", "G", 0.028),
        ("bbn_lifetime", "tau_n", 16),
        ("bbn_early_dark_energy", "ombh2", 0.00015),
        ("bbn_free_expansion", "ombh2", 0.00017),
    ],
)
def test_each_shipped_input_gives_about_the_published_width(folder, name, parameter, sigma):
    (report,) = json.loads(
        bbnet("fit", ROOT / f"yaml/{name}.yaml", "--seed", 1, "--samples", 2000, "--format", "json")
    )
    assert report["converged"] and report["parameters"][parameter]["std"] == pytest.approx(sigma, rel=0.25)


@pytest.mark.skipif(not (PACKAGES / "data/bao_data").is_dir(), reason="needs DESI's BAO data")
def test_the_bao_input_fits_desis_data():
    model = get_model(shipped_input("bao_bbn") | {"packages_path": str(PACKAGES)})
    likelihoods = model.loglikes({"ombh2": 0.02218, "omch2": 0.1168, "H0": 68.51}, as_dict=True)[0]
    assert -2 * likelihoods["bao.desi_dr2"] == pytest.approx(10.3, abs=0.7)
