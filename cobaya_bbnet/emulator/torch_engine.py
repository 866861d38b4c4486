"""The bundle's TorchScript files, on a CPU or a GPU. Importing this module imports torch."""

import io
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ..conventions import Array, Values
from ..model.bundle import Bundle, script_name
from ..model.routing import BASE, RESPONSE, Band, answering_network, route
from ..model.torch_support import resolve_device, torchscript_allowed
from .arguments import point_loader
from .numpy_point import PointResult


class TorchEngine:
    """A `bundle` on a torch `device`, with the experts of `bands`. See `Engine`."""

    name = "torchscript"

    def __init__(self, bundle: Bundle, bands: Sequence[Band], device: str) -> None:
        self.device = resolve_device(device)
        self.chunk = 4096 if device == "cpu" else 1 << 18
        self._inputs, self._outputs, self._bands = bundle.spec.network_inputs, bundle.spec.outputs, bands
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

    def at_point(self, values: Sequence[Values], with_responses: bool, curve: Array | None) -> PointResult:
        point = [0.0] * len(values)
        if not point_loader(self._inputs[: len(values)], point, transformed=False)(values):
            return None
        tensor = self.tensor(point if curve is None else point + curve.tolist())
        abundances = self._networks[BASE](tensor).tolist()
        number = self._bands and answering_network(self._bands, abundances[self._outputs.index("DH")])
        if number:
            abundances = self._networks[self._bands[number - 1].network](tensor).tolist()
        return abundances, self.tensor_responses(tensor).cpu().numpy() if with_responses else np.empty(0)
