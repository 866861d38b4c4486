"""The extended models: any expansion history, and neutrino degeneracy."""

import json
import pickle

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from cobaya_bbnet import AbundanceLikelihood, BBNetError, DomainError, Emulator
from cobaya_bbnet.cli import build
from cobaya_bbnet.conventions import ABUNDANCES
from cobaya_bbnet.model.domain import contains
from cobaya_bbnet.runs.design import latin_hypercube
from cobaya_bbnet.runs.histories import with_histories
from cobaya_bbnet.runs.run_table import find_twins, read_runs
from cobaya_bbnet.solvers import get_solver
from cobaya_bbnet.solvers.primat import FINE_GRID, ExtendedPrimat

from ..emulator.test_engines import CUDA
from ..support import DATA, EXTENDED_MODELS, POINT, bbnet

BBN = Emulator.load("primat_extended")
# RMS in per cent, for Yp and D/H. For histories of any shape it is the worst error.
TARGETS = {"smooth": [0.005, 0.01], "sharp": [0.015, 0.03], "rough": [0.1, 0.25]}


def step(height, centre, width=0.15):
    return lambda bg: 1 + height / 2 * (1 + np.tanh(np.log(bg.T / centre) / width))


@pytest.mark.parametrize("kind", TARGETS)
@pytest.mark.parametrize("name", EXTENDED_MODELS)
def test_errors_on_unseen_histories_meet_the_targets(name, kind):
    """The table's curves are drawn again from its seed, and go in as a user's would."""
    emulator, runs = Emulator.load(name), read_runs(DATA / name / f"test_{kind}.csv")
    domain, seed = runs.settings["domain"], runs.settings["seed"]
    rows = latin_hypercube(domain, runs.settings["count"], seed, "uniform").tolist()
    points = with_histories(
        [dict(zip(domain, row, strict=True)) for row in rows], emulator.spec.expansion.curves, seed, kind
    )
    errors = []
    for index, true in zip(map(int, dict(runs.table.others)["index"]), runs.values, strict=True):
        point = points[index]
        found = emulator.predict(
            **{key: point[key] for key in domain},
            dNeff=0,
            kappa10=0,
            expansion=lambda bg, point=point: np.interp(np.log(bg.T), FINE_GRID, point["expansion"]),
        )
        errors.append(100 * (np.array(found[:2]) / true[:2] - 1))
    assert np.all(
        (np.abs(errors).max(0) if kind == "rough" else np.sqrt(np.mean(np.square(errors), 0))) < TARGETS[kind]
    )
    assert (find_twins(domain, runs.points[:, :3], emulator.bundle.fitted_points()) < 0).all()


@pytest.mark.parametrize("name", EXTENDED_MODELS)
def test_the_two_fluids_match_runs_that_had_no_curve(name):
    emulator, runs = Emulator.load(name), read_runs(DATA / name.removesuffix("_extended") / "medium.csv")
    inside = contains({key: emulator.domain[key] for key in runs.inputs}, runs.points)
    errors = 100 * (np.transpose(emulator.predict(*runs.points[inside].T)[:2]) / runs.values[inside, :2] - 1)
    assert inside.sum() > 100 and np.all(np.sqrt(np.mean(errors**2, 0)) < TARGETS["smooth"])


def test_a_live_run_with_a_step_and_degeneracy():
    solver, expansion = get_solver("primat_extended"), step(0.2, 0.06)
    point = {"ombh2": 0.0213, "tau_n": 901.0, "xi_e": 0.0537}
    true = solver.run(point | {"expansion": expansion(solver.curves.on_grid(FINE_GRID).background)})
    found = BBN.predict(**point, dNeff=0, kappa10=0, expansion=expansion)
    assert found[:4] == pytest.approx([true[name] for name in ABUNDANCES], rel=1e-3, abs=0)


def test_helium_falls_with_degeneracy_at_the_published_slope():
    low, high = BBN.predict(**POINT, xi_e=[-0.01, 0.01]).Yp
    assert np.log(high / low) / 0.02 == pytest.approx(-0.96, abs=0.02)


@pytest.mark.parametrize("name", EXTENDED_MODELS)
def test_rate_errors_match_the_plain_models(name):
    for point in (POINT, POINT | {"ombh2": 0.03, "dNeff": 3, "kappa10": 600}):
        ours, plain = (
            Emulator.load(each).covariance(**point).diagonal() ** 0.5
            for each in (name, name.removesuffix("_extended"))
        )
        assert ours == pytest.approx(plain, rel=0.03, abs=0)


@given(st.sampled_from([-0.2, 0.2]), st.floats(-7, 2.4), st.sampled_from([-0.15, 0.15]))
def test_a_step_is_answered_at_any_temperature(height, log_centre, width):
    assert 0.2 < BBN.predict(**POINT, expansion=step(height, np.exp(log_centre), width)).Yp < 0.3


def test_every_corner_of_the_fluids_and_of_the_band_is_answered():
    BBN.predict(0.022, 878, [[-3], [7]], [0, 1000])
    BBN.predict(**POINT, expansion=lambda bg: np.array([[0.67], [1.5]]))


