"""The NumPy forward pass.

Nearly every point belongs to the first expert, and that expert's own D/H shows when it surely does. So
it runs first, and the base network runs only on the points that it leaves in doubt.
"""

import math
import struct
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from math import exp, log

import numpy as np

from ..conventions import Array
from ..model.bundle import Bundle
from ..model.routing import BASE, RESPONSE, Band, answering_network, route
from ..model.spec import Spec
from .folding import Stack

# Up to these numbers of doubtful points, it is quickest to take them one by one, or to run every network on all.
_ONE_BY_ONE, _SIDE_BY_SIDE = 1, 64
_SIZES_KEPT = 8

PointFunction = Callable[[Sequence[float]], tuple[list[float], Array]]


def _point_function(
    spec: Spec, stack: Stack, bands: Sequence[Band], in_doubt: PointFunction | None
) -> PointFunction:
    """From one point to its abundances, and to a view of the responses if `stack` ends with them.

    `stack` starts with the base and the experts of `bands`. Given `in_doubt`, it has the first expert alone,
    and that function takes the points that this expert is not sure of.
    """
    inputs, forward = stack.bind()
    inputs[:] = 0.0
    outputs, count = forward(), len(spec.outputs)
    answers = [outputs[count * n : count * (n + 1)].data for n in range(1 if in_doubt else len(bands) + 1)]
    first, responses = answers[0], outputs[count * len(answers) :].reshape(count, -1)
    write = partial(struct.Struct(f"{len(inputs)}d").pack_into, inputs.data, 0)
    offsets = [each.log_offset for each in spec.network_inputs]
    DH = spec.outputs.index("DH") if bands else 0
    low, high = bands[0].sure_logs if in_doubt else (-math.inf, math.inf)

    def evaluate(point: Sequence[float]) -> tuple[list[float], Array]:
        write(*[value if offset is None else log(value + offset) for value, offset in zip(point, offsets)])  # noqa: B905
        forward()
        logs = first
        if in_doubt:
            if not low < logs[DH] < high:
                return in_doubt(point)
        elif bands:
            logs = answers[answering_network(bands, exp(logs[DH]))]
        return [*map(exp, logs)], responses

    return evaluate


def _batch_function(spec: Spec, stack: Stack, count: int) -> Callable[[Array], Array]:
    """From `count` points (inputs, count) to a view of the stack's outputs (outputs, count)."""
    inputs, forward = stack.bind(count)
    described = spec.network_inputs
    # Whole arrays, because broadcasting would cost more than the arithmetic.
    offsets = np.repeat([[each.log_offset or 0.0] for each in described], count, axis=1)
    is_logarithmic = np.array([[each.log_offset is not None] for each in described])
    transform = np.log if is_logarithmic.all() else partial(np.log, where=is_logarithmic)

    def evaluate(points: Array) -> Array:
        transform(np.add(points, offsets, inputs), inputs)
        return forward()

    return evaluate


class _PerThread(threading.local):
    """The functions that own memory, which threads must not share."""

    def __init__(self, spec: Spec, bands: Sequence[Band], stack: Callable[..., Stack]) -> None:
        routed = [BASE, *(band.network for band in bands)]
        self.at_point: list[PointFunction] = []  # without responses, and with them
        self.routed_at_point: list[PointFunction] = []
        for extra in [[], [RESPONSE]] if spec.reactions else [[]]:
            exact = quickest = _point_function(spec, stack(*routed, *extra), bands, None)
            if bands and bands[0].margin:
                quickest = _point_function(spec, stack(bands[0].network, *extra), bands, exact)
            self.routed_at_point.append(exact)
            self.at_point.append(quickest)
        self.on_batch = lru_cache(_SIZES_KEPT)(
            lambda names, count: _batch_function(spec, stack(*names), count)
        )


class NumpyEngine:
    """A `bundle` on NumPy, with the experts of `bands`. See `Engine`."""

    name = "numpy"
    chunk = 1024

    def __init__(self, bundle: Bundle, bands: Sequence[Band]) -> None:
        spec, weights = bundle.spec, bundle.weights()
        self._outputs, self._bands = spec.outputs, bands
        self._DH = spec.outputs.index("DH") if bands else 0
        self._routed = (BASE, *(band.network for band in bands))
        self._sure_logs = bands[0].sure_logs if bands and bands[0].margin else None
        stack = lru_cache(None)(lambda *names: Stack(spec, [weights[name] for name in names]))
        self._thread = _PerThread(spec, bands, stack)

    def at_point(self, point: Sequence[float], with_responses: bool) -> tuple[list[float], Array]:
        return self._thread.at_point[with_responses](point)

    def abundances(self, points: Array) -> Array:
        if not self._sure_logs:
            return self._routed_abundances(points)
        logs = self._run(self._routed[1:2], points)
        low, high = self._sure_logs
        log_DH = logs[self._DH]
        # On a few points, argmin and argmax take a third of the time of min and max.
        if low < log_DH[log_DH.argmin()] and log_DH[log_DH.argmax()] < high:
            return np.exp(logs)
        (doubtful,) = ((log_DH <= low) | (log_DH >= high)).nonzero()
        # Far outside its band an expert's output may overflow, but there it is replaced.
        abundances = np.exp(np.minimum(logs, 0.0))
        if len(doubtful) <= _ONE_BY_ONE:
            for at in doubtful.tolist():
                abundances[:, at] = self._thread.routed_at_point[False](points[:, at].tolist())[0]
        else:
            abundances[:, doubtful] = self._routed_abundances(points.take(doubtful, axis=1))
        return abundances

    def responses(self, points: Array) -> Array:
        return self._run((RESPONSE,), points).T.reshape(points.shape[1], len(self._outputs), -1)

    def _run(self, networks: tuple[str, ...], points: Array) -> Array:
        return self._thread.on_batch(networks, points.shape[1])(points)

    def _routed_abundances(self, points: Array) -> Array:
        count = points.shape[1]
        if not self._bands:
            return np.exp(self._run(self._routed, points))
        if count <= _SIDE_BY_SIDE:
            logs = self._run(self._routed, points).reshape(len(self._routed), -1, count)
            numbers = answering_network(self._bands, np.exp(logs[0, self._DH]))
            return np.exp(logs[numbers, :, np.arange(count)]).T
        networks = {
            name: lambda rows, name=name: np.exp(self._run((name,), rows.T)).T for name in self._routed
        }
        return route(networks, self._bands, points.T, self._outputs).T  # type: ignore[no-any-return]
