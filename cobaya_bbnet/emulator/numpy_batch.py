"""The NumPy engine on many points.

An expert's own D/H shows when it surely is the one that answers. So the first expert runs on every point,
the next on those that the first leaves in doubt, and the base network only near a band's edge or outside all.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from ..conventions import Array
from ..model.domain import to_features
from ..model.routing import BASE, RESPONSE, Band, route
from ..model.spec import Spec
from .numpy_point import Stacker, routed_point_function

# Up to this many points, the number of NumPy's calls matters more than their arithmetic.
_FEW_POINTS = 48
_ONE_BY_ONE = 6
_SIZES_KEPT = 8


class BatchRunner:
    """A model with this `spec` and the experts of `bands`, on points (inputs, n).

    It keeps the memory of recent batch sizes, so it belongs to one thread, and a call overwrites earlier
    results.
    """

    def __init__(self, spec: Spec, bands: Sequence[Band], stacker: Stacker) -> None:
        self._spec, self._bands, self._stacker = spec, bands, stacker
        self._DH = spec.outputs.index("DH") if bands else 0
        self._sure_logs = [band.sure_logs for band in bands]
        self._routed_point = routed_point_function(spec, bands, stacker)
        self._bind_few = lru_cache(_FEW_POINTS)(self._bind)
        self._first_pass = lru_cache(_SIZES_KEPT)(self._new_first_pass)

    def responses(self, points: Array) -> Array:
        """(outputs * reactions, n)"""
        return self._first_pass(RESPONSE, points.shape[1])(points)[1]

    def log_abundances(self, points: Array) -> Array:
        """(outputs, n)"""
        if not self._bands:
            return self._first_pass(BASE, points.shape[1])(points)[1]
        if not self._bands[0].margin:
            return self._routed_logs(to_features(self._spec.network_inputs, points.T).T)
        features, logs = self._first_pass(self._bands[0].network, points.shape[1])(points)
        return self._settled(features, logs, 0)

    def _bind(self, network: str, count: int) -> tuple[Array, Array, Callable[[], None]]:
        return self._stacker((network,), count > _FEW_POINTS).bind(count)

    def _new_first_pass(self, network: str, count: int) -> Callable[[Array], tuple[Array, Array]]:
        """From `count` points to their transformed inputs and the `network`'s outputs."""
        inputs, outputs, forward = self._bind(network, count)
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

    def _run(self, network: str, features: Array) -> Array:
        """A `network`'s outputs at transformed inputs.

        Large counts seldom recur, so their memory is not kept.
        """
        count = features.shape[1]
        inputs, outputs, forward = (self._bind_few if count <= _FEW_POINTS else self._bind)(network, count)
        inputs[...] = features
        forward()
        return outputs

    def _settled(self, features: Array, logs: Array, band: int) -> Array:
        """The `logs` that this `band`'s expert gave at `features`, with those that it is unsure of redone."""
        (low, high), own = self._sure_logs[band], logs[self._DH]
        doubtful: Any
        if len(own) > _FEW_POINTS:
            doubtful = (~((low < own) & (own < high))).nonzero()[0]
        else:
            doubtful = [n for n, each in enumerate(own.tolist()) if not low < each < high]
        if not len(doubtful):
            return logs
        if len(doubtful) == 1:  # a slice is far quicker than a list
            doubtful = slice(doubtful[0], doubtful[0] + 1)
            rest = features[:, doubtful]
        else:
            rest = features.take(doubtful, axis=1)
        if band + 1 < len(self._bands):
            logs[:, doubtful] = self._settled(rest, self._run(self._bands[band + 1].network, rest), band + 1)
        else:
            logs[:, doubtful] = self._routed_logs(rest)
        return logs

    def _routed_logs(self, features: Array) -> Array:
        """The logarithms of the abundances at transformed inputs, by Eq. 18 in full."""
        if features.shape[1] <= _ONE_BY_ONE:
            return np.array([self._routed_point(point).copy() for point in features.T]).T

        def abundances(network: str, rows: Array) -> Array:
            return np.exp(self._run(network, rows.T)).T

        networks = {
            name: partial(abundances, name) for name in (BASE, *(band.network for band in self._bands))
        }
        return np.asarray(np.log(route(networks, self._bands, features.T, self._spec.outputs).T))
