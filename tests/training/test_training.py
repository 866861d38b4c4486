import numpy as np
import pytest
import torch
from cobaya.model import get_model
from cobaya.run import run as cobaya_run

from cobaya_bbnet import Emulator
from cobaya_bbnet.conventions import ABUNDANCES, PARAMETERS
from cobaya_bbnet.model.domain import WIDE_DOMAIN, describe_inputs
from cobaya_bbnet.model.network import Network
from cobaya_bbnet.model.storage import read_bundle
from cobaya_bbnet.runs.run_table import find_twins, read_runs
from cobaya_bbnet.training import data
from cobaya_bbnet.training.least_squares import _Jacobian, residuals
from cobaya_bbnet.training.paper_recipe import paper_loss
from cobaya_bbnet.training.recipe import PaperSettings
from cobaya_bbnet.training.sample import Batch

from ..emulator.test_engines import CUDA
from ..support import DATA, LIKELIHOOD, STORED, STORED_BUNDLE, THEORY, bbnet, bbnet_error, shipped_input

INPUTS = describe_inputs(WIDE_DOMAIN)
RUNS = STORED / "format1_runs.csv"


def rms(bundle, name="DH"):
    return read_bundle(bundle).manifest["errors"]["all"]["percent"][name]["RMSPE"]


def save(path, points, values):
    np.savetxt(path, np.hstack([points, values]), header=" ".join(PARAMETERS + ABUNDANCES))
    return path


def test_generate_train_and_sample(folder):
    box = ["--range", "ombh2", 0.02, 0.025, "--range", "dNeff", -1, 1]
    bbnet("generate", "primat", "runs.csv", "-n", 60, "--mode", "small", *box)
    bbnet(
        "train", "runs.csv", "--rates", DATA / "rates/primat.csv", "--width", 6, "--steps", 80, "-o", "mine"
    )
    assert Emulator.load("mine").domain["ombh2"] == (0.02, 0.025)
    assert rms("mine") < 0.02
    assert "54 were seen in its fit. The other 6 are scored" in bbnet(
        "validate", "runs.csv", "--model", "mine"
    )
    assert (folder / "validation.png").exists()
    info = shipped_input()
    info["theory"][THEORY]["model"] = "mine"
    info["params"]["ombh2"]["prior"] = {"min": 0.02, "max": 0.025}
    info["sampler"]["mcmc"] |= {"max_samples": 500, "seed": 1}
    assert cobaya_run(info)[1].samples()["ombh2"].mean() == pytest.approx(0.022, abs=3e-4)


def test_a_poorly_fitted_model_draws_a_warning_unless_theory_errors_cover_it(folder, caplog):
    bbnet("train", RUNS, "--recipe", "paper", "--steps", 2, "-o", "poor")
    info = shipped_input("bbn_standard")
    info["theory"][THEORY] = {"model": "poor"}
    info["params"]["ombh2"] = 0.022
    info["likelihood"][LIKELIHOOD] = {"theory_errors": "none"}
    get_model(info)
    assert "own RMS error in Yp" in caplog.text and "own RMS error in DH" in caplog.text
    caplog.clear()
    info["likelihood"][LIKELIHOOD] = {"theory_errors": {"Yp": 0.04, "DH": 0}}
    get_model(info)
    assert "own RMS error in Yp" not in caplog.text and "own RMS error in DH" in caplog.text


@pytest.mark.parametrize("device", ["cpu", CUDA])
@pytest.mark.parametrize("recipe", ["precise", "paper"])
def test_each_recipe_learns_and_is_seeded(folder, recipe, device):
    def train(name, steps):
        fast = ["--set", "learning_rate", 0.01] * (recipe == "paper")
        bbnet(
            "train",
            RUNS,
            "--recipe",
            recipe,
            *fast,
            "--width",
            8,
            "--steps",
            steps,
            "--device",
            device,
            "-o",
            name,
        )
        return name

    assert rms(train("long", 30)) < rms(train("short", 1)) / 3
    assert read_bundle(train("again", 1)).weights_checksum == read_bundle("short").weights_checksum


