"""Planck 2018 as a Gaussian in ombh2, N_eff and YHe."""

import re
from collections.abc import Iterable

import numpy as np

from ..conventions import NEFF_STANDARD, Values
from ..errors import BBNetError

# TT,TE,EE+lowE with N_eff and YHe both free. docs/measurements.md gives the source of each number.
PLANCK_MEAN = (0.02224, 2.89, 0.2457)
PLANCK_COVARIANCE = (
    (4.9644784e-08, 2.7141701e-05, 7.2152669e-07),
    (2.7141701e-05, 9.4000934e-02, -3.7577239e-03),
    (7.2152669e-07, -3.7577239e-03, 3.2113524e-04),
)
_PRECISION = np.linalg.inv(PLANCK_COVARIANCE).tolist()
_NAMES = re.compile("planck|plik|camspec|hillipop|lollipop", re.IGNORECASE)


def planck_compressed(ombh2: Values, dNeff: Values, YHe: Values) -> Values:
    """Minus half of chi^2, at Omega_b h^2, N_eff - 3.044 and the helium mass fraction. Arrays broadcast."""
    x, y, z = ombh2 - PLANCK_MEAN[0], NEFF_STANDARD + dNeff - PLANCK_MEAN[1], YHe - PLANCK_MEAN[2]
    (xx, xy, xz), (_, yy, yz), (_, _, zz) = _PRECISION
    return -0.5 * (xx * x * x + yy * y * y + zz * z * z) - xy * x * y - xz * x * z - yz * y * z


def require_no_other_planck(names: Iterable[str]) -> None:
    """Refuse to use the compressed likelihood beside one of these `names` that is Planck's too."""
    other = next(filter(_NAMES.search, names), None)
    if other:
        raise BBNetError(
            f"The compressed Planck likelihood beside {other} counts Planck's data twice. Remove the "
            "compressed one."
        )
