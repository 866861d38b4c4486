import json

import numpy as np
import pytest

from cobaya_bbnet import Emulator
from cobaya_bbnet.analysis.compare.paired_runs import POSTERIOR_BOX
from cobaya_bbnet.analysis.compare.posterior_shift import LongChain
from cobaya_bbnet.analysis.compare.record import shipped_record
from cobaya_bbnet.emulator import abundance_array
from cobaya_bbnet.runs.run_table import find_twins
from cobaya_bbnet.solvers.primat import Primat

from ..support import PAPER_MODELS, bbnet, spread_points


def test_primat_runs_live_and_the_others_are_redrawn(folder, monkeypatch):
    for variable in ("BBNET_PARTHENOPE", "BBNET_ALTERBBN"):
        monkeypatch.delenv(variable, raising=False)
    # The real precise mode would take minutes.
    monkeypatch.setitem(Primat.modes, "large", {"network": "small", "numerical_precision": 1e-8})
    report = bbnet("compare", "--steps", 12, "--precise-steps", 3, "--runs", 2, "--samples", 1000)
    assert (
        report.count("Run live"),
        report.count("redrawn from the shipped record"),
        report.count("scaled from"),
    ) == (1, 2, 3)
    results = json.loads((folder / "comparison/comparison.json").read_text())["solvers"]
    assert {name: each["live"] for name, each in results.items()} == {
        "alterbbn": False,
        "parthenope": False,
        "primat": True,
    }
    assert len(list(folder.glob("comparison/*.png"))) == 9
    for name in ("alterbbn", "parthenope"):
        assert max(map(abs, results[name]["posterior_shifts"]["emulator"].values())) < 0.01
    assert results["parthenope"]["errors"]["small"]["percent"]["DH"]["MPE"] == pytest.approx(0.077, abs=0.01)


@pytest.mark.parametrize("model", PAPER_MODELS)
def test_no_fit_has_seen_the_recorded_runs(model):
    emulator = Emulator.load(model)
    runs = np.vstack(list(shipped_record(model)["runs"]["precise"].values()))
    assert (find_twins(emulator.domain, runs[:, :4], emulator.bundle.fitted_points()) == -1).all()


def test_reweighting_finds_a_known_shift():
    points = spread_points(POSTERIOR_BOX, 12)
    chain = LongChain("alterbbn", 2000)
    biased = abundance_array(Emulator.load(), points) * [1, 1.002, 1, 1]
    shift = chain.shifts(chain.weights_for(np.hstack([points, biased])), chain.weights)["dNeff"]
    # To first order, a mean moves by its covariance with the change in ln L.
    DH = Emulator.load().predict(*chain.points.T).DH
    change = -(DH - 2.508e-5) * 0.002 * DH / (0.029e-5**2 + 0.0323e-5**2)
    covariance = np.cov(chain.points[:, 2], change, aweights=chain.weights)
    assert shift == pytest.approx(covariance[0, 1] / np.sqrt(covariance[0, 0]), rel=0.1)
    assert shift < -0.02