@pytest.mark.parametrize(
    ("expansion", "message"),
    [
        (lambda bg: 1.6, r"At T = 0.001 MeV, H is 1.6 times the standard.*0.67 to 1.5"),
        (lambda bg: 0.6, "0.67 to"),
        (lambda bg: 1 + 0.2 * (bg.T > 0.06), r"At T = 0.0[56]\d* MeV, H is too rough.*limit of"),
        (lambda bg: 1 + 0.2 * np.sin(8 * np.log(bg.T)), "too rough"),
        (lambda bg: np.where(bg.T > 1, np.nan, 1), r"positive, finite.*T = 1.0\d* MeV"),
        (lambda bg: -1, "positive, finite"),
        (lambda bg: None, "real number"),
        (lambda bg: np.ones(5), r"shape \(5,\).*values\[:, None\]"),
        (1.05, "must be a function"),
    ],
)
@pytest.mark.parametrize("ombh2", [0.022, [0.022, 0.023]])
def test_a_history_that_cannot_be_answered_names_its_cause(expansion, message, ombh2):
    with pytest.raises(BBNetError, match=message):
        BBN.predict(**POINT | {"ombh2": ombh2}, expansion=expansion)


def test_a_plain_model_takes_no_curve():
    with pytest.raises(BBNetError, match="takes no `expansion`"):
        Emulator.load().predict(**POINT, expansion=lambda bg: 1)


def test_the_background_is_standard_and_cannot_be_edited():
    T, a, rho, H = pickle.loads(pickle.dumps(BBN)).background
    assert a[0] * T[0] == pytest.approx(2.7255 * 8.617333e-11, rel=1e-4)
    assert rho[-1] == pytest.approx(10.75 * np.pi**2 / 30 * 1e4, rel=2e-3)
    assert H == pytest.approx(np.sqrt(8 * np.pi / 3 * rho) / 1.22089e22 / 6.58212e-22, rel=1e-5)
    with pytest.raises(ValueError, match="read-only"):
        T[0] = 1


@pytest.mark.parametrize("device", ["cpu", CUDA])
def test_batches_engines_and_gradients_agree(device):
    G, ombh2 = np.linspace(0.6, 1.8, 300), np.array([[0.02], [0.03]])
    scripted = Emulator.load("primat_extended", "torchscript", device)
    arguments = {"tau_n": 900, "dNeff": 0.3, "kappa10": 40, "xi_e": 0.05}
    batch = BBN.predict(ombh2, **arguments, expansion=lambda bg: G[:, None] ** 0.5 * step(0.05, 0.1)(bg))
    single = BBN.predict(0.03, **arguments, expansion=lambda bg: G[280] ** 0.5 * step(0.05, 0.1)(bg))
    np.testing.assert_allclose(np.array(batch)[:, 1, 280], single, rtol=1e-10)

    def logs(x):
        def expansion(bg):
            return x[0] ** 0.5 * torch.tensor(step(0.05, 0.1)(bg))

        return torch.stack(scripted.predict(0.03, 900, x[1], 40, x[2], expansion=expansion)).log()

    x = torch.tensor([G[280], 0.3, 0.05], dtype=torch.float64, requires_grad=True)
    np.testing.assert_allclose(logs(x).exp().detach().cpu(), single, rtol=1e-10)
    assert torch.autograd.gradcheck(logs, x, eps=1e-6, atol=1e-6, rtol=1e-4)


def test_the_likelihood_rejects_only_the_histories_outside():
    likelihood = AbundanceLikelihood(BBN)
    found = likelihood(**POINT, expansion=lambda bg: np.array([[1.02], [1.7]]))
    assert found.tolist() == pytest.approx([likelihood(**POINT, expansion=lambda bg: 1.02), -np.inf])
    assert likelihood(**POINT, expansion=lambda bg: 1.7) == -np.inf
    with pytest.raises(DomainError, match="positive, finite"):
        likelihood(**POINT, expansion=lambda bg: np.nan)


def test_one_command_builds_an_extended_model(folder, monkeypatch):
    """On a few runs of the cheap mode, and at one xi_e, since the real thing takes an hour."""
    monkeypatch.setattr(ExtendedPrimat, "domain", ExtendedPrimat.domain | {"xi_e": (0.0, 0.0)})
    monkeypatch.setattr(ExtendedPrimat, "responses", lambda self, point: np.full((4, 12), point["ombh2"]))
    tables = [
        each._replace(mode="small", runs=3 if each.role == "tests" else 30)
        for each in build._TABLES["primat_extended"]
        if each.name != "small"
    ]
    monkeypatch.setitem(build._TABLES, "primat_extended", tables)
    monkeypatch.setitem(build._SIZES, "primat_extended", {"width": 4})
    assert "Sharp histories" in bbnet(
        "build", "primat_extended", "--steps", 30, "-o", "mine", "--credit", "Ours"
    )
    found = json.loads(bbnet("predict", "--model", "mine", "--ombh2", 0.022, "--format", "json"))
    assert found["Yp"] == pytest.approx(0.247, rel=0.1) and "Ours" in bbnet("models", "mine")
    assert "The other 3 are scored" in bbnet("validate", "mine_runs/test_sharp.csv", "--model", "mine")
