"""AlterBBN 2.2 with a stiff fluid (AlterBBNstiff's alter_stiff.x)."""

from collections.abc import Mapping
from typing import Any, ClassVar

from ..conventions import NEFF_STANDARD, Values
from .base import Point, RateShifts
from .program import ProgramSolver, pick_columns

# Eqs. 4 and 5 of the BBNet paper: densities over the photons' at AlterBBN's start, T = 27 GK.
RADIATION_PER_LABEL = 0.86491146
STIFF_PER_KAPPA10 = 0.0538319955
# AlterBBN heats the neutrinos itself, on top of its N_nu, so Eq. 4's label is not N_eff - 3.044.
# Both figures are read from its final temperatures.
DNEFF_AT_ZERO_LABEL = 0.0258
DNEFF_PER_LABEL = 0.99277

# Its He3/H already includes tritium, and its Li7/H beryllium-7.
_COLUMNS = {"Yp": "Yp", "DH": "H2/H", "He3H": "He3/H", "Li7H": "Li7/H"}


def dNeff_of_label(label: Values) -> Values:
    """N_eff - 3.044 in a run that Eq. 4 of the BBNet paper labels `label`."""
    return DNEFF_AT_ZERO_LABEL + DNEFF_PER_LABEL * label


class AlterBBN(ProgramSolver):
    """AlterBBN, run so that N_eff = 3.044 + dNeff."""

    name = "alterbbn"
    modes: ClassVar[Mapping[str, int]] = {"rk2": 3, "rk2_halfstep": 7}
    cheap_mode = "rk2"
    precise_mode = "rk2_halfstep"
    shifts_rates = False

    @property
    def source(self) -> dict[str, Any]:
        return {
            "version": "AlterBBN 2.2 with a stiff fluid",
            "rates": "AlterBBN, with PArthENoPE's PIS2020 for dpg/ddn/ddp",
        }

    def _abundances(self, point: Point, shifts: RateShifts) -> dict[str, float]:
        arguments = {
            "dd0": STIFF_PER_KAPPA10 * point["kappa10"],
            "ndd": 6,
            "sd0": 0,
            "nsd": 0,
            "Nnu": NEFF_STANDARD,
            "dNnu": 0,
            "dd0_rad": RADIATION_PER_LABEL * (point["dNeff"] - DNEFF_AT_ZERO_LABEL) / DNEFF_PER_LABEL,
            "eta": point["eta10"] * 1e-10,
            "tau": point["tau_n"],
            "DataDir": ".",
            "FileNameBase": "run",
            "coup": 0,
            "Td": 0,
            "Ts": 0,
            "failsafe": self.modes[self.mode],
        }
        _, table = self._execute([str(value) for value in arguments.values()], "abundances_run.txt", {})
        return parse_output(table)


def parse_output(table: str) -> dict[str, float]:
    """The abundances in the text of the program's output file."""
    *_, header, row = ["", "", *table.strip().splitlines()]
    return pick_columns("alterbbn", header.lstrip("#").split(), row.split(), _COLUMNS)
