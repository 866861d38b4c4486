"""Reading Cobaya's chains with GetDist, and summarising them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import getdist

from ..conventions import PARAMETERS
from ..errors import BBNetError, require_choice

DEFAULT_NAMES = (*PARAMETERS, "Yp", "DH")
# Parameters whose physical range starts at zero, where their posterior usually peaks.
UPPER_LIMITS = ("kappa10",)
_MIN_ROWS = 20

getdist.chains.print_load_details = False


def chain_root(path: Path) -> Path:
    """A chain's output prefix, from the prefix itself or from any of its files."""
    return path.with_name(re.sub(r"\.(\d+\.txt|(updated|input)\.yaml)$", "", path.name))


def load_chain(root: Path, burn_in: float) -> Any:
    if not (root.parent.is_dir() and getdist.chains.chainFiles(str(root.absolute()), separator=".")):
        raise BBNetError(f"There is no chain {root}.1.txt. Give the `output` prefix of a Cobaya run.")
    try:
        chain = getdist.loadMCSamples(str(root.absolute()), no_cache=True, settings={"ignore_rows": burn_in})
    except (ValueError, IndexError, getdist.chains.WeightedSampleError) as error:
        raise BBNetError(f"The chain {root} cannot be read: {' '.join(str(error).split())}") from None
    if chain.numrows < _MIN_ROWS:
        raise BBNetError(f"The chain {root} has {chain.numrows} rows after burn-in, too few to plot.")
    return chain


def choose_names(chains: Sequence[Any], asked: Sequence[str]) -> list[str]:
    present = list(dict.fromkeys(name for chain in chains for name in chain.paramNames.list()))
    for name in asked:
        require_choice("parameter", name, present)
    names = list(dict.fromkeys(asked)) or [name for name in DEFAULT_NAMES if name in present]
    if not names:
        raise BBNetError(f"These chains vary none of {', '.join(DEFAULT_NAMES)}. Name others with --param.")
    return names


def limits(chain: Any, name: str) -> list[str]:
    """Mean, standard deviation and 95 % limits, or nothing if the chain does not vary `name`."""
    if name not in chain.index:
        return ["", "", "not varied"]
    if name in UPPER_LIMITS:
        interval = f"< {chain.confidence(name, 0.05, upper=True):.3g}"
    else:
        interval = "{:.5g} to {:.5g}".format(*chain.twoTailLimits(name, 0.95))
    return [f"{chain.mean(name):.5g}", f"{chain.std(name):.2g}", interval]
