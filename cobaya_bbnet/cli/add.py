"""`bbnet add`."""

from difflib import unified_diff
from pathlib import Path

import click

from ..errors import BBNetError
from . import options


@click.command()
@click.argument("path", type=options.EXISTING_FILE, metavar="INPUT")
@click.option("--output", "-o", type=options.NEW_FILE, required=True, help="The joint input, a new file.")
@options.model
@click.option(
    "--likelihood/--no-likelihood", default=True, help="Whether to add the measured abundances too."
)
def add(path: Path, output: Path, model: str, likelihood: bool) -> None:
    """Add BBN to a Cobaya INPUT for CAMB or CLASS, and show what changed. Comments are not carried over.

    \b
    Example:
      bbnet add planck.yaml -o joint.yaml
    """
    from cobaya.yaml import yaml_dump

    from ..for_cobaya import cobaya_errors_as_ours, read_input
    from ..for_cobaya.adding import with_bbn

    if output.exists():
        raise BBNetError(f"{output} exists. Name a new file.")
    with cobaya_errors_as_ours():
        info = read_input(path)
    before, after = yaml_dump(info), yaml_dump(with_bbn(info, model, likelihood))
    with output.open("x") as stream:
        stream.write(after)
    changes = unified_diff(before.splitlines(), after.splitlines(), str(path), str(output), n=2, lineterm="")
    click.echo("\n".join([*changes, f"Wrote {output}"]))
