"""A finished chain of either sampler, as named columns and what is known of how they were made."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..conventions import Array
from ..errors import BBNetError

_MIN_ROWS = 20
DEFAULT_BURN_IN = 0.3


@dataclass
class Chain:
    """Rows at temperature 1, without their burn-in. Its parameters have our names and units."""

    weights: Array
    minuslogpost: Array
    chi2: Array
    """-2 ln L of all the likelihoods, with their determinants."""
    columns: dict[str, Array]
    sampled: list[str]
    fixed: dict[str, Any]
    """The values of parameters that have no column: floats, or vectors that were computed again."""
    labels: dict[str, str]
    priors: dict[str, Any]
    """SciPy's frozen distribution for each sampled parameter that has a proper prior."""
    ranges: dict[str, tuple[float, float]]
    theory: dict[str, Any] | None
    """The BBN theory's options `model` and `expansion`, if the chain had one."""
    likelihoods: list[dict[str, Any]]
    """The options `measurements` and `theory_errors` of each abundance likelihood."""
    functions: dict[str, Any] = field(default_factory=dict)
    """Cobaya's derived parameters that are functions of others."""
    evidence: dict[str, float] = field(default_factory=dict)
    is_markov: bool = True
    """Whether a row depends on the one before."""
    sampler_converged: bool | None = None
    warnings: list[str] = field(default_factory=list)


def chain_root(path: Path) -> Path:
    """Cobaya's output prefix or MontePython's folder, from itself or from any of the chain's files."""
    if (path.parent / "log.param").is_file() and path.is_file():
        return path.parent
    return (
        path
        if not path.name
        else path.with_name(re.sub(r"\.(\d+\.txt|(updated|input)\.yaml|logZ)$", "", path.name))
    )


def read_rows(root: Path, files: list[Path], width: int, burn_in: float) -> Array:
    """The rows of a chain's `files`, which have `width` columns, less the fraction `burn_in` of each."""
    parts = []
    for file in files:
        # A running chain's last line may be unfinished.
        lines = [
            line for line in file.read_text().split("\n")[:-1] if line.strip() and not line.startswith("#")
        ]
        try:
            parts.append(
                np.loadtxt(lines[int(burn_in * len(lines)) :], ndmin=2) if lines else np.empty((0, width))
            )
        except ValueError as error:
            raise BBNetError(f"The chain {file} cannot be read: {str(error).partition(';')[0]}") from None
        if parts[-1].shape[1] != width:
            raise BBNetError(f"{file} has {parts[-1].shape[1]} columns, but its parameters make {width}.")
    rows = np.vstack(parts)
    if len(rows) < _MIN_ROWS:
        raise BBNetError(f"The chain {root} has {len(rows)} rows after burn-in, too few to summarise.")
    return rows
