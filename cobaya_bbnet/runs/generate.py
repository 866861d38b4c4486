"""Running a solver over a design, on local cores or across MPI ranks."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from ..conventions import RESPONSES, Point
from ..errors import SolverError, require_package
from ..model.domain import Domain
from ..solvers import Run, Solver
from .design import latin_hypercube
from .journal import failures_path, open_journal, record_failure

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


def _row(solver: Solver, point: Point, with_responses: bool) -> list[float]:
    return [*solver.run(point), *(solver.responses(point).flat if with_responses else ())]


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
) -> int:
    """Add the design's missing runs to the table at `path`. Returns how many of them failed."""
    if with_responses:
        solver.require_rate_shifts()
    points = [Point(*row) for row in latin_hypercube(domain, count, seed, spacing).tolist()]
    settings = {
        "solver": solver.name,
        "version": solver.version,
        "mode": solver.mode,
        "rates": solver.rates,
        "domain": domain,
        "count": count,
        "seed": seed,
        "spacing": spacing,
        "responses": with_responses,
    }
    with open_journal(path, settings, Run._fields + (RESPONSES if with_responses else ())) as journal:
        # Failed points are tried again, so an earlier list of them is out of date.
        failures_path(path).unlink(missing_ok=True)
        pending = {
            pool.submit(_row, solver, point, with_responses): index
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
                    record_failure(path, index, points[index]._asdict(), str(error))
        finally:
            for future in pending:
                future.cancel()
        return count - len(journal.done)
