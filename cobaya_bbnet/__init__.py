"""Neural emulators of Big Bang nucleosynthesis, for Cobaya and MontePython."""

from importlib import import_module
from typing import Any

from .emulator.emulator import Abundances, Emulator
from .errors import BBNetError, BundleError, DomainError

__version__ = "0.1.0"

__all__ = [
    "Abundances",
    "BBNLikelihood",
    "BBNSolver",
    "BBNet",
    "BBNetError",
    "BundleError",
    "DomainError",
    "Emulator",
    "PlanckCompressed",
]

_COBAYA_MODULES = {
    "BBNet": "theory",
    "BBNSolver": "solver_theory",
    "BBNLikelihood": "likelihoods",
    "PlanckCompressed": "likelihoods",
}


def __getattr__(name: str) -> Any:
    # Importing Cobaya takes seconds, which users of the emulator alone should not pay.
    if name in _COBAYA_MODULES:
        return getattr(import_module(f".for_cobaya.{_COBAYA_MODULES[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
