"""Stopping at start-up when the priors reach outside a model's domain."""

import math
from typing import Any

import numpy as np

from ..errors import DomainError
from ..model.domain import Array, Domain, mix_up_hint, outside_error

MAX_MASS_OUTSIDE = 1e-4
# Stratified draws, so that the limit above is four of them.
_DRAWS = 40_000


def require_priors_inside(model: Any, domain: Domain) -> None:
    parameterization = model.parameterization
    constants = parameterization.constant_params()
    priors = dict(zip(model.prior.params, model.prior.pdf, strict=True))
    functions = [
        name for name in domain if parameterization.input_dependencies.get(name) and name not in constants
    ]
    draws = _draw_functions(parameterization, priors, functions) if functions else {}
    for name, (low, high) in domain.items():
        if name in priors:
            outside, typical = priors[name].cdf(low) + priors[name].sf(high), priors[name].median()
        elif name in draws:
            outside, typical = np.mean((draws[name] < low) | (draws[name] > high)), np.median(draws[name])
        else:
            # `cobaya post` puts NaN where it will read a value from the chain.
            if name in constants and not math.isnan(constants[name]) and not low <= constants[name] <= high:
                raise outside_error(name, constants[name], (low, high))
            continue
        if outside > MAX_MASS_OUTSIDE:
            raise DomainError(
                f"The prior puts {outside:.2%} of its mass outside the model's range of {name}. "
                f"Keep {name} within [{low:g}, {high:g}]." + mix_up_hint(name, typical)
            )


def _draw_functions(parameterization: Any, priors: dict[str, Any], names: list[str]) -> dict[str, Array]:
    """Values that parameters defined by functions take under the priors."""
    rng = np.random.default_rng(0)
    quantiles = (np.arange(_DRAWS) + 0.5) / _DRAWS
    needed = {source for name in names for source in parameterization.input_dependencies[name]}
    columns = [
        rng.permutation(prior.ppf(quantiles)) if name in needed else np.full(_DRAWS, prior.median())
        for name, prior in priors.items()
    ]
    inputs = map(parameterization.to_input, np.reshape(columns, (-1, _DRAWS)).T.tolist())
    return dict(zip(names, np.array([[point[name] for name in names] for point in inputs]).T, strict=True))
