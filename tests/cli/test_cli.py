import io
import json

import numpy as np
import pytest
from cobaya.input import load_input
from cobaya.run import run as cobaya_run

from cobaya_bbnet import Emulator
from cobaya_bbnet.cli import main

from ..support import DATA, MODELS, POINT, ROOT, STORED_BUNDLE, bbnet, bbnet_error, shipped_input


@pytest.mark.parametrize("command", main.commands)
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
        ("validate points.csv", "no column tau_n"),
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
    assert "The other 34 are scored against alterbbn" in report and "RMSPE" in report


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
