"""`bbnet predict`."""

from pathlib import Path

import click
import numpy as np

from ..analysis.delimited import table_lines
from ..conventions import FIDUCIAL, ZERO_IF_ABSENT, Array, Values
from ..emulator import Emulator
from ..errors import BBNetError
from ..runs.reader import read_table
from . import options

_ROWS_AT_A_TIME = 10_000


@click.command()
@click.argument("table", type=options.EXISTING_FILE, required=False)
@options.input_values
@options.model
@click.option("--format", "form", type=click.Choice(["text", "csv", "json"]), default="text")
def predict(table: Path | None, model: str, form: str, given: dict[str, Values]) -> None:
    """Abundances and their nuclear-rate errors, for one point or for each row of TABLE.

    Each input comes either from a column of TABLE or from its option. The other columns are kept.

    \b
    Examples:
      bbnet predict --ombh2 0.02237 --dNeff 0.3
      bbnet predict points.csv --kappa10 0 --format csv
      bbnet predict --model my_model --ombh2 0.02237 --set alpha 0.5
    """
    emulator = Emulator.load(model)
    values: dict[str, Values]
    others: list[tuple[str, list[str]]] = []
    if table:
        required = [name for name in emulator.inputs if name not in (*given, *emulator.optional_inputs)]
        # A column that the model holds at zero is read too, so that it cannot be ignored.
        optional = [
            name for name in dict.fromkeys([*emulator.inputs, *ZERO_IF_ABSENT]) if name not in required
        ]
        found = read_table(table, required, optional)
        twice = [name for name in given if name in found.columns]
        if twice:
            raise BBNetError(f"{twice[0]} is both an option and a column of {table}. Give it once.")
        found.require_no_lookalike(name for name in optional if name not in found.columns)
        found.require_inside(dict.fromkeys(ZERO_IF_ABSENT, (0.0, 0.0)) | emulator.domain)
        values, others, rows = given | found.columns, found.others, len(found)
    elif "ombh2" in emulator.inputs and "ombh2" not in given:
        raise BBNetError("Give --ombh2 for one point, or a table of points.")
    else:
        values, rows = {name: FIDUCIAL[name] for name in emulator.inputs if name in FIDUCIAL} | given, 1
    abundances = emulator.predict(**values)._asdict()
    columns = {
        name: np.broadcast_to(value, rows)
        for name, value in ({name: values.get(name, 0.0) for name in emulator.inputs} | abundances).items()
    }
    if emulator.has_rate_errors:
        columns |= _sigmas(emulator, np.column_stack([columns[name] for name in emulator.inputs]))
    if form == "text" and not table:
        click.echo(_one_point({name: column[0] for name, column in columns.items()}))
    else:
        for text in table_lines(columns, others, form, as_list=bool(table)):
            click.echo(text, nl=False)


def _sigmas(emulator: Emulator, points: Array) -> dict[str, Array]:
    blocks = np.array_split(points, 1 + len(points) // _ROWS_AT_A_TIME)
    variances = np.vstack(
        [emulator.covariance(*block.T).diagonal(axis1=1, axis2=2).copy() for block in blocks]
    )
    return {
        f"sigma_{name}": np.sqrt(column) for name, column in zip(emulator.outputs, variances.T, strict=True)
    }


def _one_point(row: dict[str, float]) -> str:
    sigmas = {name: row[f"sigma_{name}"] for name in row if f"sigma_{name}" in row}
    return "\n".join(
        f"{name:<8}= {value:.7g}" + (f" ± {sigmas[name]:.2g} (nuclear rates)" if name in sigmas else "")
        for name, value in row.items()
        if not (name.startswith("sigma_") and name.removeprefix("sigma_") in sigmas)
    )
