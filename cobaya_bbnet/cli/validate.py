"""`bbnet validate`."""

from pathlib import Path

import click
import numpy as np
from click.core import ParameterSource

from ..analysis.markdown import error_tables
from ..emulator import Emulator
from ..errors import BBNetError
from ..model.domain import contains
from ..training.scoring import percent_errors, statistics_by_region
from . import options


@click.command()
@click.argument("tables", nargs=-1, required=True, type=options.EXISTING_FILE)
@options.model
@click.option("--tau-n", type=float, help="Neutron lifetime in s, for tables that neither list nor state it.")
@click.option("--output", "-o", type=options.NEW_FILE, default="validation.png", help="The picture.")
def validate(tables: tuple[Path, ...], model: str, tau_n: float | None, output: Path) -> None:
    """A model's errors on the solver runs in TABLES, with plots. Runs that it was fitted to are left out.

    \b
    Example:
      bbnet validate runs.csv --model my_model
    """
    from ..analysis.helium import require_nucleon_fraction
    from ..analysis.plots.residuals import draw_residuals
    from ..runs.run_table import USUAL_INPUTS, find_twins, join, read_runs

    emulator = Emulator.load(model)
    runs = [
        read_runs(path, [name for name in emulator.inputs if name not in USUAL_INPUTS]) for path in tables
    ]
    is_default = click.get_current_context().get_parameter_source("model") is ParameterSource.DEFAULT
    for each in runs:
        if is_default and (solver := each.settings.get("solver", model)) != model:
            raise BBNetError(f"{each.path} holds {solver} runs. Name the model to score with --model.")
        require_nucleon_fraction(each)
        if "tau_n" in emulator.inputs and "tau_n" not in each.inputs:
            lifetime = tau_n or each.stated_lifetime()
            if not lifetime:
                raise BBNetError(f"{each.path} has no column tau_n. Give its value with --tau-n.")
            each.table.columns["tau_n"] = np.full(len(each.table), lifetime)
    outputs = [name for name in emulator.outputs if all(name in each.outputs for each in runs)]
    if not outputs:
        raise BBNetError(
            f"The model gives {', '.join(emulator.outputs)}, and the tables share none of those."
        )

    # Tables from the extended solver hold a history as the coefficients that the networks take.
    has_curves = bool(emulator.spec.expansion) and "curves" in runs[0].settings
    inputs = emulator.spec.network_inputs if has_curves else emulator.spec.inputs
    domain = {each.name: (each.low, each.high) for each in inputs}
    points, true = join(runs, list(domain), outputs)
    inside = usable = contains(domain, points)
    if inputs == emulator.spec.network_inputs:
        fitted = emulator.bundle.fitted_points()
        named = dict(list(domain.items())[: fitted.shape[1]])
        usable = inside & (find_twins(named, points[:, : len(named)], fitted) < 0)
    counts = (
        f"Of {len(points)} runs, {np.sum(~inside)} are outside the model's domain and "
        f"{np.sum(inside & ~usable)} were seen in its fit."
    )
    if not usable.any():
        raise BBNetError(f"{counts} None is left to measure an error on.")
    points, true = points[usable], true[usable]
    found = emulator.run_networks(points) if has_curves else emulator.predict(*points.T)
    predicted = np.column_stack([getattr(found, name) for name in outputs])
    draw_residuals(inputs[0].label, points[:, 0], outputs, predicted, true, output)
    click.echo(f"{counts} The other {len(points)} are scored against {model}.\n")
    click.echo(
        error_tables(statistics_by_region(list(domain), points, outputs, percent_errors(predicted, true)))
    )
    click.echo(f"Wrote {output}")
