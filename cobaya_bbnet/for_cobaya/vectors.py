"""A Cobaya model's parameters and `prior` block, on many points at once."""

from collections.abc import Mapping
from typing import Any

from ..conventions import Array, Values
from ..inference.vectors import on_vectors, with_functions


def input_values(model: Any, sampled: Array) -> dict[str, Values]:
    """Every input parameter of a `model`, from the `sampled` ones (parameters, n). Constants stay floats."""
    parameterization = model.parameterization
    values = parameterization.constant_params() | dict(zip(model.prior.params, sampled, strict=True))
    return with_functions(parameterization._wrapped_input_funcs, values, sampled.shape[1])


def prior_block(model: Any, values: Mapping[str, Values], count: int) -> list[Array]:
    """The logarithm of each entry of the `model`'s `prior` block, at `count` points with these `values`."""
    entries = model.prior.external.values()
    return [on_vectors(each.logp, {name: values[name] for name in each.params}, count) for each in entries]
