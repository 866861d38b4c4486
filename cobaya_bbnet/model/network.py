"""The BBNet network (Eqs. 6-10 of the paper). This module defines the model, and needs torch."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from .domain import LOG_OFFSETS, Array


class SelfAttention(nn.Module):
    """Multi-head self-attention with its residual, over the single token that a point makes."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = nn.MultiheadAttention(width, heads, batch_first=True)

    def forward(self, hidden: Tensor) -> Tensor:
        token = hidden.unsqueeze(-2)
        attended: Tensor = self.heads(token, token, token, need_weights=False)[0]
        return hidden + attended.squeeze(-2)

    @torch.no_grad()
    def folded(self) -> nn.Linear:
        """The same map as one linear layer: over one token the softmax is 1, so only values count."""
        value_weight = self.heads.in_proj_weight.chunk(3)[2]
        value_bias = self.heads.in_proj_bias.chunk(3)[2]
        layer = _identity(len(value_bias)).to(value_bias)
        layer.weight.add_(self.heads.out_proj.weight @ value_weight)
        layer.bias.add_(self.heads.out_proj(value_bias))
        return layer


def _identity(width: int) -> nn.Linear:
    layer = nn.Linear(width, width)
    nn.init.eye_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class Network(nn.Module):
    """Points (..., 4) in, physical values out, in float64, with the scalers inside.

    Without `heads`, the attention is held in its folded form, as bundles store it.
    """

    offsets: Tensor
    input_mean: Tensor
    input_scale: Tensor
    output_mean: Tensor
    output_scale: Tensor

    def __init__(
        self,
        width: int,
        depth: int,
        outputs: int,
        *,
        log_outputs: bool,
        heads: int | None = None,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.log_outputs = log_outputs
        self.register_buffer("offsets", torch.tensor(LOG_OFFSETS, dtype=torch.float64))
        for side, size in (("input", len(LOG_OFFSETS)), ("output", outputs)):
            self.register_buffer(f"{side}_mean", torch.zeros(size))
            self.register_buffer(f"{side}_scale", torch.ones(size))
        self.embed = nn.Linear(len(LOG_OFFSETS), width)
        self.attention: nn.Module = SelfAttention(width, heads) if heads else _identity(width)
        self.blocks = nn.ModuleList(nn.Linear(width, width) for _ in range(depth))
        self.dropout = nn.Dropout(dropout)
        self.head = nn.Linear(width, outputs)
        self.double()

    def scale_inputs(self, points: Tensor) -> Tensor:
        return (torch.log(points + self.offsets) - self.input_mean) / self.input_scale

    def core(self, scaled_inputs: Tensor) -> Tensor:
        """From standardised inputs to standardised outputs."""
        hidden = self.attention(nn.functional.gelu(self.embed(scaled_inputs)))
        for block in self.blocks:
            hidden = hidden + self.dropout(nn.functional.gelu(block(hidden)))
        scaled_outputs: Tensor = self.head(hidden)
        return scaled_outputs

    def forward(self, points: Tensor) -> Tensor:
        outputs = self.core(self.scale_inputs(points)) * self.output_scale + self.output_mean
        return torch.exp(outputs) if self.log_outputs else outputs

    def weights(self) -> dict[str, Array]:
        """What a bundle stores. This folds the attention, for good."""
        if isinstance(self.attention, SelfAttention):
            self.attention = self.attention.folded()
        return {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}

    @classmethod
    def from_weights(cls, weights: Mapping[str, Array], *, log_outputs: bool) -> "Network":
        outputs, width = weights["head.weight"].shape
        depth = sum(name.startswith("blocks.") for name in weights) // 2
        network = cls(width, depth, outputs, log_outputs=log_outputs)
        network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        return network.eval().requires_grad_(False)
