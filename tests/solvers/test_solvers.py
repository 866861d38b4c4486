import os
import shutil
import sys
from importlib.resources import files

import numpy as np
import pytest

from cobaya_bbnet import BBNetError
from cobaya_bbnet.conventions import ABUNDANCES, PARAMETERS, eta10_per_ombh2
from cobaya_bbnet.errors import SolverError
from cobaya_bbnet.runs.run_table import read_runs
from cobaya_bbnet.solvers import alterbbn, get_solver, parthenope

from ..support import DATA, ROOT, STORED, bbnet, bbnet_error

OUTPUTS = ROOT / "tests/solvers/outputs"
STIFF = {"ombh2": 0.02238, "tau_n": 878.4, "dNeff": 0.0, "kappa10": 300.0}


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
    assert found == {"Yp": 0.283000, "DH": 0.274263e-4, "He3H": 0.106544e-4, "Li7H": 0.502060e-9}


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
    assert (first["Yp"], first["DH"] * 1e5) == pytest.approx((0.2601024, 2.596163))
    assert first["ombh2"] == pytest.approx(
        0.02238 * (1 + 7.16958e-3 * 0.25) / (1 + 7.16958e-3 * first["Yp"]), rel=1e-12
    )
    assert solver.solve(STIFF)["ombh2"] == pytest.approx(0.02238, rel=1e-12)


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
    run = get_solver("primat", "small_parthenope").run(STIFF | {"kappa10": kappa10})
    assert (run["Yp"], run["DH"] * 1e5) == pytest.approx(expected, rel=3e-6)


def test_primat_recovers_from_a_hang_and_a_refusal():
    small = get_solver("primat", "small")
    expected = small.run(STIFF)
    with pytest.raises(SolverError, match="did not finish"):
        get_solver("primat", "large", timeout=0.2).run(STIFF)
    with pytest.raises(SolverError, match="Omegabh2"):
        small.run(STIFF | {"ombh2": -1})
    assert small.run(STIFF) == expected


@needs("BBNET_PARTHENOPE")
def test_real_parthenope():
    solver = get_solver("parthenope", "small")
    point = STIFF | {"ombh2": 6.12688 / eta10_per_ombh2(0.26)}  # the reference run's eta10
    run = solver.run(point, Yp_guess=0.26)
    assert (run["Yp"], run["DH"] * 1e5) == pytest.approx((0.259914, 2.59905), rel=2e-5)
    assert solver.run(point, 0.26, {"d_d__t_p": 1})["DH"] < 0.998 * run["DH"]
    with pytest.raises(SolverError, match="ETA10"):
        solver.run(STIFF | {"ombh2": 0.04})


@needs("BBNET_ALTERBBN")
@pytest.mark.parametrize(("mode", "rows"), [("rk2", 6), ("rk2_halfstep", 1)])
def test_real_alterbbn_reproduces_the_training_rows_to_its_printed_digits(mode, rows):
    runs = read_runs(DATA / f"alterbbn/{mode}.csv")
    for point, values in zip(runs.points[:rows].tolist(), runs.values, strict=False):
        found = get_solver("alterbbn", mode).run(dict(zip(PARAMETERS, point, strict=True)), float(values[0]))
        found = np.array([found[name] for name in ABUNDANCES])
        assert np.all(np.abs(found - values) <= 0.51e-6 * 10 ** np.floor(np.log10(values)))


ECHO = (
    "open('abundances_run.txt', 'w')"
    ".write(f'# Yp H2/H He3/H Li7/H\\n{0.25 + float(sys.argv[7]) / 100} 2e-5 1e-5 5e-10')"
)


@pytest.mark.parametrize(("dNeff", "label"), [(0.0258, 0), (1.01857, 1), (0, -0.025988)])
def test_alterbbn_runs_at_n_eff_3_044_plus_dneff(program, dNeff, label):
    """The stand-in gives away its radiation argument in Yp."""
    run = get_solver("alterbbn", program=program(ECHO)).run(STIFF | {"dNeff": dNeff})
    assert 100 * (run["Yp"] - 0.25) == pytest.approx(0.86491146 * label, abs=1e-6)


