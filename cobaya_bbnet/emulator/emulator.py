"""The emulator: four parameters in, primordial abundances and their nuclear-rate errors out."""

import math
import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..conventions import ABUNDANCES, RESPONSE_SHAPE, helium_mass_fraction
from ..errors import BBNetError
from ..model.bundle import Bundle, read_bundle
from ..model.domain import Array, Domain
from ..model.routing import RESPONSE
from .arguments import checked_arrays, chunks, is_tensor
from .engines import make_engine

__all__ = ["DEFAULT_MODEL", "Abundances", "Emulator"]

DEFAULT_MODEL = "alterbbn"

_PLAIN_NUMBERS = frozenset({float, int, np.float64})
_COLUMN_SHAPES = [()] * (len(ABUNDANCES) + 1)


class Abundances(NamedTuple):
    """Floats, arrays or tensors, like the parameters that gave them."""

    Yp: Any
    """4 n_He / n_b, the nucleon fraction that observers quote."""
    DH: Any
    He3H: Any
    """Includes tritium."""
    Li7H: Any
    """Includes beryllium-7."""
    YHe: Any
    """The helium mass fraction, which CAMB and CLASS take."""


class Emulator:
    """A trained model. One instance can be shared between threads, and pickled."""

    def __init__(
        self, bundle: Bundle, engine: str = "auto", device: str = "cpu", experts: bool = True
    ) -> None:
        self.bundle = bundle
        self._options = (engine, device, experts)
        self._engine = make_engine(bundle, bundle.bands if experts else [], engine, device)
        self._domain = bundle.domain
        self._limits = [limit for bounds in self._domain.values() for limit in bounds]
        self.has_rate_errors = RESPONSE in bundle.manifest["networks"]

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] = DEFAULT_MODEL,
        engine: str = "auto",
        device: str = "cpu",
        *,
        experts: bool = True,
    ) -> "Emulator":
        """A shipped model by name, or a folder from `bbnet train`.

        `engine` is auto, numpy or torchscript, and `device` is cpu, cuda or cuda:N.
        Without `experts`, the base network answers everywhere.
        """
        return cls(read_bundle(model), engine, device, experts)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.bundle, *self._options)

    def __repr__(self) -> str:
        return f"<Emulator {self.bundle.weights_checksum[:12]} on {self.engine}>"

    @property
    def engine(self) -> str:
        return self._engine.name

    @property
    def domain(self) -> Domain:
        """Each parameter's valid range, ends included."""
        return dict(self._domain)

    def predict(self, ombh2: Any, tau_n: Any, dNeff: Any, kappa10: Any) -> Abundances:
        """The abundances. Arrays broadcast, and anything outside the domain raises `DomainError`."""
        if self._is_plain_point(ombh2, tau_n, dNeff, kappa10):
            Yp, DH, He3H, Li7H = self._engine.abundances_at(ombh2, tau_n, dNeff, kappa10)
            return tuple.__new__(Abundances, (Yp, DH, He3H, Li7H, helium_mass_fraction(Yp)))
        values = (ombh2, tau_n, dNeff, kappa10)
        return Abundances(*self._evaluate(values, _columns, _COLUMN_SHAPES, with_responses=False))

    def predict_with_responses(
        self, ombh2: Any, tau_n: Any, dNeff: Any, kappa10: Any
    ) -> tuple[Abundances, Any]:
        """The abundances, and their relative change per sigma of each key rate, (..., 4, 12)."""
        self._require_rate_errors()
        if self._is_plain_point(ombh2, tau_n, dNeff, kappa10):
            (Yp, DH, He3H, Li7H), responses = self._engine.both_at(ombh2, tau_n, dNeff, kappa10)
            return tuple.__new__(Abundances, (Yp, DH, He3H, Li7H, helium_mass_fraction(Yp))), responses
        values = (ombh2, tau_n, dNeff, kappa10)
        *columns, responses = self._evaluate(
            values, _columns_and_responses, [*_COLUMN_SHAPES, RESPONSE_SHAPE]
        )
        return Abundances(*columns), responses

    def covariance(self, ombh2: Any, tau_n: Any, dNeff: Any, kappa10: Any) -> Any:
        """Covariance of Yp, DH, He3H and Li7H from the nuclear rates, (..., 4, 4)."""
        self._require_rate_errors()
        values = (ombh2, tau_n, dNeff, kappa10)
        if self._is_plain_point(*values):
            abundances, responses = self._engine.both_at(*values)
            return _covariance(np.array(abundances), responses)[0]
        return self._evaluate(values, _covariance, [(len(ABUNDANCES), len(ABUNDANCES))])[0]

    def _require_rate_errors(self) -> None:
        if not self.has_rate_errors:
            raise BBNetError("This model has no nuclear-rate responses. Train it with --rates to add them.")

    def _is_plain_point(self, ombh2: Any, tau_n: Any, dNeff: Any, kappa10: Any) -> bool:
        """The quick test for the common case. Whatever fails it gets the full checks."""
        a, b, c, d, e, f, g, h = self._limits
        return (
            type(ombh2) in _PLAIN_NUMBERS
            and type(tau_n) in _PLAIN_NUMBERS
            and type(dNeff) in _PLAIN_NUMBERS
            and type(kappa10) in _PLAIN_NUMBERS
            and a <= ombh2 <= b
            and c <= tau_n <= d
            and e <= dNeff <= f
            and g <= kappa10 <= h
        )

    def _evaluate(
        self,
        values: Sequence[Any],
        compute: Callable[[Any, Any], Sequence[Any]],
        shapes: Sequence[tuple[int, ...]],
        with_responses: bool = True,
    ) -> Sequence[Any]:
        """`compute(abundances, responses)` at every point. Its results have `shapes` for one point."""
        arrays, shape = checked_arrays(self._domain, values)
        if any(map(is_tensor, values)):
            engine: Any = self._engine
            if self.engine != "torchscript":
                raise BBNetError(
                    "Tensors need engine='torchscript'. The numpy engine takes floats and arrays."
                )
            tensor = engine.tensor_points(values)
            responses = engine.tensor_responses(tensor) if with_responses else None
            return compute(engine.tensor_abundances(tensor), responses)
        outputs = [np.empty((math.prod(shape), *tail)) for tail in shapes]
        for rows, points in chunks(arrays, self._engine.chunk):
            responses = self._engine.responses(points) if with_responses else None
            for output, part in zip(
                outputs, compute(self._engine.abundances(points), responses), strict=True
            ):
                output[rows] = part
        shaped = [output.reshape(shape + output.shape[1:]) for output in outputs]
        return [output if output.ndim else float(output) for output in shaped]


def abundance_array(emulator: Emulator, points: Array) -> Array:
    """Abundances (n, 4) at points (n, 4), laid out as in a run table."""
    return np.column_stack(emulator.predict(*points.T)[: len(ABUNDANCES)])


def _columns(abundances: Any, _: Any) -> Sequence[Any]:
    columns = [abundances[..., n] for n in range(len(ABUNDANCES))]
    return [*columns, helium_mass_fraction(columns[0])]


def _columns_and_responses(abundances: Any, responses: Any) -> Sequence[Any]:
    return [*_columns(abundances, None), responses]


def _covariance(abundances: Any, responses: Any) -> Sequence[Any]:
    shifts = responses * abundances[..., None]
    return [shifts @ shifts.swapaxes(-1, -2)]
