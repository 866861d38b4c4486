"""A real BBN solver as a Cobaya theory, for comparisons with the emulator."""

from typing import Any

from ..conventions import ABUNDANCES, Array, helium_mass_fraction
from ..emulator import Abundances, Emulator
from ..errors import require_choice
from ..solvers import SOLVERS, get_solver
from .abundance_theory import AbundanceTheory


class BBNSolver(AbundanceTheory):
    """Primordial abundances from a real BBN solver, run at every step."""

    solver: str
    mode: str | None
    program: str | None
    timeout: float

    _wants_cache = True
    _at_resume_prefer_new = [*AbundanceTheory._at_resume_prefer_new, "program", "timeout"]

    def load(self) -> None:
        require_choice("solver", self.solver, SOLVERS)
        self._solver = get_solver(self.solver, self.mode, self.program, self.timeout)
        # The shipped model with the same nuclear rates supplies the domain and the rate errors.
        self.emulator = Emulator.load("alterbbn" if self.mode == "small_parthenope" else self.solver)

    def evaluate(self, values: dict[str, float]) -> tuple[Any, Array | None]:
        guess, responses = super().evaluate(values)
        # A good guess at Yp makes eta10 right the first time, which halves the cost.
        run = self._solver.solve({name: float(value) for name, value in values.items()}, Yp_guess=guess.Yp)
        return Abundances(
            **{name: run[name] for name in ABUNDANCES}, YHe=helium_mass_fraction(run["Yp"])
        ), responses
