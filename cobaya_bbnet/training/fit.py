"""Fitting a model's networks: the base, an expert for each band of D/H, and the rate response."""

import math
from itertools import product

import numpy as np
import torch
from numpy.typing import NDArray
from tqdm import trange

from ..conventions import REACTIONS, RESPONSE_SHAPE
from ..errors import BBNetError
from ..model.domain import Array, Domain
from ..model.network import Network
from ..model.routing import BASE, PAPER_BANDS, RESPONSE, Band
from ..model.torch_support import resolve_device
from .data import TRAIN, VALIDATION, Dataset
from .least_squares import fit_least_squares
from .paper_recipe import HEADS, fit_paper
from .recipe import Recipe
from .sample import Sample, set_scalers, standardise

# Relative errors that weigh the same. Li7/H has a sharp valley, which must not cost Yp and D/H.
TOLERANCES = np.array([1.0, 3.0, 20.0, 200.0])
# An expert also learns runs this factor past its band, and never fewer runs than this.
BAND_MARGIN = 1.3
MIN_EXPERT_RUNS = 300
RESPONSE_WIDTH, RESPONSE_DEPTH, RESPONSE_STEPS = 12, 1, 150


def _fit(name: str, data: Dataset, tolerances: Array, recipe: Recipe) -> Network:
    log_outputs = name != RESPONSE
    is_paper = recipe.name == "paper"
    targets = np.log(data.values) if log_outputs else data.values
    tolerances = np.broadcast_to(tolerances, targets.shape)
    samples = [
        Sample(data.points[rows], targets[rows], tolerances[rows])
        for rows in (data.parts == TRAIN, data.parts == VALIDATION)
    ]
    torch.manual_seed(recipe.seed)
    network = Network(
        recipe.width,
        recipe.depth,
        targets.shape[1],
        log_outputs=log_outputs,
        heads=math.gcd(HEADS, recipe.width) if is_paper else None,
        dropout=recipe.paper.dropout if is_paper else 0.0,
    )
    set_scalers(network, samples[0])
    network.to(resolve_device(recipe.device))
    train, validation = (standardise(network, sample) for sample in samples)
    with trange(recipe.step_count, desc=name, unit="epoch" if is_paper else "step") as steps:
        if is_paper:
            fit_paper(network, train, validation, steps, recipe.paper)
        else:
            fit_least_squares(network, train, validation, steps)
    return Network.from_weights(network.weights(), log_outputs=log_outputs)


def _expert_rows(band: Band, data: Dataset) -> NDArray[np.bool_]:
    distance = np.maximum(band.low / data.values[:, 1], data.values[:, 1] / band.high)
    return np.asarray(distance <= max(BAND_MARGIN, np.sort(distance)[:MIN_EXPERT_RUNS][-1]))


def fit_abundances(data: Dataset, domain: Domain, recipe: Recipe) -> tuple[dict[str, Network], list[Band]]:
    networks = {BASE: _fit(BASE, data, TOLERANCES, recipe)}
    # D/H is monotonic in each parameter, so its extremes are at corners of the domain.
    corner_DH = networks[BASE](torch.tensor(list(product(*domain.values())), dtype=torch.float64))[:, 1]
    bands = [band for band in PAPER_BANDS if band.low <= corner_DH.max() and corner_DH.min() < band.high]
    for band in bands:
        rows = _expert_rows(band, data)
        same_as_base = rows.all()
        networks[band.network] = (
            networks[BASE] if same_as_base else _fit(band.network, data.only(rows), TOLERANCES, recipe)
        )
    return networks, bands


def relative_sigmas(responses: Array) -> Array:
    """Each abundance's relative rate error, (n, 4), from flat responses (n, 48)."""
    return np.asarray(np.linalg.norm(responses.reshape(-1, *RESPONSE_SHAPE), axis=2))


def fit_responses(data: Dataset, recipe: Recipe) -> Network:
    """Each response is fitted relative to the whole rate error of its abundance."""
    sigmas = relative_sigmas(data.values)
    if not sigmas.all():
        raise BBNetError("The table of responses has an abundance that responds to no rate.")
    steps = min(RESPONSE_STEPS, recipe.step_count)
    own = Recipe("precise", RESPONSE_WIDTH, RESPONSE_DEPTH, steps, recipe.seed, recipe.device)
    return _fit(RESPONSE, data, sigmas.repeat(len(REACTIONS), axis=1), own)
