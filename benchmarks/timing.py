"""Fair timings on a noisy machine."""

import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from cobaya_bbnet.conventions import Array

Rows = list[tuple[object, ...]]


def race(jobs: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Each job's best time in seconds. They take turns, so a busy spell hurts all alike."""
    best = dict.fromkeys(jobs, np.inf)
    for _ in range(rounds):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            best[name] = min(best[name], time.perf_counter() - start)
    return best


def command(*arguments: object, cwd: Path | None = None) -> Callable[[], object]:
    return lambda: subprocess.run(list(map(str, arguments)), cwd=cwd, check=True, capture_output=True)


def random_points(domain: Mapping[str, Sequence[float]], count: int) -> Array:
    """(inputs, count), uniform over `domain`."""
    rng = np.random.default_rng(0)
    return np.array([rng.uniform(low, high, count) for low, high in domain.values()])
