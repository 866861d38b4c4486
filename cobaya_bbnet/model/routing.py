"""Which network answers for a point (Eq. 18 of the BBNet paper)."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ..conventions import Values

BASE = "base"
RESPONSE = "response"


class Band(NamedTuple):
    """An expert answers where the base network's D/H lies in [low, high)."""

    network: str
    low: float
    high: float
    margin: float | None = None
    """If the expert's own ln(D/H) is this far inside the band, the base's is inside too, and need not be
    computed. Training checks that across the domain. None if it does not hold, or was not checked."""

    @property
    def sure_logs(self) -> tuple[float, float]:
        """The range of the expert's own ln(D/H) in which it is sure to be the one that answers."""
        margin = math.inf if self.margin is None else self.margin
        return math.log(self.low) + margin, math.log(self.high) - margin


# The paper's upper band includes 1e-3 itself.
PAPER_BANDS = (Band("expert1", 1e-5, math.nextafter(1e-3, 1)), Band("expert2", 1e-7, 1e-5))


def answering_network(bands: Sequence[Band], base_DH: Values) -> Values:
    """For each of the base network's D/H, 0 if the base stands, or n for the expert of the nth band."""
    number = 0
    for n, (_, low, high, _) in enumerate(bands, start=1):
        number = number + n * ((low <= base_DH) & (base_DH < high))
    return number


def route(
    networks: Mapping[str, Callable[[Values], Values]],
    bands: Sequence[Band],
    points: Values,
    outputs: Sequence[str],
) -> Values:
    """The abundances (n, `outputs`) at `points` (n, inputs), as arrays or as tensors."""
    base = networks[BASE](points)
    if not bands:
        return base
    numbers = answering_network(bands, base[:, outputs.index("DH")])
    routed = base.clone() if hasattr(base, "clone") else base  # autograd needs the original
    for n, band in enumerate(bands, start=1):
        rows = numbers == n
        if rows.all():
            return networks[band.network](points)
        if rows.any():
            routed[rows] = networks[band.network](points[rows])
    return routed
