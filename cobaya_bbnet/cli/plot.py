"""`bbnet plot`."""

from pathlib import Path

import click

from . import options


@click.command()
@options.chains
@options.params
@options.labels
@options.burn_in
@click.option(
    "--output", "-o", type=options.NEW_FILE, help="The picture.  [default: the first prefix + _triangle.png]"
)
def plot(
    roots: tuple[Path, ...],
    names: tuple[str, ...],
    labels: tuple[str, ...],
    burn_in: float | None,
    output: Path | None,
) -> None:
    """A triangle plot and the report. CHAINS are Cobaya's `output` prefixes or MontePython's folders.

    \b
    Example:
      bbnet plot chains/bbn_stiff chains/bbn_neff
    """
    from ..analysis.chains import chain_root
    from ..analysis.plots.triangle import draw_triangle
    from ..analysis.posterior import to_getdist
    from ..analysis.report import DERIVED_IN_PLOTS, make_reports, shown_names
    from ..analysis.report_formats import as_text

    reports = make_reports(roots, labels, names, burn_in, DERIVED_IN_PLOTS)
    output = output or Path(f"{chain_root(roots[0])}_triangle.png")
    legends = [each.label + " (not converged)" * (not each.converged) for each in reports]
    draw_triangle([to_getdist(each.chain) for each in reports], legends, shown_names(reports), output)
    click.echo(f"{as_text(reports)}\n\nWrote {output}")
