"""`bbnet train`."""

from pathlib import Path
from typing import Any

import click

from ..analysis.markdown import error_tables
from ..errors import BBNetError, require_choice, require_package, suggestion
from ..model.domain import Domain
from ..model.storage import require_writable, shipped_models, write_bundle
from ..training.recipe import DEFAULT_STEPS, PaperSettings, Recipe
from . import options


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
@options.inputs
@click.option(
    "--rates", help="A table from `bbnet generate --rates`, or a model whose rate errors to borrow."
)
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
@click.option(
    "--experts/--no-experts", default=None, help="A network for each band of D/H.  [default: if they help]"
)
@options.device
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
    inputs: tuple[str, ...],
    rates: str | None,
    ranges: Domain,
    settings: tuple[tuple[str, float], ...],
    source: tuple[tuple[str, str], ...],
    overwrite: bool,
    **recipe: Any,
) -> None:
    """Fit a model to the solver runs in TABLES. A tenth of them is held out to score it.

    \b
    Examples:
      bbnet train runs.csv --rates rates.csv --output my_model
      bbnet train own_table.txt --input alpha --rates primat --output my_model
    """
    require_writable(output, overwrite)
    if settings and recipe["name"] != "paper":
        raise BBNetError("--set changes the paper's recipe, so it needs --recipe paper.")
    for name, _ in settings:
        require_choice("setting", name, vars(PaperSettings()))
    chosen = Recipe(**recipe, paper=PaperSettings(**dict(settings)))  # type: ignore[arg-type]
    require_package("torch", "train", "Training")
    from ..analysis.helium import require_nucleon_fraction
    from ..runs.run_table import read_runs
    from ..training.train import train as train_bundle

    for table in (*tables, *cheap, *tests):
        require_nucleon_fraction(read_runs(table, inputs))
    is_model = rates and not Path(rates).is_file() and (rates in shipped_models() or Path(rates).is_dir())
    if rates and not is_model and not Path(rates).is_file():
        raise BBNetError(
            f"--rates {rates} is neither a file nor a model.{suggestion(rates, shipped_models())}"
        )
    bundle = train_bundle(
        tables,
        chosen,
        inputs=inputs,
        cheap=cheap,
        tests=tests,
        rates=Path(rates) if rates and not is_model else rates,
        ranges=ranges,
        provenance=dict(source),
    )
    write_bundle(bundle, output, overwrite)
    click.echo(error_tables(bundle.manifest["errors"]))
    click.echo(f"Wrote {output}")
