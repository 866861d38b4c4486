"""Reading tables of solver runs."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ..conventions import (
    ABUNDANCES,
    PARAMETERS,
    PLAUSIBLE,
    ZERO_IF_ABSENT,
    Array,
    helium_nucleon_fraction,
    response_names,
)
from ..errors import BBNetError, TableError
from ..model.curves import Curves
from ..model.domain import PHYSICAL_LIMITS, Domain, describe_inputs, require_input_names, to_features
from ..solvers.alterbbn import dNeff_of_label
from .reader import MAX_LINES_ABOVE_ROWS, read_lines, read_table
from .table import Table

FORMAT = 2
SOURCE_KEYS = ("solver", "version", "mode", "rates", "rate_tables")
# Columns with these names are inputs without being named as such.
USUAL_INPUTS = (*PARAMETERS, "xi_e")
SETTINGS_PREFIX = "# bbnet runs: "

# In the networks' coordinates. Two modes run at one eta10 differ a little in ombh2, through Yp.
_SAME_OMBH2, _SAME_OTHERWISE = 1e-4, 1e-7
# As CAMB's tables state it.
_LIFETIME_IN_A_COMMENT = re.compile(
    r"(?i)(?:neutron (?:mean )?life ?time|tau_?n)\D{0,20}([89]\d\d(?:\.\d+)?)(?![\d.]*\d)"
)


@dataclass(frozen=True)
class Runs:
    """A table of solver runs."""

    table: Table
    settings: dict[str, Any]  # what `bbnet generate` recorded; empty for other tables
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    points: Array
    values: Array  # abundances, or their responses to the rates

    @property
    def path(self) -> Path:
        """The file that the runs came from."""
        return self.table.path

    @property
    def box(self) -> Domain:
        """The box around the runs."""
        return {
            name: (float(c.min()), float(c.max())) for name, c in zip(self.inputs, self.points.T, strict=True)
        }

    def stated_lifetime(self) -> float | None:
        """The neutron lifetime in seconds, if the comments above the header give just one."""
        found = (
            set(_LIFETIME_IN_A_COMMENT.findall("\n".join(self.table.preamble)))
            if not self.settings
            else set()
        )
        return float(found.pop()) if len(found) == 1 else None


def has_paper_labels(settings: dict[str, Any]) -> bool:
    """Whether a table with these `settings` stores AlterBBN's dNeff by Eq. 4 of the BBNet paper."""
    return settings.get("format") == 1 and settings.get("solver") == "alterbbn"


def settings_in(path: Path, lines: Iterable[str]) -> dict[str, Any]:
    """What `bbnet generate` recorded in the `lines` at the top of the file at `path`, if anything."""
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


def _read(
    path: Path, extra_inputs: Sequence[str], value_names: Sequence[str]
) -> tuple[Table, dict[str, Any], tuple[str, ...]]:
    """The table with whichever of `value_names` it has, its settings and its inputs."""
    if extra_inputs:
        require_input_names(extra_inputs)
    settings = settings_in(path, read_lines(path)[:MAX_LINES_ABOVE_ROWS])
    inputs = [
        *settings.get("domain", ()),
        *(Curves(settings["curves"]).names if "curves" in settings else ()),
    ]
    required = list(dict.fromkeys([*inputs, *extra_inputs]))
    usual = [] if settings else list(USUAL_INPUTS)
    table = read_table(path, required, [name for name in (*usual, *value_names) if name not in required])
    table.require_inside(PHYSICAL_LIMITS | PLAUSIBLE)
    if settings:
        with path.open("rb") as stream:
            stream.seek(-1, 2)
            if stream.read() not in b"\n\0":
                raise table.error(-1, "this run may be cut short. Run `bbnet generate` again to finish it.")
    if has_paper_labels(settings):
        table.columns["dNeff"] = dNeff_of_label(table.columns["dNeff"])
        settings["domain"]["dNeff"] = [dNeff_of_label(end) for end in settings["domain"]["dNeff"]]
    found = tuple(name for name in dict.fromkeys([*usual, *required]) if name in table.columns)
    table.require_no_lookalike(name for name in usual if name not in found)
    if not found:
        raise TableError(f"{path} has no column for {', '.join(usual)}. Name its inputs with --input.")
    return table, settings, found


