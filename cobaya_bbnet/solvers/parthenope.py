"""PArthENoPE 3.0 with a stiff fluid (PArthENoPEstiff)."""

from collections.abc import Mapping
from typing import Any, ClassVar

from ..conventions import REACTIONS
from ..errors import BBNetError, SolverError
from .base import Point, RateShifts, last_words
from .program import ProgramSolver, pick_columns

# Its He3/H already includes tritium, and its Li7/H beryllium-7.
_COLUMNS = {"Yp": "Y_p", "DH": "H2/H", "He3H": "He3/H", "Li7H": "Li7/H"}
_DOMAIN = {
    "ombh2": (0.00735, 0.0328),
    "tau_n": (875.2, 885.2),
    "dNeff": (-3.0, 3.0),
    "kappa10": (0.0, 1000.0),
}
_RATE_NUMBERS = dict(zip(REACTIONS, (12, 20, 28, 29, 21, 30, 26, 16, 31, 27, 17, 24), strict=True))
_RATE_CHOICES = {-1: 1, 1: 2}  # the card's "low" and "high" rate


class Parthenope(ProgramSolver):
    """PArthENoPE, driven through an input card."""

    name = "parthenope"
    modes: ClassVar[Mapping[str, int]] = {"small": 9, "complete": 26}
    cheap_mode = "small"
    precise_mode = "complete"
    domain = _DOMAIN

    def __init__(self, mode: str | None, timeout: float, program: str | None) -> None:
        super().__init__(mode, timeout, program)
        rate_choices = self.program.resolve().with_name("rates.dat")
        if not rate_choices.is_file():
            raise BBNetError(f"PArthENoPE needs its rates.dat beside the program: {rate_choices}.")
        self._rate_choices = rate_choices.read_text()

    @property
    def source(self) -> dict[str, Any]:
        choices = "/".join(self._rate_choices.split()[:3])
        return {
            "version": "PArthENoPE 3.0 with a stiff fluid",
            "rates": f"PArthENoPE, with {choices} for dpg/ddn/ddp",
        }

    def _abundances(self, point: Point, shifts: RateShifts) -> dict[str, float]:
        card = [
            f"ETA10 {point['eta10']:.12f}",
            f"TAU {point['tau_n']:.10f}",
            f"DNNU {point['dNeff']:.12f}",
            f"KAPPA {point['kappa10']:.12f}",
            f"NETWORK {self.modes[self.mode]}",
            *(f"RATES 1 ({_RATE_NUMBERS[name]} {_RATE_CHOICES[by]} 0.)" for name, by in shifts.items()),
            "OUTPUT F",
            "FOLLOW F",
            "OVERWRITE T",
            "FILES abundances evolution info",
            "EXIT\n",
        ]
        files = {"card": "\n".join(card), "rates.dat": self._rate_choices}
        return parse_output(*self._execute([], "abundances", files, stdin="c\ncard\n"))


def parse_output(screen: str, table: str) -> dict[str, float]:
    """The abundances, from what the program printed and the text of its output file."""
    if "Run completed successfully" not in screen:
        raise SolverError(f"parthenope failed: {last_words(screen)}")
    lines = [line.split() for line in table.splitlines() if line.strip()] or [[]]
    # The first columns echo the inputs in fixed widths, and kappa >= 1000 runs into its neighbour.
    header = lines[0][lines[0].index("eta10") :] if "eta10" in lines[0] else lines[0]
    return pick_columns("parthenope", header, lines[-1][-len(header) :], _COLUMNS)