def test_an_older_alterbbn_table_is_relabelled_when_read():
    old, new = (
        read_runs(STORED / "format1_alterbbn_runs.csv"),
        read_runs(DATA / "alterbbn/rk2_halfstep_test_core.csv"),
    )
    assert old.points[0, 2] == pytest.approx(0.0258 + 0.99277 * 0.696816234345, rel=1e-12)
    np.testing.assert_allclose(old.points, new.points, rtol=1e-10)
    assert old.settings["domain"]["dNeff"] == pytest.approx([-0.96697, 1.01857])


def test_an_older_alterbbn_table_resumes_on_its_own_points_and_labels(folder, program):
    whole = STORED / "format1_alterbbn_runs.csv"
    (folder / "runs.csv").write_text("".join(whole.read_text().splitlines(keepends=True)[:15]))
    ranges = ["--range", "tau_n", 875.5, 884.5, "--range", "dNeff", -1, 1]
    bbnet(
        "generate",
        "alterbbn",
        "runs.csv",
        "-n",
        20,
        "--seed",
        5,
        "--spacing",
        "uniform",
        *ranges,
        "--program",
        program(ECHO),
    )
    resumed = read_runs(folder / "runs.csv")
    np.testing.assert_allclose(
        np.sort(resumed.points[:, 1:], axis=0), np.sort(read_runs(whole).points[:, 1:], axis=0), rtol=1e-10
    )
    radiation = 0.86491146 * (resumed.points[13:, 2] - 0.0258) / 0.99277
    np.testing.assert_allclose(100 * (resumed.values[13:, 0] - 0.25), radiation, atol=1e-8)


def primats_own(reaction):
    return np.loadtxt(str(files("primat") / f"data/nuclear/tables/{reaction}/{reaction}_primat.txt"))


def test_a_rate_table_replaces_its_reaction_and_is_recorded(folder):
    table = primats_own("d_p__He3_g")
    (folder / "rates").mkdir()
    table[:, 1] *= table[:, 2]
    np.savetxt("rates/dpHe3g.csv", table[::-1], delimiter=",", header="T9,rate,factor", comments="")
    expected = get_solver("primat", "small").run(STIFF, shifts={"d_p__He3_g": 1})["DH"]
    for source in ("rates", "rates/dpHe3g.csv", "d_p__He3_g=rates/dpHe3g.csv"):
        assert get_solver("primat", "small", rate_tables=[source]).run(STIFF)["DH"] == pytest.approx(
            expected, rel=2e-5, abs=0
        )
    command = ["generate", "primat", "runs.csv", "-n", 1, "--mode", "small", "--rate-tables", "rates"]
    bbnet(*command)
    assert list(read_runs(folder / "runs.csv").settings["rate_tables"]) == ["d_p__He3_g"]
    np.savetxt("rates/dpHe3g.csv", table)
    assert "rate_tables was" in bbnet_error(*command)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("ddtp.txt", lambda table: table * [1, 1 / 6.022e23, 1], "other units"),
        ("ddtp.txt", lambda table: table * [0.08617, 1, 1], "units of 1e9 K"),
        ("ddtp.txt", lambda table: table[table[:, 0] > 0.5], "BBN needs 0.02 to 3"),
        ("ddtp.txt", lambda table: table - [0, 0, 1], "factor uncertainty"),
        ("ddtp.txt", lambda table: table[:, :2], "line 1: 2 values"),
        ("tdan.txt", lambda table: table, "another reaction"),
        ("new.txt", lambda table: table, "not named after a reaction"),
    ],
)
def test_a_rate_table_that_is_not_what_it_should_be_is_refused(folder, name, change, message):
    np.savetxt(name, change(primats_own("d_d__t_p")))
    assert message in bbnet_error("generate", "primat", "runs.csv", "-n", 1, "--rate-tables", name)
