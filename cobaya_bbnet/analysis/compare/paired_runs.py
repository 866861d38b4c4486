"""Runs of a solver's cheap and precise modes at the same points. No model is fitted to these."""

from concurrent.futures import Executor
from pathlib import Path

import numpy as np

from ...conventions import ABUNDANCES, FIDUCIAL, PARAMETERS
from ...model.domain import PAPER_DOMAIN, Domain
from ...runs.generate import generate
from ...runs.reader import read_table
from ...solvers import Solver

# About 2.5 sigma around the posterior of yaml/bbn_stiff.yaml.
POSTERIOR_BOX: Domain = {
    "ombh2": (0.0218, 0.0228),
    "tau_n": (877.3, 879.3),
    "dNeff": (-0.7, 0.4),
    "kappa10": (0.0, 260.0),
}

Rows = list[list[float]]


def table1_part(domain: Domain) -> Domain:
    """The part of `domain` inside Table 1 of the BBNet paper."""
    return {
        name: (max(low, PAPER_DOMAIN[name][0]), min(high, PAPER_DOMAIN[name][1]))
        for name, (low, high) in domain.items()
    }


def designs(domain: Domain, runs: int) -> dict[str, tuple[Domain, int, int]]:
    """Each design's box, count and seed. The sweeps are named after the parameter that varies."""
    box = table1_part(domain)
    fiducial = {name: (value, value) for name, value in FIDUCIAL.items()}
    sweeps = {name: (fiducial | {name: box[name]}, max(runs // 5, 2), 8) for name in PARAMETERS}
    # The posterior's linear fit has five coefficients.
    return {"table1": (box, runs, 5), "posterior": (POSTERIOR_BOX, max(runs * 3 // 5, 6), 7), **sweeps}


def run_designs(solver: Solver, folder: Path, pool: Executor, runs: int) -> dict[str, Rows]:
    """Rows of four parameters and four abundances. Runs already in `folder` are not repeated."""
    results = {}
    for name, (box, count, seed) in designs(solver.domain, runs).items():
        path = folder / f"{solver.name}_{solver.mode}_{name}_{count}.csv"
        generate(solver, path, pool, domain=box, count=count, seed=seed, spacing="uniform")
        table = read_table(path, ["index", *PARAMETERS, *ABUNDANCES])
        results[name] = table.stack(PARAMETERS + ABUNDANCES)[np.argsort(table.columns["index"])].tolist()
    return results
