"""Tables that would give a wrong model with a small reported error. The emulator stands in for a solver."""

import re
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cobaya_bbnet import Emulator
from cobaya_bbnet.conventions import ABUNDANCES, PARAMETERS
from cobaya_bbnet.emulator import abundance_array
from cobaya_bbnet.errors import TableError
from cobaya_bbnet.model.domain import WIDE_DOMAIN
from cobaya_bbnet.runs.design import SPACINGS, latin_hypercube
from cobaya_bbnet.runs.run_table import read_runs
from cobaya_bbnet.training.coverage import require_covered
from cobaya_bbnet.training.screening import screen

from ..support import DATA, bbnet, bbnet_error

PRIMAT = Emulator.load("primat")
BOX = {"ombh2": (0.018, 0.027), "tau_n": (875, 885), "dNeff": (-1, 1), "kappa10": (0, 1000)}
POINTS = latin_hypercube(BOX, 150, 0, "uniform")


def table(points=POINTS, factors=1, path="runs.txt", names=ABUNDANCES, **more):
    columns = np.column_stack([points, abundance_array(PRIMAT, points) * factors, *more.values()])
    np.savetxt(path, columns, "%.10g", header=" ".join([*PARAMETERS, *names, *more]))
    return path


def grid(*counts):
    return np.array(
        list(product(*(np.linspace(*ends, n) for ends, n in zip(BOX.values(), counts, strict=True))))
    )


def refusal(path, *options):
    return bbnet_error("train", path, "-o", "mine", *options)


def test_holes_are_named(folder):
    assert "none has kappa10 between 0 and 1000" in refusal(table(grid(7, 3, 5, 2)))
    two_scans = POINTS * np.where(np.arange(150)[:, None] % 2, [1, 1, 0, 1], [1, 1, 1, 0])
    assert "none has both dNeff" in refusal(table(two_scans))
    lines = (DATA / "primat/medium.csv").read_text().splitlines(keepends=True)
    (folder / "trimmed.csv").write_text(
        "".join(lines[:2] + [line for line in lines[2:] if float(line.split(",")[4]) < 100])
    )
    assert "none has kappa10 between 99.7 and 1000" in refusal("trimmed.csv")


def test_a_grid_too_coarse_to_pin_the_fit_down_is_refused(folder):
    ombh2, rest = [0.005, 0.0224, 0.1], [np.linspace(*BOX[name], 4) for name in PARAMETERS[1:]]
    assert "ombh2 takes only 3 values" in refusal(
        table(np.array(list(product(ombh2, *rest)))), "--steps", 120
    )


def test_a_sound_grid_trains_and_its_error_between_the_runs_is_told(folder):
    assert "between the runs" in bbnet("train", table(grid(5, 3, 4, 5)), "--steps", 100, "-o", "mine")
    errors = 100 * (abundance_array(Emulator.load("mine"), POINTS) / abundance_array(PRIMAT, POINTS) - 1)
    assert np.abs(errors[:, :2]).max() < 0.05


@settings(max_examples=40)
@given(
    st.integers(20, 400),
    st.integers(0, 1000),
    st.sampled_from(SPACINGS[:2]),
    st.sampled_from([BOX, WIDE_DOMAIN]),
)
def test_latin_hypercubes_pass_every_check(tmp_path_factory, count, seed, spacing, box):
    points = latin_hypercube(box, count, seed, spacing)
    runs = read_runs(
        table(
            points,
            path=tmp_path_factory.mktemp("t") / "runs.txt",
            seconds=np.random.default_rng(seed).random(count),
        )
    )
    require_covered([runs], runs.box)
    screen(runs)


@settings(max_examples=40)
@given(
    st.sets(st.integers(0, 149), min_size=1, max_size=3), st.integers(0, 3), st.sampled_from([0.9, 1.01, 1.1])
)
def test_bad_runs_are_named_by_their_lines(tmp_path_factory, rows, column, factor):
    factors = np.ones((150, 4))
    factors[list(rows), column] = factor if column < 3 else factor**10
    with pytest.raises(TableError, match=ABUNDANCES[column]) as caught:
        screen(read_runs(table(factors=factors, path=tmp_path_factory.mktemp("t") / "runs.txt")))
    assert {
        int(each) for each in re.findall(r"(?<![\d.+-])\d+(?=[:, ])", str(caught.value).partition(".txt")[2])
    } == {row + 2 for row in rows}


@pytest.mark.parametrize("power", [1, 2])
def test_a_further_varied_column_must_be_named(folder, power):
    alpha = np.random.default_rng(0).uniform(-1, 1, 150)
    path = table(factors=1 + 0.005 * alpha[:, None] ** power, alpha=alpha)
    assert "`--input alpha`" in refusal(path)
    bbnet("train", path, "--input", "alpha", "--width", 6, "--steps", 100, "-o", "mine")
    found = Emulator.load("mine").predict(ombh2=0.022, tau_n=880, dNeff=0, kappa10=300, alpha=-0.8)
    assert found.Yp == pytest.approx(
        PRIMAT.predict(0.022, 880, 0, 300).Yp * (1 + 0.005 * (-0.8) ** power), rel=2e-4
    )


def test_the_mass_fraction_is_never_taken_for_yp(folder):
    helium = PRIMAT.predict(*POINTS.T)
    factors = np.column_stack([helium.YHe / helium.Yp, np.ones((150, 3))])
    assert "seems to be the mass fraction" in refusal(table(factors=factors))
    for options in ({"Yp^BBN": helium.Yp}, {"names": ("YHe", *ABUNDANCES[1:])}):
        np.testing.assert_allclose(
            read_runs(folder / table(factors=factors, **options)).values[:, 0], helium.Yp, rtol=1e-9
        )
