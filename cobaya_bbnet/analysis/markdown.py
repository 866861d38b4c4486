"""Tables as text that reads well both in a terminal and as Markdown."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any


def text_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [[_cell(value) for value in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells)


def _cell(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else " ".join(str(value).split()).replace("|", r"\|")


def error_table(title: str, statistics: Mapping[str, Any]) -> str:
    """One result of `scoring.statistics`."""
    percent = statistics["percent"]
    header = ["error (%)", *next(iter(percent.values()))]
    rows = [[name, *values.values()] for name, values in percent.items()]
    return f"{title}: {statistics['runs']} runs\n\n{text_table(header, rows)}\n"
