"""What a model takes and gives. Every other part reads this, and assumes nothing more."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .curves import Curves
from .domain import Domain, Input, describe_inputs
from .expansion import CurveDomain
from .routing import RESPONSE, Band

# x Phi(x), as in the BBNet paper, and its quicker form x sigmoid(1.702 x) (Hendrycks & Gimpel 2016).
GELU, SIGMOID_GELU = "gelu", "sigmoid_gelu"
SIGMOID_SLOPE = 1.702
# The inputs that act through the expansion rate alone, so that a curve can stand for them.
FLUIDS = ("dNeff", "kappa10")


@dataclass(frozen=True)
class Spec:
    """The part of a manifest that says how to run a model."""

    inputs: tuple[Input, ...]
    outputs: tuple[str, ...]
    reactions: tuple[str, ...] = ()
    """Those that the response network covers. Empty if the model has no rate errors."""
    activation: str = SIGMOID_GELU
    bands: tuple[Band, ...] = ()
    expansion: CurveDomain | None = None

    @property
    def domain(self) -> Domain:
        """Each input's range."""
        return {each.name: (each.low, each.high) for each in self.inputs}

    @property
    def network_inputs(self) -> tuple[Input, ...]:
        """What the networks take: `inputs`, but with a curve's coefficients in place of the fluids."""
        if self.expansion is None:
            return self.inputs
        # The abundances follow sums of the coefficients, so their logarithms would be harder to learn from.
        others = (each for each in self.inputs if each.name not in FLUIDS)
        return (*others, *(Input(name, 0.0, 10.0, None, "") for name in self.expansion.curves.names))

    @property
    def named_input_count(self) -> int:
        """How many of `network_inputs` come before any curve's coefficients."""
        return len(self.inputs) - len(FLUIDS) * bool(self.expansion)

    def to_manifest(self) -> dict[str, Any]:
        """The spec as the current format stores it."""
        curves = self.expansion and {"curves": self.expansion.curves.stored, "limits": self.expansion.limits}
        return {
            "inputs": [each._asdict() for each in self.inputs],
            "outputs": self.outputs,
            "reactions": self.reactions,
            "activation": self.activation,
            "bands": [band._asdict() for band in self.bands],
            "expansion": curves,
        }

    @classmethod
    def from_manifest(cls, manifest: Mapping[str, Any]) -> "Spec":
        """The spec in a `manifest` of any format."""
        if manifest["format"] == 1:
            manifest = _from_format_1(manifest)
        expansion = manifest["expansion"]
        return cls(
            tuple(Input(**each) for each in manifest["inputs"]),
            tuple(manifest["outputs"]),
            tuple(manifest["reactions"]),
            manifest["activation"],
            tuple(Band(**band) for band in manifest["bands"]),
            expansion and CurveDomain(Curves(expansion["curves"]), expansion["limits"]),
        )


def _from_format_1(manifest: Mapping[str, Any]) -> dict[str, Any]:
    described = describe_inputs({name: manifest["domain"][name] for name in manifest["inputs"]})
    offsets = manifest["transforms"]["offsets"]
    return {
        **manifest,
        "inputs": [
            each._replace(log_offset=at)._asdict() for each, at in zip(described, offsets, strict=True)
        ],
        "reactions": manifest["reactions"] if RESPONSE in manifest["networks"] else (),
        "activation": GELU,
        "expansion": None,
    }
