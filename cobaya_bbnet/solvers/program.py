"""Solvers that are executables."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import BBNetError, SolverError
from .base import Solver, last_words


class ProgramSolver(Solver):
    """A solver that is an executable of the user's, at the path `program`."""

    takes_eta10 = True

    def __init__(self, mode: str | None, timeout: float, program: str | None) -> None:
        super().__init__(mode, timeout)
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
        """The environment variable that names the executable."""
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


def pick_columns(
    solver: str, header: list[str], row: list[str], columns: Mapping[str, str]
) -> dict[str, float]:
    """From a program's one-row table, each abundance that `columns` maps to a name in its header."""
    try:
        cells = dict(zip(header, row, strict=True))
        return {name: float(cells[theirs].replace("D", "E")) for name, theirs in columns.items()}
    except (KeyError, ValueError):
        raise SolverError(
            f"{solver}'s output has no numbers for {', '.join(columns.values())}: "
            + last_words(" ".join(header + row))
        ) from None
