"""Joint runs with CAMB and CLASS."""

import os
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from cobaya.cosmo_input import create_input
from cobaya.input import merge_info
from cobaya.log import LoggedError
from cobaya.model import get_model
from cobaya.run import run as cobaya_run
from cobaya.theories.camb.camb import CambTransfers
from cobaya.yaml import yaml_dump, yaml_load

from cobaya_bbnet import Emulator
from cobaya_bbnet.inference.consistency import Universe

from ..support import (
    LIKELIHOOD,
    PLANCK,
    POINT,
    ROOT,
    THEORY,
    bbnet,
    bbnet_error,
    blocks,
    shipped_input,
    start_up_error,
)

PLIK_LITE = "planck_2018_highl_plik.TTTEEE_lite_native"
PACKAGES = Path(os.environ.get("COBAYA_PACKAGES_PATH", ROOT.parent / "shared/cobaya_packages"))
needs_planck = pytest.mark.skipif(
    not (PACKAGES / "data/planck_2018_pliklite_native").is_dir(), reason="needs Planck's plik-lite data"
)
needs_classy = pytest.mark.skipif(not find_spec("classy"), reason="needs classy")
CODES = ["camb", pytest.param("classy", marks=needs_classy)]
FREE_YHE = {"prior": {"min": 0.1, "max": 0.5}, "ref": 0.246}


def joint(code, likelihoods=(LIKELIHOOD,)):
    """The shipped input, by default without Planck, so that no spectra are computed."""
    info = shipped_input("cmb_bbn_camb" if code == "camb" else "cmb_bbn_class")
    if code == "classy" and PLIK_LITE not in likelihoods:
        # Solving for H0 from the sound horizon would run CLASS many times for each point.
        del info["params"]["theta_s_100"]
        info["params"]["H0"] = 67.5
    info["likelihood"] = {name: info["likelihood"].get(name) for name in likelihoods}
    return info | {"packages_path": str(PACKAGES), "sampler": {"evaluate": {"seed": 1}}}


def documented(fragment):
    return yaml_load(next(text for _, text, _ in blocks(ROOT / "docs/joint.md") if fragment in text))


def reference(model, seed):
    return dict(
        zip(model.prior.params, model.prior.reference(random_state=np.random.default_rng(seed)), strict=True)
    )


@pytest.mark.parametrize("code", CODES)
def test_the_boltzmann_code_holds_exactly_our_helium(code):
    model = get_model(joint(code))
    for change in (
        {"kappa10": 0},
        {"kappa10": 900, "dNeff": -0.8},
        {"ombh2": 0.024, "tau_n": 880, "dNeff": 0.7},
    ):
        point = reference(model, 0) | change
        derived = model.loglikes(point, as_dict=True)[1]
        ours = Emulator.load().predict(*(point[name] for name in POINT))
        if code == "camb":
            used = Universe.of_camb(model.theory["camb.transfers"].get_CAMB_transfers()[0])
        else:
            used = Universe.of_class(model.theory["classy"].classy)
        assert used.YHe == derived["yheused"] == derived["YHe"] == pytest.approx(ours.YHe, rel=1e-14)
        assert used.ombh2 == pytest.approx(point["ombh2"], rel=1e-12)
        assert used.N_eff == pytest.approx(3.044 + point["dNeff"], abs=1e-4)


def camb(params=None, extra_args=None, **options):
    return "camb", params or {}, extra_args or {}, options


def classy(*arguments, **options):
    return "classy", *camb(*arguments, **options)[1:]


