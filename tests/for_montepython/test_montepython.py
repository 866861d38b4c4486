"""Against a real MontePython, which BBNET_MONTEPYTHON points to."""

import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from cobaya_bbnet import Emulator
from cobaya_bbnet.model.storage import locate

from ..support import ROOT, assert_same_posterior, bbnet, moments, run

pytestmark = pytest.mark.skipif("BBNET_MONTEPYTHON" not in os.environ, reason="needs BBNET_MONTEPYTHON")

ALONE = (ROOT / "yaml/montepython/bbn_alone.param").read_text()
# The shipped joint input without Planck, whose likelihoods need the clik library.
JOINT = (
    "\n".join(
        "data.experiments = ['bbnet']" if line.startswith("data.experiments") else line
        for line in (ROOT / "yaml/montepython/cmb_bbn.param").read_text().splitlines(keepends=False)
        if "A_planck" not in line
    )
    + "\n"
)


def montepython(folder, param, steps, *flags):
    bbnet("montepython", "bbnet.conf")
    (folder / "run.param").write_text(param)
    script = Path(os.environ["BBNET_MONTEPYTHON"], "montepython/MontePython.py")
    # MontePython has no seed of its own, so its reseeding is replaced by a fixed one.
    launch = (
        f"import random, runpy, sys; random.seed(1); random.seed = lambda: None;"
        f"sys.path.insert(0, {str(script.parent)!r});"
        f"import numpy; numpy.random.seed(1); runpy.run_path({str(script)!r}, run_name='__main__')"
    )
    options = ["--conf", "bbnet.conf", "-o", "chain", "--update", 0, "--silent", "-N", steps, *flags]
    done = run(sys.executable, "-c", launch, "run", "-p", "run.param", *options, cwd=folder, check=False)
    return " ".join(done.stderr.replace("/|\\", "").replace("/_o_\\", "").split()) if done.returncode else ""


def columns(folder):
    names = [line.split()[0] for line in next(folder.glob("chain/*.paramnames")).read_text().splitlines()]
    return dict(
        zip(["weight", "cost", *names], np.loadtxt(next(folder.glob("chain/*__1.txt"))).T, strict=True)
    )


def test_bbn_alone_agrees_with_cobayas_posterior(folder, main_job_integral):
    assert montepython(folder, ALONE, 80_000) == ""
    chain = columns(folder)
    chain |= {"ombh2": chain["omega_b"] * 0.01, "DH": chain["DH"] * 1e-5}
    found = {name: moments(chain[name], chain["weight"]) for name in main_job_integral}
    assert_same_posterior(found, main_job_integral)
    (report,) = json.loads(bbnet("report", "chain", "--format", "json"))
    assert report["parameters"]["kappa10"]["upper95"] == pytest.approx(192, rel=0.1) and report["chi2"] < 0.3
    assert report["parameters"]["DH"]["mean"] == pytest.approx(2.502e-5, rel=2e-3)


def test_class_has_our_helium_on_every_row(folder):
    assert (
        montepython(
            folder, JOINT + "data.parameters['Neff'] = [0, None, None, 0, 1, 'derived']\n", 60, "-f", 0.7
        )
        == ""
    )
    chain = columns(folder)
    ours = Emulator.load().predict(chain["omega_b"] * 0.01, chain["tau_n"], chain["dNeff"], chain["kappa10"])
    assert len(set(chain["YHe"])) > 10
    assert chain["YHe"] == pytest.approx(ours.YHe, rel=1e-6)
    assert chain["Yp"] == pytest.approx(ours.Yp, rel=1e-6)
    assert chain["Neff"] == pytest.approx(3.044 + chain["dNeff"], abs=1e-4)


@pytest.mark.parametrize(
    ("param", "message"),
    [
        (JOINT.replace("0.4, 1, 'cosmo'", "0.4, 1, 'nuisance'"), "declare tau_n as 'cosmo'"),
        (JOINT.replace("= 2.0308", "= 3.044"), "2.0308 with one"),
        (JOINT + "data.cosmo_arguments['YHe'] = 0.24\n", "Remove the line that sets YHe"),
        (ALONE.replace("0.015, 0.01,", "0.015, 1,"), "divide by 100"),
        (ALONE.replace("-0.9999", "-1"), "Give dNeff a minimum"),
        (ALONE + "bbnet.modle = 'primat'\n", "Did you mean 'model'"),
        (ALONE + "bbnet.theory_errors = 'sampled'\n", "rate_n_p__d_g"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_slips_stop_before_sampling(folder, param, message):
    assert message in montepython(folder, param, 5)


def test_a_folder_takes_more_chains_but_not_on_other_weights(folder):
    shutil.copytree(locate("alterbbn"), "mine")
    param = ALONE + "bbnet.model = 'mine'\n"
    assert montepython(folder, param, 20) == montepython(folder, param, 20) == ""
    assert len(list(folder.glob("chain/*.txt"))) == 2
    shutil.copytree(locate("primat"), "mine", dirs_exist_ok=True)
    assert "other weights" in montepython(folder, param, 20)


def test_a_restart_works_in_a_folder_named_after_us(folder, monkeypatch):
    (folder / "bbnet.runs").mkdir()
    monkeypatch.chdir("bbnet.runs")
    assert montepython(Path.cwd(), ALONE, 20) == montepython(Path.cwd(), ALONE, 20) == ""


def test_an_expansion_history_feeds_class(folder):
    param = JOINT.replace("2.23, 0.5, 10", "2.23, 1.5, 3.5").replace("40, 0, 1000", "40, 0, 500") + (
        "bbnet.model = 'nacre2_extended'\nbbnet.expansion = 'lambda bg, G: G**0.5'\n"
        "data.parameters['G'] = [1.05, 0.8, 1.2, 0.01, 1, 'cosmo']\n"
    )
    assert montepython(folder, param, 15, "-f", 0.3) == ""
    chain = columns(folder)
    inputs = chain["omega_b"] * 0.01, chain["tau_n"], chain["dNeff"], chain["kappa10"]
    ours = Emulator.load("nacre2_extended").predict(*inputs, expansion=lambda bg: chain["G"][:, None] ** 0.5)
    assert chain["YHe"] == pytest.approx(ours.YHe, rel=1e-6)
