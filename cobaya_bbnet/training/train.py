"""The whole of training: tables in, a scored bundle out."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..conventions import REACTIONS, Array
from ..model.bundle import Bundle, checksum
from ..model.curves import Curves
from ..model.domain import WIDE_DOMAIN, Domain, describe_inputs, from_unit_box, require_input_names
from ..model.expansion import CurveDomain, new_limits
from ..model.network import Network
from ..model.routing import BASE, RESPONSE
from ..model.spec import FLUIDS, Spec
from ..model.storage import read_bundle
from ..model.torch_support import resolve_device
from ..runs.run_table import SOURCE_KEYS, Runs, join, read_responses, read_runs, require_same
from . import data
from .borrowing import borrowed_responses
from .coverage import choose_domain, require_covered
from .export import to_torchscript
from .fit import evaluate, fit_abundances, fit_responses, predict, relative_sigmas
from .recipe import Recipe
from .scoring import percent_errors, statistics, statistics_by_region
from .screening import screen
from .second_fit import difference_between_runs

_PROBES = 20_000


def train(
    tables: Sequence[Path],
    recipe: Recipe,
    *,
    inputs: Sequence[str] = (),
    cheap: Sequence[Path] = (),
    tests: Sequence[Path] = (),
    rates: Path | str | None = None,
    ranges: Mapping[str, tuple[float, float]] | None = None,
    provenance: Mapping[str, str] | None = None,
) -> Bundle:
    """Fit a model to the reference runs in `tables`.

    Args:
        tables: Run tables. The first one sets the inputs and outputs, and bounds the domain.
        recipe: How to fit.
        inputs: Columns that are inputs, beyond the usual ones.
        cheap: Dense runs of a faster mode. The first bounds the domain too.
        tests: Further reference runs, which only score the model.
        rates: A table of responses to the nuclear rates, or the model whose rate errors to borrow.
        ranges: Inputs' ranges, in place of those of the tables.
        provenance: The solver, version, mode or rates to record.
    """
    resolve_device(recipe.device)
    precise_runs, cheap_runs, test_runs = (
        [read_runs(path, inputs) for path in paths] for paths in (tables, cheap, tests)
    )
    first = precise_runs[0]
    rate_runs = [read_responses(rates, first.outputs, inputs)] if isinstance(rates, Path) else []
    require_same([*precise_runs, *cheap_runs], ["solver"], "Train on one solver at a time.")
    require_same([*precise_runs, *test_runs], SOURCE_KEYS, "Test on runs of the reference mode.")
    require_same(
        [*precise_runs, *cheap_runs, *test_runs, *rate_runs],
        ["rate_tables", "curves"],
        "Generate them alike.",
    )

    named = choose_domain([first, *cheap_runs[:1]], ranges or {})
    spec = _new_spec(first, named, recipe)
    domain = {each.name: (each.low, each.high) for each in spec.network_inputs}
    precise = data.split(
        *join(precise_runs, list(domain), spec.outputs), recipe.seed, f"runs in {first.path}"
    )
    for group in filter(None, (precise_runs, cheap_runs, rate_runs)):
        require_covered(group, named)
    for runs in [] if spec.expansion else [*precise_runs, *cheap_runs]:
        screen(runs)
    if isinstance(rates, str):  # before the long fit, since it may be refused
        responses = {RESPONSE: borrowed_responses(read_bundle(rates), rates, spec)}
    fitting = precise.only(precise.parts != data.TEST)
    if cheap:
        # A curve's coefficients have no range of their own, so the runs' own box scales them.
        box = cheap_runs[0].box if spec.expansion else domain
        fitting = data.corrected(precise, *join(cheap_runs, list(domain), spec.outputs), box, recipe.seed)
    test_points, test_values, spacings = data.unseen_tests(
        precise, test_runs, spec.outputs, fitting.points, domain
    )

    probes = fitting.points if spec.expansion else _probes(domain, recipe.seed)
    spec, networks = fit_abundances(spec, fitting, recipe, probes)
    test_errors = percent_errors(predict(spec, networks, test_points), test_values)
    errors = statistics_by_region(list(domain), test_points, spec.outputs, test_errors, spacings)
    dense = (cheap_runs or precise_runs)[0]
    if not spec.expansion and len(dense.points) != dense.settings.get("count"):
        errors["between"] = difference_between_runs(spec, networks[BASE], fitting, recipe, probes)
    if rate_runs:
        responses, errors["rate_sigmas"] = _own_responses(spec, rate_runs[0], recipe)
    if rates:
        spec, networks = replace(spec, reactions=REACTIONS), networks | responses

    roles = {"reference": precise_runs, "cheap": cheap_runs, "test": test_runs, "responses": rate_runs}
    description = {
        "provenance": {
            **{key: first.settings.get(key, "not recorded") for key in SOURCE_KEYS if key != "rate_tables"},
            "rate_tables": first.settings.get("rate_tables", {}),
            **({"rate_errors_from": Path(rates).name} if isinstance(rates, str) else {}),
            **(provenance or {}),
            **_describe_recipe(recipe),
            "tables": [_describe_table(role, runs) for role in roles for runs in roles[role]],
        },
        "errors": errors,
    }
    weights = {name: network.weights() for name, network in networks.items()}
    scripts = {name: to_torchscript(network) for name, network in networks.items()}
    return Bundle.build(spec, description, weights, scripts, fitting.points[:, : spec.named_input_count])


def _new_spec(runs: Runs, domain: Domain, recipe: Recipe) -> Spec:
    expansion = None
    if "curves" in runs.settings:
        curves = Curves(runs.settings["curves"])
        expansion = CurveDomain(curves, new_limits(curves))
        # The usual four come first, so that a call by position means the same on every shipped model.
        domain = {
            name: WIDE_DOMAIN[name] if name in FLUIDS else domain[name] for name in WIDE_DOMAIN
        } | domain
    require_input_names(domain)
    return Spec(describe_inputs(domain), runs.outputs, activation=recipe.activation, expansion=expansion)


def _probes(domain: Domain, seed: int) -> Array:
    """Random points, denser towards the faces."""
    return from_unit_box(domain, np.random.default_rng(seed).beta(0.7, 0.7, (_PROBES, len(domain))))


def _own_responses(spec: Spec, runs: Runs, recipe: Recipe) -> tuple[dict[str, Network], dict[str, Any]]:
    """The response network for the table `runs`, and its errors on the rows held out."""
    points, _ = join([runs], [each.name for each in spec.network_inputs], runs.inputs)
    responses = data.split(points, runs.values, recipe.seed, f"runs in {runs.path}")
    network = fit_responses(spec, responses, recipe)
    points, true, _ = responses.only(responses.parts == data.TEST)
    misses = percent_errors(relative_sigmas(evaluate(network, points)), relative_sigmas(true))
    return {RESPONSE: network}, statistics(misses, spec.outputs)


def _describe_recipe(recipe: Recipe) -> dict[str, Any]:
    settings = asdict(recipe.paper) if recipe.name == "paper" else {}
    size = {"width": recipe.width, "depth": recipe.depth, "steps": recipe.step_count}
    return {"recipe": {"name": recipe.name, **size, **settings}, "seed": recipe.seed}


def _describe_table(role: str, runs: Runs) -> dict[str, Any]:
    source: dict[str, Any] = {key: runs.settings[key] for key in ("mode", "rates") if key in runs.settings}
    size = {"runs": len(runs.points), "sha256": checksum(runs.path.read_bytes())}
    return {"role": role, "file": runs.path.name, **source, **size}
