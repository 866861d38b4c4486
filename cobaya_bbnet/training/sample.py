"""The rows that one network is fitted to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..conventions import Array
from ..model.domain import Input, to_features
from ..model.network import Network


class Sample(NamedTuple):
    """Rows in physical units."""

    points: Array
    targets: Array  # logarithms, for a network with log outputs
    tolerances: Array  # the error in each target that counts as one unit of misfit


class Batch(NamedTuple):
    """A sample in one network's standardised units."""

    inputs: Tensor
    targets: Tensor
    weights: Tensor


def set_scalers(network: Network, inputs: Sequence[Input], sample: Sample) -> None:
    """Make the `network`, which takes `inputs`, standardise what is in `sample`."""
    for side, values in (("input", to_features(inputs, sample.points)), ("output", sample.targets)):
        spread = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1.0)
        network.get_buffer(f"{side}_mean").copy_(torch.tensor(values.mean(axis=0)))
        network.get_buffer(f"{side}_scale").copy_(torch.tensor(spread))


def standardise(network: Network, sample: Sample) -> Batch:
    """The `sample` in the `network`'s units, on its device."""
    points, targets, tolerances = (torch.tensor(array, device=network.offsets.device) for array in sample)
    return Batch(
        network.scale_inputs(points),
        (targets - network.output_mean) / network.output_scale,
        network.output_scale / tolerances,
    )
