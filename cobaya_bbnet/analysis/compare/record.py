"""A solver's share of the comparison that needs the solver: its runs, and the chains' times."""

import datetime
import json
import os
import platform
from concurrent.futures import Executor
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ... import __version__
from ...solvers import Solver, get_solver
from .chain_timing import time_emulator_chain, time_solver_chain
from .paired_runs import run_designs

_RECORDED = Path(__file__).with_name("recorded")


def environment() -> dict[str, Any]:
    """The machine and the versions behind a timing."""
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return {
        "date": datetime.date.today().isoformat(),
        "processor": next(names, platform.processor()),
        "cores": os.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        "cobaya-bbnet": __version__,
        **{package: version(package) for package in ("cobaya", "numpy", "scipy")},
    }


def shipped_record(solver: str) -> dict[str, Any]:
    """What `measure` gave for `solver` when the package was built."""
    return dict(json.loads((_RECORDED / f"{solver}.json").read_text()))


def measure(
    precise: Solver,
    program: str | None,
    folder: Path,
    pool: Executor,
    runs: int,
    steps: int,
    precise_steps: int,
) -> dict[str, Any]:
    """Run both modes of a solver on `runs` paired points, into `folder`, and time a chain of each.

    The chains have `steps` steps, but the `precise` mode's is cut short after `precise_steps`.
    """
    cheap = get_solver(precise.name, precise.cheap_mode, program)
    solvers = {"cheap": cheap, "precise": precise}
    return {
        "solver": precise.name,
        "version": precise.source["version"],
        "modes": {role: solver.mode for role, solver in solvers.items()},
        "environment": environment(),
        "runs": {role: run_designs(solver, folder, pool, runs) for role, solver in solvers.items()},
        "chains": {
            "precise": time_solver_chain(precise.name, precise.mode, program, precise_steps),
            "cheap": time_solver_chain(cheap.name, cheap.mode, program, steps),
            "emulator": time_emulator_chain(precise.name, steps),
        },
    }
