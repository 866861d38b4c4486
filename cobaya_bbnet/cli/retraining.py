"""`bbnet generate`, `bbnet train` and `bbnet validate`."""

from pathlib import Path
from typing import Any

import click
import numpy as np
from click.core import ParameterSource

from ..analysis.markdown import error_table
from ..emulator.emulator import Emulator, abundance_array
from ..errors import BBNetError, require_choice, require_package
from ..model.bundle import require_writable, write_bundle
from ..model.domain import Domain, contains, with_ranges
from ..solvers import DEFAULT_TIMEOUT, get_solver
from ..training.recipe import DEFAULT_STEPS, PaperSettings, Recipe
from ..training.scoring import REGIONS, percent_errors, statistics_by_region
from . import options


@click.command()
@click.argument("solver")
@click.argument("table", type=options.NEW_FILE)
@click.option("--count", "-n", type=click.IntRange(1, 1_000_000), required=True, help="Number of points.")
@click.option("--mode", help="The solver's mode.  [default: its precise one]")
@options.ranges
@click.option(
    "--spacing", default="faces", help="faces (best for training), uniform, or paper (log-uniform kappa10)."
)
@click.option(
    "--rates", "with_responses", is_flag=True, help="Add responses to the nuclear rates: 25 runs a point."
)
@options.seed
@options.jobs
@options.program
@click.option("--timeout", type=float, default=DEFAULT_TIMEOUT, help="Seconds allowed for one run.")
def generate(
    solver: str,
    table: Path,
    mode: str | None,
    ranges: Domain,
    jobs: int | None,
    program: str | None,
    timeout: float,
    **design: Any,
) -> None:
    """Run SOLVER (primat, parthenope or alterbbn) over a Latin hypercube, into TABLE.

    Repeat the command to resume it. Under mpirun, the other ranks work for the first.

    \b
    Example:
      bbnet generate primat runs.csv -n 300 --mode medium --range ombh2 0.02 0.025
    """
    from ..runs import generate as runs
    from ..runs.journal import failures_path

    chosen = get_solver(solver, mode, program, timeout)
    domain = with_ranges(chosen.domain, ranges)
    with runs.worker_pool(jobs) as pool:
        failed = pool and runs.generate(chosen, table, pool, domain=domain, **design)
    if failed:
        raise BBNetError(f"{failed} of {design['count']} points failed: see {failures_path(table)}.")


@click.command()
@click.argument("tables", nargs=-1, required=True, type=options.EXISTING_FILE)
@click.option("--output", "-o", type=options.FOLDER, required=True, help="The new bundle's folder.")
@click.option(
    "--cheap",
    type=options.EXISTING_FILE,
    multiple=True,
    help="Dense runs of a cheaper mode, with some at the points of TABLES. May be repeated.",
)
@click.option(
    "--test",
    "tests",
    type=options.EXISTING_FILE,
    multiple=True,
    help="More runs to score on. May be repeated.",
)
@click.option("--rates", type=options.EXISTING_FILE, help="A table from `bbnet generate --rates`.")
@options.ranges
@click.option("--recipe", "name", default=Recipe.name, help="precise or paper.")
@click.option("--width", type=options.POSITIVE, default=Recipe.width, help="Units in a layer.")
@click.option("--depth", type=click.IntRange(min=0), default=Recipe.depth, help="Residual blocks.")
@click.option(
    "--steps",
    type=options.POSITIVE,
    help="Iterations or epochs.  [default: {precise} precise, {paper} paper]".format(**DEFAULT_STEPS),
)
@click.option(
    "--set",
    "settings",
    type=(str, float),
    multiple=True,
    metavar="NAME VALUE",
    help="A setting of the paper's recipe, such as learning_rate.",
)
@click.option("--device", default=Recipe.device, help="cpu, cuda or cuda:N.")
@options.seed
@click.option(
    "--source",
    type=(click.Choice(["solver", "version", "mode", "rates"]), str),
    multiple=True,
    metavar="KEY TEXT",
    help="Record the solver, version, mode or rates of your own tables.",
)
@click.option("--overwrite", is_flag=True, help="Replace a bundle that is already there.")
def train(
    tables: tuple[Path, ...],
    output: Path,
    cheap: tuple[Path, ...],
    tests: tuple[Path, ...],
    rates: Path | None,
    ranges: Domain,
    settings: tuple[tuple[str, float], ...],
    source: tuple[tuple[str, str], ...],
    overwrite: bool,
    **recipe: Any,
) -> None:
    """Fit a model to the solver runs in TABLES. A tenth of them is held out to score it.

    \b
    Example:
      bbnet train runs.csv --rates rates.csv --output my_model
    """
    require_writable(output, overwrite)
    if settings and recipe["name"] != "paper":
        raise BBNetError("--set changes the paper's recipe, so it needs --recipe paper.")
    for name, _ in settings:
        require_choice("setting", name, vars(PaperSettings()))
    chosen = Recipe(**recipe, paper=PaperSettings(**dict(settings)))  # type: ignore[arg-type]
    require_package("torch", "train", "Training")
    from ..training.train import train as train_bundle

    bundle = train_bundle(
        tables, chosen, cheap=cheap, tests=tests, rates=rates, ranges=ranges, provenance=dict(source)
    )
    write_bundle(bundle, output, overwrite)
    _echo_errors(bundle.manifest["errors"])
    click.echo(f"Wrote {output}")


def _echo_errors(by_region: dict[str, Any]) -> None:
    for region, title in REGIONS.items():
        if region == "all" or {"table1", "rest"} <= by_region.keys():
            click.echo(error_table(title, by_region[region]))


@click.command()
@click.argument("tables", nargs=-1, required=True, type=options.EXISTING_FILE)
@options.model
@click.option("--output", "-o", type=options.NEW_FILE, default="validation.png", help="The picture.")
def validate(tables: tuple[Path, ...], model: str, output: Path) -> None:
    """A model's errors on the solver runs in TABLES, with plots. Runs that it was fitted to are left out.

    \b
    Example:
      bbnet validate runs.csv --model my_model
    """
    from ..analysis.plots.residuals import draw_residuals
    from ..runs.run_table import find_twins, join, read_runs

    emulator = Emulator.load(model)
    runs = [read_runs(path) for path in tables]
    if click.get_current_context().get_parameter_source("model") is ParameterSource.DEFAULT:
        for each in runs:
            if (solver := each.settings.get("solver", model)) != model:
                raise BBNetError(f"{each.path} holds {solver} runs. Name the model to score with --model.")
    points, true = join(runs)
    inside = contains(emulator.domain, points)
    usable = inside & (find_twins(points, emulator.bundle.fitted_points()) < 0)
    counts = (
        f"Of {len(points)} runs, {np.sum(~inside)} are outside the model's domain and "
        f"{np.sum(inside & ~usable)} were seen in its fit."
    )
    if not usable.any():
        raise BBNetError(f"{counts} None is left to measure an error on.")
    points, true = points[usable], true[usable]
    predicted = abundance_array(emulator, points)
    draw_residuals(points[:, 0], predicted, true, output)
    click.echo(f"{counts} The other {len(points)} are scored against {model}.\n")
    _echo_errors(statistics_by_region(points, percent_errors(predicted, true)))
    click.echo(f"Wrote {output}")
