"""Running a user's input with the importance sampler, for `bbnet fit`."""

import re
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
from cobaya.run import run
from cobaya.tools import get_scipy_1d_pdf
from cobaya.yaml import yaml_load_file

from ..emulator import DEFAULT_MODEL
from ..errors import BBNetError, require_choice
from ..inference.importance import WeightedSample
from ..inference.profile import Profile, profile_likelihood
from ..model.storage import read_bundle

SAMPLER = "cobaya_bbnet.ImportanceSampler"


def _options_of(info: dict[str, Any], block: str, class_name: str) -> dict[str, Any]:
    """The options of the one component of this class, to be edited in place."""
    components = info.get(block) or {}
    names = [
        name
        for name, each in components.items()
        if str((each if isinstance(each, dict) else {}).get("class", name)).endswith(class_name)
    ]
    if len(names) != 1:
        raise BBNetError(
            f"`bbnet fit` needs one cobaya_bbnet.{class_name} under `{block}`, and the input has "
            f"{len(names)}."
        )
    components[names[0]] = components[names[0]] or {}
    return components[names[0]]  # type: ignore[no-any-return]


def _narrow_flat_priors(params: dict[str, Any], model: str) -> dict[str, list[float]]:
    """Cut the flat priors in `params` to the `model`'s domain. Returns what those were."""
    narrowed = {}
    for name, (low, high) in read_bundle(model).spec.domain.items():
        if isinstance(params.get(name), dict) and params[name].get("prior"):
            prior = get_scipy_1d_pdf(params[name]["prior"])
            start, end = (float(f"{each:.14g}") for each in prior.support())
            if (
                prior.dist.name == "uniform"
                and (start < low or end > high)
                and max(start, low) < min(end, high)
            ):
                params[name]["prior"] = {"min": max(start, low), "max": min(end, high)}
                narrowed[name] = [start, end]
    return narrowed


def _free_prefix(prefix: str) -> str:
    """`prefix`, unless another sampler's chain has it. Our own are redrawn in a second, so they give way."""
    while True:
        root, record = Path(prefix), Path(f"{prefix}.updated.yaml")
        has_rows = any(
            re.fullmatch(re.escape(root.name) + r"\.\d+\.txt", path.name)
            for path in root.parent.glob("*.txt")
        )
        is_ours = record.is_file() and SAMPLER in (yaml_load_file(str(record)).get("sampler") or ())
        if is_ours or not (has_rows or record.is_file()):
            return prefix
        prefix += "_fit"


def fit(
    given: dict[str, Any],
    prefix: str,
    model: str | None,
    measurements: list[str] | None,
    settings: dict[str, Any],
) -> tuple[Path, Any]:
    """Sample the input `given`, with another `model` and `measurements` if those are set.

    `settings` are the sampler's. Returns the chain's prefix (`prefix`, if it is free) and the sampler.
    """
    info = deepcopy(given)
    theory = _options_of(info, "theory", "BBNet")
    if model:
        theory["model"] = model
        for recorded in ("weights_checksum", "expansion_checksum"):
            theory.pop(recorded, None)
    if measurements:
        _options_of(info, "likelihood", "BBNLikelihood")["measurements"] = measurements
    own = (info.get("sampler") or {}).get(SAMPLER) or {}
    narrowed = _narrow_flat_priors(info.get("params") or {}, theory.get("model", DEFAULT_MODEL))
    info["sampler"] = {SAMPLER: own | settings | ({"narrowed_from": narrowed} if narrowed else {})}
    prefix = _free_prefix(prefix)
    info |= {"output": prefix, "force": True, "resume": False}
    return Path(prefix), run(info, no_mpi=True)[1]


def profile(sampler: Any, name: str) -> Profile:
    """The profile likelihood of the parameter `name`, from a `sampler` that has run."""
    prior, rows = sampler.model.prior, sampler.collection.data
    require_choice("sampled parameter", name, prior.params)
    sample = WeightedSample(
        np.asarray(rows[prior.params]).T, np.asarray(rows["weight"]), sampler.logZ, sampler.logZstd
    )
    return profile_likelihood(sampler.posterior.log_likelihood, prior.pdf, sample, prior.params.index(name))
