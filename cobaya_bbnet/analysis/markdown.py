"""Tables as text that reads well both in a terminal and as Markdown."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..training.scoring import REGIONS


def text_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """`rows` under `header`, in aligned columns. Floats get three digits."""
    cells = [[_cell(value) for value in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells)


def _cell(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else " ".join(str(value).split()).replace("|", r"\|")


def error_tables(by_region: Mapping[str, Any]) -> str:
    """A table for each region of a model's errors that says something new."""
    whole = by_region["all"]["runs"]
    tables = []
    for region, statistics in by_region.items():
        if region == "all" or region == "between" or (region != "rate_sigmas" and statistics["runs"] < whole):
            percent = statistics["percent"]
            rows = [[name, *values.values()] for name, values in percent.items()]
            table = text_table(["error (%)", *next(iter(percent.values()))], rows)
            count = f"{statistics['runs']} {'points' if region == 'between' else 'runs'}"
            tables.append(f"{REGIONS[region]}: {count}\n\n{table}\n")
    return "\n".join(tables)
