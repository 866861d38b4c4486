"""The emulator as a Cobaya theory."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..conventions import ABUNDANCES
from ..emulator import Emulator
from ..emulator.parametrised import ParametrisedExpansion
from ..errors import BBNetError
from ..model.storage import locate, read_bundle, shipped_models
from .abundance_theory import AbundanceTheory, column_names, default_params
from .internals import input_being_read
from .wiring import take_columns_from_other_theories


class BBNet(AbundanceTheory):
    """Primordial abundances from a neural emulator of a BBN solver."""

    model: str
    engine: str
    device: str
    weights_checksum: str | None
    # These two have no default, so that chains that predate them still resume.
    expansion: Any
    expansion_checksum: str | None

    # The checksums stand for the model and the expansion when Cobaya compares a resumed run with the old one.
    _at_resume_prefer_new = [*AbundanceTheory._at_resume_prefer_new, "model", "engine", "device", "expansion"]

    @classmethod
    def get_modified_defaults(
        cls, defaults: dict[str, Any], input_options: Mapping[str, Any] = {}
    ) -> dict[str, Any]:
        model, outputs = input_options.get("model", defaults["model"]), ABUNDANCES
        with suppress(BBNetError):  # `initialize` reports it
            bundle = read_bundle(model)
            spec, outputs = bundle.spec, bundle.spec.outputs
            # A label would make an optional input a requirement.
            given = input_being_read().get("params") or {}
            inputs = [
                each for each in spec.inputs if not spec.expansion or each.name != "xi_e" or "xi_e" in given
            ]
            defaults["params"] = default_params({each.name: each.label for each in inputs}, outputs)
            defaults["provides"] = list(column_names(outputs))
            defaults["weights_checksum"] = bundle.weights_checksum
            if model not in shipped_models() and isinstance(input_options, dict):
                # Cobaya records the options, and a relative path would not hold in another folder.
                input_options["model"] = str(locate(model))
            if input_options.get("expansion") is not None:
                defaults["expansion_checksum"] = ParametrisedExpansion(
                    input_options["expansion"], Emulator(bundle)
                ).checksum()
        take_columns_from_other_theories(column_names(outputs), input_options)
        return defaults

    def load(self) -> None:
        self.emulator = Emulator.load(self.model, self.engine, self.device)
        found = self.emulator.bundle.weights_checksum
        if self.weights_checksum not in (None, found):
            raise BBNetError(
                f"The model {self.model} has other weights ({found[:12]}) than this run was started with "
                f"({str(self.weights_checksum)[:12]}). Point `model` to the old ones, or start a new chain. "
                "CHANGELOG.md says where a shipped model's old weights are."
            )
        expansion = getattr(self, "expansion", None)
        self.history = None if expansion is None else ParametrisedExpansion(expansion, self.emulator)
        recorded = getattr(self, "expansion_checksum", None)
        if recorded and recorded != (self.history and self.history.checksum()):
            raise BBNetError(
                "expansion is not the function that this run was started with. Restore it, or start a new "
                "chain."
            )
