"""Stopping at start-up when the priors reach outside a model's domain, or outside what CLASS accepts."""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ..conventions import Array, Values
from ..errors import BBNetError, DomainError
from ..inference.consistency import NEGATIVE_N_UR
from ..model.domain import mix_up_hint, outside_error, within
from ..model.spec import FLUIDS
from .internals import relying_on_cobaya, run_components
from .vectors import input_values, prior_block

MAX_MASS_OUTSIDE = 1e-4
# Stratified draws, so that the limit above is four of them.
_DRAWS = 40_000
_SECONDS_FOR_OTHER_THEORIES = 3.0
_CURVES_AT_A_TIME = 4000


class _Draws(NamedTuple):
    """Every input parameter, drawn from the priors."""

    values: dict[str, Values]
    weights: Array
    whose: str  # for messages


def require_priors_inside(model: Any, theory: Any) -> set[str]:
    """Check the `model`'s priors against our `theory`.

    Returns the inputs that could not be checked in time.
    """
    constants = model.parameterization.constant_params()
    priors = dict(zip(model.prior.params, model.prior.pdf, strict=True))
    ranges = dict.fromkeys(FLUIDS, (0.0, 0.0)) | theory.emulator.domain
    if any(hasattr(each, "classy") for each in model.theory.values()):
        ranges["N_ur"] = (0.0, math.inf)
    provided = set(theory.input_params_extra)
    ranges = {
        name: ranges[name]
        for name in ranges
        if name in provided or name in model.parameterization.input_params()
    }
    for name, (low, high) in ranges.items():
        if name in priors:
            prior = priors[name]
            _require_mass_inside(
                name, (low, high), prior.cdf(low) + prior.sf(high), prior.ppf([0.25, 0.75]), "The prior"
            )
        # `cobaya post` puts NaN where it will read a value from the chain.
        elif (
            name in constants
            and name != "N_ur"
            and not math.isnan(constants[name])
            and not within(constants[name], low, high)
        ):
            raise outside_error(name, constants[name], (low, high))
    if not (model.prior.external or theory.history or ranges.keys() - priors.keys() - constants.keys()):
        return set()
    unsure = set()
    with relying_on_cobaya("check the priors"):
        for draws in _draws(model):
            if provided:
                draws, is_whole = _with_provided(model, theory, draws)
                unsure |= set() if is_whole else provided
            for name, bounds in ranges.items():
                values = np.broadcast_to(draws.values[name], draws.weights.shape)
                outside = ~within(values, *bounds) & ~np.isnan(values)
                if outside.any():
                    _require_mass_inside(
                        name, bounds, draws.weights @ outside, np.percentile(values, [25, 75]), draws.whose
                    )
            if theory.history:
                _require_curves_inside(theory, draws)
    return unsure


def _require_mass_inside(
    name: str, bounds: tuple[float, float], outside: float, typical: Array, whose: str
) -> None:
    if outside <= MAX_MASS_OUTSIDE:
        return
    if name == "N_ur":
        raise BBNetError(
            f"{NEGATIVE_N_UR}: {outside:.2%} of it has N_ur < 0, so N_ur cannot follow dNeff that far down. "
            "Raise the prior's minimum or, with three massive neutrinos, fix `N_ur: 0.0044` and let their "
            "number follow: "
            '`deg_ncdm: {value: "lambda dNeff: 3 + dNeff / 1.0132", derived: false}`, with '
            '`m_ncdm: {value: "lambda deg_ncdm: 0.06 / deg_ncdm", derived: false}`.'
        )
    raise DomainError(
        f"{whose} puts {outside:.2%} of its mass outside the model's range of {name}. "
        f"Keep {name} within [{bounds[0]:g}, {bounds[1]:g}]." + mix_up_hint(name, *typical)
    )


def _draws(model: Any) -> Iterator[_Draws]:
    """From the priors in `params`, and then from those times the `prior` block."""
    rng, count = np.random.default_rng(0), _DRAWS if model.prior.pdf else 1
    quantiles = (np.arange(count) + 0.5) / count
    sampled = np.array([rng.permutation(prior.ppf(quantiles)) for prior in model.prior.pdf]).reshape(
        -1, count
    )
    yield _Draws(input_values(model, sampled), np.full(count, 1 / count), "The prior")
    if model.prior.external and model.prior.pdf:
        from ..inference.importance import SamplingError, importance_sample

        def log_block(values: Array) -> Array:
            return np.asarray(
                np.sum(prior_block(model, input_values(model, values), values.shape[1]), axis=0)
            )

        # A block that defeats this is still watched while the chain runs.
        with suppress(SamplingError):
            sample = importance_sample(log_block, model.prior.pdf, _DRAWS // 2, rng)
            yield _Draws(
                input_values(model, sample.values),
                sample.weights / sample.weights.sum(),
                "With the `prior` block, the prior",
            )


def _with_provided(model: Any, theory: Any, draws: _Draws) -> tuple[_Draws, bool]:
    """Add the inputs that other theories compute, to as many `draws` as time allows. True if to all."""
    names = sorted(theory.input_params_extra)
    sources = {model.provider.requirement_providers[name] for name in names}
    for each in sources.union(*(model._dependencies[source] for source in sources)):
        each.initialize_with_provider(model.provider)
    whole = {name: np.broadcast_to(value, draws.weights.shape) for name, value in draws.values.items()}
    order = np.random.default_rng(0).permutation(len(draws.weights))
    deadline, found = time.monotonic() + _SECONDS_FOR_OTHER_THEORIES, []
    for row in order:
        works = run_components(model, sources, {name: float(column[row]) for name, column in whole.items()})
        found.append(model.provider.get_param(names) if works else [math.nan] * len(names))
        if time.monotonic() > deadline:
            break
    rows = order[: len(found)]
    values = {name: column[rows] for name, column in whole.items()} | dict(
        zip(names, np.transpose(found), strict=True)
    )
    weights = draws.weights[rows] / draws.weights[rows].sum()
    return _Draws(values, weights, draws.whose), len(rows) == len(order)


def _require_curves_inside(theory: Any, draws: _Draws) -> None:
    names = theory.get_requirements()
    whole = np.array([np.broadcast_to(draws.values[name], draws.weights.shape) for name in names])
    rows = np.flatnonzero(~np.isnan(whole).any(axis=0))
    if not len(rows):
        return
    outside = []
    for block in np.array_split(rows, 1 + len(rows) // _CURVES_AT_A_TIME):
        arguments = theory.arguments(dict(zip(names, whole[:, block], strict=True)))
        expansion = arguments.pop("expansion")
        (inside,) = theory.emulator.evaluate_anywhere(
            lambda _, __, inside: [inside], (), arguments, expansion, with_responses=False
        )
        outside += list(block[~inside])
    mass = draws.weights[outside].sum()
    if mass > MAX_MASS_OUTSIDE:
        example = dict(zip(names, whole[:, outside[0]].tolist(), strict=True))
        try:
            theory.emulator.predict(**theory.arguments(example))
        except DomainError as error:
            where = ", ".join(f"{name} = {value:.4g}" for name, value in example.items())
            raise DomainError(
                f"{draws.whose} puts {mass:.2%} of its mass on expansion histories that the model cannot "
                f"answer for, such as that of {where}. {error} Narrow the priors."
            ) from None
