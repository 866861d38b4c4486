"""What several test modules share."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from cobaya.input import load_input
from cobaya.log import LoggedError
from cobaya.model import get_model
from getdist import loadMCSamples
from scipy.stats import qmc

from cobaya_bbnet import Emulator
from cobaya_bbnet.cli import main
from cobaya_bbnet.conventions import FIDUCIAL, PARAMETERS
from cobaya_bbnet.inference.planck import PLANCK_COVARIANCE, PLANCK_MEAN
from cobaya_bbnet.model.domain import from_unit_box

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT / "training_data"
STORED = ROOT / "tests/stored"
# A small bundle of format 1, trained without rate responses on ombh2 0.018 to 0.027.
STORED_BUNDLE = STORED / "format1_bundle"
PAPER_MODELS = ("alterbbn", "parthenope", "primat")
MODELS = (*PAPER_MODELS, "nacre2", "gp2026")
EXTENDED_MODELS = ("primat_extended", "nacre2_extended")
POINT = FIDUCIAL
BIN = Path(sys.executable).parent
THEORY, LIKELIHOOD, PLANCK, SAMPLER = (
    f"cobaya_bbnet.{name}" for name in ("BBNet", "BBNLikelihood", "PlanckCompressed", "ImportanceSampler")
)


def run(*arguments, cwd, check=True, timeout=600, **variables):
    env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | variables
    done = subprocess.run(
        list(map(str, arguments)), cwd=cwd, env=env, capture_output=True, text=True, timeout=timeout
    )
    assert not (check and done.returncode), done.stdout[-3000:] + done.stderr[-3000:]
    return done


def bbnet(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def bbnet_error(*arguments):
    """The one line with which a command fails."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code != 0
    *progress, line = result.stderr.strip().splitlines()
    assert line.startswith("Error: ") and all("|" in text or not text for text in progress), result.stderr
    return line


def spread_points(domain, count, seed=0):
    return from_unit_box(
        domain, qmc.LatinHypercube(len(domain), seed=np.random.default_rng(seed)).random(count)
    )


def shipped_input(name="bbn_stiff"):
    info = load_input(str(ROOT / "yaml" / f"{name}.yaml"))
    del info["output"]
    return info


def start_up_error(info):
    with pytest.raises(LoggedError) as caught:
        get_model(info)
    return str(caught.value)


def load_chain(root):
    return loadMCSamples(str(root), no_cache=True, settings={"ignore_rows": 0.2})


def moments(values, weights):
    mean = np.average(values, weights=weights)
    return mean, np.sqrt(np.average((values - mean) ** 2, weights=weights))


def integrate_main_job():
    """Mean and sigma of each column of the main job, and its ln Z, with none of the likelihood's code."""
    tau_n, tau_n_weights = np.polynomial.hermite_e.hermegauss(5)
    axes = [
        np.linspace(0.021, 0.0233, 36),
        878.3 + 0.4 * tau_n,
        np.arange(-0.98, 0.6, 0.04),
        np.arange(2, 560, 4),
    ]
    grid = dict(zip(PARAMETERS, np.meshgrid(*axes, indexing="ij"), strict=True))
    emulator = Emulator.load()
    predicted = emulator.predict(**grid)
    total = emulator.covariance(**grid)[..., :2, :2] + np.diag([0.003, 0.029e-5]) ** 2
    excess = np.stack([predicted.Yp - 0.245, predicted.DH - 2.508e-5], axis=-1)
    planck = np.stack([grid["ombh2"], 3.044 + grid["dNeff"], predicted.YHe], axis=-1) - PLANCK_MEAN
    chi2 = sum(
        np.einsum("...i,...ij,...j", offset, np.linalg.inv(covariance), offset)
        for offset, covariance in ((excess, total), (planck, np.array(PLANCK_COVARIANCE)))
    )
    weights = np.exp(-chi2 / 2) / np.sqrt(np.linalg.det(total)) * tau_n_weights[:, None, None]
    cell_over_prior = np.prod([axes[n][1] - axes[n][0] for n in (0, 2, 3)]) / (0.095 * 2 * 1000)
    evidence = weights.sum() * 0.003 * 0.029e-5 * cell_over_prior / tau_n_weights.sum()
    columns = grid | {"Yp": predicted.Yp, "DH": predicted.DH}
    return {name: moments(values, weights) for name, values in columns.items()}, np.log(evidence)


def assert_same_posterior(found, expected, sigmas=0.15, width=0.1):
    for name, (mean, sigma) in expected.items():
        assert abs(found[name][0] - mean) < sigmas * sigma, name
        assert found[name][1] == pytest.approx(sigma, rel=width), name


def chain_moments(chain, names):
    return {name: (chain.mean(name), chain.std(name)) for name in names}


def blocks(page):
    """Each fenced block of a Markdown page: its language, its text, and whether it is marked as not run."""
    found = re.findall(r"(<!-- not run[^\n]*\n)?```(\w*)\n(.*?)```", page.read_text(), re.DOTALL)
    return [(language, text, bool(mark)) for mark, language, text in found]
