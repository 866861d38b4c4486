"""A table that has been read, and that can name the line of any row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..conventions import Array
from ..errors import TableError
from ..model.domain import Domain, outside_error, within
from .column_names import LOOKALIKES, column_key


def line_error(path: Path, line: int, cause: str) -> TableError:
    """The error for `cause` on a `line` of the file at `path`, counted from 1."""
    return TableError(f"{path}, line {line}: {cause}")


@dataclass(frozen=True)
class Table:
    """What `read_table` gives."""

    path: Path
    columns: dict[str, Array]
    others: list[tuple[str, list[str]]]  # the name and the cells of each column that was not asked for
    lines: Sequence[int]  # each row's line number in the file
    preamble: list[str]  # the lines above the header

    def __len__(self) -> int:
        return len(self.lines)

    def stack(self, names: Sequence[str]) -> Array:
        """The columns `names`, side by side."""
        return np.column_stack([self.columns[name] for name in names])

    def error(self, row: int, cause: str) -> TableError:
        """The error for `cause` in a `row`, counted from 0."""
        return line_error(self.path, self.lines[row], cause)

    def require_inside(self, domain: Domain) -> None:
        """Name the first line on which a column leaves its range in `domain`."""
        for name in filter(self.columns.__contains__, domain):
            inside = within(self.columns[name], *domain[name])
            if not inside.all():
                row = int(inside.argmin())
                raise self.error(row, str(outside_error(name, float(self.columns[name][row]), domain[name])))

    def require_no_lookalike(self, absent: Iterable[str]) -> None:
        """Refuse a column that seems to set one of the inputs `absent`, which the table is taken to lack."""
        theirs = {column_key(name): name for name, _ in self.others}
        for name in absent:
            found = [theirs[key] for key in map(column_key, LOOKALIKES.get(name, ())) if key in theirs]
            if found:
                raise TableError(
                    f"{self.path} has the column {found[0]}, which is not {name} and would be ignored. "
                    f"Convert it to a column {name}, or remove it."
                )
