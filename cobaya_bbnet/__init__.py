"""Neural emulators of Big Bang nucleosynthesis, for Cobaya and MontePython."""

from importlib import import_module
from typing import Any

from .emulator import Abundances, Emulator
from .errors import BBNetError, BundleError, DomainError
from .inference.likelihood import AbundanceLikelihood
from .model.curves import Background

__version__ = "0.2.0"

__all__ = [
    "AbundanceLikelihood",
    "Abundances",
    "BBNLikelihood",
    "BBNSolver",
    "BBNet",
    "BBNetError",
    "Background",
    "BundleError",
    "DomainError",
    "Emulator",
    "ImportanceSampler",
    "PlanckCompressed",
    "load_chain",
]

_NEED_COBAYA = {
    "BBNet": "for_cobaya.theory",
    "BBNSolver": "for_cobaya.solver_theory",
    "BBNLikelihood": "for_cobaya.likelihoods",
    "PlanckCompressed": "for_cobaya.likelihoods",
    "ImportanceSampler": "for_cobaya.sampler",
    "load_chain": "analysis.posterior",
}


def __getattr__(name: str) -> Any:
    # Importing Cobaya takes seconds, which users of the emulator alone should not pay.
    if name in _NEED_COBAYA:
        return getattr(import_module(f".{_NEED_COBAYA[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
