import csv
import io
import json
from pathlib import Path

import camb.bbn
import numpy as np
import pytest
from cobaya.input import load_input
from cobaya.run import run as cobaya_run

from cobaya_bbnet import Emulator
from cobaya_bbnet.cli import COMMANDS
from cobaya_bbnet.conventions import ABUNDANCES

from ..support import DATA, MODELS, POINT, ROOT, STORED_BUNDLE, bbnet, bbnet_error, shipped_input


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command):
    assert f"bbnet {command}" in bbnet(command, "--help").partition("Example")[2]


def test_one_point_in_each_format():
    emulator = Emulator.load()
    expected = (
        POINT | emulator.predict(**POINT)._asdict() | {"sigma_DH": emulator.covariance(**POINT)[1, 1] ** 0.5}
    )
    as_json = json.loads(bbnet("predict", "--ombh2", 0.02237, "--format", "json"))
    as_csv = np.genfromtxt(
        io.StringIO(bbnet("predict", "--ombh2", 0.02237, "--format", "csv")), delimiter=",", names=True
    )
    for name, value in expected.items():
        assert as_json[name] == as_csv[name] == pytest.approx(value, rel=1e-11, abs=0)
    assert f"{expected['DH']:.7g} ± 3.2e-07" in bbnet(
        "predict", "--ombh2", 0.02237, "--DNEFF", 0, "--tau_n", 878.4
    )
    assert "±" not in bbnet("predict", "--ombh2", 0.02237, "--model", STORED_BUNDLE)


def test_a_table_in_each_format(folder):
    ombh2 = np.linspace(0.01, 0.09, 10_003)
    np.savetxt("points.txt", np.column_stack([ombh2, 0 * ombh2]), header="ombh2 dNeff")
    command = ["predict", "points.txt", "--tau-n", 880, "--kappa10", 5, "--format"]
    expected = Emulator.load().predict(ombh2, 880, 0, 5).DH
    np.testing.assert_allclose(
        [row["DH"] for row in json.loads(bbnet(*command, "json"))], expected, rtol=1e-10
    )
    for form, separator in (("csv", ","), ("text", None)):
        found = np.genfromtxt(io.StringIO(bbnet(*command, form)), delimiter=separator, names=True)
        np.testing.assert_allclose(found["DH"], expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("predict", "Give --ombh2"),
        ("predict --ombh2 6.1", "eta10"),
        ("predict --ombh2 nan", "ombh2 = nan"),
        ("predict --ombh2 abc", "not a valid float"),
        ("predict --ombh 0.02", "--ombh2"),
        ("predict --ombh2 0.02 --model alter", "Did you mean 'alterbbn'"),
        ("predict missing.csv", "does not exist"),
        ("predict points.csv --tau-n 878", "no column kappa10"),
        ("predict points.csv --tau-n 878 --kappa10 0", "line 4: dNeff = 8.0"),
        ("predict points.csv --tau-n 878 --kappa10 0 --dNeff 0", "both an option and a column"),
        ("models nothing", "no folder"),
        ("example bbn_stif", "Did you mean 'bbn_stiff'"),
        ("plot chains/none", "no chain"),
        ("validate points.csv", "none of the columns Yp"),
        ("compare primate", "Did you mean 'primat'"),
        ("generate primat points.csv/runs.csv -n 1", "points.csv"),
        ("predcit", "predict"),
    ],
)
def test_a_slip_is_one_line(folder, arguments, message):
    (folder / "points.csv").write_text("ombh2,dNeff\n0.02,0\n\n0.02,8\n")
    assert message in bbnet_error(*arguments.split())


def test_models_lists_domain_provenance_and_error():
    listing = bbnet("models")
    assert all(text in listing for text in (*MODELS, "ombh2 0.00735 to 0.0328", "primat 0.3.3", "RMS error"))


def test_validate_scores_only_unseen_runs(folder):
    report = bbnet("validate", DATA / "alterbbn/rk2_halfstep.csv")
    assert "The other 35 are scored against alterbbn" in report and "RMSPE" in report


def test_validate_never_scores_another_solvers_runs_by_default(folder):
    table = DATA / "primat/large_test.csv"
    assert "holds primat runs" in bbnet_error("validate", table)
    assert "against alterbbn" in bbnet("validate", table, "--model", "alterbbn")


def test_each_example_is_copied_with_all_it_needs(tmp_path, monkeypatch):
    for source in (ROOT / "yaml").glob("*.yaml"):
        (tmp_path / source.stem).mkdir()
        monkeypatch.chdir(tmp_path / source.stem)
        bbnet("example", source.stem)
        assert load_input(source.name) == load_input(str(source))


