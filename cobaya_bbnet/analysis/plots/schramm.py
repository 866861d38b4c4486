"""The abundances against the baryon density, with their rate errors and the measurements."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from ...conventions import ABUNDANCES, FIDUCIAL, LATEX, eta10_per_ombh2
from ...emulator import Emulator
from ...errors import BBNetError
from ...inference.measurements import Measurement
from ...inference.planck import PLANCK_COVARIANCE, PLANCK_MEAN
from . import label, literal, require_picture_format

_POWERS = {"Yp": 0, "DH": 5, "He3H": 5, "Li7H": 10}
_SIGMAS = 2  # of every band


def draw_schramm(
    emulators: Mapping[str, Emulator],
    values: Mapping[str, float],
    measurements: Sequence[Measurement],
    span: tuple[float, float],
    path: Path,
) -> None:
    """Save at `path` the `emulators`, by label, over the `span` of ombh2. `values` are their other inputs."""
    require_picture_format(path)
    names = [name for name in ABUNDANCES if any(name in each.outputs for each in emulators.values())]
    figure = Figure(figsize=(4.6, 1.1 + 1.7 * len(names)), layout="constrained")
    axes = dict(zip(names, figure.subplots(len(names), sharex=True, squeeze=False)[:, 0], strict=True))
    legend = {}
    for number, (model, emulator) in enumerate(emulators.items()):
        low, high = emulator.domain.get("ombh2", (np.inf, 0.0))
        if max(span[0], low) >= min(span[1], high):
            raise BBNetError(f"The model {model} does not cover ombh2 from {span[0]:g} to {span[1]:g}.")
        ombh2 = np.geomspace(max(span[0], low), min(span[1], high), 300)
        point: dict[str, Any] = {name: FIDUCIAL[name] for name in emulator.inputs if name in FIDUCIAL} | {
            **values,
            "ombh2": ombh2,
        }
        abundances = emulator.predict(**point)
        variances = emulator.covariance(**point) if emulator.has_rate_errors else np.zeros((1, 4, 4))
        for n, name in enumerate(emulator.outputs):
            curve, error = np.broadcast_arrays(abundances[n], _SIGMAS * np.sqrt(variances[:, n, n]))
            curve, error = curve * 10 ** _POWERS[name], error * 10 ** _POWERS[name]
            axes[name].fill_between(
                ombh2, curve - error, curve + error, color=f"C{number}", alpha=0.3, linewidth=0
            )
            (legend[model],) = axes[name].plot(ombh2, curve, color=f"C{number}", linewidth=1)

    planck, planck_error = PLANCK_MEAN[0], _SIGMAS * PLANCK_COVARIANCE[0][0] ** 0.5
    for name, panel in axes.items():
        legend["Planck 2018"] = panel.axvspan(
            planck - planck_error, planck + planck_error, color="0.75", zorder=0, linewidth=0
        )
        for n, each in enumerate(each for each in measurements if each.quantity == name):
            ends = (
                np.array([each.mean - _SIGMAS * each.sigma_below, each.mean + _SIGMAS * each.sigma_above])
                * 10 ** _POWERS[name]
            )
            legend["measured"] = panel.axhspan(*ends, color="goldenrod", alpha=0.3, zorder=0, linewidth=0)
            panel.annotate(
                literal(_source(each.name)),
                (0.02 + 0.33 * (n % 3), ends[1]),
                xycoords=("axes fraction", "data"),
                va="bottom",
                fontsize=7,
            )
        panel.set(xscale="log", xlim=span, yscale="log" if name in ("DH", "Li7H") else "linear")
        panel.set_ylabel(rf"$10^{{{_POWERS[name]}}} \times {LATEX[name]}$" if _POWERS[name] else label(name))
        panel.margins(y=0.12)
        panel.tick_params(which="both", direction="in", right=True)
        if panel.get_yscale() == "log":
            _plain_ticks(panel.yaxis, (1, 2, 3, 5))
    first, last = axes[names[0]], axes[names[-1]]
    last.set_xlabel(label("ombh2"))
    _plain_ticks(last.xaxis, (1, 1.5, 2, 3, 4, 5, 7))
    per_ombh2 = eta10_per_ombh2(0.247)
    top = first.secondary_xaxis("top", functions=(lambda x: x * per_ombh2, lambda x: x / per_ombh2))
    top.set_xlabel(r"$\eta_{10}$")
    _plain_ticks(top.xaxis, (1, 2, 3, 4, 5, 6, 8))
    labels = [literal(text) for text in legend]
    figure.legend(
        list(legend.values()),
        labels,
        loc="outside lower center",
        ncols=min(len(labels), 4),
        fontsize=8,
        frameon=False,
        title=rf"Bands are ${_SIGMAS}\sigma$",
        title_fontsize=8,
    )
    figure.savefig(path, dpi=200)


def _source(name: str) -> str:
    """As a paper would name it: dh_cooke2018 is Cooke 2018, and yp_pdg2025 is PDG 2025."""
    who, year = re.split(r"(?=\d{4}$)", name.partition("_")[2])
    return f"{who.upper() if who in ('pdg', 'lbt', 'empress') else who.title()} {year}"


def _plain_ticks(axis: Any, multiples: tuple[float, ...]) -> None:
    axis.set_major_locator(LogLocator(subs=multiples))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())
