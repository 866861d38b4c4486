"""The plugin against a stand-in for MontePython's `data`, and real CLASS."""

import json

import numpy as np
import pytest

from cobaya_bbnet import AbundanceLikelihood, BBNetError, Emulator
from cobaya_bbnet.for_montepython.plugin import Plugin

from ..support import ROOT, bbnet

BBN = {
    "omega_b": [2.22, 2, 2.5, 0.01, 0.01],
    "tau_n": [878.0, 870, 890, 0.4, 1],
    "dNeff": [0.05, -0.9, 0.9, 0.1, 1],
    "kappa10": [30, None, None, 0, 1],
}


class Data:
    """What the plugin uses of MontePython's class. test_montepython.py runs the real one."""

    boundary_loglike = -1e30

    def __init__(self, role="nuisance", cosmo_arguments=(), **changes):
        self.experiments, self.cosmo_arguments = ["bbnet"], dict(cosmo_arguments)
        entries = {name: [*entry, role] for name, entry in BBN.items()} | changes
        self.mcmc_parameters = {
            name: {
                "initial": e[:4],
                "current": e[0],
                "scale": e[4],
                "role": e[5],
                "status": "varying" if e[3] else "fixed",
            }
            for name, e in entries.items()
            if e
        }

    def get_mcmc_parameters(self, roles):
        return [name for name, each in self.mcmc_parameters.items() if each["role"] in roles]

    def update_cosmo_arguments(self):
        for name in self.get_mcmc_parameters(["cosmo"]):
            self.cosmo_arguments[name] = (
                self.mcmc_parameters[name]["current"] * self.mcmc_parameters[name]["scale"]
            )


def plugin(data, **options):
    defaults = type("bbnet", (), {})
    exec(
        (ROOT / "cobaya_bbnet/for_montepython/likelihoods/bbnet/bbnet.data").read_text(), {"bbnet": defaults}
    )
    return Plugin(data, vars(defaults) | options)


def test_it_is_the_one_likelihood_with_its_priors():
    data = Data(DH=[0, None, None, 0, 1e-5, "derived_lkl"])
    found = plugin(data, planck_compressed=True).log_likelihood(None)
    assert found == pytest.approx(
        AbundanceLikelihood(planck=True)(0.0222, 878, 0.05, 30) - (0.3 / 0.4) ** 2 / 2
    )
    assert data.derived_lkl == {"DH": pytest.approx(1e5 * Emulator.load().predict(0.0222, 878, 0.05, 30).DH)}


def test_an_expansion_takes_its_parameters():
    data = Data(G=[1.21, 0.6, 1.6, 0.02, 1, "nuisance"], xi_e=[0.03, None, None, 0, 1, "nuisance"])
    ours = plugin(data, model="nacre2_extended", expansion="lambda bg, G: G**0.5", tau_n_prior=None)
    expected = AbundanceLikelihood("nacre2_extended")(0.0222, 878, 0.05, 30, 0.03, expansion=lambda bg: 1.1)
    assert ours.log_likelihood(None) == pytest.approx(expected) and {"G", "xi_e"} < set(ours.nuisance)
    with pytest.raises(BBNetError, match="cannot answer for"):
        plugin(data, model="nacre2_extended", expansion="lambda bg, G: G")


def run_class(data, ours):
    cosmo = pytest.importorskip("classy").Class()
    data.update_cosmo_arguments()
    cosmo.set(data.cosmo_arguments)
    cosmo.compute(["thermodynamics"])
    return cosmo, ours.log_likelihood(cosmo)


@pytest.mark.parametrize("neutrinos", [{}, {"N_ur": 1.0176, "N_ncdm": 1, "deg_ncdm": 2, "m_ncdm": 0.03}])
def test_class_gets_our_helium_and_n_eff(neutrinos):
    data = Data("cosmo", neutrinos)
    ours = plugin(data)
    data.mcmc_parameters["dNeff"]["current"] = -0.8
    cosmo, found = run_class(data, ours)
    assert cosmo.get_current_derived_parameters(["YHe"])["YHe"] == pytest.approx(
        Emulator.load().predict(0.0222, 878, -0.8, 30).YHe
    )
    assert cosmo.Neff() == pytest.approx(2.244, abs=1e-4) and np.isfinite(found)


def test_radiation_after_bbn_runs_once_it_is_unchecked():
    data = Data("cosmo", {"N_idr": 0.3})
    with pytest.raises(BBNetError, match=r"bbnet.unchecked = \['N_eff'\]"):
        run_class(data, plugin(data))
    data = Data("cosmo", {"N_idr": 0.3})
    assert np.isfinite(run_class(data, plugin(data, unchecked=["N_eff"]))[1])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (Data("cosmo", {"N_ur": 0.0044, "N_ncdm": 1, "deg_ncdm": 3}), "give dNeff a minimum of -0.0044"),
        (Data(Yp=[0, None, None, 0, 1, "derived"]), "Declare Yp as 'derived_lkl'"),
        (
            Data("cosmo", omega_b=None, Omega_b=[0.048, 0.03, 0.07, 0.001, 1, "cosmo"]),
            "replace Omega_b with omega_b",
        ),
        (Data(H0=[68, 60, 80, 1, 1, "cosmo"]), "declare omega_b, tau_n, dNeff, kappa10 as 'cosmo'"),
        (Data(tau_n=None), r"needs data.parameters\['tau_n'\]"),
    ],
)
def test_slips_stop_at_start_up_with_the_cure(data, message):
    with pytest.raises(BBNetError, match=message):
        plugin(data)


def test_a_folder_of_chains_is_reported_in_our_names_and_units(folder):
    lines = [f"data.parameters[{name!r}] = {[*entry, 'nuisance']}" for name, entry in BBN.items()]
    options = [
        "model = 'primat'",
        "measurements = ['dh_pdg2025']",
        "theory_errors = 'rates'",
        "tau_n_prior = (878.3, 0.4)",
    ]
    (folder / "log.param").write_text("\n".join([*lines, *(f"bbnet.{each}" for each in options)]))
    rows = np.random.default_rng(0).normal([2.2, 878.3, 0], [0.02, 0.4, 0.1], (3000, 3))
    cost = ((rows[:, 1] - 878.3) / 0.4) ** 2 / 2 - AbundanceLikelihood("primat", "dh_pdg2025")(
        rows[:, 0] / 100, *rows.T[1:], 30
    )
    np.savetxt("2027-01-04_3000__1.txt", np.column_stack([np.ones(3000), cost, rows]))
    (found,) = json.loads(bbnet("report", folder, "--format", "json"))
    assert found["parameters"]["ombh2"]["std"] == pytest.approx(2e-4, rel=0.05)
    assert found["parameters"]["tau_n"]["prior_limited"] and abs(found["chi2"]) < 0.05