def test_example_keeps_a_users_edits(folder):
    assert "bbn_alone.param" in bbnet("example")
    (folder / "bbn_neff.yaml").write_text("mine")
    assert "differs" in bbnet_error("example")
    assert (folder / "bbn_neff.yaml").read_text() == "mine"


def test_plot_overlays_chains_with_different_parameters(folder):
    for name in ("bbn_standard", "bbn_neff"):
        info = shipped_input(name) | {"output": name}
        info["sampler"]["mcmc"] |= {"max_samples": 400, "seed": 1}
        cobaya_run(info)
    table = bbnet(
        "plot", "bbn_standard.1.txt", "bbn_neff", "--label", r"_a $\b$", "--label", "b|c", "-o", "both.svg"
    )
    assert table.count("not varied") == 1 and r"b\|c" in table
    assert r"_a $\b$" in (folder / "both.svg").read_text().replace("\\$", "$")
    assert "Did you mean 'ombh2'" in bbnet_error("plot", "bbn_neff", "--param", "ombh")
    assert "picture format" in bbnet_error("plot", "bbn_neff", "-o", "plot.pgn")


def test_a_tables_other_columns_are_kept_as_text(folder):
    (folder / "points.csv").write_text(
        'name,ombh2,DeltaN,weight,Yp\n=1+1,0.022,-1,3,0.2\n#2,0.023,0.1,-1.5,0.2\n"B, c",0.024,1,2,0.2\n'
    )
    command = ["predict", "points.csv", "--tau-n", 878.4, "--kappa10", 0, "--format"]
    rows = list(csv.DictReader(io.StringIO(bbnet(*command, "csv"))))
    assert [(row["name"], row["weight"], row["table_Yp"]) for row in rows] == [
        ("'=1+1", "3", "0.2"),
        ("#2", "-1.5", "0.2"),
        ("B, c", "2", "0.2"),
    ]
    as_json = json.loads(bbnet(*command, "json"))
    assert [(row["name"], row["weight"], row["dNeff"]) for row in as_json] == [
        ("=1+1", 3, -1),
        ("#2", -1.5, 0.1),
        ("B, c", 2, 1),
    ]
    (folder / "again.txt").write_text(bbnet(*command, "text"))
    assert [row["name"] for row in json.loads(bbnet("predict", "again.txt", "--format", "json"))][1:] == [
        "#2",
        "B, c",
    ]
    assert "both an option and a column" in bbnet_error(*command, "csv", "--dNeff", 0)


@pytest.mark.parametrize(
    ("column", "option"), [("nnu", "--dNeff"), ("N_eff", "--dNeff"), ("log10_kappa10", "--kappa10")]
)
def test_an_option_cannot_hide_a_column_under_another_convention(folder, column, option):
    other = "kappa10" if option == "--dNeff" else "dNeff"
    (folder / "points.csv").write_text(f"ombh2,tau_n,{other},{column}\n0.022,878,0,2.5\n")
    assert f"has the column {column}" in bbnet_error("predict", "points.csv", option, 0)


CAMB_TABLES = sorted(Path(camb.__file__).parent.glob("P*.dat"))


@pytest.mark.parametrize("table", CAMB_TABLES, ids=lambda path: path.stem)
def test_cambs_tables_are_scored_as_they_are(folder, table):
    rows = [line.split("|") for line in bbnet("validate", table, "--model", "primat").splitlines()]
    medians = {
        row[1].strip(): float(row[5]) for row in rows[::-1] if len(row) > 6 and row[1].strip() in ABUNDANCES
    }
    assert medians.keys() == {"Yp", "DH"} and abs(medians["Yp"]) < 0.25


def test_cambs_table_gives_points_and_a_model(folder):
    table = Path(camb.__file__).with_name("PRIMAT_Yp_DH_ErrorMC_2024.dat")
    rows = json.loads(
        bbnet("predict", table, "--tau-n", 878.4, "--kappa10", 0, "--model", "primat", "--format", "json")
    )
    assert [row["Yp"] for row in rows] == pytest.approx([row["Yp^BBN"] for row in rows], rel=3e-3)
    bbnet("train", table, "--width", 6, "--steps", 60, "-o", "mine")
    mine, theirs = Emulator.load("mine"), camb.bbn.get_predictor(table.name)
    assert (mine.inputs, mine.outputs) == (("ombh2", "dNeff"), ("Yp", "DH"))
    assert mine.predict(0.0223, 0.3).Yp == pytest.approx(theirs.Y_p(0.0223, 0.3), rel=3e-4)
