"""The whole of training: tables in, a scored bundle out."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from ..conventions import ABUNDANCES, PARAMETERS, REACTIONS
from ..model.bundle import Bundle, checksum
from ..model.domain import LOG_OFFSETS
from ..model.routing import RESPONSE, route
from ..model.torch_support import resolve_device
from ..runs.run_table import SOURCE_KEYS, Runs, read_responses, read_runs, require_same
from . import data
from .export import to_torchscript
from .fit import fit_abundances, fit_responses, relative_sigmas
from .recipe import Recipe
from .scoring import percent_errors, statistics, statistics_by_region


def train(
    tables: Sequence[Path],
    recipe: Recipe,
    *,
    cheap: Sequence[Path] = (),
    tests: Sequence[Path] = (),
    rates: Path | None = None,
    ranges: Mapping[str, tuple[float, float]] | None = None,
    provenance: Mapping[str, str] | None = None,
) -> Bundle:
    """Fit a model to the reference runs in `tables`.

    `cheap` are dense runs of a faster mode, `tests` further reference runs that only score the
    model, and `rates` a table of responses. The first table of each kind bounds the domain.
    """
    resolve_device(recipe.device)
    precise_runs, cheap_runs, test_runs = (
        [read_runs(path) for path in paths] for paths in (tables, cheap, tests)
    )
    rate_runs = [read_responses(rates)] if rates else []
    require_same([*precise_runs, *cheap_runs], ["solver"], "Train on one solver at a time.")
    require_same([*precise_runs, *test_runs], SOURCE_KEYS, "Test on runs of the reference mode.")
    precise = data.split(precise_runs, recipe.seed)
    domain = data.choose_domain([precise_runs[0], *cheap_runs[:1]], ranges or {})
    for runs in rate_runs:
        data.require_covered(runs, domain)
    responses = data.split(rate_runs, recipe.seed) if rates else None

    if cheap:
        fitting = data.corrected(precise, cheap_runs, domain, recipe.seed)
    else:
        fitting = precise.only(precise.parts != data.TEST)
    test_points, test_values = data.unseen_tests(precise, test_runs, fitting.points, domain)

    networks, bands = fit_abundances(fitting, domain, recipe)
    predicted = route(networks, bands, torch.tensor(test_points)).numpy()
    errors = statistics_by_region(test_points, percent_errors(predicted, test_values))
    if responses:
        networks[RESPONSE] = fit_responses(responses, recipe)
        held_out = responses.only(responses.parts == data.TEST)
        sigmas = relative_sigmas(networks[RESPONSE](torch.tensor(held_out.points)).numpy())
        errors["rate_sigmas"] = statistics(percent_errors(sigmas, relative_sigmas(held_out.values)))

    roles = {"reference": precise_runs, "cheap": cheap_runs, "test": test_runs, "responses": rate_runs}
    description = {
        "inputs": PARAMETERS,
        "outputs": ABUNDANCES,
        "reactions": REACTIONS,
        "domain": domain,
        "transforms": {"inputs": "log(value + offset)", "offsets": LOG_OFFSETS, "outputs": "log"},
        "networks": list(networks),
        "bands": [band._asdict() for band in bands],
        "provenance": {
            **{key: precise_runs[0].settings.get(key, "not recorded") for key in SOURCE_KEYS},
            **(provenance or {}),
            **_describe_recipe(recipe),
            "tables": [_describe_table(role, runs) for role in roles for runs in roles[role]],
        },
        "errors": errors,
    }
    weights = {name: network.weights() for name, network in networks.items()}
    scripts = {name: to_torchscript(network) for name, network in networks.items()}
    return Bundle.build(description, weights, scripts, fitting.points)


def _describe_recipe(recipe: Recipe) -> dict[str, Any]:
    settings = asdict(recipe.paper) if recipe.name == "paper" else {}
    size = {"width": recipe.width, "depth": recipe.depth, "steps": recipe.step_count}
    return {"recipe": {"name": recipe.name, **size, **settings}, "seed": recipe.seed}


def _describe_table(role: str, runs: Runs) -> dict[str, Any]:
    source: dict[str, Any] = {key: runs.settings[key] for key in ("mode", "rates") if key in runs.settings}
    size = {"runs": len(runs.points), "sha256": checksum(runs.path.read_bytes())}
    return {"role": role, "file": runs.path.name, **source, **size}
