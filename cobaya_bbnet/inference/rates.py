"""The nuclear rates as parameters: how their shifts move the abundances, and what the data say of them."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..conventions import Array, Values
from .gaussian import Datum, functions_for

# An abundance is linear in the rates, as the marginalised likelihood has it, down to this fraction of its
# central value. From there it falls exponentially, with the same slope, and so stays positive.
_LINEAR_DOWN_TO = 0.2


def rate_parameters(reactions: Sequence[str]) -> tuple[str, ...]:
    """The names of the parameters that shift `reactions`, in sigmas."""
    return tuple(f"rate_{reaction}" for reaction in reactions)


def _positive(factor: Values) -> Values:
    shortfall = (factor - _LINEAR_DOWN_TO) * (factor < _LINEAR_DOWN_TO)
    return factor - shortfall + _LINEAR_DOWN_TO * (functions_for(factor).exp(shortfall / _LINEAR_DOWN_TO) - 1)


def shifted(abundances: Sequence[Values], responses: Values, shifts: Sequence[Values]) -> list[Values]:
    """The `abundances` with each rate moved by its sigmas in `shifts`.

    `responses` is (..., outputs, rates).
    """
    if all(isinstance(each, float | int) for each in (abundances[0], *shifts)):
        changes = responses.dot(shifts).tolist()
    else:
        outputs = range(responses.shape[-2])
        changes = [sum(responses[..., n, rate] * shift for rate, shift in enumerate(shifts)) for n in outputs]
    return [value * _positive(1 + change) for value, change in zip(abundances, changes, strict=False)]


def draw_abundances(
    central: Array,
    responses: Array,
    data: Sequence[Datum],
    fixed_errors: Mapping[int, float],
    shifts: Array | None,
    rng: np.random.Generator,
) -> Array:
    """For each row of a chain, true abundances drawn from their posterior given that row: (rows, outputs).

    Args:
        central: The abundances at the central rates, (rows, outputs).
        responses: Their relative change per sigma of each rate, (rows, outputs, rates).
        data: The measurements that the chain used.
        fixed_errors: By column, the absolute theory errors that it used in place of the rates'.
        shifts: The rates' shifts (rows, rates), if it sampled them. If not, they are drawn given the data.
        rng: The source of the draws.
    """
    rows, outputs, rates = responses.shape
    # Each abundance's relative change per sigma of each unknown: the rates, then one for each fixed error.
    slopes = np.concatenate([responses, np.zeros((rows, outputs, outputs))], axis=2)
    for column, error in fixed_errors.items():
        slopes[:, column] = 0.0
        slopes[:, column, rates + column] = error / central[:, column]
    if shifts is not None:
        central = central * _positive(1 + (slopes[..., :rates] * shifts[:, None]).sum(-1))
        slopes[..., :rates] = 0.0
    unknowns = rng.standard_normal((rows, rates + outputs, 1))
    if data:
        # Matheron's rule: a draw from the prior, moved by how far it misses data with simulated noise.
        columns, means, below, above = map(np.array, zip(*data, strict=True))
        excess = central[:, columns] - means
        sigmas = np.where(excess > 0, above, below)
        effect = slopes[:, columns] * (central[:, columns] / sigmas)[..., None]
        miss = (excess / sigmas + rng.standard_normal(excess.shape))[..., None] + effect @ unknowns
        transposed = effect.swapaxes(1, 2)
        unknowns -= transposed @ np.linalg.solve(np.eye(len(data)) + effect @ transposed, miss)
    return np.asarray(central * _positive(1 + (slopes @ unknowns)[..., 0]))
