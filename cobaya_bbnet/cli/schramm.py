"""`bbnet schramm`."""

from pathlib import Path

import click

from ..emulator import DEFAULT_MODEL, Emulator
from ..errors import BBNetError
from ..inference.measurements import DEFAULT_MEASUREMENTS, load_measurements
from . import options


@click.command()
@options.models
@options.input_values
@click.option(
    "--measurement",
    "measurements",
    multiple=True,
    default=(*DEFAULT_MEASUREMENTS, "li7_pdg2025"),
    help="A measurement to show. May be repeated.",
)
@click.option(
    "--span", type=(float, float), default=(0.01, 0.035), metavar="LOW HIGH", help="The range of ombh2."
)
@click.option(
    "--output", "-o", type=options.NEW_FILE, default="schramm.png", help="The picture, which may be a PDF."
)
def schramm(
    models: tuple[str, ...],
    given: dict[str, float],
    measurements: tuple[str, ...],
    span: tuple[float, float],
    output: Path,
) -> None:
    """The abundances against ombh2, with bands for the nuclear rates, the measurements and Planck.

    \b
    Example:
      bbnet schramm --model primat --model nacre2 -o schramm.pdf
    """
    from ..analysis.plots.schramm import draw_schramm

    if "ombh2" in given or not 0 < span[0] < span[1]:
        raise BBNetError("The plot runs over ombh2. Give its range, from low to high, with --span.")
    emulators = {model: Emulator.load(model) for model in models or [DEFAULT_MODEL]}
    draw_schramm(emulators, given, load_measurements(measurements), span, output)
    click.echo(f"Wrote {output}")
