"""The posterior of a BBN-only Cobaya model, on many points at once."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from cobaya.conventions import get_chi2_name
from cobaya.likelihood import AbsorbUnusedParamsLikelihood

from ..conventions import Array, Values
from ..inference.importance import SamplingError
from ..inference.vectors import on_vectors, with_functions
from .likelihoods import BBNLikelihood, PlanckCompressed
from .theory import BBNet
from .vectors import input_values, prior_block

_POINTS_AT_A_TIME = 8192
_MOST_CUT = 1e-3
_AGREEMENT = 1e-6  # in ln P


class _Terms(NamedTuple):
    values: dict[str, Values]  # the inputs and the theory's outputs
    log_priors: list[Array]  # of the `prior` block
    log_likelihoods: list[Array]
    is_cut: Array  # allowed by the `prior` block, but outside the model's domain


class BatchPosterior:
    """For a Cobaya `model` whose only theory is BBNet. Points are arrays (sampled parameters, n)."""

    def __init__(self, model: Any) -> None:
        self._model, theories = model, list(model.theory.values())
        others = [str(each) for each in theories if type(each) is not BBNet]
        if others or len(theories) != 1:
            raise SamplingError(
                f"Only BBNet can be run in batches, and this input has {', '.join(others) or 'no BBNet'}."
            )
        self._theory = theories[0]
        for name, likelihood in model.likelihood.items():
            is_ours = isinstance(likelihood, BBNLikelihood | PlanckCompressed)
            if not is_ours and (likelihood.output_params or "BBN" in (likelihood.get_requirements() or ())):
                raise SamplingError(
                    f"The likelihood {name} does more than take parameters, so it cannot be batched."
                )

    def log_likelihood(self, sampled: Array) -> Array:
        """ln L plus the `prior` block: all of the posterior but the priors in `params`."""
        terms = map(self._terms, _blocks(sampled))
        return np.concatenate([np.sum([*each.log_priors, *each.log_likelihoods], axis=0) for each in terms])

    def columns(self, sampled: Array) -> dict[str, Array]:
        """Every column of a Cobaya chain but its weights, by name."""
        blocks = list(map(self._columns, _blocks(sampled)))
        return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}

    def cut_by_the_domain(self, sampled: Array) -> dict[str, float] | None:
        """If over a thousandth of these points lie outside the model's domain, the inputs of one."""
        terms = self._terms(sampled)
        if terms.is_cut.mean() <= _MOST_CUT:
            return None
        row, inputs = terms.is_cut.argmax(), self._theory.get_requirements()
        return {name: float(np.broadcast_to(terms.values[name], sampled.shape[1])[row]) for name in inputs}

    def require_agreement(self, columns: dict[str, Array], rows: list[int]) -> None:
        """Raise `SamplingError` unless Cobaya itself gives the same `columns` at these `rows`."""
        model = self._model
        for row in rows:
            theirs = model.logposterior([columns[name][row] for name in model.prior.params])
            expected = dict(zip(model.derived_params, theirs.derived, strict=False)) | {
                "minuslogpost": -theirs.logpost
            }
            for name, value in expected.items():
                floor = _AGREEMENT if name.startswith(("minuslogpost", "chi2")) else 0.0
                if not np.isclose(columns[name][row], value, _AGREEMENT, floor, equal_nan=True):
                    raise SamplingError(
                        f"In a batch {name} is {columns[name][row]:.9g}, where Cobaya has {value:.9g}."
                    )

    def _terms(self, sampled: Array) -> _Terms:
        model, theory, count = self._model, self._theory, sampled.shape[1]
        values = input_values(model, sampled)
        log_priors = prior_block(model, values, count)
        allowed = np.sum(log_priors, axis=0) > -math.inf
        if log_priors and not allowed.all():
            # Cobaya calls nothing else where a prior is zero, and users' functions rely on that.
            found = np.full((len(model.likelihood), count), -math.inf)
            is_cut = np.zeros(count)
            if allowed.any():
                _, _, found[:, allowed], is_cut[allowed] = self._terms(sampled[:, allowed])
            return _Terms(values, log_priors, list(found), is_cut)

        arguments = theory.arguments(values)
        expansion, first = arguments.pop("expansion", None), theory.emulator.inputs[0]
        arguments[first] = np.broadcast_to(arguments[first], count)  # in case BBN has no sampled input
        inside, responses, *abundances = theory.emulator.evaluate_anywhere(
            lambda found, responses, inside: [inside, inside if responses is None else responses, *found],
            (),
            arguments,
            expansion,
            with_responses=theory.with_responses,
        )
        values |= theory.derived(abundances)
        log_likelihoods = []
        for likelihood in model.likelihood.values():
            if isinstance(likelihood, BBNLikelihood | PlanckCompressed):
                own = likelihood.log_likelihood(abundances, responses, values)
            elif isinstance(likelihood, AbsorbUnusedParamsLikelihood):
                own = 0.0
            else:
                own = on_vectors(partial(self._other_likelihood, likelihood), values, count)
            log_likelihoods.append(np.where(inside, own, -math.inf))
        return _Terms(values, log_priors, log_likelihoods, 1.0 - inside)

    def _other_likelihood(self, likelihood: Any, /, **values: Values) -> Values:
        self._model.provider.set_current_input_params(values)
        state: dict[str, Any] = {"derived": None}
        own = {name: values[name] for name in (*likelihood.input_params, *likelihood.input_params_extra)}
        if hasattr(likelihood, "external_function") and isinstance(
            next(iter(own.values()), None), np.ndarray
        ):
            # Its wrapper would take a vector for a pair of ln L and derived parameters.
            arguments = {name: value for name, value in own.items() if name in likelihood._args}
            return likelihood.external_function(
                **arguments, **({"_self": likelihood} if likelihood._uses_self_arg else {})
            )
        return -math.inf if likelihood.calculate(state, False, **own) is False else state["logp"]

    def _columns(self, sampled: Array) -> dict[str, Array]:
        model, count = self._model, sampled.shape[1]
        values, log_priors, log_likelihoods, _ = self._terms(sampled)
        for name, members in model._chi2_names:
            values[name] = -2 * sum(log_likelihoods[n] for n in members)
        values = with_functions(model.parameterization._wrapped_derived_funcs, values, count)
        log_priors = [
            np.sum([prior.logpdf(row) for prior, row in zip(model.prior.pdf, sampled, strict=True)], axis=0),
            *log_priors,
        ]
        values |= {
            f"minuslogprior__{name}": -each for name, each in zip(model.prior, log_priors, strict=True)
        }
        values |= {
            get_chi2_name(name): -2 * each
            for name, each in zip(model.likelihood, log_likelihoods, strict=True)
        }
        values |= {"minuslogprior": -sum(log_priors), "chi2": -2 * sum(log_likelihoods)}
        values["minuslogpost"] = values["minuslogprior"] + values["chi2"] / 2
        return {name: np.broadcast_to(value, count) for name, value in values.items()}


def _blocks(sampled: Array) -> list[Array]:
    return np.array_split(sampled, 1 + sampled.shape[1] // _POINTS_AT_A_TIME, axis=1)
