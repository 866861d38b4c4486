"""Running CAMB or CLASS at two points before sampling, to see what it really used."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from cobaya.theories.cosmo import BoltzmannBase
from cobaya.tools import str_to_list

from ..conventions import PARAMETERS
from ..errors import BBNetError
from ..inference.consistency import Universe, require_same_universe
from ..model.domain import Array

# A finished chain took YHe from its Boltzmann code's own table. Those tables differ from ours by
# up to half of this, and Planck's error on YHe is six times it.
REWEIGHTING_YHE_TOLERANCE = 2e-3
_TRIES = 4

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
        'dNeff", derived: false}`; for 2.0308 write 3.044 with no massive neutrino, or 0.0044 with three.',
        "T_cmb": _T_CMB_ADVICE,
        "YHe": _YHE_ADVICE.format("classy"),
    },
}
_REWEIGHTING_ADVICE = (
    "The chain was run with another helium abundance, which reweighting cannot mend. Run a joint chain."
)


def require_consistent_boltzmann_codes(model: Any, bbn: Any) -> None:
    codes = [theory for theory in model.theory.values() if isinstance(theory, BoltzmannBase)]
    if not codes:
        return
    for theory in model.theory.values():
        if theory is not bbn:
            theory.initialize_with_provider(model.provider)
    for code in codes:
        _check(model, bbn, code)


def _check(model: Any, bbn: Any, code: Any) -> None:
    # CAMB's helper sets the cosmology, so its spectra need not be computed.
    source = getattr(code, "_camb_transfers", code)
    name = "CLASS" if source is code else "CAMB"
    if source is code and not hasattr(code, "classy"):
        bbn.log.warning("Cannot read back what %s uses. Check its YHe, N_eff and ombh2 yourself.", code)
        return
    # `cobaya post` puts NaN where it will read a value from the chain.
    stored = {key for key, value in model.parameterization.constant_params().items() if value is np.nan}
    if "YHe" in stored and "YHe" in str_to_list(getattr(source, "requires", [])):
        return  # a joint chain, which was checked when it ran
    for key in stored.intersection(PARAMETERS):
        raise BBNetError(
            f"{key} has no value here, so it cannot be checked against {name}. If it is a derived column "
            "of a chain, remove it, and add it again as a function of the sampled parameters."
        )
    readings = list(islice(_readings(model, bbn, source), 2))
    if len(readings) < 2:
        raise BBNetError(
            f"{name} or BBN failed at the reference points, so their agreement could not be checked. "
            "Check each parameter's `ref`, or set `stop_at_error: true` to see the cause."
        )
    # `cobaya post` leaves out of this order the theories that it will not run.
    if code in model._component_order:
        require_same_universe(name, readings, _ADVICE[name])
    else:
        advice = _ADVICE[name] | {"YHe": _REWEIGHTING_ADVICE}
        require_same_universe(name, readings, advice, REWEIGHTING_YHE_TOLERANCE)


def _readings(model: Any, bbn: Any, source: Any) -> Iterator[tuple[Universe, Universe]]:
    """What BBN and the Boltzmann code used, at each probe point where both succeed."""
    needed = {bbn, source, *model._dependencies[bbn], *model._dependencies.get(source, ())}
    order = [theory for theory in dict.fromkeys([*model._component_order, source]) if theory in needed]
    for point in _probe_points(model):
        inputs = model.parameterization.to_input(point)
        model.provider.set_current_input_params(inputs)
        if all(_run(theory, inputs) for theory in order):
            ours = bbn.current_state["params"] | bbn.current_derived
            if hasattr(source, "classy"):
                theirs = Universe.of_class(source.classy)
            else:
                theirs = Universe.of_camb(source.get_CAMB_transfers()[0])
            yield Universe.of_bbn(ours["ombh2"], ours["dNeff"], ours["YHe"]), theirs


def _run(theory: Any, inputs: dict[str, float]) -> bool:
    own = {name: inputs[name] for name in theory.input_params}
    return bool(theory.check_cache_and_compute(own, want_derived=True, cached=False))


def _probe_points(model: Any) -> Iterator[Array]:
    """Points near the reference, between which every sampled parameter changes."""
    rng = np.random.default_rng(0)
    low, high = np.reshape([prior.ppf([0.16, 0.84]) for prior in model.prior.pdf], (-1, 2)).T
    for _ in range(_TRIES):
        start = model.prior.reference(max_tries=1000, warn_if_no_ref=False, random_state=rng)
        inwards = np.where(start < (low + high) / 2, 1.0, -1.0)
        yield start
        yield start + inwards * (high - low) * rng.uniform(0.005, 0.01, len(start))
