"""Options that several commands share."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from ..conventions import FIDUCIAL
from ..emulator import DEFAULT_MODEL
from ..errors import BBNetError

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
POSITIVE = click.IntRange(min=1)


def _by_name(
    _: click.Context, __: click.Parameter, given: Sequence[tuple[str, float, float]]
) -> dict[str, tuple[float, float]]:
    ranges = {name: (low, high) for name, low, high in given}
    if len(ranges) < len(given):
        raise BBNetError("--range is given twice for one parameter.")
    return ranges


model = click.option(
    "--model", default=DEFAULT_MODEL, help="A shipped model, or a folder from `bbnet train`."
)
ranges = click.option(
    "--range",
    "ranges",
    type=(str, float, float),
    multiple=True,
    metavar="NAME LOW HIGH",
    callback=_by_name,
    help="One parameter's range. May be repeated.",
)
seed = click.option("--seed", type=click.IntRange(0, 2**32), default=0, help="Seed of the random numbers.")
jobs = click.option("--jobs", type=POSITIVE, help="Solver runs at a time.  [default: one for each core]")
program = click.option(
    "--program", help="The solver's executable.  [default: $BBNET_PARTHENOPE or $BBNET_ALTERBBN]"
)
rate_tables = click.option(
    "--rate-tables",
    multiple=True,
    metavar="PATH",
    help="Nuclear rates in place of primat's: a folder, a file named after its reaction, or REACTION=FILE. "
    "May be repeated.",
)
inputs = click.option(
    "--input",
    "inputs",
    multiple=True,
    metavar="NAME",
    help="A further column that is an input. May be repeated.",
)


def input_values(command: Callable[..., None]) -> Callable[..., None]:
    """Options for a model's inputs. The `command` gets those that were used as one dictionary, `given`."""

    @click.option("--ombh2", type=float, help="Baryon density, Omega_b h^2.")
    @click.option("--tau-n", type=float, help=f"Neutron lifetime in s.  [standard: {FIDUCIAL['tau_n']}]")
    @click.option("--dNeff", "dNeff", type=float, help="N_eff - 3.044.  [standard: 0]")
    @click.option("--kappa10", type=float, help="Stiff fluid over photons at 10 MeV.  [standard: 0]")
    @click.option("--xi-e", type=float, help="Neutrino degeneracy, for the extended models.  [standard: 0]")
    @click.option(
        "--set",
        "named",
        type=(str, float),
        multiple=True,
        metavar="NAME VALUE",
        help="Any input. May be repeated.",
    )
    @wraps(command)
    def with_given(named: Sequence[tuple[str, float]], **others: Any) -> None:
        usual = [(name, others.pop(name)) for name in (*FIDUCIAL, "xi_e")]
        pairs = [(name, value) for name, value in (*usual, *named) if value is not None]
        if len(dict(pairs)) < len(pairs):
            raise BBNetError("One input is given twice.")
        command(given=dict(pairs), **others)

    return with_given


chains = click.argument(
    "roots", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="CHAINS..."
)
params = click.option("--param", "names", multiple=True, help="A parameter to show. May be repeated.")
labels = click.option("--label", "labels", multiple=True, help="A chain's name. Give one for each.")
burn_in = click.option(
    "--burn-in",
    type=click.FloatRange(0, 1, max_open=True),
    help="Fraction of rows to drop.  [default: 0.3 of a Markov chain]",
)
report_format = click.option("--format", "form", type=click.Choice(["text", "latex", "json"]), default="text")
models = click.option(
    "--model", "models", multiple=True, help="A shipped model or a folder. May be repeated."
)
device = click.option("--device", default="cpu", help="cpu, cuda or cuda:N.")
