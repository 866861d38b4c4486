import shutil

import numpy as np
import pytest
from cobaya.log import LoggedError
from cobaya.model import get_model
from cobaya.run import run as cobaya_run
from cobaya.yaml import yaml_dump

from cobaya_bbnet import Emulator
from cobaya_bbnet.conventions import ABUNDANCES, FIDUCIAL, REACTIONS
from cobaya_bbnet.inference.likelihood import AbundanceLikelihood
from cobaya_bbnet.inference.planck import planck_compressed
from cobaya_bbnet.inference.rates import rate_parameters
from cobaya_bbnet.model.storage import locate
from cobaya_bbnet.runs.run_table import read_runs
from cobaya_bbnet.solvers import get_solver

from ..support import (
    DATA,
    LIKELIHOOD,
    PLANCK,
    POINT,
    STORED_BUNDLE,
    THEORY,
    assert_same_posterior,
    bbnet,
    chain_moments,
    load_chain,
    run,
    shipped_input,
    start_up_error,
)


def with_params(**params):
    info = shipped_input()
    info["params"] |= params
    return info


def short_chain(**theory):
    info = shipped_input() | {"output": "chains/short"}
    info["theory"][THEORY] |= theory
    info["sampler"]["mcmc"] |= {"max_samples": 100, "seed": 1}
    return info


def test_a_point_has_the_emulators_values_and_labels():
    model = get_model(shipped_input())
    likelihoods, derived = model.loglikes(POINT, as_dict=True)
    expected, responses = Emulator.load().predict_with_responses(**POINT)
    assert {name: derived[name] for name in expected._fields} == expected._asdict()
    assert derived["YpBBN"] == expected.Yp
    assert likelihoods == {
        LIKELIHOOD: AbundanceLikelihood().of_abundances(expected, responses),
        PLANCK: planck_compressed(POINT["ombh2"], 0, expected.YHe),
    }
    assert model.parameterization.labels()["DH"] == r"\mathrm{D/H}"


def test_the_main_job_matches_direct_integration(folder, main_job_integral):
    info = shipped_input() | {"output": "chains/bbn_stiff"}
    info["sampler"]["mcmc"]["seed"] = 1
    assert cobaya_run(info)[1].converged
    assert_same_posterior(
        chain_moments(load_chain(folder / "chains/bbn_stiff"), main_job_integral), main_job_integral
    )
    limit = bbnet("plot", "chains/bbn_stiff").partition("< ")[2].split()[0]
    assert 170 < float(limit) < 210
    assert (folder / "chains/bbn_stiff_triangle.png").stat().st_size > 10_000


def test_sampled_rates_give_the_marginalised_posterior(folder, main_job_integral):
    info = shipped_input() | {"output": "chain"}
    info["likelihood"][LIKELIHOOD]["theory_errors"] = "sampled"
    info["sampler"]["mcmc"] |= {"seed": 1, "Rminus1_stop": 0.02, "oversample_power": 0}
    cobaya_run(info)
    chain = load_chain(folder / "chain")
    assert set(rate_parameters(REACTIONS)) < set(chain.index)
    assert_same_posterior(chain_moments(chain, main_job_integral), main_job_integral)


def test_rates_cannot_be_both_sampled_and_marginalised():
    info = with_params(rate_d_d__t_p={"prior": {"dist": "norm", "loc": 0, "scale": 1}})
    assert "rate_d_d__t_p" in start_up_error(info)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"tau_n": 900}, "tau_n = 900"),
        ({"ombh2": 6.1}, "eta10"),
        ({"ombh2": {"prior": {"min": 1, "max": 3}}}, "divide by 100"),
        ({"ombh2": {"prior": {"min": 0.004, "max": 0.1}}}, "within [0.005, 0.1]"),
        ({"tau_n": {"prior": {"dist": "norm", "loc": 887.7, "scale": 2.2}}}, "within [865, 895]"),
        ({"kappa10": {"prior": {"dist": "loguniform", "a": 1, "b": 1e4}}}, "25.00%"),
        ({"x": {"prior": {"min": -3, "max": 3.01}}, "kappa10": "lambda x: 10**x"}, "within [0, 1000]"),
        ({"x": 4, "kappa10": "lambda x: 10**x"}, "kappa10"),
        ({"YHe": 0.245}, "YHe is computed by BBN"),
    ],
)
def test_bad_parameters_stop_at_start_up(params, message):
    assert message in start_up_error(with_params(**params))


