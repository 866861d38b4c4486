"""Fitting a model's networks: the base, an expert for each band of D/H, and the rate response."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from tqdm import trange

from ..conventions import REACTIONS, Array
from ..errors import BBNetError
from ..model.domain import within
from ..model.network import Network
from ..model.routing import BASE, PAPER_BANDS, RESPONSE, Band, answering_network, route
from ..model.spec import Spec
from ..model.torch_support import resolve_device
from .data import TRAIN, VALIDATION, Dataset
from .least_squares import fit_least_squares
from .paper_recipe import HEADS, fit_paper
from .recipe import Recipe
from .sample import Sample, set_scalers, standardise

# Relative errors that weigh the same. Li7/H has a sharp valley, which must not cost Yp and D/H.
TOLERANCES = {"Yp": 1.0, "DH": 3.0, "He3H": 20.0, "Li7H": 200.0}
# An expert also learns runs this factor past its band, and never fewer runs than this.
BAND_MARGIN = 1.3
MIN_EXPERT_RUNS = 300
# Experts are worth their time if they divide the error on the validation rows by this.
EXPERT_GAIN = 1.5
SURE_MARGIN = 0.002  # see Band.margin
RESPONSE_WIDTH, RESPONSE_DEPTH, RESPONSE_STEPS = 12, 1, 150


def evaluate(network: Network, points: Array) -> Array:
    """A frozen `network`'s outputs at `points`."""
    return np.asarray(network(torch.tensor(points)).numpy())


def predict(spec: Spec, networks: Mapping[str, Network], points: Array) -> Array:
    """The abundances that the `networks` of a model with this `spec` give at `points`."""
    functions = {name: partial(evaluate, network) for name, network in networks.items()}
    return np.asarray(route(functions, spec.bands, points, spec.outputs))


def fit_network(
    name: str, spec: Spec, data: Dataset, recipe: Recipe, tolerances: Array | None = None
) -> Network:
    """The network `name`, fitted to `data`. `tolerances` weigh its errors; by default, as abundances."""
    log_outputs, is_paper, inputs = name != RESPONSE, recipe.name == "paper", spec.network_inputs
    targets = np.log(data.values) if log_outputs else data.values
    tolerances = np.broadcast_to(_tolerances(spec) if tolerances is None else tolerances, targets.shape)
    samples = [
        Sample(data.points[rows], targets[rows], tolerances[rows])
        for rows in (data.parts == TRAIN, data.parts == VALIDATION)
    ]
    torch.manual_seed(recipe.seed)
    network = Network(
        inputs,
        recipe.width,
        recipe.depth,
        targets.shape[1],
        activation=spec.activation,
        log_outputs=log_outputs,
        heads=math.gcd(HEADS, recipe.width) if is_paper else None,
        dropout=recipe.paper.dropout if is_paper else 0.0,
    )
    set_scalers(network, inputs, samples[0])
    network.to(resolve_device(recipe.device))
    train, validation = (standardise(network, sample) for sample in samples)
    with trange(recipe.step_count, desc=name, unit="epoch" if is_paper else "step") as steps:
        if is_paper:
            DH = spec.outputs.index("DH") if "DH" in spec.outputs else None
            fit_paper(network, train, validation, steps, recipe.paper, DH)
        else:
            fit_least_squares(network, train, validation, steps)
    return Network.from_weights(network.weights(), inputs, spec.activation, log_outputs=log_outputs)


def _tolerances(spec: Spec) -> Array:
    return np.array([TOLERANCES[name] for name in spec.outputs])


def _expert_rows(band: Band, DH: Array) -> NDArray[np.bool_]:
    distance = np.maximum(band.low / DH, DH / band.high)
    return np.asarray(distance <= max(BAND_MARGIN, np.sort(distance)[:MIN_EXPERT_RUNS][-1]))


def with_margin(band: Band, networks: Mapping[str, Network], probes: Array, DH: int) -> Band:
    """The `band`, with a margin if that holds at all `probes`. `DH` is the networks' column for D/H."""
    quick = band._replace(margin=SURE_MARGIN)
    own, base = (evaluate(networks[name], probes)[:, DH] for name in (band.network, BASE))
    return quick if answering_network([band], base[within(np.log(own), *quick.sure_logs)]).all() else band


def fit_abundances(
    spec: Spec, data: Dataset, recipe: Recipe, probes: Array
) -> tuple[Spec, dict[str, Network]]:
    """The base network and any experts, and `spec` with their bands.

    `probes` are points all over the domain.
    """
    alone = {BASE: fit_network(BASE, spec, data, recipe)}
    if "DH" not in spec.outputs or recipe.experts is False:
        return spec, alone
    column = spec.outputs.index("DH")
    base_DH = evaluate(alone[BASE], probes)[:, column]
    networks, bands = dict(alone), [band for band in PAPER_BANDS if answering_network([band], base_DH).any()]
    rows = [_expert_rows(band, data.values[:, column]) for band in bands]
    is_required = recipe.experts or recipe.name == "paper"
    if not bands or (not is_required and (len(bands) == 1 or rows[0].all())):
        return spec, alone
    for band, own in zip(bands, rows, strict=True):
        networks[band.network] = (
            alone[BASE] if own.all() else fit_network(band.network, spec, data.only(own), recipe)
        )

    routed = replace(spec, bands=tuple(with_margin(band, networks, probes, column) for band in bands))

    def misfit(spec: Spec) -> float:
        points, values, _ = data.only(data.parts == VALIDATION)
        return float(np.linalg.norm(np.log(predict(spec, networks, points) / values) / _tolerances(spec)))

    return (routed, networks) if is_required or EXPERT_GAIN * misfit(routed) < misfit(spec) else (spec, alone)


def relative_sigmas(responses: Array) -> Array:
    """Each abundance's relative rate error, (n, outputs), from flat `responses` (n, outputs * 12)."""
    return np.asarray(np.linalg.norm(responses.reshape(len(responses), -1, len(REACTIONS)), axis=2))


def fit_responses(spec: Spec, data: Dataset, recipe: Recipe) -> Network:
    """The response network. Each response is fitted relative to the whole rate error of its abundance."""
    sigmas = relative_sigmas(data.values)
    if not sigmas.all():
        raise BBNetError("The table of responses has an abundance that responds to no rate.")
    steps = min(RESPONSE_STEPS, recipe.step_count)
    own = Recipe("precise", RESPONSE_WIDTH, RESPONSE_DEPTH, steps, recipe.seed, recipe.device)
    return fit_network(RESPONSE, spec, data, own, sigmas.repeat(len(REACTIONS), axis=1))
