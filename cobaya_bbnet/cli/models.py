"""`bbnet models`."""

import click

from ..analysis.markdown import text_table
from ..model.storage import read_bundle, shipped_models
from ..training.scoring import REGIONS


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
        spec, provenance, errors = bundle.spec, bundle.manifest["provenance"], bundle.manifest["errors"]
        tables = [f"{table['file']} ({table['runs']} {table['role']})" for table in provenance["tables"]]
        ranges = [f"{key} {low:g} to {high:g}" for key, (low, high) in spec.domain.items()]
        lender = provenance.get("rate_errors_from")
        facts = {
            "solver": f"{provenance['version']}, mode {provenance['mode']}",
            "rates": provenance["rates"] + (f"; errors borrowed from {lender}" if lender else ""),
            "domain": ", ".join(ranges + ["expansion"] * bool(spec.expansion)),
            "outputs": ", ".join(spec.outputs),
            "networks": ", ".join(bundle.manifest["networks"]),
            "recipe": "{name}, width {width}, depth {depth}".format(**provenance["recipe"])
            + f", seed {provenance['seed']}",
            "runs": ", ".join(tables),
            "weights": bundle.weights_checksum[:12],
        }
        rows = [
            [
                REGIONS[key],
                each["runs"],
                *(f"{each['percent'][output]['RMSPE']:.1e}" for output in spec.outputs),
            ]
            for key, each in errors.items()
        ]
        click.echo("\n".join([name, *(f"  {key:<9}{text}" for key, text in facts.items())]))
        click.echo(f"\n{text_table(['RMS error on unseen runs (%)', 'runs', *spec.outputs], rows)}\n")