# A parameter set to None is removed.
MISWIRINGS = {
    "no requires": (camb(requires=[]), "requires: [YHe]"),
    "YHe fixed": (camb({"YHe": 0.2456}), "remove any YHe"),
    "YHe sampled": (camb({"YHe": FREE_YHE}), "remove any YHe"),
    "yhe sampled": (camb({"yhe": FREE_YHE}, requires=[]), "remove any YHe"),
    "YHe in extra_args": (camb(None, {"YHe": 0.2456}), "remove any YHe"),
    "nnu not tied": (camb({"nnu": None}), "3.044 + dNeff"),
    "nnu not tied, dNeff starting at zero": (
        camb({"nnu": None, "dNeff": {"prior": {"min": -0.01, "max": 0.01}, "ref": 0}}),
        "3.044 + dNeff",
    ),
    "nnu sampled": (camb({"dNeff": 0, "nnu": {"prior": {"min": 2, "max": 4}, "ref": 3.044}}), "nnu - 3.044"),
    "nnu in extra_args": (camb({"dNeff": 0, "nnu": None}, {"nnu": 3.5}), "Remove nnu"),
    "the old 3.046": (camb({"nnu": "lambda dNeff: 3.046 + dNeff"}), "N_eff"),
    "ombh2 in extra_args": (camb(None, {"ombh2": 0.0223}), "ombh2"),
    "another temperature": (camb({"TCMB": 2.75}), "2.7255"),
    "class: no requires": (classy(requires=[]), "requires: [YHe]"),
    "class: YHe fixed": (classy({"YHe": 0.2456}), "remove any YHe"),
    "class: YHe in extra_args": (classy(None, {"YHe": 0.2456}), "remove any YHe"),
    "class: N_ur not tied": (classy({"N_ur": 2.0308}), "2.0308 + dNeff"),
    "class: massive neutrino forgotten": (classy({"N_ur": "lambda dNeff: 3.044 + dNeff"}), "2.0308 + dNeff"),
    "class: omega_b not passed": (classy({"omega_b": None}), "omega_b"),
    "class: omega_b apart": (classy({"omega_b": {"prior": {"min": 0.02, "max": 0.03}}}), "omega_b"),
}


@pytest.mark.parametrize(
    "slip", [pytest.param(name, marks=[needs_classy] * name.startswith("class")) for name in MISWIRINGS]
)
def test_a_miswiring_stops_and_names_the_line(slip):
    (code, params, extra_args, options), advice = MISWIRINGS[slip]
    info = joint(code)
    info["params"] = {name: value for name, value in (info["params"] | params).items() if value is not None}
    info["theory"][code]["extra_args"] |= extra_args
    info["theory"][code] |= options
    assert advice in start_up_error(info)


def test_the_stock_input_records_our_values_after_the_documented_lines():
    info = merge_info(
        preset("planck_2018_camb", neutrinos="varying_Neff"),
        documented("camb: {requires"),
        {"params": {"yheused": None}},
    )
    model = get_model(info)
    point = reference(model, 0)
    derived = model.loglikes(point, as_dict=True)[1]
    ours = Emulator.load().predict(point["ombh2"], point["tau_n"], point["nnu"] - 3.044, 0)
    assert [derived[name] for name in ("YHe", "yheused", "Y_p", "YpBBN", "DHBBN")] == pytest.approx(
        [ours.YHe, ours.YHe, ours.Yp, ours.Yp, 1e5 * ours.DH], rel=1e-12
    )


@needs_classy
def test_the_documented_class_lines_pass_the_check():
    info = merge_info(preset("planck_2018_classy"), documented("classy: {requires: [YHe]}"))
    info["params"]["yheused"] = None
    model = get_model(info)
    derived = model.loglikes(reference(model, 0), as_dict=True)[1]
    assert derived["yheused"] == derived["YHe"]


def three_massive(**params):
    base = {
        "ombh2": 0.0222,
        "tau_n": 878.3,
        "kappa10": 0,
        "H0": 68,
        "omega_b": {"value": "lambda ombh2: ombh2", "derived": False},
    }
    params |= {"dNeff": {"prior": {"min": -1, "max": 1}, "ref": 0.1}, "Neff": None}
    theories = {THEORY: None, "classy": {"requires": ["YHe"], "extra_args": {"N_ncdm": 1}}}
    return {"theory": theories, "likelihood": {LIKELIHOOD: None}, "params": base | params}


@needs_classy
def test_a_prior_that_lets_n_ur_go_negative_stops_the_run():
    message = start_up_error(three_massive(deg_ncdm=3, m_ncdm=0.02, N_ur="lambda dNeff: 0.0044 + dNeff"))
    assert "49.78% of it has N_ur < 0" in message and "deg_ncdm" in message


