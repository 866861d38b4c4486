"""From a user's function to a chain. The function is a formula, so that the right answers are known."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from cobaya.model import get_model
from cobaya.yaml import yaml_dump

from cobaya_bbnet import BBNetError, DomainError, Emulator
from cobaya_bbnet.runs.run_table import read_runs

from ..support import LIKELIHOOD, PLANCK, THEORY, bbnet, bbnet_error, run, start_up_error

CODE = """
import time

def abundances(ombh2, tau_n, alpha):
    print("chatter that must not be taken for a result")
    DH = 2.5e-5 * (0.0224 / ombh2) ** 1.6 * (1 + 0.05 * alpha)
    return {"DH": DH, "Yp": 0.247 + 2e-4 * (tau_n - 878) + 0.01 * alpha}

def fails(x):
    if x > 0.75:
        time.sleep(60)
    return {"Yp": 0.25 + 0.01 * x} if x > 0.25 else 1 / 0

def scaled(x):
    return {"DH": 2.5}

def misnamed(x):
    return {"D/H": 2.5e-5}
"""
RANGES = ["--range", "ombh2", 0.02, 0.025, "--range", "tau_n", 870, 890, "--range", "alpha", -1, 1]


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "mycode.py").write_text(CODE)
    run("bbnet", "generate", "mycode:abundances", "runs.csv", "-n", 100, *RANGES, cwd=folder)
    bbnet(
        "train",
        folder / "runs.csv",
        "--rates",
        "primat",
        "--width",
        6,
        "--steps",
        100,
        "-o",
        folder / "model",
    )
    return str(folder / "model")


@pytest.mark.parametrize("engine", ["numpy", "torchscript"])
def test_the_model_is_its_spec(own, engine):
    bbn = Emulator.load(own, engine)
    assert (bbn.inputs, bbn.outputs, bbn.spec.bands) == (("ombh2", "tau_n", "alpha"), ("Yp", "DH"), ())
    found = bbn.predict(ombh2=0.0224, tau_n=878, alpha=-0.5)
    assert found._fields == ("Yp", "DH", "YHe") and pickle.loads(pickle.dumps(found)) == found
    assert found[:2] == pytest.approx((0.242, 2.4375e-5), rel=1e-5, abs=0)
    assert bbn.predict(0.0224, 878, -0.5, kappa10=0) == found
    np.testing.assert_allclose(
        np.transpose(bbn.predict(0.0224, 878, np.array([-0.5, 0.3])))[0], found, rtol=1e-12
    )
    with pytest.raises(DomainError, match="kappa10 must be zero"):
        bbn.predict(0.0224, 878, -0.5, kappa10=3)
    with pytest.raises(BBNetError, match="Did you mean 'alpha'"):
        bbn.predict(0.0224, 878, alfa=0)


def test_borrowed_rate_errors_are_the_lenders(own):
    ours = Emulator.load(own).predict_with_responses(0.021, 880, 0.7)[1]
    np.testing.assert_allclose(
        ours, Emulator.load("primat").predict_with_responses(0.021, 880, 0, 0)[1][:2], atol=1e-14
    )


def test_the_command_line_reads_the_spec(own, folder):
    found = json.loads(
        bbnet("predict", "--model", own, "--ombh2", 0.0224, "--set", "alpha", 1, "--format", "json")
    )
    assert found["Yp"] == pytest.approx(0.25708, rel=1e-4) and "sigma_DH" in found and "Li7H" not in found
    assert "alpha -1 to 1" in bbnet("models", own)
    assert "The other 10 are scored" in bbnet("validate", Path(own).with_name("runs.csv"), "--model", own)


def test_it_runs_in_cobaya_with_no_fluids(own, folder):
    params = {
        "ombh2": {"prior": {"min": 0.02, "max": 0.025}},
        "tau_n": 878,
        "alpha": {"prior": {"min": -1, "max": 1}},
    }
    info = {"theory": {THEORY: {"model": own}}, "likelihood": {LIKELIHOOD: None}, "params": params}
    (folder / "own.yaml").write_text(yaml_dump(info))
    alpha = json.loads(bbnet("fit", "own.yaml", "--seed", 1, "--format", "json"))[0]["parameters"]["alpha"]
    assert (alpha["mean"], alpha["std"]) == pytest.approx((-0.2, 0.3), abs=0.015)
    info["likelihood"][PLANCK] = None
    assert np.isfinite(get_model(info).logpost([0.022, 0]))
    assert "dNeff = 0.5 is outside" in start_up_error(info | {"params": params | {"dNeff": 0.5}})
    info["likelihood"][LIKELIHOOD] = {"measurements": "li7_pdg2025"}
    assert "and not Li7H" in start_up_error(info)


def test_failures_and_hangs_are_listed_and_lose_nothing(folder):
    (folder / "mycode.py").write_text(CODE)
    command = [
        "generate",
        "mycode:fails",
        "runs.csv",
        "-n",
        4,
        "--range",
        "x",
        0,
        1,
        "--spacing",
        "uniform",
        "--timeout",
        6,
    ]
    assert "2 of 4 points failed" in bbnet_error(*command)
    causes = (folder / "runs.failed.csv").read_text()
    assert "ZeroDivisionError" in causes and "did not finish in 6 s" in causes
    assert len(read_runs(folder / "runs.csv").points) == 2
    (folder / "mycode.py").write_text(CODE.replace("0.25 + 0.01", "0.26 + 0.01"))
    assert "cannot be resumed: version was" in bbnet_error(*command)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("mycode:scaled --range x 0 1", "never scaled"),
        ("mycode:misnamed --range x 0 1", "Did you mean 'DH'"),
        ("mycode:scaled --range y 0 1", "unexpected keyword argument 'y'"),
        ("mycode:nothing --range x 0 1", "no attribute 'nothing'"),
        ("mycode.py:scaled --range x 0 1", "no path or .py"),
        ("mycode:scaled", "a --range"),
        ("mycode:scaled --range Yp 0 1", "cannot name an input"),
        ("mycode:scaled --range x 0 1 --rates", "--rates primat"),
    ],
)
def test_slips_write_no_table(folder, arguments, message):
    (folder / "mycode.py").write_text(CODE)
    solver, *options = arguments.split()
    assert message in bbnet_error("generate", solver, "runs.csv", "-n", 2, *options)
    assert not (folder / "runs.csv").exists()
