"""Triangle plots of chains, with GetDist."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib.pyplot
from getdist import plots

from . import literal, require_picture_format


def draw_triangle(
    chains: Sequence[Any], labels: Sequence[str], names: Sequence[str], path: Path, filled: bool = True
) -> None:
    """Save at `path` the parameters `names` of GetDist's `chains`, which the legend calls `labels`."""
    require_picture_format(path)
    matplotlib.use("agg")
    plotter = plots.get_subplot_plotter(width_inch=max(4.0, 1.5 * len(names)))
    plotter.settings.legend_fontsize = 12
    # GetDist takes each axis's label from the first chain that it is given, so these must have theirs.
    parameters = [
        next(filter(None, (chain.paramNames.parWithName(name.replace("*", "")) for chain in chains)))
        for name in names
    ]
    plotter.triangle_plot(
        list(chains), parameters, filled=filled, legend_labels=[literal(text) for text in labels]
    )
    plotter.export(str(path), dpi=110)
    matplotlib.pyplot.close(plotter.fig)
