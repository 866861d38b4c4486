"""The interface that every BBN solver offers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from ..conventions import ABUNDANCES, PLAUSIBLE, REACTIONS, Array, eta10_per_ombh2
from ..errors import BBNetError, SolverError, require_choice
from ..model.domain import WIDE_DOMAIN, Domain, mix_up_hint

DEFAULT_TIMEOUT = 600.0
TYPICAL_YP = 0.247
# Moves D/H by under 5e-6, a three-thousandth of its measurement error.
OMBH2_TOLERANCE = 3e-6

Point = Mapping[str, Any]  # a solver's inputs, by name
Run = dict[str, Any]  # those inputs as the run really had them, and its abundances
RateShifts = Mapping[str, int]  # sigmas, by reaction


class Solver(ABC):
    """Named inputs in, abundances out.

    `mode` is one of `modes`, or None for the precise one. `timeout` is in seconds for each run.
    """

    name: str
    modes: ClassVar[Mapping[str, object]]
    cheap_mode: ClassVar[str]
    precise_mode: ClassVar[str]
    domain: Domain = WIDE_DOMAIN
    takes_eta10: ClassVar[bool] = False
    shifts_rates: ClassVar[bool] = True

    def __init__(self, mode: str | None, timeout: float) -> None:
        self.mode = self.precise_mode if mode is None else mode
        require_choice(f"{self.name} mode", self.mode, self.modes)
        if not timeout > 0:
            raise BBNetError(f"The time limit must be a positive number of seconds, not {timeout}.")
        self.timeout = timeout

    @property
    @abstractmethod
    def source(self) -> dict[str, Any]:
        """What a run table records beside the name and mode: at least `version`, and whose `rates`."""

    @property
    def outputs(self) -> tuple[str, ...]:
        """The abundances that a run gives."""
        return ABUNDANCES

    @abstractmethod
    def _abundances(self, point: Point, shifts: RateShifts) -> Mapping[str, float]:
        """One run. `point` has `eta10` too, if the solver takes it."""

    def run(self, point: Point, Yp_guess: float = TYPICAL_YP, shifts: RateShifts | None = None) -> Run:
        """Run once. A solver that takes eta10 lands within 0.1 % of the point's ombh2; see `solve`."""
        run = dict(point)
        if self.takes_eta10:
            run["eta10"] = point["ombh2"] * eta10_per_ombh2(Yp_guess)
        abundances = require_plausible(self.name, self._abundances(run, shifts or {}))
        if self.takes_eta10:
            run["ombh2"] = run.pop("eta10") / eta10_per_ombh2(abundances["Yp"])
        return run | dict(abundances)

    def solve(self, point: Point, Yp_guess: float = TYPICAL_YP) -> Run:
        """Run at the point's ombh2 itself. eta10 depends on Yp, so a poor guess costs a second run."""
        run = self.run(point, Yp_guess)
        if abs(run["ombh2"] / point["ombh2"] - 1) > OMBH2_TOLERANCE:
            run = self.run(point, run["Yp"])
        return run

    def responses(self, point: Point) -> Array:
        """Change in each ln(abundance) per sigma of each rate, by central differences: (outputs, 12)."""
        self.require_rate_shifts()

        def shifted(reaction: str, sigmas: int) -> Array:
            run = self.run(point, shifts={reaction: sigmas})
            return np.log([run[name] for name in self.outputs])

        return np.transpose([(shifted(name, 1) - shifted(name, -1)) / 2 for name in REACTIONS])

    def require_rate_shifts(self) -> None:
        """Refuse a solver that cannot give `responses`."""
        if not self.shifts_rates:
            raise BBNetError(
                f"{self.name} cannot shift single rates. Use primat or parthenope, or borrow a model's "
                "rate errors with `bbnet train --rates primat`."
            )


def require_plausible(solver: str, abundances: Mapping[str, float]) -> Mapping[str, float]:
    """The `abundances` that a `solver` returned, unless one is not physical."""
    for name, value in abundances.items():
        low, high = PLAUSIBLE[name]
        if not low < value < high:
            raise SolverError(
                f"{solver} returned {name} = {value}, which is not physical.{mix_up_hint(name, value)}"
            )
    return abundances


def last_words(text: str) -> str:
    """The end of a program's output, as one line for an error message."""
    return " ".join(text.split())[-300:] or "it printed nothing"
