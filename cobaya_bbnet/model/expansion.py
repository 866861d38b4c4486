"""Which expansion histories a model answers for.

Training cannot fill a box of 32 coefficients, so the domain is stated on the curve H / H_standard itself:

- it stays inside a band;
- it has no more *detail* than the splines and the grid of temperatures resolve;
- it has no more *roughness*, measured from a much smoother spline, than the training curves had.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..conventions import Array, Values
from ..errors import DomainError
from .curves import Background, Curves, least_squares_map, spline_basis
from .domain import WIDE_DOMAIN, within

# From the standard history to the factor on the Hubble rate at each of its temperatures.
Expansion = Callable[[Background], Values]

SLOWEST, FASTEST = 0.67, 1.5
_SMOOTH_KNOTS = 11
_ROUGHNESS = 0.11
# The detail allowed, against T in MeV. It is least near 60 keV, where D/H is most sensitive, and dips where
# the neutrons freeze out. By the solver's response to each temperature, detail at these limits, or a jump of
# twice them between two temperatures, costs under 0.1 % in Yp and 0.25 % in D/H.
_DETAIL = {
    0.001: 0.09,
    0.01: 0.07,
    0.03: 0.028,
    0.045: 0.014,
    0.08: 0.014,
    0.2: 0.038,
    0.5: 0.032,
    0.9: 0.032,
    2: 0.052,
    10: 0.09,
}


def new_limits(curves: Curves) -> dict[str, Any]:
    """The limits of a new model on `curves`, as its manifest stores them."""
    highest = np.sqrt(FASTEST**2 + WIDE_DOMAIN["kappa10"][1] * curves.stiff)
    detail = np.interp(curves.log_T, np.log(list(_DETAIL)), list(_DETAIL.values()))
    return {
        "lowest": SLOWEST,
        "highest": highest.round(6).tolist(),
        "detail": detail.round(4).tolist(),
        "smooth_knots": _SMOOTH_KNOTS,
        "roughness": _ROUGHNESS,
    }


class _Limit(NamedTuple):
    """Bounds on one measure of a curve, at each of some temperatures."""

    log_T: Array
    low: Array
    high: Array
    complaint: Callable[[float, float, float], str]  # from a value and its bounds


def _too_large(value: float, low: float, high: float) -> str:
    return f"H is {value:.4g} times the standard, outside the model's range there, {low:.4g} to {high:.4g}"


def _too_sharp(over_spline: float, _: float, high: float) -> str:
    detail, limit = abs(over_spline - 1), high - 1
    return f"H is too rough: {detail:.1%} of it is too fine to resolve, over the limit of {limit:.1%}"


def _too_rough(value: float, _: float, high: float) -> str:
    return f"H is too rough: it strays {abs(value):.1%} from a smooth curve, over the limit of {high:.1%}"


class CurveDomain:
    """The histories that `limits` allow on `curves`. See `new_limits` for the keys."""

    def __init__(self, curves: Curves, limits: Mapping[str, Any]) -> None:
        self.curves, self.limits = curves, dict(limits)
        log_T, centres = curves.log_T, curves.centres
        highest, detail = np.array(limits["highest"]), np.array(limits["detail"])
        roughness = np.full(len(centres), limits["roughness"])
        self._limits = (
            _Limit(log_T, np.full(len(log_T), limits["lowest"]), highest, _too_large),
            _Limit(log_T, 1 - detail, 1 + detail, _too_sharp),
            _Limit(centres, -roughness, roughness, _too_rough),
        )
        self._low = np.concatenate([limit.low for limit in self._limits])
        self._high = np.concatenate([limit.high for limit in self._limits])
        knots = np.linspace(log_T[0], log_T[-1], limits["smooth_knots"])
        smoothed = spline_basis(knots, centres) @ least_squares_map(spline_basis(knots, log_T), log_T)
        # From the logarithms of the coefficients to their curve's distance from a smooth one.
        self._stray = (spline_basis(curves.knots, centres) - smoothed @ curves.basis).T.copy()
        self._fit, self._basis = curves.fit.T.copy(), curves.basis.T.copy()

    def measure(self, factor: Array) -> tuple[Array, Array]:
        """The coefficients of curves H / H_standard (..., temperatures), and all that is limited in them."""
        coefficients = np.reciprocal(factor).dot(self._fit)
        over_spline = coefficients.dot(self._basis) * factor
        # Only a curve that the other limits refuse has a negative coefficient.
        roughness = np.log(np.abs(coefficients)).dot(self._stray)
        return coefficients, np.concatenate([factor, over_spline, roughness], axis=-1)

    def inside(self, measures: Array, margin: float = 0.0) -> Values:
        """Which curves, by their `measures`, are in the domain widened by the fraction `margin`."""
        slack = margin * np.minimum(self._high - self._low, 1.0) / 2 if margin else 0.0
        return within(measures, self._low - slack, self._high + slack).all(axis=-1)

    def require_inside(self, measures: Array) -> None:
        """Raise `DomainError`, with the temperature and the limit, unless every curve is in the domain."""
        # Looking for a zero byte is far quicker than all().
        if 0 not in (self._low <= measures).tobytes() + (measures <= self._high).tobytes():
            return
        rows = measures.reshape(-1, len(self._low))
        row = rows[self.inside(rows).argmin()]
        for log_T, low, high, complaint in self._limits:
            values, row = np.split(row, [len(log_T)])
            excess = np.maximum(low - values, values - high) / (high - low)
            at = excess.argmax()
            if not excess[at] <= 0:
                cause = complaint(values[at], low[at], high[at])
                raise DomainError(f"At T = {np.exp(log_T[at]):.3g} MeV, {cause}.")
