"""The BBNet paper's training (its section IV): AdamW on MAE, smoothness and sMAPE losses."""

import math
from collections.abc import Iterable
from copy import deepcopy

import torch
from torch import Tensor

from ..model.network import Network
from .recipe import PaperSettings
from .sample import Batch

HEADS = 8


def paper_loss(
    network: Network, inputs: Tensor, targets: Tensor, settings: PaperSettings, DH: int | None
) -> Tensor:
    """Eq. 13, on standardised inputs and outputs. `DH` is the column of D/H, if the model has it."""
    errors = network.core(inputs) - targets
    # Eq. 12: for D/H = exp(u), 2 |a - b| / (a + b) is 2 tanh(|u_a - u_b| / 2).
    smape = 0.0 if DH is None else 2 * torch.tanh((errors[:, DH] * network.output_scale[DH]).abs() / 2).mean()
    # Eq. 11 is meant to see the inputs' noise, so dropout's is switched off for it.
    network.dropout.eval()
    nudged = inputs + settings.smoothness_sigma * torch.randn_like(inputs)
    here, nearby = network.core(torch.cat([inputs, nudged])).chunk(2)
    network.dropout.train(network.training)
    roughness = (nearby - here).square().sum(dim=1).mean()
    return errors.abs().mean() + settings.smoothness_weight * roughness + settings.smape_weight * smape


def fit_paper(
    network: Network,
    train: Batch,
    validation: Batch,
    epochs: Iterable[int],
    settings: PaperSettings,
    DH: int | None,
) -> None:
    """Run an epoch for each item of `epochs`, and keep the weights that did best on `validation`."""
    optimiser = torch.optim.AdamW(
        network.parameters(), settings.learning_rate, weight_decay=settings.weight_decay, fused=True
    )
    scheduler = torch.optim.lr_scheduler.ReduceLROnPlateau(
        optimiser, factor=settings.plateau_factor, patience=int(settings.plateau_patience)
    )
    best, best_loss = deepcopy(network.state_dict()), math.inf
    for _ in epochs:
        network.train()
        for rows in torch.randperm(len(train.inputs)).split(int(settings.batch_size)):
            optimiser.zero_grad()
            paper_loss(network, train.inputs[rows], train.targets[rows], settings, DH).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), settings.max_gradient_norm)
            optimiser.step()
        network.eval()
        with torch.no_grad():
            loss = float(paper_loss(network, validation.inputs, validation.targets, settings, DH))
        scheduler.step(loss)
        if loss < best_loss:
            best, best_loss = deepcopy(network.state_dict()), loss
    network.load_state_dict(best)
