"""Columns of results as aligned text, CSV or JSON, with a user's own columns beside them."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence

from ..conventions import Array
from ..runs.column_names import column_key

_ROWS_AT_A_TIME = 10_000
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_JSON_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?")


def _cell(text: str, form: str) -> str:
    """A user's `text` as one cell, which a spreadsheet will not take for a formula."""
    if form == "json":
        return json.dumps(text)
    if text.startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text):
        text = f"'{text}"
    needs_quotes = re.search(r'[\s,;"]', text) or (form == "text" and (not text or "#" in text))
    return '"{}"'.format(text.replace('"', '""')) if needs_quotes else text


def table_lines(
    results: Mapping[str, Array], others: Sequence[tuple[str, list[str]]], form: str, as_list: bool
) -> Iterator[str]:
    """The output in `form`, a block of rows at a time, so that a large table is never held as text.

    `others` are the names and cells of further columns. JSON is a list if `as_list`, and else one row.
    """
    names = list(results)
    for name, _ in others:
        while not name or column_key(name) in map(column_key, names):
            name = f"table_{name}"
        names.append(name)
    names = [_cell(name, form) for name in names]
    formats = ["%13.7g" if form == "text" else "%.12g"] * len(results) + [
        "%13s" if form == "text" else "%s"
    ] * len(others)
    pairs = (f"{name.replace('%', '%%')}: {each}" for name, each in zip(names, formats, strict=True))
    head, row, between, tail = {
        "text": ("#" + " ".join(f"{name:>13}" for name in names) + "\n", " " + " ".join(formats), "\n", "\n"),
        "csv": (",".join(names) + "\n", ",".join(formats), "\n", "\n"),
        "json": ("[" * as_list, "{" + ", ".join(pairs) + "}", ",\n ", "]" * as_list + "\n"),
    }[form]
    number = _JSON_NUMBER if form == "json" else _NUMBER
    texts = [
        cells if all(map(number.fullmatch, cells)) else [_cell(c, form) for c in cells] for _, cells in others
    ]
    for start in range(0, len(next(iter(results.values()))), _ROWS_AT_A_TIME):
        rows = slice(start, start + _ROWS_AT_A_TIME)
        block = zip(
            *(column[rows].tolist() for column in results.values()),
            *(cells[rows] for cells in texts),
            strict=True,
        )
        yield (between if start else head) + between.join(row % values for values in block)
    yield tail
