"""`bbnet export`."""

from pathlib import Path
from typing import Any

import click

from ..analysis.export import BASELINES, bbn_table
from ..emulator import Emulator
from ..emulator.parametrised import ParametrisedExpansion
from ..errors import BBNetError
from . import options

_HOW_TO_USE = {
    "camb": "Give CAMB `bbn_predictor: {path}`.",
    "class": "Give CLASS `sBBN file`. It appends that to its `base_path`, so climb out of that with /../.",
    "cosmosis": "Give the module bbn_consistency `data = {path}`.",
}


@click.command()
@click.argument("code", type=click.Choice(list(BASELINES), case_sensitive=False))
@click.argument("table", type=options.NEW_FILE)
@options.model
@options.input_values
@click.option("--expansion", metavar="FUNCTION", help='For the extended models, such as "lambda bg: 1.05".')
@click.option("--overwrite", is_flag=True, help="Replace a file that is already there.")
def export(
    code: str, table: Path, model: str, given: dict[str, Any], expansion: str | None, overwrite: bool
) -> None:
    """Write a model as the BBN table of another CODE, over ombh2 and N_eff.

    \b
    Example:
      bbnet export camb table.dat --model nacre2 --tau-n 878.4 --kappa10 0
    """
    if table.exists() and not overwrite:
        raise BBNetError(f"{table} exists. Pass --overwrite to replace it.")
    emulator = Emulator.load(model)
    if expansion:
        given["expansion"] = ParametrisedExpansion(expansion, emulator).at({})
    table.write_text(bbn_table(code, emulator, Path(model).name, given))
    click.echo(f"Wrote {table}. {_HOW_TO_USE[code].format(path=table.absolute())}")
