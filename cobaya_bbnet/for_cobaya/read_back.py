"""Running CAMB or CLASS at two points before sampling, to see what it really used."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from cobaya.log import LoggedError
from cobaya.tools import str_to_list

from ..conventions import NEFF_STANDARD, Array
from ..errors import BBNetError
from ..inference.consistency import STANDARD_YHE_TOLERANCE, Universe, require_same_universe
from .internals import run_components

_TRIES = 4

_UNCHECKED = "add `unchecked: [{bare}]` under the BBN theory"
_T_CMB_ADVICE = "Remove the line that sets the CMB temperature: ombh2 means a density at 2.7255 K."
_YHE_ADVICE = (
    "Add `requires: [YHe]` under `{}`, and remove any YHe or yhe that `params` or `extra_args` sets."
)
_ADVICE = {
    "CAMB": {
        "ombh2": "Give ombh2 once, in `params`, and remove it from `extra_args`.",
        "N_eff": 'Remove nnu from `extra_args`. In `params`, add `nnu: "lambda dNeff: 3.044 + dNeff"`, '
        'or, if nnu is sampled, `dNeff: "lambda nnu: nnu - 3.044"`.',
        "T_cmb": _T_CMB_ADVICE,
        "YHe": _YHE_ADVICE.format("camb"),
    },
    "CLASS": {
        "ombh2": 'In `params`, add `omega_b: {value: "lambda ombh2: ombh2", derived: false}`, and remove '
        "any other omega_b or Omega_b.",
        "N_eff": 'Remove N_ur from `extra_args`. In `params`, add `N_ur: {value: "lambda dNeff: 2.0308 + '
        "dNeff\", derived: false}`; for 2.0308 write 3.044 with no massive neutrino. The manual's page on "
        "joint runs has the lines for three.",
        "T_cmb": _T_CMB_ADVICE,
        "YHe": _YHE_ADVICE.format("classy"),
    },
}
_REWEIGHTING_ADVICE = (
    "The chain was run with another helium abundance, which reweighting cannot mend. Run a joint chain."
)


def require_consistent(model: Any, bbn: Any, code: Any, name: str) -> None:
    """Stop unless the `model`'s Boltzmann `code`, whose `name` is CAMB or CLASS, agrees with `bbn`."""
    # CAMB's helper sets the cosmology, so its spectra need not be computed.
    source = code._camb_transfers if name == "CAMB" else code
    # `cobaya post` puts NaN where it will read a value from the chain.
    stored = {key for key, value in model.parameterization.constant_params().items() if value is np.nan}
    if "YHe" in stored and "YHe" in str_to_list(getattr(source, "requires", [])):
        return  # a joint chain, which was checked when it ran
    unknown = sorted(stored.intersection(bbn.get_requirements()))
    if unknown:
        raise BBNetError(
            f"{unknown[0]} has no value here, so it cannot be checked against {name}. If it is a derived "
            "column of a chain, remove it, and add it again as a function of the sampled parameters."
        )
    failures: list[str] = []
    readings = list(islice(_readings(model, bbn, source, failures), 2))
    if len(readings) < 2:
        cause = f"{name} said: {failures[-1]}" if failures else "Check each parameter's `ref`."
        raise BBNetError(
            f"{name} or BBN failed at the reference points, so they could not be compared. {cause}"
        )
    # A model that has no such input or output says nothing about it.
    unchecked = [*bbn.unchecked, *(key for key, value in readings[0][0]._asdict().items() if np.isnan(value))]
    # `cobaya post` leaves out of this order the theories that it will not run.
    if code in model._component_order:
        require_same_universe(name, readings, _ADVICE[name], unchecked, _UNCHECKED)
    else:
        advice = _ADVICE[name] | {
            "YHe": _REWEIGHTING_ADVICE,
            "N_eff": _advice_for_a_finished_chain(model, readings),
        }
        require_same_universe(name, readings, advice, unchecked, _UNCHECKED, STANDARD_YHE_TOLERANCE)


def _advice_for_a_finished_chain(model: Any, readings: list[tuple[Universe, Universe]]) -> str:
    """Its N_eff cannot change, so dNeff must follow it."""
    first, second = (theirs.N_eff for _, theirs in readings)
    inputs = model.provider.params
    if abs(first - second) < 1e-6:
        return f"Under `add: params`, write `dNeff: {round(second - NEFF_STANDARD, 4):g}`."
    for name in ("nnu", "N_ur"):
        if name in inputs:
            standard = inputs[name] + NEFF_STANDARD - second
            return f'Under `add: params`, write `dNeff: "lambda {name}: {name} - {standard:.5g}"`.'
    return "Under `add: params`, make dNeff the function of the chain's parameters that gives N_eff - 3.044."


def _readings(model: Any, bbn: Any, source: Any, failures: list[str]) -> Iterator[tuple[Universe, Universe]]:
    """What BBN and the Boltzmann code used, at each probe point where both succeed.

    Its errors go in `failures`.
    """
    for point in _probe_points(model):
        if not _succeeds(model, bbn, source, model.parameterization.to_input(point), failures):
            continue
        if hasattr(source, "classy"):
            theirs = Universe.of_class(source.classy)
        else:
            theirs = Universe.of_camb(source.get_CAMB_transfers()[0])
        yield Universe.of_bbn(bbn.current_state["params"] | bbn.current_derived), theirs


def _succeeds(model: Any, bbn: Any, source: Any, inputs: dict[str, float], failures: list[str]) -> bool:
    # Cobaya would hide the code's own error.
    own_setting, source.stop_at_error = source.stop_at_error, True
    was_quiet, source.log.disabled = source.log.disabled, True
    try:
        return run_components(model, {bbn, source}, inputs)
    except Exception as error:
        if isinstance(error, LoggedError | AttributeError) or not type(error).__module__.startswith(
            ("camb", "classy")
        ):
            raise
        failures.append(" ".join(str(error).split()))
        return False
    finally:
        source.stop_at_error, source.log.disabled = own_setting, was_quiet


def _probe_points(model: Any) -> Iterator[Array]:
    """Points near the reference, between which every sampled parameter changes."""
    rng = np.random.default_rng(0)
    low, high = np.reshape([prior.ppf([0.16, 0.84]) for prior in model.prior.pdf], (-1, 2)).T
    for _ in range(_TRIES):
        start = model.prior.reference(max_tries=1000, warn_if_no_ref=False, random_state=rng)
        inwards = np.where(start < (low + high) / 2, 1.0, -1.0)
        yield start
        yield start + inwards * (high - low) * rng.uniform(0.005, 0.01, len(start))
