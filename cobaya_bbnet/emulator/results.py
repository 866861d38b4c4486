"""The named tuples that an emulator returns."""

from collections import namedtuple
from functools import cache
from typing import Any, NamedTuple

from ..conventions import ABUNDANCES, Values


class Abundances(NamedTuple):
    """Floats, arrays or tensors, like the inputs that gave them.

    A model with fewer outputs gives a tuple of just those, with `YHe` last if it has `Yp`.
    """

    Yp: Values
    """4 n_He / n_b, the nucleon fraction that observers quote."""
    DH: Values
    """Deuterium over hydrogen, by number."""
    He3H: Values
    """Helium-3 and tritium over hydrogen, by number."""
    Li7H: Values
    """Lithium-7 and beryllium-7 over hydrogen, by number."""
    YHe: Values
    """The helium mass fraction, which CAMB and CLASS take."""


@cache
def result_type(outputs: tuple[str, ...]) -> Any:
    """The named tuple of a model with these `outputs`."""
    if outputs == ABUNDANCES:
        return Abundances
    fields = [*outputs, *["YHe"] * ("Yp" in outputs)]
    own: Any = namedtuple("Abundances", fields)  # type: ignore[misc]
    # Pickle cannot find this class by its name.
    own.__reduce__ = lambda self: (_rebuild, (outputs, tuple(self)))  # type: ignore[method-assign, arg-type]
    return own


def _rebuild(outputs: tuple[str, ...], values: tuple[Values, ...]) -> Any:
    return result_type(outputs)(*values)
