"""The shipped models against solver runs that no fit has seen."""

import re

import camb.bbn
import numpy as np
import pytest
from scipy.optimize import brentq

from cobaya_bbnet import Emulator
from cobaya_bbnet.conventions import ABUNDANCES, FIDUCIAL, PARAMETERS
from cobaya_bbnet.emulator import abundance_array
from cobaya_bbnet.model.bundle import checksum
from cobaya_bbnet.model.domain import PAPER_DOMAIN, contains
from cobaya_bbnet.model.storage import locate
from cobaya_bbnet.runs.run_table import find_twins, join, read_responses, read_runs
from cobaya_bbnet.solvers import get_solver

from ..support import DATA, EXTENDED_MODELS, MODELS, PAPER_MODELS, POINT, ROOT, spread_points

# RMS in per cent inside Table 1, for Yp, D/H, He3/H and Li7/H. The rest of the domain may have 3 times these.
TARGETS = {
    "alterbbn": [0.00017, 0.0008, 0.005, 0.05],
    "primat": [0.00005, 0.0002, 0.005, 0.05],
    "nacre2": [0.00005, 0.0002, 0.005, 0.05],
    "gp2026": [0.00005, 0.0002, 0.005, 0.05],
    "parthenope": [0.003, 0.007, 0.01, 0.05],
}


def table_path(model, table):
    if table["file"] == "rates.csv":  # as `bbnet build` names it
        return DATA / f"rates/{model}.csv"
    return DATA / ("rates" if table["role"] == "responses" else model) / table["file"]


def unseen_errors(model, emulator):
    tables = [
        t for t in emulator.bundle.manifest["provenance"]["tables"] if t["role"] in ("reference", "test")
    ]
    points, true = join([read_runs(table_path(model, table)) for table in tables], PARAMETERS, ABUNDANCES)
    unseen = contains(emulator.domain, points) & (
        find_twins(emulator.domain, points, emulator.bundle.fitted_points()) < 0
    )
    return points[unseen], 100 * (abundance_array(emulator, points[unseen]) / true[unseen] - 1)


def test_rms_errors_meet_the_targets(model, emulator):
    points, errors = unseen_errors(model, emulator)
    inside = contains(PAPER_DOMAIN, points)
    for rows, factor in ((inside, 1), (~inside, 3)):
        assert rows.sum() >= 12
        assert np.all(np.sqrt(np.mean(errors[rows] ** 2, axis=0)) <= factor * np.array(TARGETS[model]))


def test_manifest_reports_those_errors(model, emulator):
    _, errors = unseen_errors(model, emulator)
    recorded = emulator.bundle.manifest["errors"]["all"]
    assert recorded["runs"] == len(errors)
    assert recorded["percent"]["DH"]["RMSPE"] == pytest.approx(
        np.sqrt(np.mean(errors[:, 1] ** 2)), rel=0.01, abs=0
    )


def test_parthenope_mean_error_is_consistent_with_zero():
    _, errors = unseen_errors("parthenope", Emulator.load("parthenope"))
    assert np.all(np.abs(errors.mean(axis=0)) < 3 * errors.std(axis=0) / np.sqrt(len(errors)))


@pytest.mark.parametrize("model", [*MODELS, *EXTENDED_MODELS])
def test_models_come_from_the_committed_tables(model):
    for table in Emulator.load(model).bundle.manifest["provenance"]["tables"]:
        assert checksum(table_path(model, table).read_bytes()) == table["sha256"]


def documented_rows(heading):
    """The cells of each row of the first table under a heading of docs/models.md, by the row's model."""
    section = (ROOT / "docs/models.md").read_text().partition(f"## {heading}\n")[2]
    table = re.search(r"(\|.*\n)+", section)[0].replace("\N{MINUS SIGN}", "-")
    rows, model = {}, None
    for line in table.splitlines()[2:]:
        first, *cells = (cell.strip() for cell in line.strip("|").split("|"))
        model = first.split("`")[1] if "`" in first else first or model
        rows.setdefault(model, []).append(cells)
    return rows


