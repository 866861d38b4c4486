"""The emulator: a model's inputs in, primordial abundances and their nuclear-rate errors out."""

import os
import warnings
from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from ..conventions import Array, Values, helium_mass_fraction
from ..errors import BBNetError
from ..model.bundle import Bundle
from ..model.curves import Background
from ..model.domain import Domain
from ..model.expansion import Expansion
from ..model.storage import read_bundle
from .arguments import PLAIN_NUMBERS, ShortBatches, bind
from .batches import Batches, Finish
from .engines import make_engine
from .history import History
from .numpy_point import PointResult
from .results import Abundances, result_type

DEFAULT_MODEL = "alterbbn"


class Emulator:
    """A trained model. Make one with `load`. It can be shared between threads, and pickled.

    Attributes:
        inputs: The names of what it takes, in the order of positional arguments.
        outputs: The abundances that it gives, in the order of the covariance's rows.
        reactions: The nuclear rates that its errors cover, in the order of the responses' last axis.
    """

    def __init__(
        self, bundle: Bundle, engine: str = "auto", device: str = "cpu", experts: bool = True
    ) -> None:
        self.bundle, self.spec = bundle, bundle.spec
        self.inputs, self.outputs, self.reactions = (
            tuple(self.spec.domain),
            self.spec.outputs,
            self.spec.reactions,
        )
        self._options = (engine, device, experts)
        self._engine = make_engine(bundle, self.spec.bands if experts else (), engine, device)
        self._history = History(self.spec.expansion, self.spec.inputs) if self.spec.expansion else None
        self._short = ShortBatches(self.spec.domain, 0 if self._history else self._engine.chunk)
        self._batches = Batches(self._engine, self.spec.domain, self._history)
        self.optional_inputs = ("xi_e",) if self._history else ()
        self._rows = range(len(self.outputs))
        self._result = result_type(self.outputs)
        self._Yp = self.outputs.index("Yp") if "Yp" in self.outputs else None
        # itemgetter gives a tuple only for two or more names.
        self._by_name = (
            itemgetter(*self.inputs) if len(self.inputs) > 1 else lambda given: (given[self.inputs[0]],)
        )
        if bundle.manifest["format"] == 1 and bundle.manifest["provenance"]["solver"] == "alterbbn":
            warnings.warn(
                "This AlterBBN model labels dNeff by Eq. 4 of the BBNet paper, so its N_eff is 3.0698 + "
                "0.99277 dNeff, not 3.044 + dNeff. Train it again: `bbnet train` relabels its run tables.",
                stacklevel=3,
            )

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] = DEFAULT_MODEL,
        engine: str = "auto",
        device: str = "cpu",
        *,
        experts: bool = True,
    ) -> "Emulator":
        """Open a model.

        Args:
            model: A shipped model's name, or a folder from `bbnet train`.
            engine: auto, numpy or torchscript. auto is numpy on a cpu.
            device: cpu, cuda or cuda:N.
            experts: If false, the base network answers everywhere.
        """
        return cls(read_bundle(model), engine, device, experts)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.bundle, *self._options)

    def __repr__(self) -> str:
        return f"<Emulator {self.bundle.weights_checksum[:12]} on {self.engine}>"

    @property
    def engine(self) -> str:
        """The engine in use: numpy or torchscript."""
        return self._engine.name

    @property
    def domain(self) -> Domain:
        """Each input's valid range, ends included."""
        return self.spec.domain

    @property
    def has_rate_errors(self) -> bool:
        """Whether `covariance` and `predict_with_responses` work."""
        return bool(self.reactions)

    @property
    def background(self) -> Background | None:
        """The standard history that `expansion` is called with, or None if the model takes no curve."""
        return self.spec.expansion.curves.background if self.spec.expansion else None

    def predict(self, /, *args: Values, expansion: Expansion | None = None, **kwargs: Values) -> Abundances:
        """The abundances, as a named tuple. Anything outside the domain raises `DomainError`.

        Args:
            *args: Values in the order of `inputs`: floats, or arrays or tensors, which broadcast.
            expansion: For the extended models, a function from `Background` to the factor by which the
                Hubble rate differs from what the other inputs imply. Its last axis runs over temperature.
            **kwargs: Values by name. The shipped models take `ombh2` (Omega_b h^2), `tau_n` (s), `dNeff`
                (N_eff - 3.044) and `kappa10` (a stiff fluid's density over the photons' at 10 MeV). The
                extended ones also take `xi_e` (mu / T of the electron neutrinos), which defaults to zero.
        """
        values, factor, found = self._start(args, kwargs, expansion, False)
        if found:
            return self._named(found[0])
        points = self._short.points(values)
        if points is not None:
            return self._columns(self._engine.abundances(points))
        return self._result(*self._batches.evaluate(values, factor, self._columns, with_responses=False))  # type: ignore[no-any-return]

    def predict_with_responses(
        self, /, *args: Values, expansion: Expansion | None = None, **kwargs: Values
    ) -> tuple[Abundances, Values]:
        """The abundances, and their relative change per sigma of each rate: (..., outputs, reactions).

        The arguments are those of `predict`.
        """
        values, factor, found = self._start(args, kwargs, expansion, True)
        if found:
            return self._named(found[0]), found[1].copy()
        *columns, responses = self._batches.evaluate(
            values,
            factor,
            lambda each, responses, _: [*self._columns(each), responses],
            with_responses=True,
        )
        return self._result(*columns), responses

    def covariance(self, /, *args: Values, expansion: Expansion | None = None, **kwargs: Values) -> Values:
        """The covariance of the abundances from the nuclear rates: (..., outputs, outputs).

        The arguments are those of `predict`.
        """
        values, factor, found = self._start(args, kwargs, expansion, True)
        if found:
            shifts = found[1].T * np.array(found[0])
            return shifts.T.dot(shifts)
        points = self._short.points(values)
        if points is not None:
            return _covariances(self._engine.abundances(points), self._engine.responses(points), True)[0]
        return self._batches.evaluate(values, factor, _covariances, with_responses=True)[0]

    def evaluate_anywhere(
        self,
        finish: Finish,
        args: Sequence[Values],
        kwargs: Mapping[str, Values],
        expansion: Expansion | None,
        *,
        with_responses: bool,
        extras: Sequence[Values] = (),
    ) -> list[Values]:
        """For likelihoods: `finish(abundances, responses, inside, *extras)`, a chunk of points at a time.

        A point outside the domain has `inside` false, and the abundances of a point inside.
        """
        values, factor = bind(self.inputs, self.optional_inputs, args, kwargs), self._factor(expansion)
        points = (
            None
            if factor is not None or not PLAIN_NUMBERS.issuperset(map(type, extras))
            else self._short.points(values)
        )
        if points is not None:
            responses = self._engine.responses(points).copy() if with_responses else None
            inside = np.full(points.shape[1], True)
            return list(finish(self._columns(self._engine.abundances(points)), responses, inside, *extras))
        return self._batches.evaluate(
            values,
            factor,
            lambda found, *rest: finish(self._columns(found), *rest),
            with_responses=with_responses,
            strict=False,
            extras=extras,
        )

    def run_networks(self, points: Array) -> Abundances:
        """For run tables: the abundances at `points` (n, `spec.network_inputs`), which are not checked."""
        parts = np.array_split(points, 1 + len(points) // self._engine.chunk)
        return self._named([*np.hstack([self._engine.abundances(part.T) for part in parts])])

    def _start(
        self,
        args: Sequence[Values],
        kwargs: Mapping[str, Values],
        expansion: Expansion | None,
        with_responses: bool,
    ) -> tuple[Sequence[Values], Values, PointResult]:
        """A call's values and expansion factor and, if they make one valid point, the engine's answer."""
        if with_responses and not self.reactions:
            raise BBNetError("This model has no nuclear-rate responses. Train it with --rates to add them.")
        try:
            values = self._by_name(kwargs) if kwargs else args
        except KeyError:
            values = ()
        if not len(values) == len(args) + len(kwargs) == len(self.inputs):
            values = bind(self.inputs, self.optional_inputs, args, kwargs)
        if expansion is None and self._history is None:
            is_array = type(values[0]) is np.ndarray
            return values, None, None if is_array else self._engine.at_point(values, with_responses, None)
        factor = self._factor(expansion)
        point = self._history.at_point(values, factor) if self._history else None
        return values, factor, self._engine.at_point(point[0], with_responses, point[1]) if point else None

    def _factor(self, expansion: Expansion | None) -> Values:
        if expansion is not None and not self._history:
            raise BBNetError("This model takes no `expansion`. Use primat_extended or nacre2_extended.")
        return self._history and self._history.factor(expansion)

    def _named(self, abundances: list[Values]) -> Abundances:
        if self._Yp is not None:
            abundances.append(helium_mass_fraction(abundances[self._Yp]))
        return tuple.__new__(self._result, abundances)  # type: ignore[no-any-return]

    def _columns(self, abundances: Values, *_: Values) -> Abundances:
        # By index: iterating over an array ends in an exception, which costs as much as all its rows.
        return self._named([*map(abundances.__getitem__, self._rows)])


def abundance_array(emulator: Emulator, points: Array) -> Array:
    """The `emulator`'s abundances (n, outputs) at `points` (n, inputs), laid out as in a run table."""
    return np.column_stack(emulator.predict(*points.T)[: len(emulator.outputs)])


def _covariances(abundances: Values, responses: Values, _: Values) -> Sequence[Values]:
    outputs_last = abundances.T if isinstance(abundances, np.ndarray) else abundances.movedim(0, -1)
    shifts = responses * outputs_last[..., None]
    return [shifts @ shifts.swapaxes(-1, -2)]
