"""The one reader for tables of numbers, as people and programs save them."""

import csv
import math
import re
from array import array
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ..errors import TableError, suggestion
from ..solvers.text_files import decoded_lines
from .column_names import column_key
from .table import Table, line_error

MAX_BYTES = 256 * 2**20
MAX_LINES_ABOVE_ROWS = 1000

# Fortran's exponents, a decimal comma, and the minus sign of typeset tables.
_TO_PYTHON = str.maketrans("dD,\N{MINUS SIGN}", "ee.-")
_WORD = re.compile(r"[^\s,;#\"']+")
_NUMBER = re.compile(r"\s*[-+\N{MINUS SIGN}]?[\d.,]*\d[\d.]*([de][-+]?\d+)?\s*", re.IGNORECASE)
_UNIT = re.compile(r"(?i)\s*([\[(].*[\])]|-*|s|sec(onds)?|none|ratio|fraction|units?|\w+less)\s*")
_OPEN_QUOTE = re.compile(r'(?!\s*#)(?:(?:[^"]*"[^"]*")*[^"]*[,;\t])?"[^"]{0,9999}')
# A spreadsheet's error value is a bad cell and not a comment.
_COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?])")


def read_lines(path: Path) -> list[str]:
    """The lines of the table at `path`."""
    if path.stat().st_size > MAX_BYTES:
        raise TableError(f"{path} is over the limit of {MAX_BYTES >> 20} MiB. Split it.")
    return decoded_lines(path.read_bytes())


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Table:
    """The named columns as numbers, matched in any order and spelling, and the others as text."""
    texts, wanted = read_lines(path), [*required, *optional]
    top, separator, names = _find_header(path, texts[:MAX_LINES_ABOVE_ROWS], wanted)
    keys = [column_key(name) for name in names]
    places = {name: keys.index(column_key(name)) for name in wanted if column_key(name) in keys}
    others = {place: list[str]() for place in range(len(names)) if place not in places.values()}
    for name in wanted:
        if (count := keys.count(column_key(name))) > 1:
            raise line_error(path, top, f"the header names {name} {count} times.")
        if not count and name in required:
            hint = suggestion(name, [names[place] for place in others], cutoff=0.7)
            raise line_error(path, top, f"the header has no column {name}.{hint}")
    numbers = _Numbers(path, places, allow_comma=separator != ",")
    values, lines = array("d"), array("q")
    for line, cells in _rows(path, texts, top, separator, keys, list(places.values())):
        values.extend(numbers.parse(line, cells))
        lines.append(line)
        for place, column in others.items():
            column.append(cells[place].strip())
    if not lines:
        raise TableError(f"{path} has a header but no rows.")
    columns = dict(zip(places, np.frombuffer(values).reshape(len(lines), -1).T, strict=True))
    return Table(
        path, columns, [(names[place], cells) for place, cells in others.items()], lines, texts[: top - 1]
    )


def _find_header(path: Path, top: Sequence[str], wanted: Sequence[str]) -> tuple[int, str, list[str]]:
    """The line, separator and names of the header: the line above the rows that names most of `wanted`.

    A title or a comment may name them too, so one that fits the first row comes first, and then the last.
    """
    keys = set(map(column_key, wanted))
    named: dict[int, int] = {}
    first_row = ""
    for line, text in enumerate(top, start=1):
        words = _WORD.findall(text)
        if count := len(keys.intersection(map(column_key, words))):
            named[line] = count
        elif not text.lstrip().startswith("#"):
            numbers = sum(bool(_NUMBER.fullmatch(word)) for word in words)
            if numbers >= named[max(named)] if named else numbers == len(words) > 1:
                first_row = re.sub(r"\s+#\s.*", "", text)
                break
    if not named:
        raise TableError(f"{path} has no header, above its rows, that names {', '.join(wanted[:8])}.")
    candidates = {}
    for line, count in named.items():
        own, names = _as_header(path, line, top[line - 1])
        # np.savetxt writes its header as it is given, whatever the rows' separator.
        for separator in (_separator(first_row), own) if own == " " else (own,):
            fits = len(names) == len(_split(path, line, first_row.rstrip(separator + " "), separator))
            candidates[fits, count, line, separator == own] = line, separator, names
    return candidates[max(candidates)]


def _as_header(path: Path, line: int, text: str) -> tuple[str, list[str]]:
    """The separator and the names of a line of `text`, less any units that stand as words of their own."""
    text = re.sub(r"^\s*#+\s*", "", text)
    separator = _separator(text)
    names = [name.strip().strip("'") for name in _split(path, line, text.rstrip(separator + " "), separator)]
    return separator, [name for name in names if separator != " " or not name.startswith(("[", "("))]


def _separator(text: str) -> str:
    separator = next((each for each in "\t;," if each in text.strip()), " ")
    # Runs of tabs and spaces line columns up; they do not mark empty cells.
    return " " if separator == "\t" and re.search(r"\s\t|\t\s", text.strip()) else separator


def _split(path: Path, line: int, text: str, separator: str) -> list[str]:
    if '"' not in text:
        return text.split(None if separator == " " else separator)
    try:
        text = text.replace("\t", " ").strip() if separator == " " else text
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise line_error(path, line, f"{error}.") from None


def _rows(
    path: Path, texts: list[str], top: int, separator: str, keys: list[str], places: list[int]
) -> Iterator[tuple[int, list[str]]]:
    """The line and the cells of each row below the header, which is line `top` and names `keys`."""
    is_labelled = 0 not in places and keys[0] not in ("index", "weight")
    is_first = True
    numbered = enumerate(texts[top:], start=top + 1)
    for line, text in numbered:
        while '"' in text and _OPEN_QUOTE.fullmatch(text) and (more := next(numbered, None)):
            text += f" {more[1]}"  # a spreadsheet's cell with a line break
        if not text.strip(' \t,;"\x1a'):
            continue
        cells = _split(path, line, text, separator)
        if "#" in text or is_first or text.lstrip()[0].isalpha():
            is_row = len(cells) == len(keys) and all(_NUMBER.fullmatch(cells[place]) for place in places)
            words = [] if is_row else [column_key(name) for name in _as_header(path, line, text)[1]]
            if words == keys:
                continue  # files joined end to end
            if len(words) == len(keys) and 2 * len(set(words) & set(keys)) > len(keys):
                raise line_error(path, line, "a second header names other columns. Split the table there.")
            if _COMMENT.match(text) and not (is_row and is_labelled and cells[0].strip(" #")):
                continue
            if not is_row:
                cells = _split(path, line, re.sub(r"\s+#(?!N/A).*", "", text), separator)
            if is_first and any(map(str.strip, cells)) and all(map(_UNIT.fullmatch, cells)):
                continue
        is_first = False
        if len(cells) != len(keys) and (len(cells) < len(keys) or "".join(cells[len(keys) :]).strip()):
            raise line_error(path, line, f"{len(cells)} values, but the header names {len(keys)} columns.")
        yield line, cells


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
            raise line_error(
                self._path, line, f"{name} is {cell!r}, but decimal marks are mixed. Use points only."
            )
        self._comma_is_decimal |= "," in cell and not re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell)
        if "," in cell and not self._comma_is_decimal:
            raise line_error(
                self._path, line, f"{name} is {cell!r}, where the comma is ambiguous. Use points only."
            )
        try:
            value = float(cell.translate(_TO_PYTHON))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise line_error(self._path, line, f"{name} is {cell[:40]!r}, which is not a finite number.")
        return value
