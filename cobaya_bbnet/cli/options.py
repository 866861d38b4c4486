"""Options that several commands share."""

from collections.abc import Sequence
from pathlib import Path

import click

from ..emulator.emulator import DEFAULT_MODEL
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
