"""Users' tables of nuclear rates: T9, N_A <sigma v> in cm^3 / (mol s), and the factor uncertainty."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..conventions import REACTIONS, Array
from ..errors import TableError, require_choice
from .text_files import decoded_lines

MAX_BYTES = 2**20
# Colder than this the abundances are frozen, and hotter they are in equilibrium. In GK.
NEEDED_T9 = (0.02, 3.0)
# Where rates are compared with primat's own. Evaluations differ by tens of per cent, and units by far more.
_COMPARED_T9 = np.geomspace(0.3, 1.5, 9)
_LARGEST_FACTOR = 2.0


class RateTable(NamedTuple):
    """One reaction's table."""

    text: str
    """Three plain columns, as primat reads them."""
    checksum: str
    """SHA-256 of the user's file."""


def read_rate_tables(sources: Sequence[str]) -> dict[str, RateTable]:
    """By reaction. Each source is a folder, a file named after its reaction, or REACTION=FILE."""
    files: dict[str, Path] = {}
    for source in sources:
        for reaction, path in _files(source):
            if files.setdefault(reaction, path) != path:
                raise TableError(f"Both {files[reaction]} and {path} are tables for {reaction}. Give one.")
    return {reaction: _read(reaction, files[reaction]) for reaction in REACTIONS if reaction in files}


def _files(source: str) -> Iterator[tuple[str, Path]]:
    path = Path(source).expanduser()
    if "=" in source and not path.exists():
        reaction, _, name = source.partition("=")
        require_choice("reaction", reaction, REACTIONS)
        yield reaction, Path(name).expanduser()
        return
    files = [path]
    if path.is_dir():
        files = [
            f for f in sorted(path.iterdir()) if f.is_file() and not re.match(r"(?i)\.|readme|licen", f.name)
        ]
    if not files or not path.exists():
        raise TableError(f"There is no rate table at {path}.")
    for file in files:
        # Both d_p__He3_g and dpHe3g, with anything after a further _ or dot.
        names = [
            r for r in REACTIONS if re.match(r.replace("_", "_?") + r"([_.-]|$)", file.name, re.IGNORECASE)
        ]
        if not names:
            raise TableError(
                f"{file} is not named after a reaction. Rename it, or write REACTION={file}. "
                f"The reactions are {', '.join(REACTIONS)}."
            )
        yield names[0], file


def _numbers(path: Path, content: bytes) -> Array:
    rows: list[list[float]] = []
    for line, text in enumerate(decoded_lines(content), start=1):
        cells = re.findall(r'[^\s,;"]+', text.partition("#")[0])
        try:
            row = [float(re.sub("[dD]", "e", cell)) for cell in cells]
        except ValueError:
            if rows:
                raise TableError(
                    f"{path}, line {line}: {text.strip()[:60]!r} is not a row of numbers."
                ) from None
            continue  # a title or a header
        if len(row) == 3:
            rows.append(row)
        elif row:
            raise TableError(
                f"{path}, line {line}: {len(row)} values. A rate table has three, with decimal points: "
                "T9, the rate and its factor uncertainty."
            )
    table = np.array(sorted(rows)).reshape(-1, 3)
    if len(rows) < 10 or not np.isfinite(table).all() or (table < 0).any() or not np.diff(table[:, 0]).all():
        raise TableError(f"{path} needs ten or more rows of finite, positive numbers, each at another T9.")
    return table


def _compared_rates(table: Array) -> Array:
    T9, rate, _ = table[table[:, 1] > 0].T
    return np.asarray(np.exp(np.interp(np.log(_COMPARED_T9), np.log(T9), np.log(rate))))


def _read(reaction: str, path: Path) -> RateTable:
    if path.stat().st_size > MAX_BYTES:
        raise TableError(f"{path} is over the limit of {MAX_BYTES >> 20} MiB for a rate table.")
    content = path.read_bytes()
    table = _numbers(path, content)
    T9, rate, factor = table.T
    if T9[0] > NEEDED_T9[0] or T9[-1] < NEEDED_T9[1]:
        raise TableError(
            f"{path} runs from T9 = {T9[0]:g} to {T9[-1]:g}, but BBN needs {NEEDED_T9[0]:g} to "
            f"{NEEDED_T9[1]:g}. The first column is the temperature in units of 1e9 K."
        )
    burning = (T9 >= _COMPARED_T9[0]) & (T9 <= _COMPARED_T9[-1])
    if burning.sum() < 5 or not rate[burning].all():
        raise TableError(f"{path} needs five or more rates above zero from T9 = 0.3 to 1.5, where BBN burns.")
    primat = find_spec("primat")
    assert primat and primat.origin
    own = Path(primat.origin).parent / "data/nuclear/tables" / reaction / f"{reaction}_primat.txt"
    ratios = _compared_rates(table) / _compared_rates(np.loadtxt(own))
    worst = np.abs(np.log(ratios)).argmax()
    if not 1 / _LARGEST_FACTOR < ratios[worst] < _LARGEST_FACTOR:
        raise TableError(
            f"{path} is {ratios[worst]:.3g} times primat's rate for {reaction} at T9 = "
            f"{_COMPARED_T9[worst]:.2g}, so it is in other units or of another reaction. "
            "Give N_A <sigma v> in cm^3 / (mol s)."
        )
    if factor[burning].min() < 1 or factor[burning].max() > _LARGEST_FACTOR:
        raise TableError(f"{path}: the third column must be a factor uncertainty, such as 1.03 for 3 %.")
    text = "".join("{!r} {!r} {!r}\n".format(*row) for row in table.tolist())
    return RateTable(text, hashlib.sha256(content).hexdigest())
