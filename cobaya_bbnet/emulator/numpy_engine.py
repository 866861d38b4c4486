"""The NumPy engine, which gives each thread its own memory for points and for batches."""

import threading
from collections.abc import Sequence
from functools import cache

import numpy as np

from ..conventions import Array, Values
from ..model.bundle import Bundle
from ..model.routing import Band
from ..model.spec import Spec
from .folding import Stack
from .numpy_batch import BatchRunner
from .numpy_point import PointResult, Stacker, point_function


class _PerThread(threading.local):
    def __init__(self, spec: Spec, bands: Sequence[Band], stacker: Stacker) -> None:
        self.point = point_function(spec, bands, stacker, with_responses=False)
        self.point_with_responses = point_function(spec, bands, stacker, with_responses=bool(spec.reactions))
        self.batch = BatchRunner(spec, bands, stacker)


class NumpyEngine:
    """A `bundle` on NumPy, with the experts of `bands`. See `Engine`."""

    name = "numpy"
    chunk = 4096

    def __init__(self, bundle: Bundle, bands: Sequence[Band]) -> None:
        spec, weights = bundle.spec, bundle.weights()

        @cache
        def stacker(networks: tuple[str, ...], for_many_points: bool = False) -> Stack:
            return Stack(spec, [weights[name] for name in networks], for_many_points)

        self._output_count = len(spec.outputs)
        self._thread = _PerThread(spec, bands, stacker)

    def at_point(self, values: Sequence[Values], with_responses: bool, curve: Array | None) -> PointResult:
        return (self._thread.point_with_responses if with_responses else self._thread.point)(values, curve)

    def abundances(self, points: Array) -> Array:
        return np.exp(self._thread.batch.log_abundances(points))

    def responses(self, points: Array) -> Array:
        return self._thread.batch.responses(points).T.reshape(points.shape[1], self._output_count, -1)
