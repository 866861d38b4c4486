"""Writing a run table one row at a time, so that a kill loses no finished run."""

import csv
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import portalocker

from ..errors import BBNetError
from .run_table import FORMAT, SETTINGS_PREFIX, settings_in


class Journal:
    """An open run table. Its `index` column numbers the points of the design."""

    def __init__(self, stream: IO[bytes], settings: dict[str, Any], done: set[int]) -> None:
        self._stream = stream
        self.settings = settings
        self.done = done

    def append(self, index: int, values: Sequence[float]) -> None:
        """Store the run at the design's point `index`."""
        self._stream.write(f"{index},{','.join(f'{value:.12g}' for value in values)}\n".encode())
        self._stream.flush()
        os.fsync(self._stream.fileno())
        self.done.add(index)


@contextmanager
def open_journal(path: Path, settings: dict[str, Any], columns: Sequence[str]) -> Iterator[Journal]:
    """Start the table, or take it up where it stopped if it was started with the same settings."""
    settings = json.loads(json.dumps({"format": FORMAT} | settings))
    header = f"index,{','.join(columns)}\n".encode()
    head = f"{SETTINGS_PREFIX}{json.dumps(settings)}\n".encode() + header
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as stream:
        try:
            portalocker.lock(stream, portalocker.LOCK_EX | portalocker.LOCK_NB)
        except portalocker.AlreadyLocked:
            raise BBNetError(f"Another process is writing {path}.") from None
        stream.seek(0)
        stored = stream.read()
        if head.startswith(stored):
            stream.write(head[len(stored) :])
            stream.flush()
            rows = []
        else:
            first_line, _, rest = stored.partition(b"\n")
            before = settings_in(path, [first_line.decode(errors="replace")])
            _require_same_settings(path, before, settings, rest.startswith(header))
            settings = before
            *rows, cut_short = rest[len(header) :].split(b"\n")
            stream.truncate(len(stored) - len(cut_short))
        yield Journal(stream, settings, {_index_of(path, row) for row in rows if row.strip()})


def _index_of(path: Path, row: bytes) -> int:
    index = row.partition(b",")[0]
    if not index.isdigit():
        raise BBNetError(f"{path} was edited, so it cannot be resumed: {row[:60]!r} is not a run.")
    return int(index)


def _require_same_settings(
    path: Path, before: dict[str, Any], now: dict[str, Any], same_header: bool
) -> None:
    changed = [key for key in before | now if key != "format" and before.get(key) != now.get(key)]
    if not changed and same_header:
        return
    reason = "; ".join(f"{key} was {before.get(key)!s:.200}" for key in changed if before)
    reason = reason or "`bbnet generate` did not leave it in this form"
    raise BBNetError(f"{path} exists and cannot be resumed: {reason}. Choose another file name.")


def failures_path(table: Path) -> Path:
    """Where the failed points of `table` are listed."""
    return table.with_name(f"{table.stem}.failed.csv")


def record_failure(table: Path, index: int, point: dict[str, float], cause: str) -> None:
    """Add the design's point `index` to the list of failures, with its `cause`."""
    with failures_path(table).open("a", newline="") as stream:
        writer = csv.writer(stream)
        if not stream.tell():
            writer.writerow(["index", *point, "cause"])
        writer.writerow([index, *point.values(), cause])
