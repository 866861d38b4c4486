"""The NumPy forward pass.

NumPy's cost is per call, so everything between two GELUs (scalers, biases, attention, residual
sums) is folded into one matrix, and for a few points all the networks run side by side.
"""

import struct
import threading
from collections.abc import Callable, Sequence
from functools import partial
from math import exp, log

import numpy as np
from numpy import multiply
from numpy.typing import NDArray
from scipy.special import ndtr

from ..conventions import RESPONSE_SHAPE
from ..model.bundle import Bundle, Weights
from ..model.domain import Array
from ..model.routing import BASE, RESPONSE, Band, route

_INPUTS = _ABUNDANCES = 4
_FEW_POINTS = 100  # up to here, running every network on every point beats three passes
_write_inputs = struct.Struct(f"{_INPUTS}d").pack_into

_Layers = list[tuple[Callable[[Array, Array], Array], Array, Array, Array]]


class _Stack:
    """Networks side by side, as matrices over one vector of activations.

    The vector is [log inputs, 1, first GELUs of every network, second GELUs, ...]. The first matrix
    reads the inputs and the 1. Each later one reads the 1 and all the GELUs before it.
    """

    def __init__(self, networks: Sequence[Weights]) -> None:
        self.offsets = networks[0]["offsets"]
        folded = [_fold(weights) for weights in networks]
        # For each network, the entries of the vector, counted from the 1, that it has so far.
        columns = [[0] for _ in networks]
        self.hidden: list[Array] = []
        size = 1
        for layer in range(max(map(len, folded)) - 1):
            deep_enough = [
                (own[layer], places)
                for own, places in zip(folded, columns, strict=True)
                if layer < len(own) - 1
            ]
            self.hidden.append(
                np.vstack([_spread(rows, places, size) if layer else rows for rows, places in deep_enough])
            )
            for rows, places in deep_enough:
                places += range(size, size + len(rows))
                size += len(rows)
        self.head = np.vstack(
            [_spread(own[-1], places, size) for own, places in zip(folded, columns, strict=True)]
        )

    def bind(self, *shape: int) -> tuple[Array, _Layers]:
        """A fresh vector, with `shape` points in each entry, and the layers that fill it."""
        vector = np.empty((_INPUTS + self.head.shape[1], *shape))
        vector[_INPUTS] = 1.0
        layers: _Layers = []
        start = _INPUTS + 1
        for matrix in self.hidden:
            gelus = vector[start : start + len(matrix)]
            layers.append((matrix.dot, vector[_INPUTS if layers else 0 : start], np.empty_like(gelus), gelus))
            start += len(matrix)
        return vector, layers

    def outputs(self, points: Array) -> Array:
        vector, layers = self.bind(len(points))
        np.log(points.T + self.offsets[:, None], vector[:_INPUTS])
        _run(layers)
        return np.asarray(self.head @ vector[_INPUTS:]).T


def _run(layers: _Layers) -> None:
    for dot, earlier, before_gelu, gelu in layers:
        dot(earlier, before_gelu)
        ndtr(before_gelu, gelu)
        multiply(gelu, before_gelu, gelu)


def _spread(rows: Array, places: list[int], size: int) -> Array:
    matrix = np.zeros((len(rows), size))
    matrix[:, places] = rows
    return matrix


def _fold(weights: Weights) -> list[Array]:
    """One network's matrices: the first on [log inputs, 1], the others on [1, its GELUs so far]."""

    def linear(name: str, inputs: Array) -> Array:
        rows = weights[f"{name}.weight"] @ inputs
        rows[:, 0] += weights[f"{name}.bias"]
        return rows

    slope = weights["embed.weight"] / weights["input_scale"]
    matrices = [np.column_stack([slope, weights["embed.bias"] - slope @ weights["input_mean"]])]
    width = len(slope)
    hidden = linear("attention", np.eye(width, width + 1, 1))
    while f"blocks.{len(matrices) - 1}.weight" in weights:
        matrices.append(linear(f"blocks.{len(matrices) - 1}", hidden))
        hidden = np.hstack([hidden, np.eye(width)])
    outputs = weights["output_scale"][:, None] * linear("head", hidden)
    outputs[:, 0] += weights["output_mean"]
    return [*matrices, outputs]


