"""`bbnet example`."""

import re
from pathlib import Path

import click

from .. import shipped
from ..errors import BBNetError, require_choice


@click.command()
@click.argument("name", required=False)
def example(name: str | None) -> None:
    """Copy the shipped input NAME, or all of them, into the current folder.

    \b
    Example:
      bbnet example bbn_stiff && cobaya-run bbn_stiff.yaml
    """
    root = shipped.EXAMPLES
    inputs = {path.stem: path for path in sorted([*root.glob("*.yaml"), *root.glob("*/*.param")])}
    if name is not None:
        name = Path(name).stem
        require_choice("example", name, inputs)
    copies = {}
    for source in [inputs[name]] if name else inputs.values():
        copies[Path(source.name)] = text = source.read_text()
        for block in re.findall(r"common/\w+", text):
            copies[Path(f"{block}.yaml")] = (root / f"{block}.yaml").read_text()
    for path, text in copies.items():
        if path.exists() and path.read_text(errors="replace") != text:
            raise BBNetError(f"{path} exists and differs from the shipped one. Move it away first.")
    for path, text in copies.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        click.echo(path)
