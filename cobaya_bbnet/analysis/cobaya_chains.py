"""Reading Cobaya's chains."""

import logging
import re
from pathlib import Path
from typing import Any

import numpy as np
from cobaya.log import LoggedError, NoLogging
from cobaya.parameterization import Parameterization, expand_info_param, is_sampled_param
from cobaya.tools import get_scipy_1d_pdf
from cobaya.yaml import yaml_load

from ..conventions import Array
from ..errors import BBNetError
from ..inference.vectors import with_functions
from .chains import DEFAULT_BURN_IN, Chain, read_rows


def _beside(root: Path, suffix: str) -> dict[str, Any]:
    """The YAML file with this `suffix`, or nothing if there is none."""
    path = Path(f"{root}{suffix}")
    return dict(yaml_load(path.read_text())) if path.is_file() else {}


def read_cobaya_chain(root: Path, burn_in: float | None) -> Chain:
    """The chain with the output prefix `root`. By default, only a Markov chain loses a `burn_in`."""
    numbered = re.compile(re.escape(root.name) + r"\.\d+\.txt")
    files = sorted(path for path in root.parent.glob("*.txt") if numbered.fullmatch(path.name))
    if not files:
        raise BBNetError(
            f"There is no chain {root}.1.txt. Give a Cobaya run's `output`, or a MontePython folder."
        )
    info = _beside(root, ".updated.yaml")
    if "params" not in info:
        raise BBNetError(
            f"{root}.updated.yaml is missing. It holds the chain's priors and data: copy it with the chain."
        )
    with files[0].open() as stream:
        names = stream.readline().lstrip("#").split()
    if names[:2] != ["weight", "minuslogpost"]:
        raise BBNetError(f"{files[0]} has lost the header that names its columns.")
    is_markov = "mcmc" in (info.get("sampler") or {"mcmc": None})
    rows = read_rows(root, files, len(names), DEFAULT_BURN_IN * is_markov if burn_in is None else burn_in)
    columns = dict(zip(names, rows.T, strict=True))
    weights, minuslogpost, temperature = _cooled(columns)

    params = {name: expand_info_param(each) for name, each in info["params"].items()}
    priors = {
        name: get_scipy_1d_pdf(each["prior"]) for name, each in params.items() if is_sampled_param(each)
    }
    ranges = {name: (each.get("min", -np.inf), each.get("max", np.inf)) for name, each in params.items()}
    fixed, functions = _unrecorded(params, columns)
    checkpoint: dict[str, Any] = (
        next(iter(_beside(root, ".checkpoint").get("sampler", {}).values()), {}) if is_markov else {}
    )
    return Chain(
        weights=weights,
        minuslogpost=minuslogpost,
        chi2=columns["chi2"],
        columns={name: columns[name] for name in params if name in columns},
        sampled=list(priors),
        fixed=fixed,
        labels={name: each["latex"] for name, each in params.items() if each.get("latex")},
        priors=priors,
        ranges=ranges | {name: prior.support() for name, prior in priors.items()},
        theory=_bbn_theory(info),
        likelihoods=[
            each
            for each in info["likelihood"].values()
            if {"measurements", "theory_errors"} <= set(each or ())
        ],
        functions=functions,
        evidence={} if is_markov else _beside(root, ".logZ"),
        is_markov=is_markov,
        sampler_converged=checkpoint.get("converged"),
        warnings=[f"It was sampled at temperature {temperature:g}, and is cooled to 1 here."]
        * (temperature != 1),
    )


def _cooled(columns: dict[str, Array]) -> tuple[Array, Array, float]:
    """The weights and -ln P at temperature 1, and the temperature. Cobaya tempers only `minuslogpost`."""
    cold, stored = columns["minuslogprior"] + columns["chi2"] / 2, columns["minuslogpost"]
    temperature = round(float(cold @ stored / (stored @ stored)), 4) if stored.any() else 1.0
    if temperature == 1:
        return columns["weight"], stored, 1.0
    excess = cold - stored
    return columns["weight"] * np.exp(excess.min() - excess), cold, temperature


def _unrecorded(params: dict[str, Any], columns: dict[str, Array]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The inputs that have no column, and the functions of the derived parameters.

    A function that was given as a Python object, and not as text, is not in the chain's YAML.
    """
    constants = {
        name: float(each["value"]) for name, each in params.items() if type(each.get("value")) in (int, float)
    }
    if not any(isinstance(each.get(key), str) for each in params.values() for key in ("value", "derived")):
        return constants, {}
    try:
        with NoLogging(logging.CRITICAL):
            parameters = Parameterization(params, ignore_unused_sampled=True)
    except LoggedError:  # such as a module that only the run's own folder had
        return constants, {}
    needed = {name: each for name, each in parameters._wrapped_input_funcs.items() if name not in columns}
    values = with_functions(needed, parameters.constant_params() | columns, len(columns["weight"]))
    return {
        name: value for name, value in values.items() if name not in columns
    }, parameters._wrapped_derived_funcs


def _bbn_theory(info: dict[str, Any]) -> dict[str, Any] | None:
    for options in filter(None, (info.get("theory") or {}).values()):
        if "weights_checksum" in options:
            return dict(options)
        if {"solver", "mode"} <= options.keys():
            return {"model": "alterbbn" if options["mode"] == "small_parthenope" else options["solver"]}
    return None
