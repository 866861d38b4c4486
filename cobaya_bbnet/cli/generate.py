"""`bbnet generate`."""

from pathlib import Path
from typing import Any

import click

from ..model.domain import Domain, with_ranges
from ..solvers import DEFAULT_TIMEOUT, get_solver
from . import options


@click.command()
@click.argument("solver")
@click.argument("table", type=options.NEW_FILE)
@click.option("--count", "-n", type=click.IntRange(1, 1_000_000), required=True, help="Number of points.")
@click.option("--mode", help="The solver's mode.  [default: its precise one]")
@options.ranges
@click.option(
    "--spacing",
    default="faces",
    help="faces (best for training), uniform, or paper (log-uniform kappa10). "
    "For primat_extended: faces, or the test histories smooth, sharp or rough.",
)
@click.option(
    "--rates", "with_responses", is_flag=True, help="Add responses to the nuclear rates: 25 runs a point."
)
@options.rate_tables
@options.seed
@options.jobs
@options.program
@click.option("--timeout", type=float, default=DEFAULT_TIMEOUT, help="Seconds allowed for one run.")
def generate(
    solver: str,
    table: Path,
    mode: str | None,
    ranges: Domain,
    rate_tables: tuple[str, ...],
    jobs: int | None,
    program: str | None,
    timeout: float,
    **design: Any,
) -> None:
    """Run SOLVER over a Latin hypercube, into TABLE.

    SOLVER is primat, primat_extended, parthenope, alterbbn, or your own as module:function. Repeat the
    command to resume it. Under mpirun, the other ranks work for the first.

    \b
    Examples:
      bbnet generate primat runs.csv -n 300 --mode medium --range ombh2 0.02 0.025
      bbnet generate mycode:abundances runs.csv -n 300 --range ombh2 0.02 0.025 --range alpha -1 1
    """
    from ..runs import generate as runs

    chosen = get_solver(solver, mode, program, timeout, rate_tables=rate_tables, ranges=ranges)
    domain = with_ranges(chosen.domain, ranges)
    with runs.worker_pool(jobs) as pool:
        if pool:
            runs.generate(chosen, table, pool, domain=domain, **design)