def test_nan_stops_the_run():
    with pytest.raises(LoggedError, match="tau_n"):
        get_model(with_params(tau_n=float("nan"))).loglike([0.022, 0, 0])


def test_a_stray_point_gets_minus_infinity():
    model = get_model(with_params(tau_n={"prior": {"dist": "norm", "loc": 887.7, "scale": 1.9}}))
    assert model.logpost(POINT | {"tau_n": 895.1}) == -np.inf
    assert np.isfinite(model.logpost(POINT | {"tau_n": 895}))


def test_log_kappa10_can_be_sampled():
    model = get_model(
        with_params(x={"prior": {"min": -3, "max": 3}, "drop": True}, kappa10="lambda x: 10**x")
    )
    derived = model.loglikes({"ombh2": 0.022, "tau_n": 878, "dNeff": 0, "x": 2}, as_dict=True)[1]
    assert derived["Yp"] == pytest.approx(Emulator.load().predict(0.022, 878, 0, 100).Yp, rel=1e-12)


@pytest.mark.parametrize(
    ("block", "name", "options", "message"),
    [
        ("theory", THEORY, {"model": "primate"}, "Did you mean 'primat'"),
        ("theory", THEORY, {"modle": "primat"}, "did you mean 'model'"),
        ("theory", THEORY, {"model": "parthenope"}, "within [0.00735, 0.0328]"),
        ("likelihood", LIKELIHOOD, {"measurements": ["yp_pdg25"]}, "Did you mean 'yp_pdg2025'"),
        ("likelihood", LIKELIHOOD, {"theory_errors": "ratse"}, "Did you mean 'rates'"),
        ("likelihood", "again", {"class": LIKELIHOOD, "measurements": ["dh_cooke2018"]}, "both measure DH"),
        ("likelihood", "again", {"class": PLANCK}, "twice"),
    ],
)
def test_bad_options_stop_at_start_up(block, name, options, message):
    info = shipped_input()
    info[block][name] = options
    assert message in start_up_error(info)


def test_a_bundle_without_responses_needs_explicit_errors():
    info = with_params(ombh2=0.022)
    info["theory"][THEORY]["model"] = str(STORED_BUNDLE)
    assert "or write none" in start_up_error(info)
    for errors in ("none", {"Yp": 3e-4, "DH": 6e-7}):
        info["likelihood"][LIKELIHOOD]["theory_errors"] = errors
        assert np.isfinite(get_model(info).logpost([878.3, 0, 0]))


