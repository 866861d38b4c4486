"""Slips in an input's parameters that Cobaya would report with no cure, or not at all."""

import math
from collections.abc import Mapping
from typing import Any

from ..errors import BBNetError
from .internals import input_being_read

_HOW_TO_SET = {
    "ombh2": "ombh2: {prior: {min: 0.005, max: 0.1}, ref: 0.0224, proposal: 0.0001}",
    "tau_n": "tau_n: {prior: {dist: norm, loc: 878.3, scale: 0.4}, proposal: 0.4}",
    "dNeff": "dNeff: 0",
    "kappa10": "kappa10: 0",
}


def require_set(missing: list[str], model: Any) -> None:
    """Stop, with the lines to add, if nothing in the `model` gives the parameters `missing`."""
    # A parameter that is listed with no value may come from a component that does not say what it offers.
    missing = [name for name in missing if name not in model.parameterization.output_params()]
    if not missing:
        return
    lines, given = dict(_HOW_TO_SET), model.parameterization.input_params()
    if "omega_b" in given:
        lines["ombh2"] = 'ombh2: "lambda omega_b: omega_b"'
    if "nnu" in given:
        lines["dNeff"] = 'dNeff: "lambda nnu: nnu - 3.044"'
    if "N_ur" in given:
        lines["dNeff"] = (
            'dNeff: "lambda N_ur: N_ur - 2.0308"'  # for one massive neutrino; the read-back checks it
        )
    advice = ", ".join(f"`{lines.get(name, f'{name}: VALUE')}`" for name in missing)
    raise BBNetError(
        f"BBN needs {', '.join(missing)}. Under `params`, add {advice}. `bbnet add` makes a whole joint "
        "input."
    )


def require_outputs_unset(parameterization: Any, columns: tuple[str, ...]) -> None:
    """Stop if the input's `parameterization` sets one of the `columns` that we compute."""
    constants, inputs = parameterization.constant_params(), parameterization.input_params()
    # `cobaya post` puts NaN where it will read a value from the chain.
    set_by_user = [name for name in columns if name in inputs and not math.isnan(constants.get(name, 0.0))]
    if set_by_user:
        raise BBNetError(
            f"{set_by_user[0]} is computed by BBN, but `params` sets it. Remove its value or prior."
        )


def take_columns_from_other_theories(columns: tuple[str, ...], ours: Mapping[str, Any]) -> None:
    """Some inputs list YHe under CAMB's own `params`, which Cobaya would not let us compute."""
    for name, options in (input_being_read().get("theory") or {}).items():
        own = (options.get("params") if isinstance(options, dict) and options is not ours else None) or {}
        for column in [each for each in columns if each in own]:
            if not (
                own[column] is None
                or (isinstance(own[column], dict) and not {"prior", "value"} & own[column].keys())
            ):
                raise BBNetError(f"{column} is computed by BBN. Remove it from {name}'s own params block.")
            del own[column]