def _point_function(stack: _Stack, bands: Sequence[Band]) -> Callable[..., tuple[Sequence[float], Array]]:
    """From one point to its abundances, and to a view of the stack's responses. It belongs to one thread."""
    vector, layers = stack.bind()
    inputs, head, activations = vector.data, stack.head.dot, vector[_INPUTS:]
    a, b, c, d = stack.offsets.tolist()
    experts = [(band.low, band.high, _ABUNDANCES * n) for n, band in enumerate(bands, start=1)]
    outputs = np.empty(len(stack.head))
    logs = outputs.data
    responses = outputs[_ABUNDANCES * (len(bands) + 1) :].reshape(_ABUNDANCES, -1)

    def evaluate(ombh2: float, tau_n: float, dNeff: float, kappa10: float) -> tuple[Sequence[float], Array]:
        _write_inputs(inputs, 0, log(ombh2 + a), log(tau_n + b), log(dNeff + c), log(kappa10 + d))
        _run(layers)
        head(activations, outputs)
        base_DH, n = exp(logs[1]), 0
        for low, high, start in experts:
            if low <= base_DH < high:
                n = start
                break
        return (exp(logs[n]), exp(logs[n + 1]), exp(logs[n + 2]), exp(logs[n + 3])), responses

    return evaluate


class _PerThread(threading.local):
    def __init__(self, alone: _Stack, with_responses: _Stack, bands: Sequence[Band]) -> None:
        self.alone = _point_function(alone, bands)
        self.with_responses = _point_function(with_responses, bands)


def _exponentiated(stack: _Stack, points: Array) -> Array:
    return np.exp(stack.outputs(points))


def _pick(logs: Array, rows: NDArray[np.intp]) -> Array:
    return np.exp(logs[rows])


class NumpyEngine:
    name = "numpy"
    chunk = 4096

    def __init__(self, bundle: Bundle, bands: Sequence[Band]) -> None:
        weights = bundle.weights()
        routed = {name: weights[name] for name in (BASE, *(band.network for band in bands))}
        responses = [weights[RESPONSE]] if RESPONSE in weights else []
        self._bands = bands
        self._networks = {name: partial(_exponentiated, _Stack([own])) for name, own in routed.items()}
        self._responses = [_Stack([own]) for own in responses]
        self._side_by_side = _Stack([*routed.values()])
        self._thread = _PerThread(self._side_by_side, _Stack([*routed.values(), *responses]), bands)

    def abundances_at(self, ombh2: float, tau_n: float, dNeff: float, kappa10: float) -> Sequence[float]:
        return self._thread.alone(ombh2, tau_n, dNeff, kappa10)[0]

    def both_at(
        self, ombh2: float, tau_n: float, dNeff: float, kappa10: float
    ) -> tuple[Sequence[float], Array]:
        abundances, responses = self._thread.with_responses(ombh2, tau_n, dNeff, kappa10)
        return abundances, responses.copy()

    def abundances(self, points: Array) -> Array:
        if len(points) > _FEW_POINTS:
            return route(self._networks, self._bands, points)  # type: ignore[no-any-return]
        outputs = self._side_by_side.outputs(points).reshape(len(points), -1, _ABUNDANCES)
        # An expert's output far outside its band may overflow, so only the chosen logarithms are raised.
        answers = {name: partial(_pick, outputs[:, n]) for n, name in enumerate(self._networks)}
        return route(answers, self._bands, np.arange(len(points)))  # type: ignore[no-any-return]

    def responses(self, points: Array) -> Array:
        return self._responses[0].outputs(points).reshape(-1, *RESPONSE_SHAPE)
