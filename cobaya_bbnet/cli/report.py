"""`bbnet report`."""

from pathlib import Path

import click

from . import options


@click.command()
@options.chains
@options.params
@options.labels
@options.burn_in
@options.report_format
def report(
    roots: tuple[Path, ...], names: tuple[str, ...], labels: tuple[str, ...], burn_in: float | None, form: str
) -> None:
    """Limits, goodness of fit and evidence. CHAINS are Cobaya's `output` prefixes or MontePython's folders.

    \b
    Example:
      bbnet report chains/bbn_stiff chains/bbn_neff --format latex
    """
    from ..analysis.report import make_reports
    from ..analysis.report_formats import FORMATS

    click.echo(FORMATS[form](make_reports(roots, labels, names, burn_in)))
