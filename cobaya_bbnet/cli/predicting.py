"""`bbnet predict` and `bbnet models`."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from ..analysis.markdown import text_table
from ..conventions import ABUNDANCES, FIDUCIAL, PARAMETERS
from ..emulator.emulator import Abundances, Emulator
from ..errors import BBNetError
from ..model.bundle import read_bundle, shipped_models
from ..model.domain import Array
from ..runs.reader import read_table
from ..training.scoring import REGIONS
from . import options

_ROWS_AT_A_TIME = 10_000


@click.command()
@click.argument("table", type=options.EXISTING_FILE, required=False)
@click.option("--ombh2", type=float, help="Baryon density, Omega_b h^2.")
@click.option("--tau-n", type=float, help=f"Neutron lifetime in s.  [one point: {FIDUCIAL.tau_n}]")
@click.option("--dNeff", "dNeff", type=float, help="N_eff - 3.044.  [one point: 0]")
@click.option("--kappa10", type=float, help="Stiff fluid over photons at 10 MeV.  [one point: 0]")
@options.model
@click.option("--format", "form", type=click.Choice(["text", "csv", "json"]), default="text")
def predict(table: Path | None, model: str, form: str, **values: float | None) -> None:
    """Abundances and their nuclear-rate errors, for one point or for each row of TABLE.

    Each parameter comes either from a column of TABLE or from its option.

    \b
    Examples:
      bbnet predict --ombh2 0.02237 --dNeff 0.3
      bbnet predict points.csv --kappa10 0 --format csv
    """
    emulator = Emulator.load(model)
    given = {name: value for name, value in values.items() if value is not None}
    if table:
        columns = read_table(table, [name for name in PARAMETERS if name not in given], list(given))
        for name in given.keys() & columns.columns.keys():
            raise BBNetError(f"{name} is both an option and a column of {table}. Give it once.")
        columns.require_inside(emulator.domain)
        inputs = [columns.columns.get(name, given.get(name)) for name in PARAMETERS]
    elif "ombh2" in given:
        inputs = list(FIDUCIAL._replace(**given))
    else:
        raise BBNetError("Give --ombh2 for one point, or a table of points.")
    abundances = emulator.predict(*inputs)
    results = np.column_stack(np.broadcast_arrays(*inputs, *abundances))  # type: ignore[arg-type]
    names = [*PARAMETERS, *Abundances._fields]
    if emulator.has_rate_errors:
        blocks = np.array_split(results[:, :4], 1 + len(results) // _ROWS_AT_A_TIME)
        variances = [emulator.covariance(*block.T).diagonal(axis1=1, axis2=2).copy() for block in blocks]
        results = np.column_stack([results, np.sqrt(np.vstack(variances))])
        names += [f"sigma_{name}" for name in ABUNDANCES]
    if form == "text" and not table:
        click.echo(_one_point(dict(zip(names, results[0], strict=True))))
    else:
        sys.stdout.writelines(_lines(names, results, form, as_list=bool(table)))


def _one_point(row: dict[str, float]) -> str:
    return "\n".join(
        f"{name:<8}= {value:.7g}"
        + (f" ± {row[f'sigma_{name}']:.2g} (nuclear rates)" if f"sigma_{name}" in row else "")
        for name, value in row.items()
        if not name.startswith("sigma_")
    )


def _lines(names: list[str], results: Array, form: str, as_list: bool) -> Iterator[str]:
    """The output a block of rows at a time, so that a large table is never held as text."""
    head, row, between, tail = {
        "text": ("#" + " ".join(f"{name:>13}" for name in names) + "\n", " %13.7g" * len(names), "\n", "\n"),
        "csv": (",".join(names) + "\n", ",".join(["%.12g"] * len(names)), "\n", "\n"),
        "json": (
            "[" * as_list,
            "{" + ", ".join(f'"{name}": %.12g' for name in names) + "}",
            ",\n ",
            "]" * as_list + "\n",
        ),
    }[form]
    for start in range(0, len(results), _ROWS_AT_A_TIME):
        block = results[start : start + _ROWS_AT_A_TIME].tolist()
        yield (between if start else head) + between.join(row % tuple(values) for values in block)
    yield tail


@click.command()
@click.argument("names", nargs=-1, metavar="[MODEL]...")
def models(names: tuple[str, ...]) -> None:
    """Each model's domain, provenance and measured error. By default, the shipped ones.

    \b
    Example:
      bbnet models primat
    """
    for name in names or shipped_models():
        bundle = read_bundle(name)
        provenance, errors = bundle.manifest["provenance"], bundle.manifest["errors"]
        tables = [f"{table['file']} ({table['runs']} {table['role']})" for table in provenance["tables"]]
        facts = {
            "solver": f"{provenance['version']}, mode {provenance['mode']}",
            "rates": provenance["rates"],
            "domain": ", ".join(f"{key} {low:g} to {high:g}" for key, (low, high) in bundle.domain.items()),
            "networks": ", ".join(bundle.manifest["networks"]),
            "recipe": "{name}, width {width}, depth {depth}".format(**provenance["recipe"])
            + f", seed {provenance['seed']}",
            "runs": ", ".join(tables),
            "weights": bundle.weights_checksum[:12],
        }
        titles = REGIONS | {"rate_sigmas": "Size of the rate errors"}
        rows = [
            [titles[key], each["runs"], *(f"{each['percent'][name]['RMSPE']:.1e}" for name in ABUNDANCES)]
            for key, each in errors.items()
        ]
        click.echo("\n".join([name, *(f"  {key:<9}{text}" for key, text in facts.items())]))
        click.echo(f"\n{text_table(['RMS error on unseen runs (%)', 'runs', *ABUNDANCES], rows)}\n")
