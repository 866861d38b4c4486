"""From `dNeff`, `kappa10` and a caller's `expansion` to the inputs of a model's networks."""

import math
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from ..conventions import Array, Values
from ..errors import BBNetError, NotANumberError
from ..model.domain import Input
from ..model.expansion import CurveDomain, Expansion
from ..model.spec import FLUIDS
from .arguments import point_loader, real_array


class History:
    """For a model that takes these `inputs`, and answers for the curves of `domain`."""

    def __init__(self, domain: CurveDomain, inputs: Sequence[Input]) -> None:
        names = [each.name for each in inputs]
        self._is_point = point_loader(inputs, [0.0] * len(inputs), transformed=False)
        self._domain, self._curves = domain, domain.curves
        self._fluids = [names.index(name) for name in FLUIDS]
        self._others = [n for n, name in enumerate(names) if name not in FLUIDS]
        self._pick_fluids, self._pick_others = itemgetter(*self._fluids), itemgetter(*self._others)
        self._densities = np.array(
            [np.ones_like(self._curves.stiff), self._curves.radiation, self._curves.stiff]
        )

    def factor(self, expansion: Expansion | None) -> Values:
        """What `expansion` gives: an array or a tensor whose last axis has one value, or one for each T."""
        if expansion is None:
            return np.ones(1)
        if not callable(expansion):
            raise BBNetError(f"expansion must be a function of the standard history, not {expansion!r:.60}.")
        factor = real_array("The result of expansion", expansion(self._curves.background))
        count = len(self._curves.log_T)
        if factor.ndim and factor.shape[-1] not in (1, count):
            raise BBNetError(
                f"expansion gave the shape {tuple(factor.shape)}, but its last axis must match bg.T, which "
                f"has {count} values, or have one. For a value for each point of a batch, write values[:, "
                "None]."
            )
        return factor if factor.ndim else factor[None]

    def at_point(self, values: Sequence[Values], factor: Values) -> tuple[Sequence[float], Array] | None:
        """The networks' named inputs and coefficients, if `values` and `factor` make one point in range.

        A curve outside the domain raises `DomainError`.
        """
        if type(factor) is not np.ndarray or factor.ndim > 1 or not self._is_point(values):
            return None
        dNeff, kappa10 = self._pick_fluids(values)
        curve = (
            np.sqrt(np.array((1.0, dNeff, kappa10)).dot(self._densities))
            if dNeff or kappa10
            else self._densities[0]
        )
        return self._pick_others(values), self._checked(curve * factor, strict=True)[0]

    def on_batch(self, points: Array, factors: Array, strict: bool) -> tuple[Array, Values]:
        """The networks' inputs for `points` (inputs, n) and `factors` (n, T), and which are in the domain.

        If `strict`, a curve outside it raises `DomainError`. If not, the standard history takes its place.
        """
        fluids = np.sqrt(1 + points[self._fluids].T @ self._densities[1:])
        coefficients, inside = self._checked(fluids * factors, strict)
        return np.vstack([points[self._others], coefficients.T]), inside

    def on_tensors(self, values: Sequence[Any], factor: Any, engine: Any, strict: bool) -> tuple[Any, Values]:
        """`on_batch` for tensors of one shape, keeping their gradients. The inputs are on the last axis."""
        import torch

        fluids = torch.stack([values[n] for n in self._fluids], dim=-1) @ engine.tensor(self._densities[1:])
        curve = torch.sqrt(1 + fluids) * factor
        # By way of a list, since torch.func's tensors cannot become arrays.
        _, inside = self._checked(np.array(curve.detach().tolist()).reshape(curve.shape), strict)
        inside = torch.as_tensor(inside, device=curve.device)
        coefficients = (1 / torch.where(inside[..., None], curve, 1.0)) @ engine.tensor(self._curves.fit.T)
        return torch.cat(
            [torch.stack([values[n] for n in self._others], dim=-1), coefficients], dim=-1
        ), inside

    def _checked(self, curves: Array, strict: bool) -> tuple[Array, Values]:
        if curves.size and not 0 < curves.item(curves.argmin()) <= curves.item(curves.argmax()) < math.inf:
            at = np.unravel_index(np.argmin((curves > 0) & (curves < math.inf)), curves.shape)
            raise NotANumberError(
                "expansion must be a positive, finite factor, but at T = "
                f"{self._curves.background.T[at[-1]]:.3g} MeV it makes H {curves[at]:.3g} times the "
                "standard."
            )
        coefficients, measures = self._domain.measure(curves)
        if strict:
            self._domain.require_inside(measures)
            return coefficients, True
        inside = self._domain.inside(measures)
        return np.where(inside[..., None], coefficients, 1.0), inside
