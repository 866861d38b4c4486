"""Our tables in the codes that they are for, and the Schramm plot."""

import camb
import numpy as np
import pytest

from cobaya_bbnet import Emulator

from ..support import bbnet, bbnet_error

# Between the nodes.
POINTS = [(0.02237, 0.0), (0.0131, -1.337), (0.0412, 2.718)]


def export(code, folder):
    bbnet("export", code, "table.dat", "--model", "nacre2", "--tau-n", 880, "--kappa10", 120)
    return str(folder / "table.dat"), [
        Emulator.load("nacre2").predict(ombh2, 880, dNeff, 120) for ombh2, dNeff in POINTS
    ]


def test_camb_returns_our_helium(folder):
    path, expected = export("camb", folder)
    for (ombh2, dNeff), ours in zip(POINTS, expected, strict=True):
        params = camb.set_params(H0=67, ombh2=ombh2, omch2=0.12, nnu=3.044 + dNeff, bbn_predictor=path)
        assert params.YHe == pytest.approx(ours.YHe, abs=1e-5)
        assert params.get_DH() == pytest.approx(ours.DH, rel=1e-4, abs=0)
    assert "--overwrite" in bbnet_error("export", "camb", "table.dat")


def test_class_returns_our_helium(folder):
    classy = pytest.importorskip("classy")
    path, expected = export("class", folder)
    for (ombh2, dNeff), ours in zip(POINTS, expected, strict=True):
        cosmo = classy.Class()
        cosmo.set({"omega_b": ombh2, "N_ur": 3.044 + dNeff, "sBBN file": "/.." * 20 + path})
        cosmo.compute(["thermodynamics"])
        assert cosmo.get_current_derived_parameters(["YHe"])["YHe"] == pytest.approx(ours.YHe, abs=1e-6)


def test_cosmosis_gets_the_mass_fraction_against_3_046(folder):
    rows = np.genfromtxt(export("cosmosis", folder)[0], names=True)
    assert rows.dtype.names == ("ombh2", "DeltaN", "Yp")
    ours = Emulator.load("nacre2").predict(rows["ombh2"], 880, (rows["DeltaN"] + 0.002).clip(-3, 7), 120)
    np.testing.assert_allclose(rows["Yp"], ours.YHe, rtol=1e-8)


def test_the_schramm_plot_names_its_models_and_data(folder):
    bbnet("schramm", "--model", "primat", "--model", "parthenope", "-o", "plot.svg")
    assert all(
        text in (folder / "plot.svg").read_text() for text in ("parthenope", "PDG 2025", "Planck 2018")
    )
    assert "does not cover" in bbnet_error("schramm", "--model", "parthenope", "--span", 0.05, 0.1)
