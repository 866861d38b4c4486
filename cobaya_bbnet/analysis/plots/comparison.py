"""The comparison's histograms and sweeps (Figs. 1 and 6-8 of the BBNet paper)."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ...conventions import PARAMETERS, Array
from ...emulator import Emulator
from ...inference.measurements import DEFAULT_MEASUREMENTS, load_measurements
from ...model.domain import Domain
from . import label, panels

_SHOWN = ("Yp", "DH")


def draw_histograms(errors: Mapping[str, Array], title: str, path: Path) -> None:
    """`errors` holds each method's percentage errors. Each has its own axes: they differ a thousandfold."""
    figure, axes = panels(len(errors), len(_SHOWN))
    for colour, ((method, values), row) in enumerate(zip(errors.items(), axes, strict=True)):
        for n, (name, panel) in enumerate(zip(_SHOWN, row, strict=True)):
            panel.hist(values[:, n], bins=14, color=f"C{colour}")
            panel.axvline(0, color="grey", linewidth=0.8)
            panel.axvline(values[:, n].mean(), color="black", linestyle="--", linewidth=0.8)
            panel.ticklabel_format(axis="x", scilimits=(-2, 2))
            panel.set(xlabel=f"error in {label(name)} (%)", ylabel="runs", title=method)
    figure.suptitle(title)
    figure.savefig(path)


def draw_sweeps(
    emulator: Emulator, box: Domain, runs: Mapping[str, Mapping[str, Array]], title: str, path: Path
) -> None:
    """`runs[mode][parameter]` holds the runs in which only that parameter left its fiducial value."""
    figure, axes = panels(len(_SHOWN), len(PARAMETERS), sharex="col")
    observed = {measurement.quantity: measurement for measurement in load_measurements(DEFAULT_MEASUREMENTS)}
    for column, parameter in enumerate(PARAMETERS):
        grid = np.linspace(*box[parameter], 200)
        held: dict[str, Any] = dict(zip(PARAMETERS, next(iter(runs.values()))[parameter][0], strict=False))
        held[parameter] = grid
        curves = emulator.predict(**held)
        for n, name in enumerate(_SHOWN):
            panel, band = axes[n, column], observed[name]
            panel.axhspan(
                band.mean - band.sigma_below, band.mean + band.sigma_above, color="0.8", label="PDG 2025"
            )
            panel.plot(grid, curves[n], label="emulator")
            for (mode, sweeps), marker in zip(runs.items(), "xo", strict=True):
                panel.plot(
                    sweeps[parameter][:, column],
                    sweeps[parameter][:, 4 + n],
                    marker,
                    fillstyle="none",
                    label=mode,
                )
            panel.set(
                ylabel=label(name), yscale="log" if curves[n].max() > 10 * curves[n].min() else "linear"
            )
        axes[-1, column].set_xlabel(label(parameter))
    axes[0, 0].legend()
    figure.suptitle(title)
    figure.savefig(path)
