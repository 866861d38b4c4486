"""An `expansion` whose further arguments are a sampler's parameters."""

import hashlib
import inspect
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

import numpy as np
import scipy

from ..conventions import Values
from ..errors import BBNetError, NotANumberError
from ..model.curves import Background
from ..model.expansion import Expansion
from .emulator import Emulator

# What the text of a function may use, as in Cobaya's own.
_NAMES = {"np": np, "numpy": np, "scipy": scipy, "import_module": import_module}


class ParametrisedExpansion:
    """A `function` of the standard history and of parameters, or its text, for the model `emulator`.

    Attributes:
        required: The names of its further arguments that have no default.
        optional: The names of those that have one.
    """

    def __init__(self, function: str | Callable[..., Values], emulator: Emulator) -> None:
        if emulator.background is None:
            raise BBNetError("This model takes no `expansion`. Use primat_extended or nacre2_extended.")
        self._background, self._text = emulator.background, function if isinstance(function, str) else ""
        try:
            self._function: Any = eval(function, dict(_NAMES)) if isinstance(function, str) else function
            _, *arguments = inspect.signature(self._function).parameters.values()
        except Exception as error:
            raise BBNetError(
                f'expansion must be a function such as "lambda bg, G: G**0.5", '
                f"not {function!r:.200}: {error}."
            ) from None
        if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in arguments):
            raise BBNetError("expansion must name each of its parameters, with no * or ** argument.")
        self.required = tuple(each.name for each in arguments if each.default is each.empty)
        self.optional = tuple(each.name for each in arguments if each.default is not each.empty)
        self._names = (*self.required, *self.optional)

    def at(self, values: Mapping[str, Values]) -> Expansion:
        """The expansion at the parameters' `values`: floats, or equally long vectors for a batch."""
        own = {name: values[name] for name in self._names if name in values}
        if any(isinstance(value, np.ndarray) for value in own.values()):
            return lambda background: self._on_batch(background, own)
        return lambda background: self._call(background, own)

    def checksum(self) -> str:
        """What a chain records, so that it cannot resume on another function.

        An imported one is judged by its values.
        """
        digest = hashlib.sha256("".join(self._text.split()).encode())
        for size in (0.03, 0.7, 1.3):
            values = {name: size * (1 + 0.1 * n) for n, name in enumerate(self.required)}
            try:
                with np.errstate(all="ignore"):
                    sample = np.ravel(self._call(self._background, values))[::7]
                digest.update(" ".join(f"{value:.6g}" for value in sample).encode())
            except (BBNetError, TypeError):
                continue  # these values are arbitrary, and the function need not take them
        return digest.hexdigest()

    def _call(self, background: Background, values: Mapping[str, Values]) -> Values:
        try:
            return self._function(background, **values)
        except Exception as error:
            raise NotANumberError(f"expansion failed at {dict(values)!s:.200}: {error!r}.") from None

    def _on_batch(self, background: Background, values: Mapping[str, Values]) -> Values:
        """One row for each point. A function that was written for floats is called on each in turn."""
        columns = dict(zip(values, np.broadcast_arrays(*values.values()), strict=True))
        shape = len(next(iter(columns.values()))), len(background.T)

        def row(n: int) -> Values:
            one = self._call(background, {name: float(column[n]) for name, column in columns.items()})
            try:
                return np.broadcast_to(one, shape[1])
            except ValueError:
                return one  # the emulator names the wrong shape

        try:
            together = np.broadcast_to(
                self._call(background, {name: c[:, None] for name, c in columns.items()}), shape
            )
            if all(
                np.allclose(together[n], row(n), rtol=1e-10, equal_nan=True) for n in (0, shape[0] // 2, -1)
            ):
                return together
        except ValueError:
            pass
        return np.array([row(n) for n in range(shape[0])])
