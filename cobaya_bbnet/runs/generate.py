"""Running a solver over a design, on local cores or across MPI ranks."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..conventions import response_names
from ..errors import SolverError, require_choice, require_package
from ..model.domain import Domain
from ..solvers import Point, Solver
from ..solvers.alterbbn import dNeff_of_label
from ..solvers.primat import ExtendedPrimat
from .design import latin_hypercube
from .histories import FAMILIES, with_histories
from .journal import failures_path, open_journal, record_failure
from .run_table import has_paper_labels

# Set by the launchers of Open MPI, MPICH and Intel MPI, and by srun.
_RANK_COUNT_VARIABLES = ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS")


@contextmanager
def worker_pool(jobs: int | None) -> Iterator[Executor | None]:
    """Workers for solver runs. Under mpirun, every rank but the first serves and then gets None."""
    if any(int(os.environ.get(name, 1)) > 1 for name in _RANK_COUNT_VARIABLES):
        require_package("mpi4py", "mpi", "Running under mpirun")
        from mpi4py.futures import MPICommExecutor

        with MPICommExecutor() as ranks:
            yield ranks
    else:
        # Threads suffice: every solver works in a process of its own.
        with ThreadPoolExecutor(jobs or os.cpu_count()) as threads:
            yield threads


def _row(
    solver: Solver, point: Point, columns: list[str], with_responses: bool, paper_labels: bool
) -> list[float]:
    if paper_labels:  # an older table is finished as it began, and relabelled whole when it is read
        run = solver.run({**point, "dNeff": dNeff_of_label(point["dNeff"])}) | {"dNeff": point["dNeff"]}
    else:
        run = solver.run(point)
    return [*(run[name] for name in columns), *(solver.responses(point).flat if with_responses else ())]


def _design(solver: Solver, domain: Domain, count: int, seed: int, spacing: str) -> list[dict[str, Any]]:
    def points(spacing: str) -> list[dict[str, Any]]:
        rows = latin_hypercube(domain, count, seed, spacing).tolist()
        return [dict(zip(domain, row, strict=True)) for row in rows]

    if not isinstance(solver, ExtendedPrimat):
        return points(spacing)
    require_choice("spacing", spacing, FAMILIES)
    return with_histories(points("faces" if spacing == "faces" else "uniform"), solver.curves, seed, spacing)


def generate(
    solver: Solver,
    path: Path,
    pool: Executor,
    *,
    domain: Domain,
    count: int,
    seed: int,
    spacing: str = "faces",
    with_responses: bool = False,
) -> None:
    """Add the design's missing runs to the table at `path`. If any fails, the rest are stored first.

    The design is `count` points in `domain`, drawn from `seed` with a `spacing` of `latin_hypercube` or, for
    the extended solver, of `FAMILIES`. `with_responses` adds each run's responses to the rates.
    """
    if with_responses:
        solver.require_rate_shifts()
    points = _design(solver, domain, count, seed, spacing)
    settings = {
        "solver": solver.name,
        "version": solver.source["version"],
        "mode": solver.mode,
        **solver.source,
        "domain": domain,
        "count": count,
        "seed": seed,
        "spacing": spacing,
        "responses": with_responses,
    }
    inputs = list(domain)
    if isinstance(solver, ExtendedPrimat):
        settings["curves"] = solver.curves.stored
        inputs += solver.curves.names
    columns = [*inputs, *solver.outputs]
    with open_journal(path, settings, columns + response_names(solver.outputs) * with_responses) as journal:
        paper_labels = has_paper_labels(journal.settings)
        # Failed points are tried again, so an earlier list of them is out of date.
        failures_path(path).unlink(missing_ok=True)
        pending = {
            pool.submit(_row, solver, point, columns, with_responses, paper_labels): index
            for index, point in enumerate(points)
            if index not in journal.done
        }
        try:
            progress = tqdm(
                as_completed(pending), path.name, total=count, initial=len(journal.done), unit="run"
            )
            for future in progress:
                index = pending[future]
                try:
                    journal.append(index, future.result())
                except SolverError as error:
                    record_failure(path, index, {name: points[index][name] for name in inputs}, str(error))
        finally:
            for future in pending:
                future.cancel()
        if len(journal.done) < count:
            raise SolverError(
                f"{count - len(journal.done)} of {count} points failed: see {failures_path(path)}."
            )
