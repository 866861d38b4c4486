"""A model on arrays or tensors of any shape."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..conventions import Values
from ..errors import BBNetError
from ..model.domain import Domain, corners, within
from .arguments import broadcast_shape, chunks, is_tensor, real_array, require_inside
from .engines import Engine
from .history import History

# From some points' abundances (outputs, ...), responses (..., outputs, reactions), whether each is in the
# domain, and any extra values, to results whose first axes are the points'.
Finish = Callable[..., Sequence[Values]]

_ANY_NUMBER = (-math.inf, math.inf)
_CURVES_AT_A_TIME = 256  # so that their arrays stay in the cache


class Batches:
    """Runs an `engine` over inputs in `domain`. `history` is for a model that takes an expansion curve."""

    def __init__(self, engine: Engine, domain: Domain, history: History | None) -> None:
        self._engine, self._domain, self._history = engine, domain, history
        self._low, self._high = corners(domain)[..., None]

    def evaluate(
        self,
        values: Sequence[Values],
        factor: Values,
        finish: Finish,
        *,
        with_responses: bool,
        strict: bool = True,
        extras: Sequence[Values] = (),
    ) -> list[Values]:
        """`finish` at every point of `values`, `factor` and `extras`, which broadcast together.

        If `strict`, a point outside the domain raises `DomainError`. If not, one inside takes its place.
        """
        names = [*self._domain, *(f"extra value {n}" for n in range(len(extras)))]
        arrays = {
            name: real_array(name, value) for name, value in zip(names, [*values, *extras], strict=True)
        }
        shapes = {name: tuple(array.shape) for name, array in arrays.items()}
        shape = broadcast_shape(shapes | ({"expansion": tuple(factor.shape[:-1])} if self._history else {}))
        for name, array in arrays.items():
            require_inside(name, array, self._domain.get(name, _ANY_NUMBER) if strict else _ANY_NUMBER)
        method = self._on_tensors if any(map(is_tensor, [*arrays.values(), factor])) else self._on_arrays
        return method(list(arrays.values()), factor, shape, finish, with_responses, strict)

    def _on_arrays(
        self,
        arrays: list[Values],
        factor: Values,
        shape: tuple[int, ...],
        finish: Finish,
        with_responses: bool,
        strict: bool,
    ) -> list[Values]:
        count, total, size = len(self._domain), math.prod(shape), self._engine.chunk
        if self._history:
            factors, size = factor.reshape(-1, factor.shape[-1]), min(size, _CURVES_AT_A_TIME)
            arrays.append(np.arange(len(factors)).reshape(factor.shape[:-1]))
        results: list[Values] = []
        # With no points at all, a corner of the domain shows the results' shapes.
        corner = np.vstack([self._low, np.zeros((len(arrays) - count, 1))])
        for rows, columns in chunks(arrays, size) if total else [(slice(0), corner)]:
            points, extras, inside = columns[:count], columns[count:], True
            if not strict:
                inside = within(points, self._low, self._high).all(axis=0)
                points = points.clip(self._low, self._high)
            if self._history:
                chosen = factors[extras[-1].astype(int)] if total else np.ones(1)
                points, curve_inside = self._history.on_batch(points, chosen, strict)
                extras, inside = extras[:-1], inside & curve_inside
            responses = self._engine.responses(points) if with_responses else None
            parts = finish(self._engine.abundances(points), responses, inside, *extras)
            results = results or [np.empty((total, *part.shape[1:]), part.dtype) for part in parts]
            for result, part in zip(results, parts, strict=True):
                result[rows] = part
        shaped = [result.reshape(shape + result.shape[1:]) for result in results]
        return [result if result.ndim else result.item() for result in shaped]

    def _on_tensors(
        self,
        arrays: list[Values],
        factor: Values,
        shape: tuple[int, ...],
        finish: Finish,
        with_responses: bool,
        strict: bool,
    ) -> list[Values]:
        if self._engine.name != "torchscript":
            raise BBNetError("Tensors need engine='torchscript'. The numpy engine takes floats and arrays.")
        import torch

        engine: Any = self._engine
        tensors = [engine.tensor(array).expand(shape) for array in arrays]
        points, inside = torch.stack(tensors[: len(self._domain)], dim=-1), True
        if not strict:
            low, high = engine.tensor(self._low[:, 0]), engine.tensor(self._high[:, 0])
            inside, points = within(points, low, high).all(-1), points.clip(low, high)
        if self._history:
            points, curve_inside = self._history.on_tensors(
                points.unbind(-1), engine.tensor(factor), engine, strict
            )
            inside = inside & curve_inside
        responses = engine.tensor_responses(points) if with_responses else None
        abundances = engine.tensor_abundances(points).movedim(-1, 0)
        return list(finish(abundances, responses, inside, *tensors[len(self._domain) :]))
