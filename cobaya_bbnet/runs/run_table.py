"""Reading tables of solver runs."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ..conventions import ABUNDANCES, PARAMETERS, PLAUSIBLE, RESPONSES
from ..errors import BBNetError, TableError
from ..model.domain import PHYSICAL_LIMITS, Array, to_features
from .reader import read_table

FORMAT = 1
SOURCE_KEYS = ("solver", "version", "mode", "rates")
SETTINGS_PREFIX = "# bbnet runs: "

# In the networks' coordinates. Two modes run at one eta10 differ a little in ombh2, through Yp.
_SAME_POINT = np.array([1e-4, 1e-9, 1e-7, 1e-7])


@dataclass(frozen=True)
class Runs:
    path: Path
    settings: dict[str, Any]  # what `bbnet generate` recorded; empty for other tables
    points: Array
    values: Array  # abundances, or their responses to the rates


def settings_in(path: Path, lines: Iterable[str]) -> dict[str, Any]:
    for line in lines:
        if line.startswith(SETTINGS_PREFIX):
            try:
                settings: dict[str, Any] = json.loads(line.removeprefix(SETTINGS_PREFIX))
                is_newer = settings["format"] > FORMAT
            except (ValueError, KeyError, TypeError):
                raise TableError(
                    f"{path}: its {SETTINGS_PREFIX!r} line is damaged. Restore or delete it."
                ) from None
            if is_newer:
                raise TableError(f"{path} has the newer format {settings['format']}. Upgrade cobaya-bbnet.")
            return settings
    return {}


def _read(path: Path, value_names: Sequence[str]) -> Runs:
    table = read_table(path, [*PARAMETERS, *value_names])
    table.require_inside(PHYSICAL_LIMITS | PLAUSIBLE)
    settings = settings_in(path, table.preamble)
    if settings:
        with path.open("rb") as stream:
            stream.seek(-1, 2)
            if stream.read() != b"\n":
                raise table.error(-1, "this run may be cut short. Run `bbnet generate` again to finish it.")
    return Runs(path, settings, table.stack(PARAMETERS), table.stack(value_names))


def read_runs(path: Path) -> Runs:
    return _read(path, ABUNDANCES)


def read_responses(path: Path) -> Runs:
    return _read(path, RESPONSES)


def find_twins(points: Array, among: Array) -> NDArray[np.intp]:
    """For each point, the row of `among` that is the same point, or -1."""
    tree = KDTree(to_features(among) / _SAME_POINT)
    distance, row = tree.query(to_features(points) / _SAME_POINT, p=np.inf, distance_upper_bound=1.0)
    return np.where(np.isfinite(distance), row, -1)


def join(tables: Sequence[Runs]) -> tuple[Array, Array]:
    """The points and values of tables that are all from one solver and mode."""
    require_same(tables, SOURCE_KEYS, "They cannot be used as one table.")
    return np.vstack([runs.points for runs in tables]), np.vstack([runs.values for runs in tables])


def require_same(tables: Sequence[Runs], keys: Sequence[str], advice: str) -> None:
    for one, other in combinations([runs for runs in tables if runs.settings], 2):
        for key in keys:
            if one.settings.get(key) != other.settings.get(key):
                raise BBNetError(
                    f"{one.path} has {key} {one.settings.get(key)}, but {other.path} has "
                    f"{other.settings.get(key)}. {advice}"
                )
