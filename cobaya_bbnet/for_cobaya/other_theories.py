"""Keeping the other theories of a joint run in the universe that BBN describes."""

from functools import partial
from typing import Any

import numpy as np

from ..conventions import FIDUCIAL
from ..emulator import Emulator
from ..errors import BBNetError
from ..inference.consistency import STANDARD_YHE_TOLERANCE
from . import Watcher
from .internals import offered_by, relying_on_cobaya

# A theory that offers any of these has solved recombination, with some helium.
_NEEDS_HELIUM = {
    "YHe",
    "Cl",
    "unlensed_Cl",
    "lensed_scal_Cl",
    "rdrag",
    "rs_drag",
    "zstar",
    "thetastar",
    "theta_star",
}
_N_EFF_NAMES = {"nnu", "N_eff", "Neff", "N_ur", "dNeff"}


def guard_other_theories(model: Any, bbn: Any) -> list[Watcher]:
    """Check each theory of `model` against ours, `bbn`. Returns the checks to make at every point."""
    # Importing Cobaya's Boltzmann classes would slow the start of runs that have none.
    from cobaya.theories.camb import CAMB
    from cobaya.theories.classy import classy
    from cobaya.theories.cosmo import BoltzmannBase
    from cobaya.theory import HelperTheory

    from .read_back import require_consistent

    others = [theory for theory in model.theory.values() if theory is not bbn]
    watchers: list[Watcher] = []
    with relying_on_cobaya("check the other theories against BBN"):
        codes = [theory for theory in others if isinstance(theory, CAMB | classy)]
        for theory in others if codes else ():
            theory.initialize_with_provider(model.provider)
        for code in codes:
            require_consistent(model, bbn, code, "CAMB" if isinstance(code, CAMB) else "CLASS")
        for theory in others:
            if theory in codes or isinstance(theory, HelperTheory):
                continue
            if theory not in model._dependencies[bbn]:
                theory.calculate = partial(_calculate_without, theory.calculate, bbn.columns)
            offers = {*offered_by(theory), *theory.get_can_provide(), *theory.get_can_provide_methods()}
            if isinstance(theory, BoltzmannBase) or offers & _NEEDS_HELIUM:
                bbn.log.warning("Cannot read back what %s uses. Check its N_eff and ombh2 yourself.", theory)
                taken = {*theory.input_params, *theory.input_params_extra}
                if (
                    not taken.intersection(bbn.columns)
                    and "YHe" in bbn.columns
                    and "YHe" not in bbn.unchecked
                ):
                    watchers.append(_standard_helium_only(theory, bool(taken & _N_EFF_NAMES)))
    return watchers


def _calculate_without(
    calculate: Any, columns: tuple[str, ...], state: dict[str, Any], *args: Any, **values: float
) -> Any:
    """Another theory's `calculate`, less our `columns`. Cobaya would record whichever was computed last."""
    result = calculate(state, *args, **values)
    if state.get("derived"):
        state["derived"] = {name: value for name, value in state["derived"].items() if name not in columns}
    return result


def _standard_helium_only(theory: Any, knows_N_eff: bool) -> Watcher:
    standard = Emulator.load("primat")

    def watch(inputs: dict[str, float], derived: dict[str, float]) -> None:
        shared = {name: inputs[name] for name in ("ombh2", "dNeff")[: 1 + knows_N_eff] if name in inputs}
        point = FIDUCIAL | {name: np.clip(value, *standard.domain[name]) for name, value in shared.items()}
        expected = standard.predict(**point).YHe
        if abs(derived["YHe"] - expected) > STANDARD_YHE_TOLERANCE:
            raise BBNetError(
                f"{theory} does not take our helium, so it has standard BBN's, YHe = {expected:.4f}. Ours "
                f"is {derived['YHe']:.4f} at "
                f"{', '.join(f'{name} = {value:.4g}' for name, value in inputs.items())}. Use CAMB, CLASS "
                "or a theory that requires YHe, or keep BBN standard. If your model differs on purpose, "
                "add `unchecked: [YHe]` under the BBN theory."
            )

    return watch
