"""Where in the domain to run a solver."""

import numpy as np
from scipy.stats import qmc

from ..conventions import Array
from ..errors import BBNetError, require_choice
from ..model.domain import Domain, corners, from_unit_box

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
    # A generator gives the same points in every release of SciPy, which an integer does not.
    unit = qmc.LatinHypercube(len(domain), seed=np.random.default_rng(seed)).random(count)
    if spacing == "faces":
        return from_unit_box(domain, (1 - np.cos(np.pi * unit)) / 2)
    low, high = corners(domain)
    points = low + unit * (high - low)
    if spacing == "paper":
        if "kappa10" not in domain:
            raise BBNetError("The spacing `paper` is log-uniform in kappa10, which is not an input here.")
        column, (least, most) = list(domain).index("kappa10"), domain["kappa10"]
        least = least or min(SMALLEST_KAPPA10, most / 10)
        points[:, column] = least * (most / least) ** unit[:, column] if most else 0.0
    return np.asarray(points)
