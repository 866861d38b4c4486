"""The BBNet network (Eqs. 6-10 of the paper). This module defines the model, and needs torch."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from ..conventions import Array
from .domain import Input
from .spec import GELU, SIGMOID_SLOPE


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
    """Points (..., inputs) in, physical values out, in float64, with the scalers inside.

    It is `width` units wide and has `depth` residual blocks. With `log_outputs`, it works in the outputs'
    logarithms. Without `heads`, the attention is held in its folded form, as bundles store it.
    """

    offsets: Tensor
    is_logarithmic: Tensor
    input_mean: Tensor
    input_scale: Tensor
    output_mean: Tensor
    output_scale: Tensor

    def __init__(
        self,
        inputs: Sequence[Input],
        width: int,
        depth: int,
        outputs: int,
        *,
        activation: str,
        log_outputs: bool,
        heads: int | None = None,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.log_outputs = log_outputs
        self.is_exact_gelu, self.sigmoid_slope = activation == GELU, SIGMOID_SLOPE
        # The transforms belong to the spec, so they are not among the stored weights.
        offsets = torch.tensor([each.log_offset or 0.0 for each in inputs], dtype=torch.float64)
        self.register_buffer("offsets", offsets, persistent=False)
        is_logarithmic = torch.tensor([each.log_offset is not None for each in inputs])
        self.register_buffer("is_logarithmic", is_logarithmic, persistent=False)
        for side, size in (("input", len(inputs)), ("output", outputs)):
            self.register_buffer(f"{side}_mean", torch.zeros(size))
            self.register_buffer(f"{side}_scale", torch.ones(size))
        self.embed = nn.Linear(len(inputs), width)
        self.attention: nn.Module = SelfAttention(width, heads) if heads else _identity(width)
        self.blocks = nn.ModuleList(nn.Linear(width, width) for _ in range(depth))
        self.dropout = nn.Dropout(dropout)
        self.head = nn.Linear(width, outputs)
        self.double()

    def scale_inputs(self, points: Tensor) -> Tensor:
        """From points to standardised inputs."""
        # A linear input may be negative, and its logarithm would put NaN into the gradient.
        logs = torch.log(torch.where(self.is_logarithmic, points + self.offsets, 1.0))
        return (torch.where(self.is_logarithmic, logs, points) - self.input_mean) / self.input_scale

    def activate(self, values: Tensor) -> Tensor:
        """The spec's form of GELU."""
        if self.is_exact_gelu:
            return nn.functional.gelu(values)
        return nn.functional.silu(self.sigmoid_slope * values) / self.sigmoid_slope

    def core(self, scaled_inputs: Tensor) -> Tensor:
        """From standardised inputs to standardised outputs."""
        hidden = self.attention(self.activate(self.embed(scaled_inputs)))
        for block in self.blocks:
            hidden = hidden + self.dropout(self.activate(block(hidden)))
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
    def from_weights(
        cls, weights: Mapping[str, Array], inputs: Sequence[Input], activation: str, *, log_outputs: bool
    ) -> "Network":
        """A frozen network with the `weights` that a bundle stores."""
        outputs, width = weights["head.weight"].shape
        depth = sum(name.startswith("blocks.") for name in weights) // 2
        network = cls(inputs, width, depth, outputs, activation=activation, log_outputs=log_outputs)
        network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        return network.eval().requires_grad_(False)