@pytest.mark.parametrize("name", [*MODELS, *EXTENDED_MODELS])
def test_the_manual_states_each_models_domain_and_errors(name):
    bundle = Emulator.load(name).bundle
    (ranges,) = documented_rows("Domains")[name]
    assert [tuple(map(float, cell.split(" to "))) for cell in ranges if cell] == list(
        bundle.spec.domain.values()
    )
    regions = ("smooth", "sharp", "rough") if bundle.spec.expansion else ("table1", "rest")
    for region, (_, runs, *cells) in zip(regions, documented_rows("Accuracy")[name], strict=True):
        recorded = bundle.manifest["errors"][region]
        assert int(runs) == recorded["runs"]
        assert list(map(float, cells)) == pytest.approx(
            [each["RMSPE"] for each in recorded["percent"].values()], rel=0.05
        )


@pytest.mark.parametrize("model", [*MODELS, *EXTENDED_MODELS])
def test_files_total_under_a_megabyte(model):
    assert sum(path.stat().st_size for path in locate(model).iterdir()) < 1e6


@pytest.mark.parametrize("model", PAPER_MODELS)
def test_dh_barely_steps_where_the_experts_meet(model):
    emulator = Emulator.load(model)
    base = Emulator.load(model, experts=False)
    steps = []
    for _, *rest in spread_points(emulator.domain, 400).tolist():
        low, high = emulator.domain["ombh2"]
        if base.predict(high, *rest).DH < 0.999e-5:
            edge = brentq(lambda x, rest=rest: base.predict(x, *rest).DH - 1e-5, low, high, xtol=1e-16)
            steps.append(
                emulator.predict(edge - 1e-12, *rest).DH / emulator.predict(edge + 1e-12, *rest).DH - 1
            )
    assert len(steps) > 20
    assert 1e-8 < np.abs(steps).max() < 5e-5


@pytest.mark.parametrize(
    ("name", "mode"),
    [("primat", "small"), ("alterbbn", "small_parthenope"), ("parthenope", "small_parthenope")],
)
def test_rate_errors_match_direct_runs(name, mode):
    emulator = Emulator.load(name)
    point = (
        FIDUCIAL if name == "parthenope" else dict(zip(PARAMETERS, (0.061, 870.0, 2.3, 410.0), strict=True))
    )
    direct = np.linalg.norm(get_solver("primat", mode).responses(point), axis=1)
    ours = np.sqrt(emulator.covariance(**point).diagonal()) / emulator.predict(**point)[:4]
    assert ours == pytest.approx(direct, rel=0.01, abs=0)


@pytest.mark.parametrize(
    ("name", "sigma"),
    [("primat", 0.0263e-5), ("alterbbn", 0.0323e-5), ("nacre2", 0.0998e-5), ("gp2026", 0.0300e-5)],
)
def test_fiducial_rate_error(name, sigma):
    assert np.sqrt(Emulator.load(name).covariance(**POINT)[1, 1]) == pytest.approx(sigma, rel=0.01, abs=0)


def test_rate_errors_match_parthenopes_own_rates_keyword():
    runs = read_responses(DATA / "rates/parthenope_own.csv")
    ours = Emulator.load("parthenope").predict_with_responses(*runs.points.T)[1][:, 1:3]
    direct = runs.values.reshape(-1, 4, 12)[:, 1:3]
    # The three reactions that burn deuterium, one by one.
    assert ours[..., 1:4] == pytest.approx(direct[..., 1:4], rel=0.015)
    # The totals. At the lowest density two other reactions count, whose errors differ: see docs/models.md.
    misses = np.abs(np.linalg.norm(ours, axis=2) / np.linalg.norm(direct, axis=2) - 1)
    assert np.all(misses < np.where(runs.points[:, :1] > 0.01, 0.03, 0.04))


def test_primat_is_close_to_cambs_2024_table():
    table = camb.bbn.get_predictor("PRIMAT_Yp_DH_ErrorMC_2024.dat")
    ombh2, dNeff = (axis.ravel() for axis in np.meshgrid([0.02, 0.0224, 0.025], [-1, 0, 1]))
    ours = Emulator.load("primat").predict(ombh2, 878.4, dNeff, 0)
    assert ours.Yp == pytest.approx(table.Y_p(ombh2, dNeff), rel=1e-3, abs=0)
    assert ours.DH == pytest.approx(table.DH(ombh2, dNeff), rel=5e-3, abs=0)
