"""The bundle's TorchScript files, on a CPU or a GPU. Importing this module imports torch."""

import io
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ..conventions import RESPONSE_SHAPE
from ..model.bundle import Bundle, script_name
from ..model.domain import Array
from ..model.routing import BASE, RESPONSE, Band, route
from ..model.torch_support import resolve_device, torchscript_allowed


class TorchEngine:
    name = "torchscript"

    def __init__(self, bundle: Bundle, bands: Sequence[Band], device: str) -> None:
        self.device = resolve_device(device)
        self.chunk = 4096 if device == "cpu" else 1 << 18
        self._bands = bands
        with torchscript_allowed():
            self._networks = {
                name: torch.jit.load(io.BytesIO(bundle.files[script_name(name)]), self.device)
                for name in bundle.manifest["networks"]
            }

    def tensor_points(self, values: Sequence[Any]) -> Tensor:
        """Four broadcastable values as one tensor (..., 4), keeping their gradients."""
        columns = [torch.as_tensor(value, dtype=torch.float64, device=self.device) for value in values]
        return torch.stack(torch.broadcast_tensors(*columns), dim=-1)

    def tensor_abundances(self, points: Tensor) -> Tensor:
        chunks = points.reshape(-1, 4).split(self.chunk)
        return torch.cat([route(self._networks, self._bands, chunk) for chunk in chunks]).view(points.shape)

    def tensor_responses(self, points: Tensor) -> Tensor:
        return self._networks[RESPONSE](points).unflatten(-1, RESPONSE_SHAPE)  # type: ignore[no-any-return]

    def abundances(self, points: Array) -> Array:
        return self.tensor_abundances(torch.as_tensor(points, device=self.device)).cpu().numpy()

    def responses(self, points: Array) -> Array:
        return self.tensor_responses(torch.as_tensor(points, device=self.device)).cpu().numpy()

    def abundances_at(self, ombh2: float, tau_n: float, dNeff: float, kappa10: float) -> Sequence[float]:
        point = self._one(ombh2, tau_n, dNeff, kappa10)
        base: list[float] = self._networks[BASE](point).tolist()
        experts = (
            self._networks[band.network](point).tolist() for band in self._bands if band.holds(base[1])
        )
        return next(experts, base)

    def both_at(
        self, ombh2: float, tau_n: float, dNeff: float, kappa10: float
    ) -> tuple[Sequence[float], Array]:
        point = ombh2, tau_n, dNeff, kappa10
        return self.abundances_at(*point), self.tensor_responses(self._one(*point)).cpu().numpy()

    def _one(self, *point: float) -> Tensor:
        return torch.tensor(point, dtype=torch.float64, device=self.device)
