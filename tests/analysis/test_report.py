"""`bbnet report`, `bbnet plot` and `bbnet fit`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from cobaya.run import run as cobaya_run
from cobaya.yaml import yaml_dump

from cobaya_bbnet import AbundanceLikelihood, Emulator, load_chain

from ..support import LIKELIHOOD, bbnet, bbnet_error, moments, run, shipped_input


def fit(info, *options):
    Path("job.yaml").write_text(yaml_dump(info))
    reports = json.loads(bbnet("fit", "job.yaml", "--seed", 1, "--format", "json", *options))
    return reports if len(reports) > 1 else reports[0]


def report(root):
    return json.loads(bbnet("report", root, "--format", "json"))[0]


def changed(name="bbn_stiff", likelihood=None, **params):
    info = shipped_input(name)
    info["params"] |= params
    info["likelihood"][LIKELIHOOD] |= likelihood or {}
    return info


def test_the_main_jobs_report(folder, main_job):
    expected, logZ = main_job
    found = fit(shipped_input())
    assert found == report("chains/job.1.txt")
    assert (found["converged"], found["warnings"], found["logZ"]) == (True, [], pytest.approx(logZ, abs=0.03))
    kappa10, dNeff, N_eff = (found["parameters"][name] for name in ("kappa10", "dNeff", "N_eff"))
    assert (kappa10["lower95"], kappa10["upper95"], kappa10["prior_limited"]) == (
        None,
        pytest.approx(192, abs=4),
        False,
    )
    assert N_eff["lower68"] == pytest.approx(3.044 + dNeff["lower68"])
    assert dNeff["upper68"] - dNeff["lower68"] == pytest.approx(2 * expected["dNeff"][1], rel=0.04)
    assert found["covariance"]["parameters"] == ["ombh2", "N_eff"]
    assert np.sqrt(np.diag(found["covariance"]["matrix"])) == pytest.approx(
        [expected["ombh2"][1], expected["dNeff"][1]], rel=0.02
    )
    samples = load_chain("chains/job")
    assert samples.mean("Li7H") == pytest.approx(found["parameters"]["Li7H"]["mean"], rel=1e-9, abs=0)
    assert samples.std("DH_central") == pytest.approx(expected["DH"][1], rel=0.02)


@pytest.mark.parametrize("theory_errors", ["rates", "sampled"])
def test_a_perfect_fit_has_no_chi2(folder, theory_errors):
    found = fit(changed("bbn_neff", {"theory_errors": theory_errors}))
    assert abs(found["chi2"]) < 0.03 and list(found["pulls"]) == ["yp_pdg2025", "dh_pdg2025"]
    assert np.loadtxt("chains/job.1.txt")[:, -1].min() > (0.7 if theory_errors == "rates" else 0)


@pytest.mark.parametrize("theory_errors", ["rates", "sampled"])
def test_abundances_carry_their_rate_errors_given_the_data(folder, theory_errors):
    found = fit(changed("bbn_standard", {"theory_errors": theory_errors}))["parameters"]
    # Directly: all twelve rates from their prior, weighted by the measurements alone.
    rng = np.random.default_rng(0)
    ombh2 = rng.uniform(0.021, 0.024, 400_000)
    central, responses = Emulator.load().predict_with_responses(ombh2, 878.3, 0, 0)
    true = np.transpose(central[:4]) * (
        1 + np.einsum("nij,nj->ni", responses, rng.standard_normal((len(ombh2), 12)))
    )
    weights = np.exp(AbundanceLikelihood(theory_errors="none").of_abundances(list(true.T)))
    for n, name in [(1, "DH"), (2, "He3H"), (3, "Li7H")]:
        mean, sigma = moments(true[:, n], weights)
        assert abs(found[name]["mean"] - mean) < 0.04 * sigma
        assert found[name]["std"] == pytest.approx(sigma, rel=0.03, abs=0)
    assert found["Li7H"]["std"] > 2.8e-11


def test_a_detection_has_two_tails(folder):
    helium = {"quantity": "Yp", "mean": 0.262, "sigma": 0.002}
    kappa10 = fit(changed(likelihood={"measurements": [helium, "dh_pdg2025"]}))["parameters"]["kappa10"]
    assert kappa10["lower95"] == pytest.approx(kappa10["mean"] - 1.96 * kappa10["std"], rel=0.05)


def test_limits_that_the_prior_sets_are_marked(folder):
    logarithm = {"prior": {"min": -2, "max": 3}, "drop": True}
    flat = {"prior": {"min": 876, "max": 881}}
    found = fit(
        changed(tau_n=flat, log10_kappa10=logarithm, kappa10="lambda log10_kappa10: 10**log10_kappa10")
    )["parameters"]
    assert [found["tau_n"][key] for key in ("lower95", "upper95", "lower68", "upper68")] == [None] * 4
    assert {name for name in found if found[name]["prior_limited"]} == {"tau_n", "log10_kappa10", "kappa10"}
    assert found["kappa10"]["upper95"] == pytest.approx(10 ** found["log10_kappa10"]["upper95"], rel=1e-3)
    row = next(line for line in bbnet("report", "chains/job").splitlines() if " tau_n " in line)
    assert row.count("none") == 2 and "set by the prior" in row


def markov(info, output, **options):
    info["sampler"]["mcmc"] |= {"seed": 1, **options}
    cobaya_run(info | {"output": output})


def test_a_tempered_chain_is_cooled(folder):
    markov(shipped_input("bbn_standard"), "hot", temperature=3, max_samples=4000)
    found = report("hot")
    assert found["parameters"]["ombh2"]["std"] == pytest.approx(0.00024, rel=0.08)
    assert "temperature 3" in " ".join(found["warnings"])


def test_a_short_chain_is_no_result(folder):
    markov(shipped_input(), "short", max_samples=60)
    assert report("short")["converged"] is False
    assert "NOT CONVERGED" in bbnet("plot", "short")
    assert "(not converged)" in bbnet("report", "short", "--format", "latex")
    Path("short.updated.yaml").unlink()
    assert "short.updated.yaml is missing" in bbnet_error("report", "short")


def test_fit_never_writes_over_another_samplers_chain(folder):
    markov(shipped_input(), "chain", max_samples=30)
    before = Path("chain.1.txt").read_text()
    for _ in range(2):
        fit(shipped_input() | {"output": "chain"}, "--samples", 500)
    assert Path("chain.1.txt").read_text() == before
    assert sorted(path.name for path in folder.glob("*.txt")) == ["chain.1.txt", "chain_fit.1.txt"]


def test_a_narrower_model_needs_no_second_edit(folder):
    wide = fit(shipped_input(), "--model", "parthenope", "--model", "primat")
    narrow = fit(changed(ombh2={"prior": {"min": 0.02, "max": 0.025}}), "--model", "parthenope")
    assert [each["chain"] for each in wide] == ["parthenope", "primat"]
    assert wide[0]["logZ"] == pytest.approx(narrow["logZ"] + np.log(0.005 / 0.095), abs=0.02)
    Path("job.yaml").write_text(yaml_dump(changed(tau_n={"prior": {"min": 870, "max": 890}})))
    assert "outside the valid range [875.2, 885.2]" in bbnet_error("fit", "job.yaml", "--model", "parthenope")


def test_a_profile_comes_as_a_table_and_a_plot(folder):
    profile = fit(shipped_input("bbn_neff"), "--profile", "dNeff")["profile"]
    ombh2, tau_n = np.linspace(0.02, 0.025, 1500)[:, None], np.linspace(877.5, 879.1, 33)

    def chi2(dNeff):
        return np.min(-2 * AbundanceLikelihood()(ombh2, tau_n, dNeff, 0) + ((tau_n - 878.3) / 0.4) ** 2)

    rises = [chi2(profile[key]) - chi2(profile["best"]) for key in ("lower68", "upper68", "upper95")]
    assert rises == pytest.approx([1, 1, 3.841], abs=0.01)
    assert (folder / "chains/job_profile_dNeff.png").stat().st_size > 10_000
    assert "delta chi2" in bbnet("fit", "job.yaml", "--profile", "dNeff", "--samples", 500)


def test_latex_keeps_a_label_as_text(folder):
    fit(shipped_input(), "--samples", 2000)
    table = bbnet("report", "chains/job", "--format", "latex", "--label", r"a_b & 5% \input{x}")
    assert (
        r"a\_b \& 5\% \textbackslash{}input\{x\}" in table
        and r"$10^{5} \times \mathrm{D/H}$ & $2.50" in table
    )
    assert len({line.replace(r"\&", "").count("&") for line in table.splitlines() if " & " in line}) == 1


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_table_compiles(folder):
    fit(shipped_input(), "--samples", 500, "--model", "primat", "--model", "nacre2")
    table = bbnet(
        "report",
        "chains/job_primat",
        "chains/job_nacre2",
        "--format",
        "latex",
        "--label",
        "[#1] $~^",
        "--label",
        "*<b>",
    )
    Path("paper.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{chr(10)}{table}\end{{document}}"
    )
    run("pdflatex", "-halt-on-error", "paper.tex", cwd=folder)
