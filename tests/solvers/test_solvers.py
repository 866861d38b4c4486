import os
import shutil
import sys

import numpy as np
import pytest

from cobaya_bbnet import BBNetError
from cobaya_bbnet.conventions import Point, eta10_per_ombh2
from cobaya_bbnet.errors import SolverError
from cobaya_bbnet.runs.run_table import read_runs
from cobaya_bbnet.solvers import alterbbn, get_solver, parthenope

from ..support import DATA, ROOT

OUTPUTS = ROOT / "tests/solvers/outputs"
STIFF = Point(0.02238, 878.4, 0.0, 300.0)


def recorded(name):
    return (OUTPUTS / name).read_text()


def needs(variable):
    return pytest.mark.skipif(variable not in os.environ, reason=f"needs {variable}")


@pytest.fixture
def program(tmp_path):
    """Makes an executable of some Python, in a folder whose name a shell would trip over."""

    def make(script):
        path = tmp_path / "a b; $(c)" / "solver"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!{sys.executable}\nimport os, shutil, sys, time\n{script}\n")
        path.chmod(0o755)
        path.with_name("rates.dat").write_text("PIS2020\n" * 3)
        return str(path)

    return make


def test_parthenope_output_is_read_by_header():
    found = parthenope.parse_output(recorded("parthenope_screen.txt"), recorded("parthenope_kappa1000.txt"))
    assert found == [0.283000, 0.274263e-4, 0.106544e-4, 0.502060e-9]


def test_parthenope_refusal_gives_its_cause():
    with pytest.raises(SolverError, match="Invalid parameter value for the keyword ETA10"):
        parthenope.parse_output(recorded("parthenope_refusal.txt"), "")


@pytest.mark.parametrize("cut", [0, 100, 400])
def test_cut_short_output_is_an_error(cut):
    with pytest.raises(SolverError):
        parthenope.parse_output(recorded("parthenope_screen.txt"), recorded("parthenope_kappa1000.txt")[:cut])
    with pytest.raises(SolverError):
        alterbbn.parse_output(recorded("alterbbn_rk2.txt")[: min(cut, 280)])


def test_alterbbn_succeeds_with_status_1_and_reports_its_true_density(program):
    copy = f"shutil.copy({str(OUTPUTS / 'alterbbn_rk2.txt')!r}, 'abundances_run.txt'); sys.exit(1)"
    solver = get_solver("alterbbn", "rk2", program(copy))
    first = solver.run(STIFF, Yp_guess=0.25)
    assert (first.Yp, first.DH * 1e5) == pytest.approx((0.2601024, 2.596163))
    assert first.ombh2 == pytest.approx(
        0.02238 * (1 + 7.16958e-3 * 0.25) / (1 + 7.16958e-3 * first.Yp), rel=1e-12
    )
    assert solver.solve(STIFF).ombh2 == pytest.approx(0.02238, rel=1e-12)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("time.sleep(60)", "did not finish"),
        ("print('out of memory'); sys.exit(3)", r"exit status 3\): out of memory"),
        ("open('abundances_run.txt', 'w').write('# Yp H2/H He3/H Li7/H\\n0 0 0 0')", "Yp = 0.0"),
        ("open('abundances_run.txt', 'w').write('# Yp H2/H He3/H Li7/H\\n.2 nan 1e-5 1e-10')", "DH = nan"),
    ],
)
def test_a_failing_program_gives_its_cause(program, script, message):
    with pytest.raises(SolverError, match=message):
        get_solver("alterbbn", program=program(script), timeout=2).run(STIFF)


def test_missing_programs_and_modes_are_named(monkeypatch):
    monkeypatch.delenv("BBNET_PARTHENOPE", raising=False)
    for arguments, message in [
        (["parthenope"], "BBNET_PARTHENOPE"),
        (["parthenope", None, "/no/such/file"], "not an executable"),
        (["parthenope", None, shutil.which("true")], "rates.dat"),
        (["primat", "larg"], "Did you mean 'large'"),
    ]:
        with pytest.raises(BBNetError, match=message):
            get_solver(*arguments)


@pytest.mark.parametrize(("kappa10", "expected"), [(0, (0.246873, 2.50729)), (300, (0.260218, 2.58463))])
def test_primat_with_a_stiff_fluid(kappa10, expected):
    run = get_solver("primat", "small_parthenope").run(STIFF._replace(kappa10=kappa10))
    assert (run.Yp, run.DH * 1e5) == pytest.approx(expected, rel=3e-6)


def test_primat_recovers_from_a_hang_and_a_refusal():
    small = get_solver("primat", "small")
    expected = small.run(STIFF)
    with pytest.raises(SolverError, match="did not finish"):
        get_solver("primat", "large", timeout=0.2).run(STIFF)
    with pytest.raises(SolverError, match="Omegabh2"):
        small.run(STIFF._replace(ombh2=-1))
    assert small.run(STIFF) == expected


@needs("BBNET_PARTHENOPE")
def test_real_parthenope():
    solver = get_solver("parthenope", "small")
    point = STIFF._replace(ombh2=6.12688 / eta10_per_ombh2(0.26))  # the reference run's eta10
    run = solver.run(point, Yp_guess=0.26)
    assert (run.Yp, run.DH * 1e5) == pytest.approx((0.259914, 2.59905), rel=2e-5)
    assert solver.run(point, 0.26, {"d_d__t_p": 1}).DH < 0.998 * run.DH
    with pytest.raises(SolverError, match="ETA10"):
        solver.run(STIFF._replace(ombh2=0.04))


@needs("BBNET_ALTERBBN")
@pytest.mark.parametrize(("mode", "rows"), [("rk2", 6), ("rk2_halfstep", 1)])
def test_real_alterbbn_reproduces_the_training_rows_to_its_printed_digits(mode, rows):
    runs = read_runs(DATA / f"alterbbn/{mode}.csv")
    for point, values in zip(runs.points[:rows].tolist(), runs.values, strict=False):
        found = get_solver("alterbbn", mode).run(Point(*point), Yp_guess=float(values[0])).abundances
        assert np.all(np.abs(found - values) <= 0.51e-6 * 10 ** np.floor(np.log10(values)))
