"""A real BBN solver as a Cobaya theory, for comparisons with the emulator."""

from collections.abc import Sequence

from ..conventions import Point, helium_mass_fraction
from ..emulator.emulator import Abundances, Emulator
from ..model.domain import Array
from ..solvers import get_solver
from . import stopping_cobaya
from .theory import AbundanceTheory


class BBNSolver(AbundanceTheory):
    """Primordial abundances from a real BBN solver, run at every step."""

    solver: str
    mode: str | None
    program: str | None
    timeout: float

    _at_resume_prefer_new = [*AbundanceTheory._at_resume_prefer_new, "program", "timeout", "speed"]

    def initialize(self) -> None:
        with stopping_cobaya(self.log):
            self._solver = get_solver(self.solver, self.mode, self.program, self.timeout)
            # The shipped model with the same nuclear rates supplies the domain and the rate errors.
            self.emulator = Emulator.load("alterbbn" if self.mode == "small_parthenope" else self.solver)
        self.points_solved = 0

    def evaluate(self, point: Sequence[float]) -> tuple[Abundances, Array | None]:
        guess, responses = super().evaluate(point)
        # A good guess at Yp makes eta10 right the first time, which halves the cost.
        run = self._solver.solve(Point(*map(float, point)), Yp_guess=guess.Yp)
        self.points_solved += 1
        return Abundances(run.Yp, run.DH, run.He3H, run.Li7H, helium_mass_fraction(run.Yp)), responses
