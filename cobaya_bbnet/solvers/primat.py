"""primat, from PyPI: with the paper's four inputs, or with any expansion history and xi_e."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from importlib.metadata import version
from typing import Any, ClassVar

import numpy as np

from ..conventions import Array
from ..errors import require_package
from ..model.curves import COLDEST, HOTTEST, Curves, new_knots, new_temperatures, spline_basis
from . import worker
from .base import Point, RateShifts, Solver
from .rate_tables import read_rate_tables

_WORKER = f"{__package__}.primat_worker"
# The ln(T / MeV) at which a curve goes to the solver: fine enough to be joined by straight lines.
FINE_GRID = np.linspace(math.log(COLDEST), math.log(HOTTEST), 3000)
# These corrections were computed for neutrinos with no chemical potential.
_PLAIN_NEUTRINOS = {
    "thermal_corrections": False,
    "incomplete_decoupling": False,
    "spectral_distortions": False,
}
_EXTENDED_DOMAIN = {"ombh2": (0.015, 0.035), "tau_n": (790.0, 970.0), "xi_e": (-0.2, 0.2)}


class Primat(Solver):
    """primat's C solver. `rate_tables` are files or folders of rates that replace its own."""

    name = "primat"
    modes: ClassVar[Mapping[str, dict[str, Any]]] = {
        "small": {"network": "small"},
        "small_parthenope": {"network": "small_parthenope"},
        "medium": {"network": "large", "amax": 8, "numerical_precision": 1e-9},
        "large": {"network": "large", "numerical_precision": 1e-9},
    }
    cheap_mode = "small"
    precise_mode = "large"

    def __init__(self, mode: str | None, timeout: float, rate_tables: Sequence[str] = ()) -> None:
        super().__init__(mode, timeout)
        require_package("primat", "train", "The primat solver")
        self._tables = read_rate_tables(rate_tables)

    @property
    def source(self) -> dict[str, Any]:
        rates = "PArthENoPE 3.0, as tabulated in primat" if self.mode == "small_parthenope" else "PRIMAT"
        source: dict[str, Any] = {"version": f"primat {version('primat')}", "rates": rates}
        if count := len(self._tables):
            source["rates"] += f", with tables for {count} reaction" + "s" * (count > 1)
            source["rate_tables"] = {reaction: table.checksum for reaction, table in self._tables.items()}
        return source

    def _abundances(self, point: Point, shifts: RateShifts) -> dict[str, float]:
        return self._run_primat(point, shifts, {"DeltaNeff": point["dNeff"]}, kappa10=point["kappa10"])

    def _run_primat(
        self, point: Point, shifts: RateShifts, more: dict[str, Any], **history: Any
    ) -> dict[str, float]:
        settings = self.modes[self.mode] | {f"p_{name}": float(by) for name, by in shifts.items()}
        settings |= {"Omegabh2": point["ombh2"], "tau_n": point["tau_n"], **more}
        tables = {reaction: table.text for reaction, table in self._tables.items()}
        request = {"settings": settings, "tables": tables, **history}
        return dict(worker.call("primat", f"{_WORKER}:abundances", request, self.timeout))


class ExtendedPrimat(Primat):
    """primat with neutrino degeneracy and any expansion history.

    A point has the spline coefficients of `curves`. They are its history, unless it also has `expansion`:
    H / H_standard on `FINE_GRID`.
    """

    name = "primat_extended"
    precise_mode = "medium"
    domain = _EXTENDED_DOMAIN

    @cached_property
    def curves(self) -> Curves:
        """primat's standard history, with the splines that a new model uses."""
        grid = {"T": new_temperatures().tolist()}
        history = worker.call("primat", f"{_WORKER}:standard_history", grid, self.timeout)
        return Curves(history | {"knots": new_knots().tolist()})

    @cached_property
    def _fine_basis(self) -> Array:
        return spline_basis(self.curves.knots, FINE_GRID)

    def _abundances(self, point: Point, shifts: RateShifts) -> dict[str, float]:
        factor = point.get("expansion")
        if factor is None:
            factor = 1 / (self._fine_basis @ [point[name] for name in self.curves.names])
        curve = factor.tolist()
        xi = point["xi_e"]
        if not xi:
            return self._run_primat(point, shifts, {}, curve=curve)
        # primat adds the energy of the degeneracy, which the curve already counts.
        energy = 30 / 7 * (xi / math.pi) ** 2 + 15 / 7 * (xi / math.pi) ** 4
        degenerate = _PLAIN_NEUTRINOS | {"munuOverTnu_e": xi, "DeltaNeff": -energy}
        at_xi = self._run_primat(point, shifts, degenerate, curve=curve)
        if shifts:
            return at_xi  # responses are ratios, from which the factor below would cancel
        full, plain = (self._run_primat(point, shifts, more, curve=curve) for more in ({}, _PLAIN_NEUTRINOS))
        return {name: at_xi[name] * full[name] / plain[name] for name in full}