def test_the_test_rows_take_no_part_in_any_fit():
    precise, cheap = (read_runs(DATA / "primat" / name) for name in ("large.csv", "medium_paired.csv"))
    split = data.split(precise.points, precise.values, seed=0)
    assert np.bincount(split.parts).tolist() == [72, 9, 9]
    clean = data.corrected(split, cheap.points, cheap.values, WIDE_DOMAIN, 0)
    split.values[split.parts == data.TEST] *= 2
    assert np.array_equal(
        data.corrected(split, cheap.points, cheap.values, WIDE_DOMAIN, 0).values, clean.values
    )
    assert (find_twins(WIDE_DOMAIN, split.points[split.parts == data.TEST], clean.points) == -1).all()


def test_the_factored_jacobian_is_the_jacobian():
    torch.manual_seed(0)
    network = Network(INPUTS, 3, 2, 2, activation="sigmoid_gelu", log_outputs=True)
    batch = Batch(*(torch.rand(5, columns, dtype=torch.float64) for columns in (4, 2, 2)))
    layers = [module for module in network.modules() if isinstance(module, torch.nn.Linear)]
    rows = []
    for residual in residuals(network, batch).flatten():
        gradients = [
            torch.autograd.grad(residual, [*layer.parameters()], retain_graph=True) for layer in layers
        ]
        rows.append(torch.cat([torch.column_stack(pair).flatten() for pair in gradients]))
    plain, factored = torch.stack(rows), _Jacobian(network, layers, batch)
    torch.testing.assert_close(factored.gram(), plain.T @ plain)
    torch.testing.assert_close(factored.transposed_times(batch.targets), plain.T @ batch.targets.flatten())


def test_the_papers_loss_is_mae_plus_50_smape():
    network = Network(INPUTS, 8, 1, 4, activation="gelu", log_outputs=True, heads=8).requires_grad_(False)
    inputs = torch.rand(6, 4, dtype=torch.float64)
    targets = network.core(inputs) + 0.1
    found = paper_loss(network, inputs, targets, PaperSettings(smoothness_weight=0), DH=1)
    assert float(found) == pytest.approx(0.1 + 50 * 2 * (np.exp(0.1) - 1) / (np.exp(0.1) + 1))
    assert paper_loss(network, inputs, targets, PaperSettings(), DH=1) > found


def test_a_users_table_with_a_fixed_parameter(folder):
    bbnet(
        "generate",
        "primat",
        "runs.csv",
        "-n",
        30,
        "--mode",
        "small",
        "--range",
        "kappa10",
        0,
        0,
        "--range",
        "ombh2",
        0.02,
        0.025,
    )
    runs = read_runs(folder / "runs.csv")
    bbnet("train", save("own.txt", runs.points, runs.values), "--width", 4, "--steps", 40, "-o", "mine")
    assert Emulator.load("mine").domain["kappa10"] == (0, 0)
    assert rms("mine") < 1


def test_tables_that_would_give_a_wrong_model_are_refused(folder):
    runs = read_runs(RUNS)
    for arguments, message in [
        ([RUNS, "--range", "ombh2", 0.01, 0.027], "covers ombh2 from 0.018"),
        ([RUNS, DATA / "primat/large.csv"], "has mode small"),
        ([RUNS, "--cheap", DATA / "parthenope/small.csv"], "one solver"),
        ([RUNS, "--cheap", DATA / "primat/medium.csv"], "both modes"),
        ([DATA / "primat/large.csv", "--rates", DATA / "rates/parthenope_own.csv"], "covers ombh2"),
        ([save("scaled.txt", runs.points, runs.values * [1, 1e5, 1, 1])], "line 2: DH"),
        ([save("eta.txt", runs.points * [274, 1, 1, 1], runs.values)], "eta10"),
        ([save("line.txt", np.sort(runs.points, axis=0), runs.values)], "vary together"),
        ([save("few.txt", runs.points[:5], runs.values[:5])], "not 5"),
        ([RUNS, "--width", 4096], "over the limit"),
        ([RUNS, "--device", "cuda:99"], "CUDA GPUs"),
        ([RUNS, "--recipe", "paper", "--set", "learn_rate", 1], "Did you mean 'learning_rate'"),
    ]:
        assert message in bbnet_error("train", *arguments, "-o", "mine")
    assert not (folder / "mine").exists()
    assert "--overwrite" in bbnet_error("train", RUNS, "-o", STORED_BUNDLE)
