"""Many points climbing a function at once, each to the top of the hill that it starts on."""

from collections.abc import Callable

import numpy as np

from ..conventions import Array

_NUDGE = 1e-4  # of a parameter's scale


def climb(
    height: Callable[[Array], Array], points: Array, scales: Array, bounds: Array, sweeps: int
) -> tuple[Array, Array, Array]:
    """Newton's method along one parameter at a time, which is exact on a Gaussian hill however narrow it is.

    `height` takes points (n, parameters), `scales` are typical widths, and `bounds` the lowest and highest
    corner. Returns where the `points` are after so many `sweeps` over the parameters, their heights, and the
    hill's width there in each parameter.
    """
    points = points.clip(bounds[0] + 2 * _NUDGE * scales, bounds[1] - 2 * _NUDGE * scales)
    heights, widths = height(points), np.tile(scales, (len(points), 1))
    for axis in [*range(len(scales))] * sweeps:
        nudge = _NUDGE * scales[axis] * np.eye(len(scales))[axis]
        up, down = np.split(height(np.vstack([points + nudge, points - nudge])), 2)
        with np.errstate(all="ignore"):  # beside a point of zero density
            slope, bend = (up - down) / (2 * nudge[axis]), (2 * heights - up - down) / nudge[axis] ** 2
            is_hill = np.isfinite(bend) & (bend > 0)
            step = np.where(is_hill, slope / bend, 3 * scales[axis] * np.sign(np.nan_to_num(slope)))
        widths[is_hill, axis] = np.minimum(bend[is_hill] ** -0.5, scales[axis])
        trial = points.copy()
        trial[:, axis] = (points[:, axis] + step).clip(
            bounds[0, axis] + 2 * nudge[axis], bounds[1, axis] - 2 * nudge[axis]
        )
        trial_heights = height(trial)
        better = trial_heights > heights
        points[better], heights[better] = trial[better], trial_heights[better]
    return points, heights, widths
