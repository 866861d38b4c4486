"""`bbnet montepython`."""

from pathlib import Path

import click

from . import options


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
