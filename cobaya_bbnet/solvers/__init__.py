"""Adapters for the real BBN solvers, and for a user's own."""

from collections.abc import Sequence

from ..errors import BBNetError, require_choice
from ..model.domain import Domain
from .alterbbn import AlterBBN
from .base import DEFAULT_TIMEOUT, Point, Run, Solver
from .function import Function
from .parthenope import Parthenope
from .primat import ExtendedPrimat, Primat

__all__ = ["DEFAULT_TIMEOUT", "PROGRAMS", "SOLVERS", "Point", "Run", "Solver", "get_solver"]

PROGRAMS: dict[str, type[AlterBBN | Parthenope]] = {"alterbbn": AlterBBN, "parthenope": Parthenope}
_PRIMATS = {"primat": Primat, "primat_extended": ExtendedPrimat}
# Those that take the paper's four inputs.
SOLVERS = (*PROGRAMS, "primat")


def get_solver(
    name: str,
    mode: str | None = None,
    program: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    *,
    rate_tables: Sequence[str] = (),
    ranges: Domain | None = None,
) -> Solver:
    """A known solver, or a user's own if `name` is module:function.

    `mode` is by default the precise one, and `timeout` is in seconds for each run. `program` is the
    executable of a solver that has one, `rate_tables` replace primat's, and `ranges` are a function's inputs.
    """
    if ":" not in name:
        require_choice("solver", name, [*PROGRAMS, *_PRIMATS])
    if program and name not in PROGRAMS:
        raise BBNetError(f"{name} runs in Python: it takes no `program`.")
    if rate_tables and name not in _PRIMATS:
        raise BBNetError(f"Only primat takes rate tables, not {name}.")
    if name in PROGRAMS:
        return PROGRAMS[name](mode, timeout, program)
    if name in _PRIMATS:
        return _PRIMATS[name](mode, timeout, rate_tables)
    return Function(name, mode, timeout, ranges or {})