@needs_classy
def test_the_documented_three_massive_neutrinos_follow_dneff():
    model = get_model(three_massive(**documented("deg_ncdm:")["params"]))
    for dNeff in (-1, 1):
        assert model.loglikes([dNeff], as_dict=True)[1]["Neff"] == pytest.approx(3.044 + dNeff, abs=1e-4)
        assert model.theory["classy"].classy.Omega_nu * 0.68**2 == pytest.approx(0.06 / 93.14, rel=2e-3)


def test_radiation_after_bbn_runs_once_it_is_unchecked():
    info = joint("camb")
    info["params"] |= {"dNeff": 0, "nnu": 3.4}
    assert "add `unchecked: [N_eff]`" in start_up_error(info)
    info["theory"][THEORY] = {"unchecked": ["N_eff"]}
    model = get_model(info)
    assert np.isfinite(model.logpost(reference(model, 0)))


def test_the_check_stops_if_cobayas_internals_change(monkeypatch):
    monkeypatch.delattr(CambTransfers, "get_CAMB_transfers")
    monkeypatch.setattr(CambTransfers, "get_can_provide", lambda _: ["CAMB_transfers"], raising=False)
    assert "has changed, so cobaya-bbnet cannot check" in start_up_error(joint("camb"))


@needs_classy
def test_class_is_quoted_when_it_fails():
    info = joint("classy")
    info["params"]["omch2"] = 0.12
    assert "did not read input parameter(s): omch2" in start_up_error(info)


def test_helium_listed_under_cambs_own_params_is_ours():
    info = joint("camb")
    info["theory"]["camb"]["params"] = {"YHe": {"derived": True}, "rdrag": {"derived": True}}
    model = get_model(info)
    derived = model.loglikes(reference(model, 0), as_dict=True)[1]
    assert derived["YHe"] == derived["yheused"] and derived["rdrag"] > 140
    info["theory"]["camb"]["params"]["YHe"] = 0.24
    assert "Remove it from camb's own params block" in start_up_error(info)


def preset(name, **choices):
    """One of Cobaya's generated inputs, without the data and the spectra."""
    info = create_input(preset=name, **choices)
    params = {
        key: value
        for key, value in info["params"].items()
        if key not in ("sigma8", "s8h5", "s8omegamp5", "s8omegamp25")
    }
    if "theta_s_100" in params:  # solving for H0 would run CLASS many times for each point
        params["H0"] = params.pop("theta_s_100") and 67.5
        info["theory"]["classy"]["extra_args"].pop("non linear")
    return {"theory": info["theory"], "params": params, "likelihood": {"one": None}}


@pytest.mark.parametrize("neutrinos", ["one_heavy_planck", "varying_mnu", "varying_Neff", "varying_mnu_Neff"])
@pytest.mark.parametrize("code", CODES)
def test_bbnet_add_makes_a_preset_pass_the_check(folder, code, neutrinos):
    info = preset(
        f"planck_2018_{code}",
        neutrinos="varying_Neff" if code == "classy" and "mnu_N" in neutrinos else neutrinos,
    )
    if code == "classy" and "mnu_N" in neutrinos:  # Cobaya has no such preset
        info["params"]["m_ncdm"] = {"prior": {"min": 0, "max": 1}, "ref": 0.06}
    (folder / "planck.yaml").write_text(yaml_dump(info))
    assert "+  cobaya_bbnet.BBNet:" in bbnet("add", "planck.yaml", "-o", "joint.yaml")
    model = get_model("joint.yaml")
    assert np.isfinite(model.logpost(reference(model, 0)))
    assert "exists" in bbnet_error("add", "planck.yaml", "-o", "joint.yaml")
    assert "already has" in bbnet_error("add", "joint.yaml", "-o", "again.yaml")


@needs_planck
@pytest.mark.parametrize("code", CODES)
def test_a_point_with_real_planck_data(code):
    row = cobaya_run(joint(code, [PLIK_LITE, LIKELIHOOD]))[1].products()["sample"].data.iloc[0]
    assert 570 < row[f"chi2__{PLIK_LITE}"] < 800
    assert row["yheused"] == row["YHe"]


@needs_planck
def test_compressed_planck_beside_the_full_likelihood_is_refused():
    assert "twice" in start_up_error(joint("camb", [PLIK_LITE, PLANCK]))


def short_chain(info, output):
    sampler = {"mcmc": {"max_samples": 5, "seed": 1, "measure_speeds": False}}
    cobaya_run(info | {"sampler": sampler, "output": output})


