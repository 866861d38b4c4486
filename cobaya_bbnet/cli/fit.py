"""`bbnet fit`."""

import json
from itertools import product
from pathlib import Path

import click

from ..errors import BBNetError
from . import options


@click.command()
@click.argument("path", type=options.EXISTING_FILE, metavar="INPUT")
@options.models
@click.option(
    "--measurements",
    "datasets",
    multiple=True,
    metavar="NAME,NAME",
    help="Measurements in place of the input's. May be repeated.",
)
@click.option(
    "--profile",
    "profiled",
    metavar="NAME",
    help="Add this parameter's profile likelihood, as a table and a plot.",
)
@options.params
@options.report_format
@click.option("--samples", type=int, help="Effective samples.  [default: 20000]")
@click.option("--seed", type=click.IntRange(min=0), help="Makes the run repeatable.")
@click.option("--output", "-o", help="The chains' prefix.  [default: the input's]")
def fit(
    path: Path,
    models: tuple[str, ...],
    datasets: tuple[str, ...],
    profiled: str | None,
    names: tuple[str, ...],
    form: str,
    samples: int | None,
    seed: int | None,
    output: str | None,
) -> None:
    """Sample a BBN-only Cobaya INPUT by importance sampling, and print its report.

    Each model is fitted to each set of measurements. Another sampler's chain is never written over.

    \b
    Examples:
      bbnet fit bbn_stiff.yaml
      bbnet fit bbn_neff.yaml --model primat --model nacre2 --profile dNeff
    """
    from ..analysis.report import make_reports
    from ..analysis.report_formats import FORMATS
    from ..for_cobaya import cobaya_errors_as_ours, fitting, read_input

    with cobaya_errors_as_ours():
        info = read_input(path)
        prefix = output or info.get("output") or f"chains/{path.stem}"
        prefix += path.stem * prefix.endswith("/")
        settings = {
            name: value
            for name, value in (("effective_samples", samples), ("seed", seed))
            if value is not None
        }
        roots, labels, profiles = [], [], {}
        for model, dataset in product(dict.fromkeys(models) or [None], dict.fromkeys(datasets) or [None]):
            measurements = dataset.replace(",", " ").split() if dataset else []
            parts = [Path(model).name, *measurements] if model else measurements
            labels.append(", ".join(parts) or Path(prefix).name)
            if labels[-1] in labels[:-1]:
                raise BBNetError(f"Two fits would both be called {labels[-1]}. Rename one model's folder.")
            root, sampler = fitting.fit(info, "_".join([prefix, *parts]), model, measurements, settings)
            roots.append(root)
            if profiled:
                profiles[labels[-1]] = fitting.profile(sampler, profiled)
    reports = make_reports(roots, labels, names)
    written = [f"{root}.1.txt" for root in roots]
    text = FORMATS[form](reports)
    if profiled:
        from ..analysis.profiles import draw_profiles, profile_json, profile_tables

        written.append(f"{prefix}_profile_{profiled}.png")
        draw_profiles(profiles, reports[0].chain.labels[profiled], Path(written[-1]))
        if form == "json":
            text = json.dumps(
                [
                    each.to_json() | {"profile": profile_json(profiled, profiles[each.label])}
                    for each in reports
                ],
                indent=2,
            )
        else:
            lines = profile_tables(profiled, profiles).splitlines()
            text += "\n\n" + "\n".join("% " * (form == "latex") + line for line in lines)
    click.echo(text)
    click.echo(f"Wrote {', '.join(written)}", err=True)
