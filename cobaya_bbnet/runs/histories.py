"""Expansion histories to train and to test on. Each family draws a function for H / H_standard."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from ..conventions import Array
from ..model.curves import Curves
from ..model.domain import WIDE_DOMAIN
from ..model.expansion import FASTEST, SLOWEST, CurveDomain, new_limits
from ..solvers.primat import FINE_GRID

History = Callable[[Curves], Array]

# Training curves reach this fraction past the domain's limits, so that its edge is not extrapolated.
_MARGIN = 0.1
_COLD, _HOT = np.log([0.008, 4.0])  # MeV; features lie where BBN can feel them


def _fluids(rng: Generator) -> History:
    dNeff = rng.uniform(*WIDE_DOMAIN["dNeff"]) * rng.choice([0, 0.3, 1, 1])
    kappa10 = WIDE_DOMAIN["kappa10"][1] * rng.random() ** 1.5 * rng.choice([0, 1, 1])
    return lambda curves: curves.fluids(dNeff, kappa10)


def _newton(rng: Generator) -> History:
    factor = np.exp(rng.uniform(np.log(SLOWEST), np.log(FASTEST)))
    return lambda curves: np.full_like(curves.log_T, factor)


def _power_law(rng: Generator) -> History:
    """H itself as a power of T, or a further density that is one."""
    tilt, index, share = (
        rng.uniform(-0.08, 0.08),
        rng.uniform(-0.6, 2.2),
        rng.uniform(-0.2, 2.0) * rng.random(),
    )
    pivot = rng.uniform(_COLD, _HOT)
    if rng.random() < 0.3:
        return lambda curves: np.exp(tilt * (curves.log_T - pivot))
    return lambda curves: np.sqrt(np.maximum(1 + share * curves.background.T**index, 0.01))


def _early_dark_energy(rng: Generator) -> History:
    """A density that is constant, and then dilutes with an equation of state from 1/3 to 1."""
    turn, share, power = rng.uniform(_COLD, _HOT), 1.25 * rng.random() ** 1.5, rng.choice([4, 4.5, 6, 6])

    def history(curves: Curves) -> Array:
        _, a, rho, _ = curves.background
        a_turn, rho_turn = (np.exp(np.interp(turn, curves.log_T, np.log(each))) for each in (a, rho))
        return np.asarray(np.sqrt(1 + share * rho_turn / rho * 2 / (1 + (a / a_turn) ** power)))

    return history


def _step(rng: Generator, height: float | None = None, width: float = 0.15) -> History:
    centre, side = rng.uniform(_COLD, _HOT), rng.choice([-1, 1])
    rise = rng.choice([-0.2, 0.2]) if height is None else height
    return lambda curves: 1 + rise / 2 * (1 + np.tanh(side * (curves.log_T - centre) / width))


def _any_step(rng: Generator) -> History:
    return _step(rng, rng.uniform(-0.35, 0.55), np.exp(rng.uniform(np.log(0.06), 0)))


def _random_field(rng: Generator, length: float) -> History:
    """A Gaussian process of unit variance, with a correlation `length` in ln T."""
    waves, phases = rng.normal(size=(40, 1)) / length, rng.uniform(0, 2 * np.pi, (40, 1))
    return lambda curves: np.cos(waves * curves.log_T + phases).sum(axis=0) / np.sqrt(20)


def _wiggles(rng: Generator) -> History:
    length = np.exp(rng.uniform(np.log(0.15), np.log(6)))
    field, size = _random_field(rng, length), min(0.3, 0.45 * length) * rng.random()
    return lambda curves: np.exp(size * field(curves))


def _ripples(rng: Generator) -> History:
    """Fine structure everywhere, up to the limit of roughness."""
    field, size = _random_field(rng, np.exp(rng.uniform(np.log(0.1), np.log(0.5)))), rng.uniform(0.01, 0.09)
    return lambda curves: np.exp(size * field(curves))


def _oscillation(rng: Generator) -> History:
    """A wave packet, from a single bump to a wave over the whole range."""
    wave, width = np.exp(rng.uniform(np.log([1, 0.15]), np.log([25, 8])))
    size, centre, phase = (
        min(0.45, 1.2 / wave) * rng.random(),
        rng.uniform(_COLD, _HOT),
        rng.uniform(0, 2 * np.pi),
    )
    return lambda curves: np.exp(
        size * np.cos(wave * curves.log_T + phase) * np.exp(-0.5 * ((curves.log_T - centre) / width) ** 2)
    )


def _across_the_band(rng: Generator) -> History:
    """A curve that wanders from one edge of the band to the other, and lingers at both."""
    field = _random_field(rng, np.exp(rng.uniform(np.log(0.6), np.log(5))))
    kappa10 = WIDE_DOMAIN["kappa10"][1] * rng.choice([0, 1])

    def history(curves: Curves) -> Array:
        low, high = np.log(SLOWEST), np.log(FASTEST**2 + kappa10 * curves.stiff) / 2
        return np.asarray(np.exp(low + (high - low) * (1 + 1.04 * np.tanh(1.2 * field(curves))) / 2))

    return history


def _mixture(rng: Generator) -> History:
    """Up to three families, often times the fluids, and often times ripples."""
    kinds = [_newton, _power_law, _early_dark_energy, _any_step, _wiggles, _oscillation, _across_the_band]
    chosen = rng.choice(len(kinds), rng.choice([0, 1, 2, 3], p=[0.05, 0.4, 0.35, 0.2]))
    parts = [kinds[n](rng) for n in chosen] + [_fluids(rng)] * int(not len(chosen) or rng.random() < 0.5)
    parts += [_ripples(rng)] * int(rng.random() < 0.55)
    return lambda curves: np.prod([part(curves) for part in parts], axis=0)


# `faces` is for training. The others are for tests, and go to the solver as they are, not as splines.
FAMILIES: dict[str, list[Callable[[Generator], History]]] = {
    "faces": [_mixture],
    "smooth": [_fluids, _newton, _power_law],
    "sharp": [_early_dark_energy, _step],
    "rough": [_mixture],
}


def with_histories(
    points: list[dict[str, Any]], curves: Curves, seed: int, spacing: str
) -> list[dict[str, Any]]:
    """`points` for the extended solver, each with a history in the domain from the families of `spacing`."""
    domain, fine = CurveDomain(curves, new_limits(curves)), curves.on_grid(FINE_GRID)
    is_training, families = spacing == "faces", FAMILIES[spacing]
    for index, point in enumerate(points):
        rng = np.random.default_rng([seed, index])
        while True:
            history = families[index % len(families)](rng)
            coefficients, measures = domain.measure(history(curves))
            if domain.inside(measures, _MARGIN * is_training):
                break
        # A run with xi_e costs three, and each new value ten. So some have none, and the rest share values.
        point["xi_e"] = round(point["xi_e"] * 200) / 200 if index % 5 < (2 if is_training else 4) else 0.0
        digits = 5 if is_training else 9
        point |= {
            name: float(f"{value:.{digits}g}") for name, value in zip(curves.names, coefficients, strict=True)
        }
        if not is_training:
            point["expansion"] = history(fine)
    return points
