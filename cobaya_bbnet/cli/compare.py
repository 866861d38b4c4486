"""`bbnet compare`."""

import json
import os
from importlib.util import find_spec
from pathlib import Path

import click

from ..errors import BBNetError, require_choice
from ..solvers import PROGRAMS, SOLVERS, get_solver
from . import options


def _is_at_hand(name: str) -> bool:
    return bool(os.environ.get(PROGRAMS[name].variable()) if name in PROGRAMS else find_spec(name))


@click.command()
@click.argument("names", nargs=-1, metavar="[SOLVER]...")
@click.option("--output", "-o", type=options.FOLDER, default="comparison", help="Folder for the results.")
@click.option("--recorded", is_flag=True, help="Run no solver: redraw from the shipped records.")
@click.option("--steps", type=options.POSITIVE, default=1000, help="Steps in the timed chains.")
@click.option(
    "--precise-steps", type=click.IntRange(min=3), default=8, help="Steps really run in the precise mode."
)
@click.option(
    "--runs",
    type=click.IntRange(2, 10_000),
    default=20,
    help="Paired runs over Table 1. The other designs scale with it.",
)
@click.option(
    "--samples",
    type=click.IntRange(min=500),
    default=8000,
    help="Accepted steps in the chain that is reweighted.",
)
@options.jobs
@options.program
def compare(
    names: tuple[str, ...],
    output: Path,
    recorded: bool,
    steps: int,
    precise_steps: int,
    runs: int,
    samples: int,
    jobs: int | None,
    program: str | None,
) -> None:
    """Compare each emulator with its solver's cheap and precise modes, in time, error and posterior.

    A solver that is installed or configured runs live. The others are redrawn from shipped records.

    \b
    Example:
      bbnet compare primat
    """
    for name in names:
        require_choice("solver", name, SOLVERS)
    if program and len(names) != 1:
        raise BBNetError("--program needs exactly one SOLVER.")
    live = {
        name: get_solver(name, program=program)
        for name in names or SOLVERS
        if not recorded and (program or _is_at_hand(name))
    }

    from concurrent.futures import ThreadPoolExecutor

    from ..analysis.compare.analysis import analyse
    from ..analysis.compare.record import environment, measure, shipped_record
    from ..analysis.compare.report import solver_section

    output.mkdir(parents=True, exist_ok=True)
    sections, summary = [], {}
    for name in names or SOLVERS:
        if name in live:
            click.echo(f"Running {name}. Its chain of {steps} steps takes minutes.", err=True)
            with ThreadPoolExecutor(jobs or os.cpu_count()) as pool:
                record = measure(live[name], program, output / "runs", pool, runs, steps, precise_steps)
            (output / f"{name}.json").write_text(json.dumps(record) + "\n")
        else:
            record = shipped_record(name)
        results = analyse(record, output, samples)
        summary[name] = {
            "live": name in live,
            "version": record["version"],
            "solver_environment": record["environment"],
            **results,
        }
        sections.append(solver_section(record, results, name in live))
        click.echo(sections[-1])
    (output / "comparison.md").write_text("\n".join(sections), encoding="utf-8")
    (output / "comparison.json").write_text(
        json.dumps({"environment": environment(), "solvers": summary}, indent=2) + "\n"
    )
    click.echo(f"Wrote tables, plots and comparison.json to {output}")
