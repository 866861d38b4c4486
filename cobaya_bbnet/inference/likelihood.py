"""The likelihood of measured abundances, which every sampler and report uses."""

import math
import os
from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from ..conventions import ABUNDANCES, Values
from ..emulator import DEFAULT_MODEL, Emulator
from ..emulator.arguments import PLAIN_NUMBERS
from ..errors import BBNetError, DomainError, NotANumberError, require_choice
from ..model.expansion import Expansion
from . import gaussian
from .measurements import (
    DEFAULT_MEASUREMENTS,
    Measurement,
    as_entries,
    checked_error,
    load_measurements,
    overlap_warnings,
)
from .planck import planck_compressed
from .rates import rate_parameters, shifted

# A model's error below this fraction of a measurement's moves the posterior less than a chain's noise does.
NEGLIGIBLE_SIGMAS = 0.1


def theory_error_mode(theory_errors: Any) -> str:
    """Which kind of `theory_errors` a user gave: rates, sampled, none or explicit."""
    if isinstance(theory_errors, Mapping):
        return "explicit"
    mode = theory_errors.lower() if isinstance(theory_errors, str) else theory_errors
    require_choice("theory_errors", mode, ("rates", "sampled", "none"))
    return str(mode)


class AbundanceLikelihood:
    """Measured abundances against a model's. Call it as you would `Emulator.predict`, for ln L.

    Without theory errors, ln L is minus half of chi^2.

    Args:
        model: A shipped model's name, a folder from `bbnet train`, or an `Emulator`. With None, the
            abundances come from elsewhere, through `of_abundances`.
        measurements: Names of shipped measurements, or dictionaries of `quantity`, `mean` and `sigma`.
        theory_errors: "rates" marginalises over the nuclear rates. "sampled" takes their shifts in sigmas
            as keywords `rate_*`, whose unit-normal priors are the caller's to add. "none" has no theory
            error, and a dictionary gives an absolute one for each measured quantity.
        planck: Whether to add Planck 2018, compressed to a Gaussian in ombh2, N_eff and YHe.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | Emulator | None = DEFAULT_MODEL,
        measurements: Any = DEFAULT_MEASUREMENTS,
        theory_errors: Any = "rates",
        *,
        planck: bool = False,
    ) -> None:
        self.emulator = model if model is None or isinstance(model, Emulator) else Emulator.load(model)
        self.measurements, self.mode = load_measurements(measurements), theory_error_mode(theory_errors)
        self.entries = as_entries(measurements)
        self.needs_responses, self._with_planck = self.mode in ("rates", "sampled"), planck
        quantities = list(dict.fromkeys(each.quantity for each in self.measurements))
        self.outputs = self.emulator.outputs if self.emulator else tuple(quantities)
        self._require_fitting_model(quantities)
        reactions = self.emulator.reactions if self.emulator and self.mode == "sampled" else ()
        self.rate_parameters = rate_parameters(reactions)
        self.fixed_errors = _fixed_errors(theory_errors, self.measurements) if self.mode == "explicit" else {}
        self._fixed_covariance = np.diag(
            [self.fixed_errors.get(name, 0.0) ** 2 for name in self.outputs]
        ).tolist()
        self._ones = [1.0] * len(self.outputs)
        self.data = [
            gaussian.Datum(self.outputs.index(m.quantity), m.mean, m.sigma_below, m.sigma_above)
            for m in self.measurements
        ]
        self._asymmetric_last = sorted(self.data, key=lambda datum: datum.sigma_below != datum.sigma_above)

    def __call__(self, /, *args: Values, expansion: Expansion | None = None, **kwargs: Values) -> Values:
        """ln L, which is -inf outside the model's domain. The arguments are those of `Emulator.predict`."""
        emulator, shifts = self._model(), [kwargs.pop(name, 0.0) for name in self.rate_parameters]
        cosmology = []
        if self._with_planck:
            given = dict(zip(emulator.inputs, args, strict=False)) | kwargs
            cosmology = [given.get("ombh2", math.nan), given.get("dNeff", 0.0)]

        def finish(abundances: Any, responses: Values, inside: Values, *extras: Values) -> list[Values]:
            total = self.of_abundances(abundances, responses, extras[: len(shifts)])
            if cosmology:
                total = total + planck_compressed(extras[-2], extras[-1], abundances.YHe)
            if inside is not True:
                total[~inside] = -math.inf
            return [total]

        extras = [*shifts, *cosmology]
        if expansion is None and PLAIN_NUMBERS.issuperset(map(type, [*args, *kwargs.values(), *shifts])):
            try:
                return float(finish(*self.predict(*args, **kwargs), True, *extras)[0])
            except NotANumberError:
                raise
            except DomainError:
                return -math.inf
        return emulator.evaluate_anywhere(
            finish, args, kwargs, expansion, with_responses=self.needs_responses, extras=extras
        )[0]

    def pulls(self, /, *args: Values, **kwargs: Values) -> dict[str, Values]:
        """For each measurement, the prediction's excess over it, in sigmas of its own and the theory's error.

        The arguments are those of `Emulator.predict`, and a point outside the domain raises `DomainError`.
        """
        shifts = [kwargs.pop(name, 0.0) for name in self.rate_parameters]
        return self.pulls_of_abundances(*self.predict(*args, **kwargs), shifts)

    def predict(self, /, *args: Values, **kwargs: Values) -> tuple[Any, Values]:
        """The model's abundances and, if this likelihood needs them, their responses to the rates."""
        if self.needs_responses:
            return self._model().predict_with_responses(*args, **kwargs)
        return self._model().predict(*args, **kwargs), None

    def of_abundances(
        self, abundances: Sequence[Values], responses: Values = None, shifts: Sequence[Values] = ()
    ) -> Values:
        """ln L of `abundances`, in the order of `outputs`, with their `responses` and the rates' `shifts`."""
        return gaussian.log_likelihood(self._asymmetric_last, *self._theory(abundances, responses, shifts))[0]

    def chi2_of_abundances(
        self, abundances: Sequence[Values], responses: Values = None, shifts: Sequence[Values] = ()
    ) -> Values:
        """The chi^2 of the residuals: `of_abundances` without its determinant, so zero for a perfect fit."""
        return gaussian.log_likelihood(self._asymmetric_last, *self._theory(abundances, responses, shifts))[1]

    def pulls_of_abundances(
        self, abundances: Sequence[Values], responses: Values = None, shifts: Sequence[Values] = ()
    ) -> dict[str, Values]:
        """`pulls`, with the arguments of `of_abundances`."""
        predicted, covariance, units = self._theory(abundances, responses, shifts)
        pulls = {}
        for measurement, (column, mean, below, above) in zip(self.measurements, self.data, strict=True):
            excess = predicted[column] - mean
            variance = below**2 + (excess > 0) * (0 * excess + above**2 - below**2)  # the side it falls on
            pulls[measurement.name] = (
                excess / (variance + covariance[column][column] * units[column] ** 2) ** 0.5
            )
        return pulls

    def warnings(self) -> list[str]:
        """What a user should be told before trusting a posterior."""
        warnings = overlap_warnings(self.measurements)
        errors = self.emulator.bundle.manifest["errors"] if self.emulator else {}
        scores = [errors[key]["percent"] for key in ("all", "between") if key in errors]
        for name, quantity, mean, *sigmas, _ in self.measurements:
            percent = max((each[quantity]["RMSPE"] for each in scores), default=0.0)
            error, sigma = mean * percent / 100, min(sigmas)
            if error > max(NEGLIGIBLE_SIGMAS * sigma, self.fixed_errors.get(quantity, 0.0)):
                warnings.append(
                    f"The model's own RMS error in {quantity} is {percent:g} %, or {error / sigma:.2g} "
                    f"sigma of {name}, and will bias the posterior. Retrain it on more runs with the "
                    "precise recipe, or cover it in theory_errors."
                )
        return warnings

    def _theory(
        self, abundances: Sequence[Values], responses: Values, shifts: Sequence[Values]
    ) -> tuple[Sequence[Values], Sequence[Sequence[Values]], Sequence[Values]]:
        """The predictions, and their covariance in some units, as `gaussian.log_likelihood` takes them."""
        if self.mode == "sampled":
            return shifted(abundances, responses, shifts), self._fixed_covariance, self._ones
        if self.mode != "rates":
            return abundances, self._fixed_covariance, self._ones
        if type(abundances[0]) is float:
            return abundances, responses.dot(responses.T).tolist(), abundances
        covariance: list[list[Values]] = [[None] * len(self.outputs) for _ in self.outputs]
        for i, j in combinations_with_replacement({datum.column for datum in self.data}, 2):
            covariance[i][j] = covariance[j][i] = (responses[..., i, :] * responses[..., j, :]).sum(-1)
        return abundances, covariance, abundances

    def _model(self) -> Emulator:
        if self.emulator is None:
            raise BBNetError("This likelihood has no model. Give it one, or call `of_abundances`.")
        return self.emulator

    def _require_fitting_model(self, quantities: list[str]) -> None:
        missing = [name for name in quantities + ["Yp"] * self._with_planck if name not in self.outputs]
        if missing:
            raise BBNetError(
                f"This model gives {', '.join(self.outputs)}, and not {missing[0]}. List only measurements "
                "of those."
            )
        if self._with_planck and "ombh2" not in self._model().inputs:
            raise BBNetError("Compressed Planck needs ombh2, which this model does not take.")
        if self.needs_responses and not (self.emulator and self.emulator.has_rate_errors):
            cure = (
                "this model has no nuclear-rate responses. Train it with --rates,"
                if self.emulator
                else "only our own theories give the responses to the rates. Use cobaya_bbnet.BBNet,"
            )
            raise BBNetError(
                f"theory_errors is {self.mode}, but {cure} give errors such as {{Yp: 3.0e-4, DH: 6.0e-7}}, "
                "or write none."
            )


def _fixed_errors(given: Mapping[str, Any], measurements: Sequence[Measurement]) -> dict[str, float]:
    for quantity in given:
        require_choice("quantity in theory_errors", quantity, ABUNDANCES)
    errors = {}
    for _, quantity, mean, *_ in measurements:
        if quantity not in given:
            raise BBNetError(f"theory_errors gives no error for {quantity}. Add one, or 0 for none.")
        errors[quantity] = checked_error(
            f"The theory error of {quantity}", given[quantity], mean, allow_zero=True
        )
    return errors
