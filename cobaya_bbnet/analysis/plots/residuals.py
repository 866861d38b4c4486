"""Predicted against true abundances, and the residuals."""

from collections.abc import Sequence
from pathlib import Path

from ...conventions import Array
from ...training.scoring import percent_errors
from . import label, panels, require_picture_format


def draw_residuals(
    along: str, positions: Array, outputs: Sequence[str], predicted: Array, true: Array, path: Path
) -> None:
    """Save the figure at `path`.

    The residuals are drawn against the `positions` of the input labelled `along`.
    """
    require_picture_format(path)
    figure, axes = panels(2, len(outputs))
    errors = percent_errors(predicted, true)
    for n, (name, top, bottom) in enumerate(zip(outputs, *axes, strict=True)):
        ends = [true[:, n].min(), true[:, n].max()]
        top.plot(ends, ends, color="grey", linewidth=0.8)
        top.plot(true[:, n], predicted[:, n], ".")
        scale = "log" if ends[1] > 10 * ends[0] else "linear"
        top.set(xlabel=f"solver {label(name)}", ylabel=f"emulator {label(name)}", xscale=scale, yscale=scale)
        bottom.axhline(0, color="grey", linewidth=0.8)
        bottom.plot(positions, errors[:, n], ".")
        bottom.set(xlabel=f"${along}$", ylabel=f"error in {label(name)} (%)")
    figure.savefig(path)
