"""Points outside a model's domain: a stray one gets -inf, but the domain may not cut a chain."""

from collections.abc import Collection
from typing import Any

from ..errors import DomainError
from ..model.domain import within

# A Metropolis chain whose posterior clears the edge by the 3.7 sigma that priors must sends up to 8 % of
# its proposals past it. One that leans on the edge sends over a quarter.
_LARGEST_SHARE, _FEWEST_STRAYS = 0.15, 100
_FAR_TAIL = 1e-12


class Strays:
    """The rejected points of our `theory` in a Cobaya `model`.

    `unsure` are the inputs that come from another theory, and that the start-up check could not follow.
    """

    def __init__(self, model: Any, theory: Any, unsure: Collection[str]) -> None:
        self._theory, self._unsure = theory, unsure
        self._priors = dict(zip(model.prior.params, model.prior.pdf, strict=True))
        self._count, self._inside_before, self._has_warned = 0, 0, False

    def record(self, values: dict[str, float], error: DomainError) -> None:
        """Note that `values` gave `error`, and raise one if the domain is cutting the posterior."""
        outside = [
            name
            for name, bounds in self._theory.emulator.domain.items()
            if not within(values.get(name, 0.0), *bounds)
        ]
        if any(name in self._unsure for name in outside or values):
            raise DomainError(f"{error} It comes from another theory: narrow the priors that it depends on.")
        if not self._has_warned:
            self._theory.log.warning("%s Such points get -inf.", error)
            self._has_warned = True
        # A proposal far out in a prior's tail would have been rejected anyway.
        priors = [(self._priors[name], values[name]) for name in outside if name in self._priors]
        self._count += all(min(prior.cdf(value), prior.sf(value)) > _FAR_TAIL for prior, value in priors)
        if self._count == _FEWEST_STRAYS:
            share = self._count / (self._count + self._theory.points_inside - self._inside_before)
            self._count, self._inside_before = 0, self._theory.points_inside
            if share > _LARGEST_SHARE:
                raise DomainError(
                    f"The chain leans on the edge of the model's domain, which has cut {share:.0%} of its "
                    f"last steps: {error} Use a model with a wider range, or a prior that ends inside this "
                    "one."
                )
