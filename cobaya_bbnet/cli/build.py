"""`bbnet build`: the runs and the fit behind the shipped primat models, for any nuclear rates."""

from pathlib import Path
from typing import Any, NamedTuple

import click

from ..errors import require_package
from ..model.domain import PAPER_DOMAIN
from ..model.storage import require_writable
from ..solvers import get_solver
from . import options
from .train import train


class _Table(NamedTuple):
    name: str
    role: str  # the option of `bbnet train` that takes it
    mode: str
    runs: int
    seed: int
    spacing: str = "faces"


_TABLES = {
    "primat": [
        _Table("large", "tables", "large", 70, 3),
        _Table("medium", "cheap", "medium", 800, 1),
        _Table("medium_core", "cheap", "medium", 250, 2),
        _Table("medium_paired", "cheap", "medium", 70, 3),
        _Table("large_test_core", "tests", "large", 20, 5, "uniform"),
        _Table("large_test", "tests", "large", 20, 6, "uniform"),
        _Table("rates", "rates", "small", 100, 4),
    ],
    "primat_extended": [
        _Table("medium", "tables", "medium", 240, 3),
        _Table("small", "cheap", "small", 12_000, 1),
        _Table("small_paired", "cheap", "small", 240, 3),
        _Table("test_smooth", "tests", "medium", 60, 5, "smooth"),
        _Table("test_sharp", "tests", "medium", 60, 6, "sharp"),
        _Table("test_rough", "tests", "medium", 60, 7, "rough"),
        _Table("rates", "rates", "small", 240, 4),
    ],
}
_SIZES = {"primat": {"width": 12, "steps": 1500}, "primat_extended": {"width": 20, "steps": 150}}


@click.command()
@click.argument("kind", type=click.Choice(list(_TABLES)))
@click.option("--output", "-o", type=options.FOLDER, required=True, help="The new bundle's folder.")
@options.rate_tables
@click.option("--credit", help="Whose rates these are, for the bundle's record.")
@click.option(
    "--runs", "folder", type=options.FOLDER, help="Folder for the run tables.  [default: OUTPUT_runs]"
)
@click.option("--steps", type=options.POSITIVE, help="Iterations of the fit.  [default: the shipped models']")
@options.device
@options.jobs
@click.option("--overwrite", is_flag=True, help="Replace a bundle that is already there.")
@click.pass_context
def build(
    context: click.Context,
    /,
    kind: str,
    output: Path,
    rate_tables: tuple[str, ...],
    credit: str | None,
    folder: Path | None,
    steps: int | None,
    jobs: int | None,
    **training: Any,
) -> None:
    """Run primat and fit a model like the shipped one of this KIND. Repeat the command to resume it.

    \b
    Examples:
      bbnet build primat --rate-tables d_p__He3_g=new_rate.txt -o my_model
      bbnet build primat_extended --rate-tables my_rates/ -o my_extended --device cuda
    """
    from ..runs.generate import generate, worker_pool

    require_writable(output, training["overwrite"])
    require_package("torch", "train", "Training")
    folder = folder or Path(f"{output}_runs")
    paths: dict[str, list[Path]] = {}
    with worker_pool(jobs) as pool:
        if not pool:
            return
        for name, role, mode, count, seed, spacing in _TABLES[kind]:
            solver, path = get_solver(kind, mode, rate_tables=rate_tables), folder / f"{name}.csv"
            domain = PAPER_DOMAIN if name.endswith("core") else solver.domain
            generate(
                solver,
                path,
                pool,
                domain=domain,
                count=count,
                seed=seed,
                spacing=spacing,
                with_responses=role == "rates",
            )
            paths.setdefault(role, []).append(path)
    training |= (
        _SIZES[kind] | ({"steps": steps} if steps else {}) | {"source": [("rates", credit)] if credit else []}
    )
    context.invoke(
        train,
        **paths | {"rates": str(paths["rates"][0])},
        output=output,
        ranges={},
        experts=False,
        **training,
    )
