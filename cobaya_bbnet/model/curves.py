"""An expansion history as a few numbers that a network can take.

`dNeff`, `kappa10` and a user's `expansion` make one curve, H / H_standard against ln T. The abundances
are nearly linear in its inverse, which is the time spent at each temperature. So that inverse is fitted
by least squares with cubic B-splines, and their coefficients stand for the history. What the fit
misses averages to zero against anything smooth, and so barely moves an abundance.
"""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..conventions import Array

# MeV. primat integrates the nuclear network over just this range.
COLDEST, HOTTEST = 1e-3, 10.0
TEMPERATURE_COUNT = 192
COEFFICIENT_COUNT = 32
_CUBIC = 3


class Background(NamedTuple):
    """The standard history, as arrays over one grid of rising temperatures."""

    T: Array
    """The photons' temperature in MeV."""
    a: Array
    """The scale factor, which is 1 today."""
    rho: Array
    """The total energy density in MeV^4."""
    H: Array
    """The Hubble rate in 1/s."""


def _spaced(count: int, contrast: float) -> Array:
    """Values of ln T that crowd where BBN is sensitive: most of all near 60 keV, where deuterium burns."""
    x = np.linspace(math.log(COLDEST), math.log(HOTTEST), 2001)
    density = 1.3 + 1.9 * np.exp(-0.5 * ((x - math.log(0.25)) / 1.8) ** 2)
    density += 5.0 * np.exp(-0.5 * ((x - math.log(0.06)) / 0.5) ** 2)
    share = np.cumsum(density**contrast)
    return np.interp(np.linspace(share[0], share[-1], count), share, x)


def new_temperatures() -> Array:
    """The grid, in MeV, on which a new model will ask for `expansion`."""
    return np.exp(_spaced(TEMPERATURE_COUNT, 0.5))


def new_knots() -> Array:
    """The knots of a new model's splines, in ln(T / MeV)."""
    return _spaced(COEFFICIENT_COUNT - _CUBIC + 1, 1.0).round(6)


def spline_basis(knots: Array, log_T: Array) -> Array:
    """Each cubic B-spline on `knots` at each of `log_T`: (temperatures, splines)."""
    from scipy.interpolate import BSpline  # slow to import, and only models with curves need it

    padded = np.pad(knots, _CUBIC, mode="edge")
    return np.asarray(BSpline(padded, np.eye(len(knots) + _CUBIC - 1), _CUBIC)(log_T))


def least_squares_map(basis: Array, log_T: Array) -> Array:
    """The matrix from a curve at `log_T` to its best coefficients in `basis`, weighting ln T evenly."""
    root_weights = np.sqrt(np.gradient(log_T))
    return np.asarray(np.linalg.pinv(basis * root_weights[:, None]) * root_weights)


class Curves:
    """The standard history and the splines of one model or run table.

    `stored` has the fields of `Background`, `rho_per_dNeff` in MeV^4, and `knots` in ln(T / MeV).
    """

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self.stored = {key: list(stored[key]) for key in (*Background._fields, "rho_per_dNeff", "knots")}
        self.background = Background(*(np.array(stored[key]) for key in Background._fields))
        for array in self.background:
            array.flags.writeable = False  # users' functions get these very arrays
        T, a, rho, _ = self.background
        self.knots, self.log_T = np.array(stored["knots"]), np.log(T)
        self.names = tuple(f"curve_{n}" for n in range(len(self.knots) + _CUBIC - 1))
        # Each fluid's density over the standard one. kappa10 is defined at the grid's hot end.
        self.radiation = np.array(stored["rho_per_dNeff"]) / rho
        self.stiff = math.pi**2 / 15 * HOTTEST**4 * (a[-1] / a) ** 6 / rho

    @cached_property
    def basis(self) -> Array:
        """From coefficients to H_standard / H on the grid."""
        return spline_basis(self.knots, self.log_T)

    @cached_property
    def fit(self) -> Array:
        """From H_standard / H on the grid to coefficients."""
        return least_squares_map(self.basis, self.log_T)

    @cached_property
    def centres(self) -> Array:
        """The ln T at which each coefficient acts."""
        return np.asarray(self.fit @ self.log_T)

    def fluids(self, dNeff: float, kappa10: float) -> Array:
        """H / H_standard on the grid, with extra radiation `dNeff` and a stiff fluid `kappa10`."""
        return np.asarray(np.sqrt(1 + dNeff * self.radiation + kappa10 * self.stiff))

    def on_grid(self, log_T: Array) -> "Curves":
        """The same history and splines on other temperatures, which must end at 10 MeV too."""
        from scipy.interpolate import CubicSpline

        moved = {
            key: np.exp(CubicSpline(self.log_T, np.log(values))(log_T))
            for key, values in self.stored.items()
            if key != "knots"
        }
        return Curves(self.stored | moved)
