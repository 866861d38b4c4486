"""A model's networks as a few plain matrices.

On small arrays NumPy's cost is per call, so the forward pass should make as few calls as it can. Between
two activations a network is affine: scalers, biases, the attention over one token, and residual sums. So
each layer's input is one matrix times a vector of all the activations before it, and this module
multiplies those matrices out. Several networks can share the vector, and so share the calls.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit, ndtr

from ..conventions import Array
from ..model.bundle import Weights
from ..model.spec import GELU, SIGMOID_GELU, SIGMOID_SLOPE, Spec

# Each activation is x gate(slope x).
_GATES = {GELU: (ndtr, 1.0), SIGMOID_GELU: (expit, SIGMOID_SLOPE)}
# The sigmoid is also 1 / (1 + 2^(slope x)) with this slope. That takes more calls, but less time a value.
_BASE_2_SLOPE = -SIGMOID_SLOPE / np.log(2)


def _one_plus_power_of_2(values: Array, result: Array) -> None:
    with np.errstate(over="ignore"):  # an infinite denominator gives the right answer
        np.exp2(values, result)
    result += 1.0


class Stack:
    """The `networks` of a model with this `spec`, side by side over one vector.

    The vector is [transformed inputs, 1, first activations of every network, second activations, ...].
    The first matrix reads the inputs and the 1. Each later one reads the 1 and all the activations before it.
    """

    def __init__(self, spec: Spec, networks: Sequence[Weights], for_many_points: bool = False) -> None:
        self._gate, slope = _GATES[spec.activation]
        self._apply_gate: Callable[..., Array] = np.multiply
        if for_many_points and spec.activation == SIGMOID_GELU:
            self._gate, self._apply_gate, slope = _one_plus_power_of_2, np.divide, _BASE_2_SLOPE
        self._input_count = len(spec.network_inputs)
        folded = [_fold(weights, slope) for weights in networks]
        # For each network, the entries of the vector, counted from the 1, that it has so far.
        entries = [[0] for _ in networks]
        self._hidden: list[Array] = []
        size = 1
        for layer in range(max(map(len, folded)) - 1):
            deep_enough = [
                (own[layer], places)
                for own, places in zip(folded, entries, strict=True)
                if layer < len(own) - 1
            ]
            self._hidden.append(
                np.vstack([_spread(rows, places, size) if layer else rows for rows, places in deep_enough])
            )
            for rows, places in deep_enough:
                places += range(size, size + len(rows))
                size += len(rows)
        self._head = np.vstack(
            [_spread(own[-1], places, size) for own, places in zip(folded, entries, strict=True)]
        )

    def bind(self, *shape: int) -> tuple[Array, Array, Callable[[], None]]:
        """Memory for points of this `shape`: their transformed inputs, and every network's outputs.

        The function that comes with them is the forward pass from the one to the other.
        """
        if shape == (1,):  # products with a vector are quicker than those with a matrix of one column
            inputs, outputs, on_vector = self.bind()
            return inputs[:, None], outputs[:, None], on_vector
        vector = np.empty((self._input_count + self._head.shape[1], *shape))
        vector[self._input_count] = 1.0
        layers: list[tuple[Callable[[Array, Array], Array], Array, Array, Array]] = []
        start = self._input_count + 1
        for matrix in self._hidden:
            earlier = vector[self._input_count if layers else 0 : start]
            activations = vector[start : start + len(matrix)]
            layers.append((matrix.dot, earlier, np.empty_like(activations), activations))
            start += len(matrix)
        gate, apply_gate, head = self._gate, self._apply_gate, self._head.dot
        all_activations, outputs = vector[self._input_count :], np.empty((len(self._head), *shape))

        def forward() -> None:
            for dot, earlier, before, after in layers:
                dot(earlier, before)
                gate(before, after)
                apply_gate(before, after, after)
            head(all_activations, outputs)

        return vector[: self._input_count], outputs, forward


def _spread(rows: Array, places: list[int], size: int) -> Array:
    matrix = np.zeros((len(rows), size))
    matrix[:, places] = rows
    return matrix


def _fold(weights: Weights, slope: float) -> list[Array]:
    """One network's matrices: the first on [inputs, 1], the others on [1, its activations so far].

    The vector holds `slope` times each activation, which is then y gate(y) with no further product.
    """

    def linear(name: str, inputs: Array) -> Array:
        rows = weights[f"{name}.weight"] @ inputs
        rows[:, 0] += weights[f"{name}.bias"]
        return rows

    embed = weights["embed.weight"] / weights["input_scale"]
    matrices = [slope * np.column_stack([embed, weights["embed.bias"] - embed @ weights["input_mean"]])]
    width = len(embed)
    hidden = linear("attention", np.eye(width, width + 1, 1) / slope)
    while f"blocks.{len(matrices) - 1}.weight" in weights:
        matrices.append(slope * linear(f"blocks.{len(matrices) - 1}", hidden))
        hidden = np.hstack([hidden, np.eye(width) / slope])
    outputs = weights["output_scale"][:, None] * linear("head", hidden)
    outputs[:, 0] += weights["output_mean"]
    return [*matrices, outputs]
