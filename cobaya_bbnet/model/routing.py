"""Which network answers for a point (Eq. 18 of the BBNet paper)."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

BASE = "base"
RESPONSE = "response"


class Band(NamedTuple):
    """An expert answers where the base network's D/H lies in [low, high)."""

    network: str
    low: float
    high: float

    def holds(self, DH: Any) -> Any:
        return (self.low <= DH) & (DH < self.high)


# The paper's upper band includes 1e-3 itself.
PAPER_BANDS = (Band("expert1", 1e-5, math.nextafter(1e-3, 1)), Band("expert2", 1e-7, 1e-5))


def route(networks: Mapping[str, Callable[[Any], Any]], bands: Sequence[Band], points: Any) -> Any:
    """Abundances (n, 4) for points (n, 4), as arrays or as tensors."""
    base = networks[BASE](points)
    routed = base * 1  # a copy in either library: autograd needs the original
    for band in bands:
        rows = band.holds(base[:, 1])
        if rows.all():
            return networks[band.network](points)
        if rows.any():
            routed[rows] = networks[band.network](points[rows])
    return routed
