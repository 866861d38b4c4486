"""The one reader for tables of numbers, as people and programs save them."""

import csv
import math
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ..errors import TableError, suggestion
from ..model.domain import Array, Domain, outside_error

MAX_BYTES = 256 * 2**20
MAX_LINES_ABOVE_ROWS = 1000

# Fortran's exponents, a decimal comma, and the minus sign of typeset tables.
_TO_PYTHON = str.maketrans("dD,\N{MINUS SIGN}", "ee.-")
_WORD = re.compile(r"[^\s,;#\"']+")
_NUMBER = re.compile(r"[-+]?[\d.]*\d[\d.]*([de][-+]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    path: Path
    columns: dict[str, Array]
    lines: Sequence[int]  # each row's line number in the file
    preamble: list[str]  # the lines above the header

    def __len__(self) -> int:
        return len(self.lines)

    def stack(self, names: Sequence[str]) -> Array:
        return np.column_stack([self.columns[name] for name in names])

    def error(self, row: int, cause: str) -> TableError:
        return _error(self.path, self.lines[row], cause)

    def require_inside(self, domain: Domain) -> None:
        """Name the first line on which a column leaves its range."""
        for name in filter(self.columns.__contains__, domain):
            column, (low, high) = self.columns[name], domain[name]
            for row in np.flatnonzero((column < low) | (column > high))[:1]:
                raise self.error(row, str(outside_error(name, float(column[row]), (low, high))))


def _error(path: Path, line: int, cause: str) -> TableError:
    return TableError(f"{path}, line {line}: {cause}")


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Table:
    """The named columns, matched in any order and letter case. Other columns may hold anything."""
    if path.stat().st_size > MAX_BYTES:
        raise TableError(f"{path} is over the limit of {MAX_BYTES >> 20} MiB. Split it.")
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        top = list(islice(stream, MAX_LINES_ABOVE_ROWS))
        header_line = _find_header(path, top, [*required, *optional])
        separator, names = _read_header(path, header_line, top[header_line - 1])
        places = _places(path, header_line, names, required, optional)
        numbers = _Numbers(path, places, allow_comma=separator != ",")
        values, lines = array("d"), array("q")
        for line, cells in _rows(path, chain(top[header_line:], stream), separator, header_line + 1):
            if len(cells) != len(names) and (len(cells) < len(names) or "".join(cells[len(names) :]).strip()):
                raise _error(path, line, f"{len(cells)} values, but the header names {len(names)} columns.")
            values.extend(numbers.parse(line, cells))
            lines.append(line)
    if not lines:
        raise TableError(f"{path} has a header but no rows.")
    columns = np.frombuffer(values).reshape(len(lines), -1).T
    return Table(path, dict(zip(places, columns, strict=True)), lines, top[: header_line - 1])


def _find_header(path: Path, top: Sequence[str], wanted: Sequence[str]) -> int:
    """Of the lines above the first row, the one that names the most wanted columns.

    A title or a comment may name them too, so the last line that fits the first row wins a tie.
    """
    folded = {name.casefold() for name in wanted}
    named: dict[int, int] = {}
    first_row = ""
    for line, text in enumerate(top, start=1):
        words = _WORD.findall(text.casefold())
        if count := len(folded.intersection(words)):
            named[line] = count
        elif not text.lstrip().startswith("#"):
            numbers = sum(bool(_NUMBER.fullmatch(word)) for word in words)
            if numbers >= max(named.values()) if named else numbers == len(words) > 1:
                first_row = text
                break
    if not named:
        raise TableError(
            f"{path} has no header, in UTF-8 above its rows, that names {', '.join(wanted[:8])}."
        )

    def rank(line: int) -> tuple[int, bool, int]:
        separator, names = _read_header(path, line, top[line - 1])
        return (
            named[line],
            len(names) == len(_split(path, line, first_row.rstrip(separator + "\n"), separator)),
            line,
        )

    return max(named, key=rank)


def _separator(header: str) -> str:
    for separator in "\t;,":
        if separator in header.strip():
            # Runs of tabs and spaces line columns up; they do not mark empty cells.
            aligned = separator == "\t" and re.search(r"\s\t|\t\s", header.strip())
            return " " if aligned else separator
    return " "


def _split(path: Path, line: int, text: str, separator: str) -> list[str]:
    if '"' not in text:
        return text.split(None if separator == " " else separator)
    if separator == " ":
        text = text.replace("\t", " ").strip()
    try:
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise _error(path, line, f"{error}.") from None


def _read_header(path: Path, line: int, text: str) -> tuple[str, list[str]]:
    """The separator, and the columns' names in lower case."""
    text = re.sub(r"^\s*#+\s*", "", text)
    separator = _separator(text)
    names = [name.strip().strip("'").casefold() for name in _split(path, line, text, separator)]
    while not names[-1]:
        names.pop()
    return separator, names


def _places(
    path: Path, line: int, names: list[str], required: Sequence[str], optional: Sequence[str]
) -> dict[str, int]:
    wanted = [*required, *optional]
    unclaimed = set(names).difference(name.casefold() for name in wanted)
    for name in wanted:
        count = names.count(name.casefold())
        if count > 1:
            raise _error(path, line, f"the header names {name} {count} times.")
        if not count and name in required:
            raise _error(path, line, f"the header has no column {name}.{suggestion(name, unclaimed)}")
    return {name: names.index(name.casefold()) for name in wanted if name.casefold() in names}


def _rows(path: Path, texts: Iterable[str], separator: str, first: int) -> Iterator[tuple[int, list[str]]]:
    for line, text in enumerate(texts, start=first):
        content = text.strip(' \t\n,;"\x1a')
        # A spreadsheet's error value, such as #N/A or #DIV/0!, is a bad cell and not a comment.
        if content and (content[0] != "#" or re.match(r"#(N/A|[A-Z/0]+[!?])", content)):
            yield line, _split(path, line, text, separator)


class _Numbers:
    """Reads cells as numbers, and makes sure that a file keeps to one decimal mark."""

    def __init__(self, path: Path, places: dict[str, int], allow_comma: bool) -> None:
        self._path, self._places = path, places
        self._allow_comma = allow_comma
        self._marks: set[str] = set()
        self._comma_is_decimal = False

    def parse(self, line: int, cells: list[str]) -> list[float]:
        if self._marks == {"."}:
            try:
                row = [float(cells[place]) for place in self._places.values()]
            except ValueError:
                pass
            else:
                if math.isfinite(sum(row)):
                    return row
        return [self._number(line, name, cells[place].strip()) for name, place in self._places.items()]

    def _number(self, line: int, name: str, cell: str) -> float:
        self._marks.update(mark for mark in ".," if mark in cell)
        if "," in self._marks and ("." in self._marks or not self._allow_comma):
            raise _error(
                self._path, line, f"{name} is {cell!r}, but decimal marks are mixed. Use points only."
            )
        self._comma_is_decimal |= "," in cell and not re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell)
        if "," in cell and not self._comma_is_decimal:
            raise _error(
                self._path, line, f"{name} is {cell!r}, where the comma is ambiguous. Use points only."
            )
        try:
            value = float(cell.translate(_TO_PYTHON))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise _error(self._path, line, f"{name} is {cell[:40]!r}, which is not a finite number.")
        return value
