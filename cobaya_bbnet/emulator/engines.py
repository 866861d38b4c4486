"""The two ways to run a bundle's networks."""

from collections.abc import Sequence
from typing import Protocol

from ..errors import BBNetError, require_choice, require_device_name, require_package
from ..model.bundle import Bundle
from ..model.domain import Array
from ..model.routing import Band
from .numpy_engine import NumpyEngine

ENGINES = ("auto", "numpy", "torchscript")


class Engine(Protocol):
    """Networks on points that are already known to be inside the domain."""

    name: str
    chunk: int  # points per call to `abundances` or `responses`

    def abundances_at(self, ombh2: float, tau_n: float, dNeff: float, kappa10: float) -> Sequence[float]: ...

    def both_at(
        self, ombh2: float, tau_n: float, dNeff: float, kappa10: float
    ) -> tuple[Sequence[float], Array]:
        """The abundances, and the responses (4, 12)"""

    def abundances(self, points: Array) -> Array:
        """(n, 4) from (n, 4)"""

    def responses(self, points: Array) -> Array:
        """(n, 4, 12) from (n, 4)"""


def make_engine(bundle: Bundle, bands: Sequence[Band], engine: str, device: str) -> Engine:
    require_choice("engine", engine, ENGINES)
    require_device_name(device)
    if device == "cpu" and engine != "torchscript":
        return NumpyEngine(bundle, bands)
    if engine == "numpy":
        raise BBNetError(f"The numpy engine runs on the cpu alone. For {device}, use engine torchscript.")
    require_package("torch", "torch", f"The torchscript engine on {device}")
    from .torch_engine import TorchEngine

    return TorchEngine(bundle, bands, device)
