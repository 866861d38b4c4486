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

    def __init__(self, stream: IO[bytes], done: set[int]) -> None:
        self._stream = stream
        self.done = done

    def append(self, index: int, values: Sequence[float]) -> None:
        self._stream.write(f"{index},{','.join(f'{value:.12g}' for value in values)}\n".encode())
        self._stream.flush()
        os.fsync(self._stream.fileno())
        self.done.add(index)


@contextmanager
def open_journal(path: Path, settings: dict[str, Any], columns: Sequence[str]) -> Iterator[Journal]:
    """Start the table, or take it up where it stopped if it was started with the same settings."""
    settings = json.loads(json.dumps({"format": FORMAT} | settings))
    head = f"{SETTINGS_PREFIX}{json.dumps(settings)}\nindex,{','.join(columns)}\n".encode()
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
            _require_same_settings(path, stored, head, settings)
            *rows, cut_short = stored[len(head) :].split(b"\n")
            stream.truncate(len(stored) - len(cut_short))
        yield Journal(stream, {_index_of(path, row) for row in rows if row.strip()})


def _index_of(path: Path, row: bytes) -> int:
    index = row.partition(b",")[0]
    if not index.isdigit():
        raise BBNetError(f"{path} was edited, so it cannot be resumed: {row[:60]!r} is not a run.")
    return int(index)


def _require_same_settings(path: Path, stored: bytes, head: bytes, settings: dict[str, Any]) -> None:
    if stored.startswith(head):
        return
    before = settings_in(path, stored.decode(errors="replace").splitlines()[:1])
    changed = [f"{key} was {before[key]}" for key in before if before[key] != settings.get(key)]
    reason = "; ".join(changed) or "`bbnet generate` did not leave it in this form"
    raise BBNetError(f"{path} exists and cannot be resumed: {reason}. Choose another file name.")


def failures_path(table: Path) -> Path:
    return table.with_name(f"{table.stem}.failed.csv")


def record_failure(table: Path, index: int, point: dict[str, float], cause: str) -> None:
    with failures_path(table).open("a", newline="") as stream:
        writer = csv.writer(stream)
        if not stream.tell():
            writer.writerow(["index", *point, "cause"])
        writer.writerow([index, *point.values(), cause])