def read_runs(path: Path, extra_inputs: Sequence[str] = ()) -> Runs:
    """The runs in the file at `path`. `extra_inputs` are columns that are inputs, beyond the usual ones."""
    table, settings, inputs = _read(path, extra_inputs, [*ABUNDANCES, "YpBBN", "YHe"])
    # Where a table has YpBBN, as CAMB's do, its Yp is the mass fraction.
    if "YpBBN" in table.columns:
        table.columns["Yp"] = table.columns["YpBBN"]
    elif "YHe" in table.columns and "Yp" not in table.columns:
        table.columns["Yp"] = helium_nucleon_fraction(table.columns["YHe"])
    table.require_inside(PLAUSIBLE)
    outputs = tuple(name for name in ABUNDANCES if name in table.columns)
    if not outputs:
        raise TableError(f"{path} has none of the columns {', '.join(ABUNDANCES)}.")
    return Runs(table, settings, inputs, outputs, table.stack(inputs), table.stack(outputs))


def read_responses(path: Path, outputs: Sequence[str] = ABUNDANCES, extra_inputs: Sequence[str] = ()) -> Runs:
    """The responses of `outputs` to the rates, in the file at `path`: (runs, outputs * 12)."""
    names = response_names(outputs)
    table, settings, inputs = _read(path, extra_inputs, names)
    missing = [name for name in names if name not in table.columns]
    if missing:
        raise TableError(f"{path} has no column {missing[0]}. Make it with `bbnet generate --rates`.")
    return Runs(table, settings, inputs, tuple(outputs), table.stack(inputs), table.stack(names))


def find_twins(domain: Domain, points: Array, among: Array) -> NDArray[np.intp]:
    """For each point, the row of `among` that is the same point, or -1. `domain` names their columns."""
    inputs = describe_inputs(domain)
    # A linear input has the user's units, so it is judged against its range.
    scales = [(each.high - each.low or 1.0) if each.log_offset is None else 1.0 for each in inputs]
    steps = np.array([_SAME_OMBH2 if name == "ombh2" else _SAME_OTHERWISE for name in domain]) * scales
    with np.errstate(invalid="ignore", divide="ignore"):  # a point far outside is no one's twin
        ours, theirs = (
            np.nan_to_num(to_features(inputs, x), nan=-1e3, neginf=-1e3) / steps for x in (points, among)
        )
    distance, row = KDTree(theirs).query(ours, p=np.inf, distance_upper_bound=1.0)
    return np.where(np.isfinite(distance), row, -1)


def columns_of(runs: Runs, names: Iterable[str]) -> Array:
    """The runs' values of `names`, side by side. The table may lack only those that are zero if absent."""
    columns = runs.table.columns
    missing = [name for name in names if name not in columns and name not in ZERO_IF_ABSENT]
    if missing:
        raise TableError(f"{runs.path} has no column {missing[0]}.")
    return np.column_stack([columns.get(name, np.zeros(len(runs.table))) for name in names])


def join(tables: Sequence[Runs], inputs: Sequence[str], outputs: Sequence[str]) -> tuple[Array, Array]:
    """The `inputs` and the `outputs` of tables that are all from one solver and mode."""
    require_same(tables, SOURCE_KEYS, "They cannot be used as one table.")
    for runs in tables:
        ignored = [name for name in runs.inputs if name not in inputs and runs.table.columns[name].any()]
        if ignored:
            raise TableError(f"{runs.path} has the input {ignored[0]}, which the model does not take.")
    points, values = (np.vstack([columns_of(runs, names) for runs in tables]) for names in (inputs, outputs))
    return points, values


def require_same(tables: Sequence[Runs], keys: Sequence[str], advice: str) -> None:
    """Refuse, with `advice`, tables whose settings differ in any of `keys`."""
    for one, other in combinations([runs for runs in tables if runs.settings], 2):
        for key in keys:
            if one.settings.get(key) != other.settings.get(key):
                ours, theirs = (runs.settings.get(key) for runs in (one, other))
                if isinstance(ours, dict) or isinstance(theirs, dict):
                    raise BBNetError(f"{one.path} and {other.path} have different {key}. {advice}")
                raise BBNetError(f"{one.path} has {key} {ours}, but {other.path} has {theirs}. {advice}")
