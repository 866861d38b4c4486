"""The NumPy forward pass.

Nearly every point belongs to the first expert, and that expert's own D/H shows when it surely does. So
it runs first, the next expert takes the points that it leaves in doubt, and the base network runs only on
those that are near a band's edge or in no band.
"""

import threading
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from math import exp, inf
from typing import Any

import numpy as np

from ..conventions import Array, Values
from ..model.bundle import Bundle
from ..model.domain import to_features
from ..model.routing import BASE, RESPONSE, Band, answering_network, route
from ..model.spec import Spec
from .arguments import point_loader
from .folding import Stack

_ONE_BY_ONE = 6  # points near an edge
# Up to this many points, the number of calls matters more than the arithmetic.
_FEW_POINTS = 48
_SIZES_KEPT = 12

PointResult = tuple[list[float], Array] | None


class _Workspace:
    """The forward passes of one model, each with its own memory, which threads must not share.

    `stack` gives some networks, by name, side by side.
    """

    def __init__(self, spec: Spec, bands: Sequence[Band], stack: Callable[..., Stack]) -> None:
        self._spec, self._bands, self._stack = spec, bands, stack
        self._routed = (BASE, *(band.network for band in bands))
        self._DH = spec.outputs.index("DH") if bands else 0
        self._is_quick = bool(bands and bands[0].margin)
        self._sure_logs = bands[0].sure_logs if self._is_quick else (-inf, inf)
        self._all_sure_logs = [band.sure_logs for band in bands]
        self._first = self._routed[1:2] or self._routed
        self._bound = lru_cache(_FEW_POINTS)(
            lambda names, count: stack(names, count > _FEW_POINTS).bind(count)
        )
        self._loader = lru_cache(_SIZES_KEPT)(self._new_loader)
        self._routed_point = self._routed_point_function()
        # Without responses, and with them.
        self.at_point = [
            self._point_function(extra) for extra in [(), (RESPONSE,)][: 1 + bool(spec.reactions)]
        ]

    def _routed_point_function(self) -> Callable[[Array], Array]:
        """From one point's transformed inputs to the logarithms of its abundances, by Eq. 18 in full."""
        inputs, outputs, forward = self._stack(self._routed).bind()
        answers, logs, bands, DH = (
            list(outputs.reshape(len(self._routed), -1)),
            outputs.data,
            self._bands,
            self._DH,
        )

        def evaluate(features: Array) -> Array:
            inputs[:] = features
            forward()
            return answers[answering_network(bands, exp(logs[DH]))]  # type: ignore[no-any-return]

        return evaluate

    def _point_function(
        self, extra: tuple[str, ...]
    ) -> Callable[[Sequence[Values], Array | None], PointResult]:
        """`Engine.at_point`. The `extra` network, if any, gives the responses."""
        first = self._routed[1:2] if self._is_quick else self._routed
        inputs, outputs, forward = self._stack((*first, *extra)).bind()
        count, named = len(self._spec.outputs), self._spec.network_inputs[: self._spec.named_input_count]
        load, coefficients = point_loader(named, inputs.data, transformed=True), inputs[len(named) :]  # type: ignore[arg-type]
        answers = [outputs[count * n : count * (n + 1)].data for n in range(len(first))]
        responses = outputs[count * len(first) :].reshape(count, -1)
        own, is_routed, bands, DH = answers[0], len(first) > 1, self._bands, self._DH
        (low, high), in_full = self._sure_logs, self._routed_point

        def evaluate(values: Sequence[Values], curve: Array | None) -> PointResult:
            if not load(values):
                return None
            if curve is not None:
                coefficients[:] = curve
            forward()
            logs = answers[answering_network(bands, exp(own[DH]))] if is_routed else own
            if not low < logs[DH] < high:
                logs = in_full(inputs).data
            return [*map(exp, logs)], responses  # type: ignore[arg-type]

        return evaluate

    def _new_loader(self, names: tuple[str, ...], count: int) -> Callable[[Array], tuple[Array, Array]]:
        """From `count` points (inputs, count) to their transformed inputs and the networks' outputs."""
        inputs, outputs, forward = self._stack(names, count > _FEW_POINTS).bind(count)
        described = self._spec.network_inputs
        # Whole arrays, because broadcasting would cost more than the arithmetic.
        offsets = np.repeat([[each.log_offset or 0.0] for each in described], count, axis=1)
        is_logarithmic = np.array([[each.log_offset is not None] for each in described])
        add, transform = np.add, np.log if is_logarithmic.all() else partial(np.log, where=is_logarithmic)

        def evaluate(points: Array) -> tuple[Array, Array]:
            transform(add(points, offsets, inputs), inputs)
            forward()
            return inputs, outputs

        return evaluate

    def responses(self, points: Array) -> Array:
        return self._loader((RESPONSE,), points.shape[1])(points)[1]

    def log_abundances(self, points: Array) -> Array:
        if self._bands and not self._is_quick:
            return self._routed_logs(to_features(self._spec.network_inputs, points.T).T)
        features, logs = self._loader(self._first, points.shape[1])(points)
        return self._settled(features, logs, 0) if self._bands else logs

    def _settled(self, features: Array, logs: Array, band: int) -> Array:
        """The `logs` that this `band`'s expert gave at `features`, with those that it is unsure of redone."""
        (low, high), own = self._all_sure_logs[band], logs[self._DH]
        doubtful: Any
        if len(own) > _FEW_POINTS:
            doubtful = ((own <= low) | (own >= high)).nonzero()[0]
        else:
            doubtful = [n for n, each in enumerate(own.tolist()) if not low < each < high]
        count = len(doubtful)
        if not count:
            return logs
        if count == 1:  # a slice is far quicker than a list
            doubtful = slice(doubtful[0], doubtful[0] + 1)
        rest = features[:, doubtful] if count == 1 else features.take(doubtful, axis=1)
        if band + 1 < len(self._bands):
            logs[:, doubtful] = self._settled(rest, self._run(self._bands[band + 1].network, rest), band + 1)
        else:
            logs[:, doubtful] = self._routed_logs(rest)
        return logs

    def _routed_logs(self, features: Array) -> Array:
        """The logarithms of the abundances at transformed inputs, by Eq. 18 in full."""
        if features.shape[1] <= _ONE_BY_ONE:
            return np.array([self._routed_point(point).copy() for point in features.T]).T
        networks = {
            name: lambda rows, name=name: np.exp(self._run(name, rows.T, False)).T for name in self._routed
        }
        return np.log(route(networks, self._bands, features.T, self._spec.outputs).T)  # type: ignore[no-any-return]

    def _run(self, name: str, features: Array, may_reuse_memory: bool = True) -> Array:
        count = features.shape[1]
        # Large counts seldom recur, and their memory is not worth keeping.
        bind = self._bound if may_reuse_memory and count <= _FEW_POINTS else self._bound.__wrapped__
        inputs, outputs, forward = bind((name,), count)
        inputs[...] = features
        forward()
        return outputs


class _PerThread(threading.local):
    def __init__(self, *arguments: Any) -> None:
        self.workspace = _Workspace(*arguments)
        self.at_point = self.workspace.at_point


class NumpyEngine:
    """A `bundle` on NumPy, with the experts of `bands`. See `Engine`."""

    name = "numpy"
    chunk = 4096

    def __init__(self, bundle: Bundle, bands: Sequence[Band]) -> None:
        spec, weights = bundle.spec, bundle.weights()
        self._output_count = len(spec.outputs)
        self._thread = _PerThread(
            spec,
            bands,
            cache(lambda names, is_long=False: Stack(spec, [weights[name] for name in names], is_long)),
        )

    def at_point(self, values: Sequence[Values], with_responses: bool, curve: Array | None) -> PointResult:
        return self._thread.at_point[with_responses](values, curve)

    def abundances(self, points: Array) -> Array:
        return np.exp(self._thread.workspace.log_abundances(points))

    def responses(self, points: Array) -> Array:
        return self._thread.workspace.responses(points).T.reshape(points.shape[1], self._output_count, -1)
