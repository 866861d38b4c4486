import signal
import subprocess
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cobaya_bbnet.errors import SolverError, TableError
from cobaya_bbnet.model.domain import WIDE_DOMAIN, contains
from cobaya_bbnet.runs.design import SPACINGS, latin_hypercube
from cobaya_bbnet.runs.run_table import read_runs
from cobaya_bbnet.solvers.primat import Primat

from ..support import BIN, STORED, bbnet, bbnet_error

SMALL = ["generate", "primat", "runs.csv", "--mode", "small"]


@given(st.integers(1, 200), st.integers(0, 1000), st.sampled_from(SPACINGS))
def test_designs_are_seeded_and_inside_the_domain(count, seed, spacing):
    points = latin_hypercube(WIDE_DOMAIN, count, seed, spacing)
    assert contains(WIDE_DOMAIN, points).all()
    assert np.array_equal(points, latin_hypercube(WIDE_DOMAIN, count, seed, spacing))
    assert not np.array_equal(points, latin_hypercube(WIDE_DOMAIN, count, seed + 1, spacing))


def test_the_papers_design_has_one_point_in_each_slice():
    ombh2, _, _, kappa10 = latin_hypercube(WIDE_DOMAIN, 70, 0, "paper").T
    for fraction in ((ombh2 - 0.005) / 0.095, (np.log10(kappa10) + 4) / 7):
        assert sorted((70 * fraction).astype(int)) == list(range(70))


def test_a_killed_run_resumes_with_nothing_lost_or_repeated(folder, monkeypatch):
    table = folder / "runs.csv"
    with subprocess.Popen(
        [BIN / "bbnet", *SMALL, "-n", "40", "--jobs", "1"], stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None and (not table.exists() or table.read_text().count("\n") < 6):
            time.sleep(0.02)
        process.send_signal(signal.SIGSTOP)
        refusal = bbnet_error(*SMALL, "-n", 40)
        process.kill()
    assert "Another process" in refusal
    kept = table.read_text()
    table.write_text(kept + "39,0.02,880,0,0,0.25,2.5e-5,1e-5,5.1e-1")
    with pytest.raises(TableError):
        read_runs(table)

    calls, real = [], Primat.run
    monkeypatch.setattr(Primat, "run", lambda self, point: calls.append(point) or real(self, point))
    bbnet(*SMALL, "-n", 40)
    assert table.read_text().startswith(kept)
    assert len(calls) == 40 - (kept.count("\n") - 2) > 0
    found = read_runs(table).points
    expected = latin_hypercube(WIDE_DOMAIN, 40, 0, "faces")
    np.testing.assert_allclose(np.sort(found, axis=0), np.sort(expected, axis=0), rtol=1e-11)


def test_failed_points_are_recorded_and_tried_again(folder, monkeypatch):
    real = Primat.run

    def fails_when_dense(self, point):
        if point["ombh2"] > 0.0224:
            raise SolverError("too dense, sorry")
        return real(self, point)

    with monkeypatch.context() as patch:
        patch.setattr(Primat, "run", fails_when_dense)
        assert "2 of 4 points failed" in bbnet_error(*SMALL, "-n", 4)
    assert (folder / "runs.failed.csv").read_text().count('"too dense, sorry"') == 2
    bbnet(*SMALL, "-n", 4)
    assert len(read_runs(folder / "runs.csv").points) == 4
    assert not (folder / "runs.failed.csv").exists()


def test_another_file_is_never_written_over(folder):
    bbnet(*SMALL, "-n", 1)
    before = (folder / "runs.csv").read_text()
    assert "seed was 0" in bbnet_error(*SMALL, "-n", 1, "--seed", 2)
    assert (folder / "runs.csv").read_text() == before
    (folder / "runs.csv").write_text("my thesis")
    assert "cannot be resumed" in bbnet_error(*SMALL, "-n", 1)
    assert (folder / "runs.csv").read_text() == "my thesis"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--range", "ombh2", 5, 7], "eta10"),
        (["--range", "ombh2", 0.03, 0.02], "low to high"),
        (["--range", "ombh2", "nan", 0.02], "nan"),
        (["--range", "omegab", 0.02, 0.03], "Unknown parameter"),
        (["--spacing", "unifrom"], "Did you mean 'uniform'"),
    ],
)
def test_slips_write_nothing(folder, options, message):
    assert message in bbnet_error(*SMALL, "-n", 2, *options)
    assert not list(folder.iterdir())


def test_a_half_finished_format_1_table_resumes_on_the_same_points(folder):
    whole = STORED / "format1_runs.csv"
    (folder / "runs.csv").write_text("".join(whole.read_text().splitlines(keepends=True)[:-3]))
    bbnet(*SMALL, "-n", 100, "--range", "ombh2", 0.018, 0.027, "--range", "dNeff", -1, 1)
    found, expected = (
        np.sort(np.hstack([runs.points, runs.values]), axis=0)
        for runs in map(read_runs, (folder / "runs.csv", whole))
    )
    np.testing.assert_allclose(found[:, :4], expected[:, :4], rtol=1e-11)
    np.testing.assert_allclose(found, expected, rtol=1e-4)
