"""A trained model's contents: a JSON manifest, safetensors weights and TorchScript exports."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import safetensors.numpy

from ..conventions import Array
from .spec import Spec

FORMAT = 2
MANIFEST = "manifest.json"
WEIGHTS = "weights.safetensors"
FITTED = "fitted_points.safetensors"

Weights = dict[str, Array]


def checksum(content: bytes) -> str:
    """The SHA-256 of `content`."""
    return hashlib.sha256(content).hexdigest()


def manifest_checksum(manifest: Mapping[str, Any]) -> str:
    """The checksum of all the other keys of a `manifest`."""
    rest = {key: value for key, value in manifest.items() if key != "checksum"}
    return checksum(json.dumps(rest, sort_keys=True).encode())


def script_name(network: str) -> str:
    """The name of a `network`'s TorchScript file."""
    return f"{network}.torchscript"


@dataclass(frozen=True)
class Bundle:
    """A bundle's contents, checked against their checksums."""

    manifest: dict[str, Any]
    files: dict[str, bytes]

    @classmethod
    def build(
        cls,
        spec: Spec,
        description: Mapping[str, Any],
        weights: Mapping[str, Weights],
        scripts: Mapping[str, bytes],
        fitted_points: Array,
    ) -> "Bundle":
        """From a `spec`, the manifest's other keys, the networks, and the points that they saw."""
        flat = {f"{net}/{name}": array for net in weights for name, array in weights[net].items()}
        files = {
            WEIGHTS: safetensors.numpy.save(flat),
            FITTED: safetensors.numpy.save({"points": fitted_points.copy(order="C")}),
            **{script_name(network): script for network, script in scripts.items()},
        }
        checksums = {name: checksum(content) for name, content in files.items()}
        manifest = json.loads(
            json.dumps(
                {
                    "format": FORMAT,
                    **spec.to_manifest(),
                    "networks": list(weights),
                    **description,
                    "files": checksums,
                }
            )
        )
        return cls(manifest | {"checksum": manifest_checksum(manifest)}, files)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.manifest, self.files)  # the cached spec holds functions

    @cached_property
    def spec(self) -> Spec:
        """What the model takes and gives."""
        return Spec.from_manifest(self.manifest)

    @property
    def weights_checksum(self) -> str:
        """What a chain records, so that it cannot resume on other weights."""
        return str(self.manifest["files"][WEIGHTS])

    def weights(self) -> dict[str, Weights]:
        """Each network's arrays, by name."""
        networks: dict[str, Weights] = {}
        for key, array in safetensors.numpy.load(self.files[WEIGHTS]).items():
            network, name = key.split("/")
            if name != "offsets":  # format 1 repeated the spec's here
                networks.setdefault(network, {})[name] = array
        return networks

    def fitted_points(self) -> Array:
        """The points that the fit saw: (runs, the networks' named inputs)."""
        return safetensors.numpy.load(self.files[FITTED])["points"]