def add_to_chain(output, suffix="more", **blocks):
    return (
        cobaya_run({"output": output, "force": True, "post": {"suffix": suffix, "add": blocks}})[1]
        .samples(combined=True)
        .data
    )


@pytest.mark.parametrize("code", CODES)
def test_post_adds_bbn_to_a_finished_cmb_chain(folder, code):
    info = joint(code, ["one"])
    del (
        info["theory"][THEORY],
        info["theory"][code]["requires"],
        info["params"]["tau_n"],
        info["params"]["kappa10"],
    )
    if code == "camb":
        info["params"] |= {"nnu": {"prior": {"min": 2, "max": 4}, "ref": 3.1, "proposal": 0.05}}
    else:
        info["params"]["omega_b"] = info["params"].pop("ombh2")
        info["params"] |= {"N_ur": {"prior": {"min": 1, "max": 3}, "ref": 2.1, "proposal": 0.05}}
    del info["params"]["dNeff"]
    short_chain(info, "chains/cmb")
    ties = (
        {"dNeff": "lambda nnu: nnu - 3.044"}
        if code == "camb"
        else {"dNeff": "lambda N_ur: N_ur - 2.0308", "ombh2": "lambda omega_b: omega_b"}
    )

    def add_bbn(**changes):
        params = {"tau_n": 878.3, "kappa10": 0} | ties | changes
        return add_to_chain(
            "chains/cmb",
            "_".join(["bbn", *changes]),
            theory={THEORY: None},
            likelihood={LIKELIHOOD: None},
            params=params,
        )

    rows = cobaya_run(documented("post:"))[1].samples(combined=True).data if code == "camb" else add_bbn()
    assert rows["DH"].to_numpy() == pytest.approx(
        Emulator.load().predict(rows["ombh2"], 878.3, rows["dNeff"], 0).DH, rel=1e-9, abs=0
    )
    with pytest.raises(LoggedError, match=r'write `dNeff: "lambda (nnu: nnu - 3.044|N_ur: N_ur - 2.0308)"`'):
        add_bbn(dNeff=0)
    with pytest.raises(LoggedError, match="Run a joint chain"):
        add_bbn(kappa10=300)


def test_post_refuses_a_derived_column_that_it_cannot_check(folder):
    info = joint("camb", ["one"])
    del info["theory"][THEORY], info["theory"]["camb"]["requires"]
    info["params"] |= {
        "nnu": info["params"]["dNeff"] | {"ref": 0.9},
        "dNeff": {"derived": "lambda nnu: nnu"},
        "tau_n": 878,
        "kappa10": 0,
    }
    short_chain(info, "cmb")
    with pytest.raises(LoggedError, match="dNeff has no value here"):
        add_to_chain("cmb", theory={THEORY: None}, likelihood={LIKELIHOOD: None})


def test_a_finished_chain_with_the_old_n_eff_is_told_what_to_write(folder):
    info = joint("camb", ["one"])
    del info["theory"][THEORY], info["theory"]["camb"]["requires"]
    info["params"] = {
        name: each for name, each in info["params"].items() if name not in ("dNeff", "tau_n", "kappa10")
    }
    info["params"]["nnu"] = 3.046
    short_chain(info, "old")
    added = {"theory": {THEORY: None}, "likelihood": {LIKELIHOOD: None}}
    with pytest.raises(LoggedError, match=r"write `dNeff: 0\.002`"):
        add_to_chain("old", "refused", **added, params={"dNeff": 0, "tau_n": 878.3, "kappa10": 0})
    assert len(add_to_chain("old", **added, params={"dNeff": 0.002, "tau_n": 878.3, "kappa10": 0})) == 5


def test_post_on_a_joint_chain(folder):
    info = joint("camb")
    info["likelihood"][LIKELIHOOD] = {"measurements": ["dh_pdg2025"]}
    short_chain(info, "joint")
    rows = add_to_chain(
        "joint",
        likelihood={"helium": {"class": LIKELIHOOD, "measurements": ["yp_lbt2026"], "theory_errors": "none"}},
    )
    assert rows["chi2__helium"].to_numpy() == pytest.approx(((rows["Yp"] - 0.2458) / 0.0013) ** 2, abs=1e-4)
