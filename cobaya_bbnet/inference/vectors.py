"""The functions of a sampler's input, which users write for one point, on many points at once."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..conventions import Array, Values


def on_vectors(function: Callable[..., Any], arguments: Mapping[str, Values], count: int) -> Array:
    """`function` at `count` points, whose `arguments` are floats or vectors.

    It gets whole vectors if that gives what a few single points do, and else one point at a time.
    """
    vectors = {name: value for name, value in arguments.items() if isinstance(value, np.ndarray)}

    def at(row: int) -> Any:
        return function(**{**arguments, **{name: float(vector[row]) for name, vector in vectors.items()}})

    with np.errstate(all="ignore"):
        if not vectors:
            return np.full(count, at(0), dtype=float)
        rows = [0, count // 2, count - 1]
        try:
            together = np.asarray(function(**arguments), dtype=float)
        except Exception:  # `if`, `max` and the math module all refuse vectors, each in its own way
            together = np.empty(0)
        if together.shape == (count,) and np.allclose(
            together[rows], [at(row) for row in rows], 1e-10, 0, True
        ):
            return together
        return np.array([at(row) for row in range(count)], dtype=float)


def with_functions(functions: Mapping[str, Any], values: dict[str, Values], count: int) -> dict[str, Values]:
    """`values`, and the parameters that a `Parameterization`'s wrapped `functions` compute from them."""
    for name, (function, arguments, _) in functions.items():
        values[name] = on_vectors(function, {each: values[each] for each in arguments}, count)
    return values
