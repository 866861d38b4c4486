"""The likelihood maths, which the Cobaya and MontePython adapters share."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from operator import mul
from typing import Any

import numpy as np

from ..conventions import ABUNDANCES, NEFF_STANDARD, REACTIONS
from ..emulator.emulator import Emulator
from ..errors import BBNetError, require_choice
from ..model.domain import Array
from .measurements import DEFAULT_MEASUREMENTS, checked_error, load_measurements, overlap_warnings

RATE_PARAMETERS = tuple(f"rate_{reaction}" for reaction in REACTIONS)
# A model's error below this fraction of a measurement's moves the posterior less than a chain's noise does.
NEGLIGIBLE_SIGMAS = 0.1
_ONES: Sequence[float] = (1.0,) * len(ABUNDANCES)

# Planck 2018 TT,TE,EE+lowE with N_eff and YHe both free, in the order ombh2, N_eff, YHe.
# docs/measurements.md gives the source of each number.
PLANCK_MEAN = (0.02224, 2.89, 0.2457)
PLANCK_COVARIANCE = (
    (4.9644784e-08, 2.7141701e-05, 7.2152669e-07),
    (2.7141701e-05, 9.4000934e-02, -3.7577239e-03),
    (7.2152669e-07, -3.7577239e-03, 3.2113524e-04),
)
_PLANCK_PRECISION = np.linalg.inv(PLANCK_COVARIANCE).tolist()
_PLANCK_NAMES = re.compile("planck|plik|camspec|hillipop|lollipop", re.IGNORECASE)


def planck_compressed(ombh2: float, dNeff: float, YHe: float) -> float:
    """Minus half of chi^2."""
    x, y, z = ombh2 - PLANCK_MEAN[0], NEFF_STANDARD + dNeff - PLANCK_MEAN[1], YHe - PLANCK_MEAN[2]
    (xx, xy, xz), (_, yy, yz), (_, _, zz) = _PLANCK_PRECISION
    return float(-0.5 * (xx * x * x + yy * y * y + zz * z * z) - xy * x * y - xz * x * z - yz * y * z)


def require_no_other_planck(names: Iterable[str]) -> None:
    for name in filter(_PLANCK_NAMES.search, names):
        raise BBNetError(
            f"The compressed Planck likelihood beside {name} counts Planck's data twice. "
            "Remove the compressed one."
        )


def theory_error_mode(theory_errors: Any) -> str:
    if isinstance(theory_errors, Mapping):
        return "explicit"
    mode = theory_errors.lower() if isinstance(theory_errors, str) else theory_errors
    require_choice("theory_errors", mode, ("rates", "sampled", "none"))
    return str(mode)


class AbundanceLikelihood:
    """Measured abundances against predicted ones.

    `theory_errors` is "rates" (marginalised analytically), "sampled" (the caller passes the rates'
    shifts), "none", or an absolute error for each measured quantity.
    """

    def __init__(self, measurements: Any = DEFAULT_MEASUREMENTS, theory_errors: Any = "rates") -> None:
        self.measurements = load_measurements(measurements)
        self.mode = theory_error_mode(theory_errors)
        self.needs_responses = self.mode in ("rates", "sampled")
        self._rows = [
            (ABUNDANCES.index(m.quantity), m.mean, m.sigma_below, m.sigma_above) for m in self.measurements
        ]
        variances = [0.0] * len(ABUNDANCES)
        if self.mode == "explicit":
            for quantity in theory_errors:
                require_choice("quantity in theory_errors", quantity, ABUNDANCES)
            for quantity, mean in {m.quantity: m.mean for m in self.measurements}.items():
                if quantity not in theory_errors:
                    raise BBNetError(f"theory_errors gives no error for {quantity}. Add one, or 0 for none.")
                error = checked_error(f"The theory error of {quantity}", theory_errors[quantity], mean, True)
                variances[ABUNDANCES.index(quantity)] = error**2
        self._fixed_covariance = np.diag(variances).tolist()

    def check_model(self, emulator: Emulator) -> list[str]:
        """Refuse a model that cannot serve, and return what the user should be warned of."""
        if self.needs_responses and not emulator.has_rate_errors:
            raise BBNetError(
                f"theory_errors is {self.mode}, but this model has no nuclear-rate responses. Train it "
                "with --rates, give errors such as {Yp: 3.0e-4, DH: 6.0e-7}, or write none."
            )
        warnings = overlap_warnings(self.measurements)
        scores = emulator.bundle.manifest["errors"]["all"]["percent"]
        for measurement, (index, mean, *sigmas) in zip(self.measurements, self._rows, strict=True):
            percent = scores[measurement.quantity]["RMSPE"]
            error, allowed_for = mean * percent / 100, math.sqrt(self._fixed_covariance[index][index])
            if error > max(NEGLIGIBLE_SIGMAS * min(sigmas), allowed_for):
                warnings.append(
                    f"The model's own RMS error in {measurement.quantity} is {percent:g} %, or "
                    f"{error / min(sigmas):.2g} sigma of {measurement.name}, and will bias the posterior. "
                    "Retrain it on more runs with the precise recipe, or cover it in theory_errors."
                )
        return warnings

    def log_likelihood(
        self, abundances: Sequence[float], responses: Array | None = None, rate_shifts: Sequence[float] = ()
    ) -> float:
        """Normalised so that, without theory errors, it is minus half of chi^2."""
        covariance, units = self._fixed_covariance, _ONES
        if self.needs_responses:
            assert responses is not None
            if self.mode == "rates":
                covariance, units = responses.dot(responses.T).tolist(), abundances
            else:
                abundances = ((1 + responses.dot(rate_shifts)) * abundances[:4]).tolist()
        # In units of each measurement's sigma, the total covariance is 1 plus the theory's part.
        # This is its Cholesky factorisation, which at this size is far quicker in floats than in NumPy.
        chi2, determinant = 0.0, 1.0
        earlier: list[tuple[int, float, list[float], float, float]] = []
        for index, mean, below, above in self._rows:
            excess = abundances[index] - mean
            sigma = above if excess > 0 else below
            scale, pull, row = units[index] / sigma, excess / sigma, covariance[index]
            variance = 1.0 + row[index] * scale * scale
            factors: list[float] = []
            for other, other_scale, other_factors, other_root, other_pull in earlier:
                shared = sum(map(mul, factors, other_factors)) if factors else 0.0
                factor = (row[other] * scale * other_scale - shared) / other_root
                factors.append(factor)
                variance -= factor * factor
                pull -= factor * other_pull
            root = math.sqrt(variance)
            pull /= root
            earlier.append((index, scale, factors, root, pull))
            chi2 += pull * pull
            determinant *= variance
        return -0.5 * (chi2 + math.log(determinant))
