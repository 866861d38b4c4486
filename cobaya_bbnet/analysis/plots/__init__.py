"""Figures. None of them needs a display."""

from pathlib import Path
from typing import Any

from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from ...conventions import LATEX
from ...errors import require_choice


def require_picture_format(path: Path) -> None:
    """Refuse a `path` whose suffix Matplotlib cannot write."""
    require_choice("picture format", path.suffix[1:].lower(), FigureCanvasBase.get_supported_filetypes())


def label(name: str) -> str:
    """The axis label of one of our quantities."""
    return f"${LATEX[name]}$"


def literal(text: str) -> str:
    """`text` as Matplotlib will show it unchanged: not as maths, and not hidden for a leading _."""
    return ("\u200a" if text.startswith("_") else "") + text.replace("$", r"\$")


def panels(rows: int, columns: int, **sharing: Any) -> tuple[Figure, Any]:
    """A figure and its axes (rows, columns). `sharing` goes to `subplots`."""
    figure = Figure(figsize=(3.4 * columns, 2.8 * rows), dpi=110, layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **sharing)
