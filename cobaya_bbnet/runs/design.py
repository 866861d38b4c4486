"""Where in the domain to run a solver."""

import numpy as np
from scipy.stats import qmc

from ..errors import require_choice
from ..model.domain import Array, Domain, corners, from_unit_box

SPACINGS = ("faces", "uniform", "paper")
# A log-uniform kappa10 cannot start at zero. This one moves Yp by 2e-8.
SMALLEST_KAPPA10 = 1e-4


def latin_hypercube(domain: Domain, count: int, seed: int, spacing: str) -> Array:
    """`count` points, one in each of `count` equally likely slices of every parameter.

    faces    even in the networks' coordinates, but denser towards the faces, where fits are weakest
    uniform  uniform in each parameter
    paper    uniform, but log-uniform in kappa10
    """
    require_choice("spacing", spacing, SPACINGS)
    unit = qmc.LatinHypercube(4, rng=seed).random(count)
    if spacing == "faces":
        return from_unit_box(domain, (1 - np.cos(np.pi * unit)) / 2)
    low, high = corners(domain)
    points = low + unit * (high - low)
    if spacing == "paper":
        floor = low[3] or min(SMALLEST_KAPPA10, high[3] / 10)
        points[:, 3] = floor * (high[3] / floor) ** unit[:, 3]
    return np.asarray(points)
