"""Timing a seeded Cobaya chain with a solver or an emulator (Table 3 of the BBNet paper)."""

import logging
import time
from typing import Any

from cobaya.input import load_input
from cobaya.model import get_model
from cobaya.sampler import get_sampler

from ... import shipped

EMULATOR = "cobaya_bbnet.BBNet"
SOLVER = "cobaya_bbnet.BBNSolver"


def benchmark_input(name: str) -> dict[str, Any]:
    """The shipped input `name`, made quiet and with no output."""
    info = load_input(str(shipped.EXAMPLES / f"{name}.yaml"))
    return {key: info[key] for key in ("theory", "likelihood", "params", "sampler")} | {
        "debug": logging.ERROR
    }


def time_chain(info: dict[str, Any], steps: int) -> dict[str, Any]:
    """Seconds for `steps` proposals, after start-up, and how many of them reached a solver."""
    with get_model(info) as model:
        sampler = get_sampler(info["sampler"], model)
        (theory,) = model.theory.values()
        solved_before = theory.points_inside
        start = time.perf_counter()
        for _ in range(steps):
            sampler.get_new_sample()
        seconds = time.perf_counter() - start
        return {
            "steps": steps,
            "seconds": seconds,
            "solved": theory.points_inside - solved_before,
        }


def time_solver_chain(solver: str, mode: str, program: str | None, steps: int) -> dict[str, Any]:
    """`time_chain` with a real `solver` in this `mode`."""
    info = benchmark_input(f"benchmark_{solver}_{mode}")
    info["theory"][SOLVER]["program"] = program
    return time_chain(info, steps)


def emulator_input(model: str) -> dict[str, Any]:
    """The benchmark's input with this `model`."""
    info = benchmark_input("benchmark_emulator")
    info["theory"][EMULATOR]["model"] = model
    return info


def time_emulator_chain(model: str, steps: int) -> dict[str, Any]:
    """The median of five, since one such chain is short enough for a hiccup to spoil."""
    chains = [time_chain(emulator_input(model), steps) for _ in range(5)]
    return sorted(chains, key=lambda chain: chain["seconds"])[2]
