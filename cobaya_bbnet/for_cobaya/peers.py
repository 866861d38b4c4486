"""What the likelihoods of one run must not repeat. They are judged by their options, which a chain keeps."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

from ..errors import BBNetError
from ..inference.likelihood import theory_error_mode
from ..inference.measurements import load_measurements
from ..inference.planck import require_no_other_planck


def is_ours(options: Mapping[str, Any]) -> bool:
    """Whether a likelihood with these `options` is a `BBNLikelihood`."""
    return {"measurements", "theory_errors"} <= options.keys()


def marginalises_rates(options: Mapping[str, Any]) -> bool:
    """Whether a likelihood with these `options` is ours, and shares the rates' errors with its like."""
    return is_ours(options) and theory_error_mode(options["theory_errors"]) == "rates"


def _class_name(name: str, options: Mapping[str, Any]) -> str:
    given = options.get("class") or options.get("external")
    if isinstance(given, type):
        return f"{given.__module__}.{given.__name__}"
    return given if options.get("class") else name  # type: ignore[return-value]


def is_compressed_planck(name: str, options: Mapping[str, Any]) -> bool:
    """Whether the likelihood with this `name` and these `options` is `PlanckCompressed`."""
    return _class_name(name, options).endswith("PlanckCompressed")


def require_nothing_counted_twice(likelihoods: Mapping[str, Any]) -> None:
    """Stop if two of `likelihoods`, each a name and its options, hold the same data or theory error."""
    blocks = {name: options or {} for name, options in likelihoods.items()}
    for name, options in blocks.items():
        if is_compressed_planck(name, options):
            others = [(other, _class_name(other, each)) for other, each in blocks.items() if other != name]
            require_no_other_planck(text for pair in others for text in pair)
    ours = {name: options for name, options in blocks.items() if is_ours(options)}
    for one, other in combinations(ours, 2):
        first, second = (
            {each.quantity for each in load_measurements(ours[n]["measurements"])} for n in (one, other)
        )
        if first & second:
            raise BBNetError(
                f"{one} and {other} both measure {min(first & second)}, so they would count a measurement "
                "or its theory error twice. List all its measurements under one of them."
            )
        if {theory_error_mode(ours[name]["theory_errors"]) for name in (one, other)} == {"rates", "sampled"}:
            raise BBNetError(f"{one} and {other} must both sample the rates, or neither.")