def test_a_chain_resumes_elsewhere_but_not_on_other_weights(folder, monkeypatch):
    shutil.copytree(locate("alterbbn"), "mine")
    cobaya_run(short_chain(model="mine"))
    chain = folder / "chains/short.1.txt"

    longer = short_chain(model="mine", engine="torchscript")
    longer["sampler"]["mcmc"]["max_samples"] = 150
    cobaya_run(longer, resume=True)
    assert len(np.loadtxt(chain)) == 150

    (folder / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    recorded = folder / "chains/short.updated.yaml"
    recorded.write_text(recorded.read_text().replace("max_samples: 150", "max_samples: 200"))
    run("cobaya-run", "../chains/short", "--resume", cwd=folder / "elsewhere")
    assert len(np.loadtxt(chain)) == 200

    monkeypatch.chdir(folder)
    shutil.copytree(locate("primat"), "mine", dirs_exist_ok=True)
    with pytest.raises(LoggedError, match="Resuming not possible"):
        cobaya_run(longer, resume=True)
    assert "other weights" in run("cobaya-run", "chains/short", "--resume", cwd=folder, check=False).stdout
    assert len(np.loadtxt(chain)) == 200


def test_post_uses_a_new_model_and_not_the_chains_old_columns(folder):
    cobaya_run(short_chain())
    swap = {"theory": {THEORY: {"model": "primat"}}, "likelihood": {LIKELIHOOD: {"theory_errors": "none"}}}
    post = {"suffix": "primat", "remove": {"likelihood": {LIKELIHOOD: None}}, "add": swap}
    row = cobaya_run({"output": "chains/short", "post": post})[1].samples(combined=True).data.iloc[-1]
    expected = AbundanceLikelihood(theory_errors="none").of_abundances(
        Emulator.load("primat").predict(*row[list(POINT)])
    )
    assert row[f"chi2__{LIKELIHOOD}"] == pytest.approx(-2 * expected)


def test_evaluate_and_minimize():
    evaluated = cobaya_run(shipped_input("bbn_standard") | {"sampler": {"evaluate": None}})[1].products()[
        "sample"
    ]
    assert evaluated["Yp"][0] == pytest.approx(0.247, abs=1e-3)
    best = cobaya_run(shipped_input("bbn_neff") | {"sampler": {"minimize": {"seed": 1}}})[1].products()[
        "minimum"
    ]
    assert (best["Yp"], best["DH"] * 1e5) == pytest.approx((0.245, 2.508), rel=2e-3)


def test_cobaya_doc_and_bib(folder):
    assert "# alterbbn | parthenope | primat" in run("cobaya-doc", THEORY, cwd=folder).stdout
    (folder / "input.yaml").write_text(yaml_dump(shipped_input()))
    references = run("cobaya-bib", "input.yaml", cwd=folder).stdout
    assert all(key in references for key in ("2512.15266", "1807.06209", "Particle Data Group"))


def test_a_real_solver_takes_the_emulators_place():
    likelihoods, derived = get_model(shipped_input("benchmark_primat_small")).loglikes(POINT, as_dict=True)
    direct = get_solver("primat", "small").run(FIDUCIAL)
    assert (derived["Yp"], derived["DH"]) == (direct["Yp"], direct["DH"])
    responses = Emulator.load("primat").predict_with_responses(**POINT)[1]
    assert likelihoods[LIKELIHOOD] == AbundanceLikelihood().of_abundances(
        [direct[name] for name in ABUNDANCES], responses
    )


def test_a_solver_that_fails_stops_the_chain():
    info = shipped_input("benchmark_primat_large")
    info["theory"]["cobaya_bbnet.BBNSolver"]["timeout"] = 0.01
    with pytest.raises(LoggedError, match="did not finish"):
        get_model(info).loglike(POINT)


@pytest.mark.parametrize("reaction", REACTIONS)
def test_each_rate_parameter_moves_its_own_reaction(reaction):
    """Against real runs, in which only the reaction of that name was shifted."""
    runs = read_runs(DATA / "rates/primat.csv")
    row = np.abs(np.log(runs.points[:, 0] / 0.015)).argmin()
    point = dict(zip(runs.inputs, runs.points[row].tolist(), strict=True))
    columns = dict(runs.table.others)
    direct = np.array([float(columns[f"{name}:{reaction}"][row]) for name in ABUNDANCES])
    central = np.array(Emulator.load("primat").predict(**point)[:4])
    name = np.abs(direct).argmax()
    # The likelihood of one measurement gives away the abundance that this reaction moves most.
    mean = {"Yp": 0.25, "DH": 3e-5, "He3H": 1e-5, "Li7H": 3e-10}[ABUNDANCES[name]]
    measurement = {"quantity": ABUNDANCES[name], "mean": mean, "sigma": 0.1 * mean}
    likelihood = {LIKELIHOOD: {"measurements": [measurement], "theory_errors": "sampled"}}
    model = get_model({"theory": {THEORY: {"model": "primat"}}, "likelihood": likelihood, "params": point})

    def abundance(shift):
        shifts = dict.fromkeys(rate_parameters(REACTIONS), 0.0) | {f"rate_{reaction}": shift}
        pull = np.sqrt(-2 * model.loglike(shifts, return_derived=False)) * np.sign(central[name] - mean)
        return mean * (1 + 0.1 * pull)

    assert (abundance(0.01) / abundance(0) - 1) / 0.01 == pytest.approx(direct[name], rel=0.03, abs=3e-5)
