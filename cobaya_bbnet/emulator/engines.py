"""The two ways to run a bundle's networks."""

from collections.abc import Sequence
from typing import Protocol

from ..conventions import Array, Values
from ..errors import BBNetError, require_choice, require_device_name, require_package
from ..model.bundle import Bundle
from ..model.routing import Band
from .numpy_engine import NumpyEngine
from .numpy_point import PointResult

ENGINES = ("auto", "numpy", "torchscript")


class Engine(Protocol):
    """Networks on points that are already known to be inside the domain.

    The responses that an engine returns may be overwritten by the same thread's next call.
    """

    name: str
    chunk: int  # the most points for one call to `abundances` or `responses`

    def at_point(self, values: Sequence[Values], with_responses: bool, curve: Array | None) -> PointResult:
        """The abundances and, if asked for, the responses (outputs, reactions).

        This alone checks its `values`, and gives None unless they are one valid point. They are the
        networks' inputs, up to the coefficients of any `curve`.
        """

    def abundances(self, points: Array) -> Array:
        """(outputs, n) from (inputs, n)."""

    def responses(self, points: Array) -> Array:
        """(n, outputs, reactions) from (inputs, n)."""


def make_engine(bundle: Bundle, bands: Sequence[Band], engine: str, device: str) -> Engine:
    """The `engine` of that name on `device`, with the experts of `bands`."""
    require_choice("engine", engine, ENGINES)
    require_device_name(device)
    if device == "cpu" and engine != "torchscript":
        return NumpyEngine(bundle, bands)
    if engine == "numpy":
        raise BBNetError(f"The numpy engine runs on the cpu alone. For {device}, use engine torchscript.")
    require_package("torch", "torch", f"The torchscript engine on {device}")
    from .torch_engine import TorchEngine

    return TorchEngine(bundle, bands, device)
