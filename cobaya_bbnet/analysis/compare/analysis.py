"""From a solver's record to the comparison's figures and plots. The emulator is always run afresh."""

import timeit
from pathlib import Path
from typing import Any

import numpy as np

from ...conventions import FIDUCIAL, PARAMETERS, Array
from ...emulator import Emulator, abundance_array
from ...model.domain import contains
from ...model.routing import BASE
from ...training.scoring import percent_errors, statistics
from ..plots.comparison import draw_histograms, draw_sweeps
from ..plots.triangle import draw_triangle
from .paired_runs import table1_part
from .posterior_shift import LongChain


def analyse(record: dict[str, Any], folder: Path, samples: int) -> dict[str, Any]:
    """The figures for a solver's `record`, from a chain of `samples` steps. The plots go in `folder`."""
    name, modes = record["solver"], record["modes"]
    emulator = Emulator.load(name)
    runs = {role: {design: np.array(rows) for design, rows in record["runs"][role].items()} for role in modes}
    cheap, precise = (np.vstack(list(runs[role].values())) for role in ("cheap", "precise"))
    inside = contains(emulator.domain, precise[:, :4])
    cheap, precise = cheap[inside], precise[inside]

    errors = {
        modes["cheap"]: percent_errors(cheap[:, 4:], precise[:, 4:]),
        "emulator": percent_errors(abundance_array(emulator, precise[:, :4]), precise[:, 4:]),
    }
    draw_histograms(errors, f"{name}: errors against {modes['precise']}", folder / f"{name}_errors.png")
    by_mode = {modes[role]: runs[role] for role in modes}
    draw_sweeps(emulator, table1_part(emulator.domain), by_mode, name, folder / f"{name}_sweeps.png")

    chain = LongChain(name, samples)
    weights = {mode: chain.weights_for(designs["posterior"]) for mode, designs in by_mode.items()}
    weights["emulator"] = chain.weights
    overlaid = [chain.for_getdist(each) for each in weights.values()]
    draw_triangle(overlaid, list(weights), PARAMETERS, folder / f"{name}_posteriors.png", filled=False)

    return {
        "chain_seconds": _chain_seconds(record),
        "errors": {method: statistics(values, emulator.outputs) for method, values in errors.items()},
        "posterior_shifts": {
            method: chain.shifts(weights[method], weights[modes["precise"]]) for method in errors
        },
        "experts": {
            mode: _expert_cost(name, mode == "experts", precise) for mode in ("base only", "experts")
        },
    }


def _chain_seconds(record: dict[str, Any]) -> list[dict[str, Any]]:
    """A chain that was cut short is scaled by its time per solved point."""
    full = record["chains"]["cheap"]
    rows = []
    for role, chain in record["chains"].items():
        scaled = chain["steps"] != full["steps"]
        seconds = chain["seconds"] * (full["solved"] / max(chain["solved"], 1) if scaled else 1)
        method = record["modes"].get(role, role)
        rows.append(
            {"method": method, "steps": full["steps"], "steps_run": chain["steps"], "seconds": seconds}
        )
    return rows


def _expert_cost(model: str, experts: bool, precise: Array) -> dict[str, float]:
    """Table 5 of the paper, and the accuracy that the experts buy."""
    emulator = Emulator.load(model, experts=experts)
    networks = [BASE, *(band.network for band in emulator.spec.bands if experts)]
    weights = emulator.bundle.weights()
    calls = 2000
    seconds = min(timeit.repeat(lambda: emulator.predict(**FIDUCIAL), number=calls, repeat=5))
    errors = statistics(
        percent_errors(abundance_array(emulator, precise[:, :4]), precise[:, 4:]), emulator.outputs
    )["percent"]
    return {
        "µs per call": 1e6 * seconds / calls,
        "weights (KiB)": sum(array.nbytes for network in networks for array in weights[network].values())
        / 1024,
        "Yp RMS (%)": errors["Yp"]["RMSPE"],
        "DH RMS (%)": errors["DH"]["RMSPE"],
    }
