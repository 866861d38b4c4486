"""Checking what callers pass as parameters: numbers, arrays or tensors."""

import math
import reprlib
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..conventions import PARAMETERS
from ..errors import BBNetError, DomainError
from ..model.domain import Array, Domain, outside_error

MAX_POINTS = 100_000_000


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def checked_arrays(domain: Domain, values: Sequence[Any]) -> tuple[list[Array], tuple[int, ...]]:
    """The four parameters as arrays inside `domain`, and the shape that they broadcast to."""
    arrays = [_real_array(name, value) for name, value in zip(PARAMETERS, values, strict=True)]
    try:
        shape = np.broadcast_shapes(*{array.shape for array in arrays})
    except ValueError:
        shapes = ", ".join(
            f"{name} {tuple(array.shape)}" for name, array in zip(PARAMETERS, arrays, strict=True)
        )
        raise BBNetError(f"The parameters' shapes do not broadcast together: {shapes}.") from None
    if math.prod(shape) > MAX_POINTS:
        raise BBNetError(f"The parameters broadcast to {shape}, over the limit of {MAX_POINTS:,} points.")
    for name, array in zip(PARAMETERS, arrays, strict=True):
        _require_inside(name, array, domain[name])
    return arrays, shape


def _real_array(name: str, value: Any) -> Any:
    """An array, or a tensor: those stay where they are, and torch.func's cannot leave torch at all."""
    if is_tensor(value):
        array, is_real = value.detach(), not value.is_complex() and "bool" not in str(value.dtype)
    else:
        try:
            array = np.asarray(value)
        except (ValueError, RuntimeError):  # a ragged list, or a list of tensors with gradients
            array = np.asarray(None)
        is_real = array.dtype.kind in "fiu" and not (hasattr(value, "_mask") and np.ma.is_masked(value))
    if not is_real:
        raise DomainError(f"{name} must be a real number or an array of them, not {reprlib.repr(value)}.")
    return array


def _require_inside(name: str, array: Array, bounds: tuple[float, float]) -> None:
    if 0 in array.shape:
        return
    # The extremes catch a NaN too, and need no array of flags.
    lowest, highest = (float(array.min()), float(array.max())) if array.ndim else (float(array),) * 2
    if bounds[0] <= lowest and highest <= bounds[1]:
        return
    index = int(array.argmax() if highest > bounds[1] else array.argmin())
    position = ", ".join(str(axis) for axis in np.unravel_index(index, array.shape))
    raise outside_error(
        name, float(array.reshape(-1)[index]), bounds, f" (at index {position})" if array.ndim else ""
    )


def chunks(arrays: Sequence[Array], size: int) -> Iterator[tuple[slice, Array]]:
    """The broadcast points in order, at most `size` at a time, without ever holding them all."""
    start = 0
    flags: Any = ["external_loop", "buffered", "zerosize_ok"]
    for columns in np.nditer(
        arrays, flags, op_dtypes=[float] * 4, order="C", casting="same_kind", buffersize=size
    ):
        points = np.array(columns).T
        yield slice(start, start + len(points)), points
        start += len(points)
