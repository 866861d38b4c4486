"""Predicted against true abundances, and the residuals."""

from pathlib import Path

from ...conventions import ABUNDANCES
from ...model.domain import Array
from ...training.scoring import percent_errors
from . import label, panels, require_picture_format


def draw_residuals(ombh2: Array, predicted: Array, true: Array, path: Path) -> None:
    require_picture_format(path)
    figure, axes = panels(2, len(ABUNDANCES))
    errors = percent_errors(predicted, true)
    for n, (name, top, bottom) in enumerate(zip(ABUNDANCES, *axes, strict=True)):
        ends = [true[:, n].min(), true[:, n].max()]
        top.plot(ends, ends, color="grey", linewidth=0.8)
        top.plot(true[:, n], predicted[:, n], ".")
        scale = "log" if ends[1] > 10 * ends[0] else "linear"
        top.set(xlabel=f"solver {label(name)}", ylabel=f"emulator {label(name)}", xscale=scale, yscale=scale)
        bottom.axhline(0, color="grey", linewidth=0.8)
        bottom.plot(ombh2, errors[:, n], ".")
        bottom.set(xlabel=label("ombh2"), ylabel=f"error in {label(name)} (%)")
    figure.savefig(path)
