"""Profile likelihoods as tables and as a plot."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy.interpolate import CubicSpline

from ..inference.profile import Profile
from .markdown import text_table
from .plots import literal, panels

# The rise in chi^2 at each confidence level, by Wilks's theorem. It is only a guide near a boundary.
RISES = {68: 1.0, 95: 3.841}


def profile_json(name: str, profile: Profile) -> dict[str, Any]:
    """The `profile` of the parameter `name`, with its best fit and intervals."""
    ends = {
        f"{side}{level}": end
        for level, rise in RISES.items()
        for side, end in zip(("lower", "upper"), profile.interval(rise), strict=True)
    }
    curve = {"values": profile.values.tolist(), "delta_chi2": profile.delta_chi2.tolist()}
    return {"parameter": name, "best": profile.best, **ends, **curve}


def profile_tables(name: str, profiles: Mapping[str, Profile]) -> str:
    """The intervals of each of `profiles`, by its label, and then its curve."""

    def interval(profile: Profile, rise: float) -> str:
        return " to ".join("none" if end is None else f"{end:.5g}" for end in profile.interval(rise))

    rows = [
        [label, f"{each.best:.5g}", *(interval(each, rise) for rise in RISES.values())]
        for label, each in profiles.items()
    ]
    summary = text_table(
        [
            f"profile of {name}",
            "best fit",
            *(f"{level} % (delta chi2 = {rise:.3g})" for level, rise in RISES.items()),
        ],
        rows,
    )
    curves = [
        [label, f"{value:.6g}", f"{rise:.3f}"]
        for label, each in profiles.items()
        for value, rise in zip(each.values, each.delta_chi2, strict=True)
    ]
    return f"{summary}\n\n{text_table(['chain', name, 'delta chi2'], curves)}"


def draw_profiles(profiles: Mapping[str, Profile], latex: str, path: Path) -> None:
    """Save at `path` the `profiles`, by label, of the parameter whose label is `latex`."""
    figure, ((axes,),) = panels(1, 1)
    figure.set_size_inches(5, 3.6)
    for label, (values, rises) in profiles.items():
        fine = np.linspace(values[0], values[-1], 400)
        curve = CubicSpline(values, rises)(fine)
        axes.plot(fine[curve < 11], curve[curve < 11], label=literal(label))
    for rise in RISES.values():
        axes.axhline(rise, color="grey", linestyle=":", linewidth=0.8)
    axes.set(xlabel=f"${latex}$", ylabel=r"$\Delta\chi^2$", ylim=(0, 10))
    axes.legend()
    figure.savefig(path, dpi=150)
