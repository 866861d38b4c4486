"""The interface that every BBN solver offers."""

import os
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar, NamedTuple

import numpy as np

from ..conventions import ABUNDANCES, PLAUSIBLE, REACTIONS, Point, eta10_per_ombh2
from ..errors import BBNetError, SolverError, require_choice
from ..model.domain import WIDE_DOMAIN, Array, Domain

DEFAULT_TIMEOUT = 600.0
TYPICAL_YP = 0.247
# Moves D/H by under 5e-6, a three-thousandth of its measurement error.
OMBH2_TOLERANCE = 3e-6

RateShifts = Mapping[str, int]


class Run(NamedTuple):
    """One solver run. `ombh2` is the density that the run really had."""

    ombh2: float
    tau_n: float
    dNeff: float
    kappa10: float
    Yp: float
    DH: float
    He3H: float
    Li7H: float

    @property
    def abundances(self) -> Array:
        return np.array(self[4:])


class Solver(ABC):
    """Four parameters and a mode in, abundances out."""

    name: ClassVar[str]
    modes: ClassVar[Mapping[str, object]]
    cheap_mode: ClassVar[str]
    precise_mode: ClassVar[str]
    domain: ClassVar[Domain] = WIDE_DOMAIN
    takes_eta10: ClassVar[bool] = True
    shifts_rates: ClassVar[bool] = True

    def __init__(self, mode: str | None, program: str | None, timeout: float) -> None:
        self.mode = self.precise_mode if mode is None else mode
        require_choice(f"{self.name} mode", self.mode, self.modes)
        if not timeout > 0:
            raise BBNetError(f"The time limit must be a positive number of seconds, not {timeout}.")
        self.timeout = timeout

    @property
    @abstractmethod
    def version(self) -> str: ...

    @property
    @abstractmethod
    def rates(self) -> str:
        """Whose nuclear rates this mode uses."""

    @abstractmethod
    def _abundances(self, point: Point, eta10: float, shifts: RateShifts) -> Sequence[float]: ...

    def run(self, point: Point, Yp_guess: float = TYPICAL_YP, shifts: RateShifts | None = None) -> Run:
        """Run once. A solver that takes eta10 lands within 0.1 % of `point.ombh2`; see `solve`."""
        eta10 = point.ombh2 * eta10_per_ombh2(Yp_guess)
        abundances = self._abundances(point, eta10, shifts or {})
        for name, value in zip(ABUNDANCES, abundances, strict=True):
            low, high = PLAUSIBLE[name]
            if not low < value < high:
                raise SolverError(f"{self.name} returned {name} = {value}, which is not physical.")
        ombh2 = eta10 / eta10_per_ombh2(abundances[0]) if self.takes_eta10 else point.ombh2
        return Run(ombh2, *point[1:], *abundances)

    def solve(self, point: Point, Yp_guess: float = TYPICAL_YP) -> Run:
        """Run at `point.ombh2` itself. eta10 depends on Yp, so a poor guess costs a second run."""
        run = self.run(point, Yp_guess)
        if abs(run.ombh2 / point.ombh2 - 1) > OMBH2_TOLERANCE:
            run = self.run(point, run.Yp)
        return run

    def responses(self, point: Point) -> Array:
        """Change in each ln(abundance) per sigma of each rate, by central differences: (4, 12)."""
        self.require_rate_shifts()

        def shifted(reaction: str, sigmas: int) -> Array:
            return np.log(self.run(point, shifts={reaction: sigmas}).abundances)

        return np.transpose([(shifted(name, 1) - shifted(name, -1)) / 2 for name in REACTIONS])

    def require_rate_shifts(self) -> None:
        if not self.shifts_rates:
            raise BBNetError(f"{self.name} cannot shift single rates. Use primat or parthenope.")


class ProgramSolver(Solver):
    """A solver that is an executable of the user's."""

    def __init__(self, mode: str | None, program: str | None, timeout: float) -> None:
        super().__init__(mode, program, timeout)
        program = program or os.environ.get(self.variable())
        if not program:
            raise BBNetError(
                f"Name the {self.name} executable with the `program` option or {self.variable()}."
            )
        path = Path(program).expanduser().absolute()
        found = shutil.which(path) or shutil.which(program)
        if found is None:
            raise BBNetError(f"The {self.name} program {program!r} is not an executable file.")
        self.program = Path(found).absolute()

    @classmethod
    def variable(cls) -> str:
        return f"BBNET_{cls.name.upper()}"

    def _execute(
        self, arguments: Sequence[str], output: str, files: Mapping[str, str], stdin: str = ""
    ) -> tuple[str, str]:
        """Run in a private folder that holds `files`; return the screen text and the file `output`.

        Neither program's exit status tells success from failure, so callers judge the text.
        """
        with TemporaryDirectory(prefix=f"bbnet-{self.name}-") as name:
            folder = Path(name)
            for file, text in files.items():
                (folder / file).write_text(text)
            try:
                finished = subprocess.run(
                    [str(self.program), *arguments],
                    cwd=folder,
                    input=stdin,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    timeout=self.timeout,
                    errors="replace",
                    check=False,
                )
            except subprocess.TimeoutExpired:
                raise SolverError(f"{self.name} did not finish in {self.timeout:g} s.") from None
            except OSError as error:
                raise SolverError(f"{self.program} could not be started: {error.strerror}.") from None
            if not (folder / output).exists():
                raise SolverError(
                    f"{self.name} wrote no result (exit status {finished.returncode}): "
                    + last_words(finished.stdout)
                )
            return finished.stdout, (folder / output).read_text(errors="replace")


def last_words(text: str) -> str:
    return " ".join(text.split())[-300:] or "it printed nothing"


def pick_columns(solver: str, header: list[str], row: list[str], names: Sequence[str]) -> list[float]:
    """The numbers under `names` in a program's one-row table."""
    try:
        cells = dict(zip(header, row, strict=True))
        return [float(cells[name].replace("D", "E")) for name in names]
    except (KeyError, ValueError):
        raise SolverError(
            f"{solver}'s output has no numbers for {', '.join(names)}: {last_words(' '.join(header + row))}"
        ) from None
