"""`bbnet example`, `bbnet plot` and `bbnet montepython`."""

import re
from pathlib import Path

import click

from .. import shipped
from ..analysis.markdown import text_table
from ..errors import BBNetError, require_choice
from . import options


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


@click.command()
@click.argument("roots", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="CHAINS...")
@click.option("--param", "names", multiple=True, help="A parameter to show. May be repeated.")
@click.option("--label", "labels", multiple=True, help="A chain's name in the legend. Give one for each.")
@click.option(
    "--burn-in", type=click.FloatRange(0, 1, max_open=True), default=0.3, help="Fraction of rows to drop."
)
@click.option(
    "--output", "-o", type=options.NEW_FILE, help="The picture.  [default: the first prefix + _triangle.png]"
)
def plot(
    roots: tuple[Path, ...],
    names: tuple[str, ...],
    labels: tuple[str, ...],
    burn_in: float,
    output: Path | None,
) -> None:
    """A triangle plot and a table of limits. CHAINS are `output` prefixes of Cobaya runs.

    \b
    Example:
      bbnet plot chains/bbn_stiff chains/bbn_neff
    """
    from ..analysis.chains import chain_root, choose_names, limits, load_chain
    from ..analysis.plots.triangle import draw_triangle

    prefixes = list(dict.fromkeys(map(chain_root, roots)))
    if labels and len(labels) != len(prefixes):
        raise BBNetError(f"There are {len(prefixes)} chains but {len(labels)} labels.")
    distinct = len({prefix.name for prefix in prefixes}) == len(prefixes)
    labels = labels or tuple(prefix.name if distinct else str(prefix) for prefix in prefixes)
    chains = [load_chain(prefix, burn_in) for prefix in prefixes]
    shown = choose_names(chains, names)
    output = output or prefixes[0].with_name(f"{prefixes[0].name}_triangle.png")
    draw_triangle(chains, labels, shown, output)
    rows = [
        [label, name, *limits(chain, name)]
        for label, chain in zip(labels, chains, strict=True)
        for name in shown
    ]
    click.echo(text_table(["chain", "parameter", "mean", "sigma", "95 % limits"], rows))
    click.echo(f"\nWrote {output}")


@click.command()
@click.argument("conf", type=options.NEW_FILE, required=False)
def montepython(conf: Path | None) -> None:
    """Print the line that an existing MontePython conf file needs, or write a whole CONF for pip's classy.

    \b
    Examples:
      bbnet montepython >> default.conf
      bbnet montepython bbnet.conf
    """
    from ..for_montepython import conf_line, write_conf

    if conf:
        write_conf(conf)
        click.echo(f"Wrote {conf}")
    else:
        # The blank line keeps `>>` right for a file that does not end in a newline.
        click.echo(f"\n{conf_line()}")
