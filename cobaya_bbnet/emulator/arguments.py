"""Checking what callers pass as inputs: numbers, arrays or tensors."""

import math
import reprlib
import sys
from collections.abc import Callable, Iterator, Mapping, MutableSequence, Sequence
from functools import lru_cache
from math import log
from typing import Any

import numpy as np

from ..conventions import ZERO_IF_ABSENT, Array, Values
from ..errors import BBNetError, DomainError, NotANumberError, suggestion
from ..model.domain import Domain, Input, corners, outside_error, within

MAX_POINTS = 100_000_000
PLAIN_NUMBERS = frozenset({float, int, np.float64})
_FLOAT64 = np.dtype(float)


def is_tensor(value: object) -> bool:
    """Whether `value` is a torch tensor. This does not import torch."""
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def bind(
    names: Sequence[str], optional: Sequence[str], args: Sequence[Values], kwargs: Mapping[str, Values]
) -> list[Values]:
    """A value for each of `names`, from a call's `args` and `kwargs`. The `optional` ones default to zero."""
    takes = f"This model takes {', '.join(names)}."
    if len(args) > len(names):
        raise BBNetError(f"{len(args)} values were given. {takes}")
    given = dict(zip(names, args, strict=False))
    for name, value in kwargs.items():
        if name in given:
            raise BBNetError(f"{name} is given twice, by position and by name.")
        if name in names:
            given[name] = value
        elif name not in ZERO_IF_ABSENT:
            raise BBNetError(f"Unknown input {name!r}.{suggestion(name, names)} {takes}")
        elif (real_array(name, value) != 0).any():
            raise DomainError(f"{name} must be zero, as it was in the model's runs. {takes}")
    missing = [name for name in names if name not in given and name not in optional]
    if missing:
        raise BBNetError(f"No value was given for {', '.join(missing)}. {takes}")
    return [given.get(name, 0.0) for name in names]


def real_array(name: str, value: Values) -> Values:
    """The input `name` as an array, or as a tensor: torch.func's cannot leave torch at all."""
    if type(value) is np.ndarray and value.dtype is _FLOAT64:
        return value
    if is_tensor(value):
        if sys.modules["torch"]._C._functorch.is_batchedtensor(value):
            raise BBNetError(
                f"Under torch.vmap, {name} cannot be checked. Pass the whole batch: tensors broadcast."
            )
        array, is_real = value, not value.is_complex() and "bool" not in str(value.dtype)
    else:
        try:
            array = np.asarray(value)
        except (ValueError, RuntimeError):  # a ragged list, or a list of tensors with gradients
            array = np.asarray(None)
        is_real = array.dtype.kind in "fiu" and not (hasattr(value, "_mask") and np.ma.is_masked(value))
    if not is_real:
        raise NotANumberError(f"{name} must be a real number or an array of them, not {reprlib.repr(value)}.")
    return array


def broadcast_shape(shapes: Mapping[str, tuple[int, ...]]) -> tuple[int, ...]:
    """The shape to which the named `shapes` broadcast."""
    try:
        shape = np.broadcast_shapes(*set(shapes.values()))
    except ValueError:
        listed = ", ".join(f"{name} {tuple(shape)}" for name, shape in shapes.items())
        raise BBNetError(f"The inputs' shapes do not broadcast together: {listed}.") from None
    if math.prod(shape) > MAX_POINTS:
        raise BBNetError(f"The inputs broadcast to {shape}, over the limit of {MAX_POINTS:,} points.")
    return shape


def require_inside(name: str, array: Values, bounds: tuple[float, float]) -> None:
    """Raise `DomainError`, with the value and its index, unless all of `array` is within `bounds`."""
    if 0 in array.shape:
        return
    array = array.detach() if is_tensor(array) else array
    # The extremes catch a NaN too, and need no array of flags.
    for extreme, index in ((array.max, array.argmax), (array.min, array.argmin)):
        if not within(value := float(extreme()), *bounds):
            position = ", ".join(str(axis) for axis in np.unravel_index(int(index()), array.shape))
            raise outside_error(name, value, bounds, f" (at index {position})" if array.ndim else "")


def point_loader(
    inputs: Sequence[Input], memory: MutableSequence[float], transformed: bool
) -> Callable[[Sequence[Values]], bool]:
    """The quick test for the commonest call: whether some values are plain numbers in the ranges of `inputs`.

    As it goes it writes them to `memory`, `transformed` as networks see them or else as they are.
    """
    plan = [
        (n, float(each.low), float(each.high), each.log_offset if transformed else None)
        for n, each in enumerate(inputs)
    ]

    def load(values: Sequence[Values]) -> bool:
        for n, low, high, offset in plan:
            value = values[n]
            if type(value) is not float:
                if type(value) not in PLAIN_NUMBERS:
                    return False
                value = float(value)  # NumPy's own scalars are slow
            if not low <= value <= high:
                return False
            memory[n] = value if offset is None else log(value + offset)
        return True

    return load


class ShortBatches:
    """The quick test for a batch of up to `most_points` in `domain`. What fails it gets the full checks."""

    def __init__(self, domain: Domain, most_points: int) -> None:
        self._most_points = most_points
        # Whole arrays, because broadcasting would cost more than the comparison.
        self._corners = lru_cache(4)(
            lambda count: tuple(np.repeat(corners(domain)[..., None], count, axis=2))
        )

    def points(self, values: Sequence[Values]) -> Array | None:
        """The points (inputs, n), if `values` are numbers and equally long vectors inside the domain."""
        count, vectors = 0, 0
        for value in values:
            if type(value) is np.ndarray and value.ndim == 1 and value.dtype is _FLOAT64:
                if vectors and len(value) != count:
                    return None
                count, vectors = len(value), vectors + 1
            elif type(value) not in PLAIN_NUMBERS:
                return None
        if not 0 < count <= self._most_points:
            return None
        if vectors == len(values):
            points = np.array(values)
        else:
            points = np.empty((len(values), count))
            for row, value in enumerate(values):
                points[row] = value
        low, high = self._corners(count)
        # Looking for a zero byte takes a tenth of the time of all().
        return None if 0 in (low <= points).tobytes() or 0 in (points <= high).tobytes() else points


def chunks(arrays: Sequence[Array], size: int) -> Iterator[tuple[slice, Array]]:
    """The broadcast points (arrays, n) in order, at most `size` at a time, without ever holding them all."""
    # Not np.nditer, which takes only 32 arrays.
    shape = np.broadcast_shapes(*{array.shape for array in arrays})
    total = math.prod(shape)
    whole: list[Any] = [np.broadcast_to(array, shape) for array in arrays]
    flat = [each.reshape(-1) if len(shape) < 2 or each.flags.c_contiguous else each.flat for each in whole]
    for start in range(0, total, size):
        rows = slice(start, min(start + size, total))
        yield rows, np.array([each[rows] for each in flat], dtype=float)
