"""The precise recipe: Levenberg-Marquardt with geodesic acceleration (Transtrum & Sethna 2012)."""

import math
from collections.abc import Iterable
from functools import reduce
from itertools import combinations_with_replacement

import torch
from torch import Tensor, nn

from ..model.network import Network
from .sample import Batch

PROBE_STEP = 0.1
LARGEST_BEND = 0.75  # acceleration over velocity, past which a step is not trusted
SMALLEST_DAMPING = 1e-17  # relative to the mean curvature; less is lost to rounding
_ROWS_AT_A_TIME = 2048  # bounds the memory of the Gram matrix's outer products


def residuals(network: Network, batch: Batch) -> Tensor:
    """The `network`'s errors on `batch`, in units of their tolerances."""
    return (network.core(batch.inputs) - batch.targets) * batch.weights


class _Jacobian:
    """The Jacobian of the residuals, kept as each linear layer's inputs and sensitivities.

    Its block for a layer is an outer product of the two, so J^T J costs the same for any number
    of outputs.
    """

    def __init__(self, network: Network, layers: list[nn.Linear], batch: Batch) -> None:
        seen: dict[nn.Module, tuple[Tensor, Tensor]] = {}
        hooks = [
            layer.register_forward_hook(lambda module, args, out: seen.update({module: (args[0], out)}))
            for layer in layers
        ]
        with torch.enable_grad():
            misfit = residuals(network, batch)
        for hook in hooks:
            hook.remove()
        rows, outputs = misfit.shape
        one_output_each = torch.eye(outputs).to(misfit)[:, None, :].expand(-1, rows, -1)
        gradients = torch.autograd.grad(
            misfit, [seen[layer][1] for layer in layers], one_output_each, is_grads_batched=True
        )
        self.sensitivities = [gradient.transpose(0, 1).contiguous() for gradient in gradients]
        self.inputs = [nn.functional.pad(seen[layer][0].detach(), (0, 1), value=1.0) for layer in layers]

    def transposed_times(self, vector: Tensor) -> Tensor:
        """J^T `vector`."""
        return torch.cat(
            [
                ((sensitivity * vector[:, :, None]).sum(1).T @ inputs).flatten()
                for sensitivity, inputs in zip(self.sensitivities, self.inputs, strict=True)
            ]
        )

    def gram(self) -> Tensor:
        """J^T J."""
        chunks = range(0, len(self.inputs[0]), _ROWS_AT_A_TIME)
        return reduce(Tensor.add_, (self._gram_of(slice(start, start + _ROWS_AT_A_TIME)) for start in chunks))

    def _gram_of(self, rows: slice) -> Tensor:
        blocks = {}
        for a, b in combinations_with_replacement(range(len(self.inputs)), 2):
            outer = self.sensitivities[a][rows].mT @ self.sensitivities[b][rows]
            inner = self.inputs[a][rows, :, None] * self.inputs[b][rows, None, :]
            if a == b:  # both are symmetric, so a quarter of the products will do
                (outer, spread_outer), (inner, spread_inner) = _triangle(outer), _triangle(inner)
                block = (outer.T @ inner)[spread_outer][:, :, spread_inner]
            else:
                block = (outer.flatten(1).T @ inner.flatten(1)).view(*outer.shape[1:], *inner.shape[1:])
            blocks[a, b] = block.permute(0, 2, 1, 3).flatten(2).flatten(0, 1)
            blocks[b, a] = blocks[a, b].T
        indices = range(len(self.inputs))
        return torch.cat([torch.cat([blocks[a, b] for b in indices], dim=1) for a in indices])


def _triangle(matrices: Tensor) -> tuple[Tensor, Tensor]:
    """The upper triangles (n, entries) of symmetric `matrices`, and the entry at each place of a matrix."""
    size = matrices.shape[1]
    rows, columns = torch.triu_indices(size, size, device=matrices.device)
    entries = rows.new_empty((size, size))
    entries[rows, columns] = entries[columns, rows] = torch.arange(len(rows), device=matrices.device)
    return matrices.flatten(1).index_select(1, rows * size + columns), entries


def _get(layers: list[nn.Linear]) -> Tensor:
    return torch.cat([torch.column_stack([layer.weight, layer.bias]).flatten() for layer in layers])


def _put(layers: list[nn.Linear], vector: Tensor) -> None:
    sizes = [layer.weight.numel() + layer.bias.numel() for layer in layers]
    for layer, part in zip(layers, vector.split(sizes), strict=True):
        matrix = part.view(layer.out_features, -1)
        layer.weight.copy_(matrix[:, :-1])
        layer.bias.copy_(matrix[:, -1])


@torch.no_grad()
def fit_least_squares(network: Network, train: Batch, validation: Batch, steps: Iterable[int]) -> None:
    """Take a step for each item of `steps`, and keep the weights that did best on `validation`."""
    layers = [m for m in network.modules() if isinstance(m, nn.Linear) and m.weight.requires_grad]

    def misfit_at(vector: Tensor, batch: Batch = train) -> Tensor:
        _put(layers, vector)
        return residuals(network, batch)

    position = best = _get(layers)
    misfit = misfit_at(position)
    best_score, damping = math.inf, 1.0
    for _ in steps:
        jacobian = _Jacobian(network, layers, train)
        gram, gradient = jacobian.gram(), jacobian.transposed_times(misfit)
        curvature = gram.diagonal().clone()
        while damping < 1e6:
            gram.diagonal().copy_(curvature + damping * curvature.mean())
            factor, failed = torch.linalg.cholesky_ex(gram)
            if not failed:
                velocity = -_solve(factor, gradient)
                probe = PROBE_STEP * velocity
                bend = (
                    misfit_at(position + probe) + misfit_at(position - probe) - 2 * misfit
                ) / PROBE_STEP**2
                acceleration = -_solve(factor, jacobian.transposed_times(bend))
                trial = position + velocity + acceleration / 2
                trial_misfit = misfit_at(trial)
                if (
                    acceleration.norm() < LARGEST_BEND * velocity.norm()
                    and trial_misfit.norm() < misfit.norm()
                ):
                    position, misfit = trial, trial_misfit
                    damping = max(damping / 2, SMALLEST_DAMPING)
                    break
            damping *= 3
        else:
            break
        score = float(misfit_at(position, validation).norm())
        if score < best_score:
            best, best_score = position, score
    _put(layers, best)


def _solve(factor: Tensor, vector: Tensor) -> Tensor:
    return torch.cholesky_solve(vector[:, None], factor)[:, 0]
