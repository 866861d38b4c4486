"""The bundle's TorchScript files, on a CPU or a GPU. Importing this module imports torch."""

import io
from collections.abc import Sequence

import torch
from torch import Tensor

from ..conventions import Array, Values
from ..model.bundle import Bundle, script_name
from ..model.routing import RESPONSE, Band, route
from ..model.torch_support import resolve_device, torchscript_allowed


class TorchEngine:
    """A `bundle` on a torch `device`, with the experts of `bands`. See `Engine`."""

    name = "torchscript"

    def __init__(self, bundle: Bundle, bands: Sequence[Band], device: str) -> None:
        self.device = resolve_device(device)
        self.chunk = 4096 if device == "cpu" else 1 << 18
        self._outputs, self._bands = bundle.spec.outputs, bands
        with torchscript_allowed():
            self._networks = {
                name: torch.jit.load(io.BytesIO(bundle.files[script_name(name)]), self.device)
                for name in bundle.manifest["networks"]
            }

    def tensor(self, values: Values) -> Tensor:
        """`values` in float64 on the engine's device, keeping their gradients."""
        if isinstance(values, Tensor):
            return values.to(self.device, torch.float64)
        return torch.tensor(values, dtype=torch.float64, device=self.device)

    def tensor_abundances(self, points: Tensor) -> Tensor:
        """(..., outputs) from (..., inputs)."""
        chunks = points.reshape(-1, points.shape[-1]).split(self.chunk)
        rows = torch.cat([route(self._networks, self._bands, chunk, self._outputs) for chunk in chunks])
        return rows.view(*points.shape[:-1], len(self._outputs))

    def tensor_responses(self, points: Tensor) -> Tensor:
        """(..., outputs, reactions) from (..., inputs)."""
        responses: Tensor = self._networks[RESPONSE](points)
        return responses.unflatten(-1, (len(self._outputs), -1))  # type: ignore[no-any-return]

    def abundances(self, points: Array) -> Array:
        return self.tensor_abundances(self.tensor(points).T).T.cpu().numpy()

    def responses(self, points: Array) -> Array:
        return self.tensor_responses(self.tensor(points).T).cpu().numpy()

    def at_point(self, point: Sequence[float], with_responses: bool) -> tuple[list[float], Array]:
        tensor = self.tensor([point])
        abundances = route(self._networks, self._bands, tensor, self._outputs)[0].tolist()
        return abundances, (
            self.tensor_responses(tensor[0]) if with_responses else tensor[0, :0]
        ).cpu().numpy()
