"""Reading MontePython's folders of chains."""

import ast
import re
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

from ..errors import BBNetError
from .chains import DEFAULT_BURN_IN, Chain, read_rows


def _assignments(log: Path, pattern: str) -> dict[str, Any]:
    """The literals that `log` assigns to each name that `pattern` captures. Nothing in it is executed."""
    found = {}
    for name, text in re.findall(rf"(?m)^\s*{pattern}\s*=(.*)$", log.read_text()):
        try:
            found[name] = ast.literal_eval(text.strip())
        except (ValueError, SyntaxError):
            raise BBNetError(f"{log}: {name} is {text.strip()!r}, which is not a plain value.") from None
    return found


def _our_name(name: str) -> str:
    return "ombh2" if name == "omega_b" else name


def read_montepython_chain(folder: Path, burn_in: float | None) -> Chain:
    """The chains in `folder`, less the fraction `burn_in` of each."""
    log = folder / "log.param"
    declared = {
        _our_name(name): entry
        for name, entry in _assignments(log, r"data\.parameters\[['\"](.+?)['\"]\]").items()
    }
    options = _assignments(log, r"bbnet\.(\w+)")
    files = sorted(path for path in folder.glob("*.txt") if re.search(r"__\d+\.txt$", path.name))
    if not files:
        raise BBNetError(f"There is no chain in {folder}: no file ends in __1.txt.")
    # MontePython writes the varying parameters, then those that CLASS derives, then the likelihoods'.
    inputs = {name: entry for name, entry in declared.items() if not entry[5].startswith("derived")}
    sampled = [name for name, entry in inputs.items() if entry[3]]
    names = sampled + [
        name for role in ("derived", "derived_lkl") for name in declared if declared[name][5] == role
    ]
    weights, cost, *values = read_rows(
        folder, files, 2 + len(names), DEFAULT_BURN_IN if burn_in is None else burn_in
    ).T
    columns = {name: column * declared[name][4] for name, column in zip(names, values, strict=True)}

    ranges, priors = {}, {}
    for name in sampled:
        _, low, high, _, scale, *_ = declared[name]
        ranges[name] = (
            -np.inf if low in (None, -1) else low * scale,
            np.inf if high in (None, -1) else high * scale,
        )
    # Our likelihood adds these priors itself, since MontePython's are flat.
    if options.get("tau_n_prior") and "tau_n" in sampled:
        priors["tau_n"] = stats.norm(*options["tau_n_prior"])
    if options.get("theory_errors") == "sampled":
        priors |= {name: stats.norm() for name in sampled if name.startswith("rate_")}
    prior_chi2 = sum(((columns[name] - prior.mean()) / prior.std()) ** 2 for name, prior in priors.items())
    return Chain(
        weights=weights,
        minuslogpost=cost,
        chi2=2 * cost - prior_chi2,
        columns=columns,
        sampled=sampled,
        fixed={name: entry[0] * entry[4] for name, entry in inputs.items() if name not in sampled},
        labels={},
        priors=priors,
        ranges=ranges,
        theory=options or None,
        likelihoods=[options] if options else [],
    )
