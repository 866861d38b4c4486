"""The emulator as a Cobaya theory."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from cobaya.log import LoggedError
from cobaya.theory import Theory

from .. import __version__
from ..conventions import LATEX, PARAMETERS
from ..emulator.emulator import Abundances, Emulator
from ..errors import BBNetError, DomainError
from ..model.bundle import locate, read_bundle, shipped_models
from ..model.domain import Array
from . import stopping_cobaya
from .priors import require_priors_inside

# YpBBN and Y_p are CAMB's names for Yp. Cobaya's stock inputs ask for one or the other.
OUTPUTS = (*Abundances._fields, "YpBBN", "Y_p")


class AbundanceTheory(Theory):
    """What the emulator and the real solvers share in Cobaya: inputs, outputs and start-up checks."""

    emulator: Emulator
    _with_responses = False

    params = {
        name: {"latex": LATEX[name], **({"derived": True} if name in OUTPUTS else {})} for name in LATEX
    }
    # CAMB offers some of these too, from its own table.
    provides = list(OUTPUTS)

    def get_requirements(self) -> tuple[str, ...]:
        return PARAMETERS

    def get_can_provide_params(self) -> tuple[str, ...]:
        return OUTPUTS

    def get_version(self) -> str:
        return __version__

    def initialize_with_provider(self, provider: Any) -> None:
        super().initialize_with_provider(provider)
        model = provider.model
        with stopping_cobaya(self.log):
            require_priors_inside(model, self.emulator.domain)
            if len(model.theory) > 1:
                # Importing Cobaya's Boltzmann classes would slow the start of runs that have none.
                from .read_back import require_consistent_boltzmann_codes

                require_consistent_boltzmann_codes(model, self)
            _require_outputs_unset(model.parameterization)

    def must_provide(self, **requirements: Any) -> None:
        super().must_provide(**requirements)
        if (requirements.get("BBN") or {}).get("responses") and self.emulator.has_rate_errors:
            self._with_responses = True

    def evaluate(self, point: Sequence[float]) -> tuple[Abundances, Array | None]:
        if self._with_responses:
            return self.emulator.predict_with_responses(*point)
        return self.emulator.predict(*point), None

    def calculate(self, state: dict[str, Any], want_derived: bool = True, **values: float) -> bool:
        point = values["ombh2"], values["tau_n"], values["dNeff"], values["kappa10"]
        try:
            state["BBN"] = (Yp, DH, He3H, Li7H, YHe), _ = self.evaluate(point)
        except BBNetError as error:
            is_number = all(isinstance(value, float | int) and not math.isnan(value) for value in point)
            if isinstance(error, DomainError) and is_number:
                return False
            raise LoggedError(self.log, "%s", error) from None
        state["derived"] = {
            "Yp": Yp,
            "DH": DH,
            "He3H": He3H,
            "Li7H": Li7H,
            "YHe": YHe,
            "YpBBN": Yp,
            "Y_p": Yp,
        }
        return True

    def get_BBN(self) -> tuple[Abundances, Array | None]:
        """The abundances and, if asked for, their responses to the rates.

        Unlike parameters, these are never read from an old chain by `cobaya post`.
        """
        return self._current_state["BBN"]  # type: ignore[no-any-return]


def _require_outputs_unset(parameterization: Any) -> None:
    constants = parameterization.constant_params()
    for name in set(OUTPUTS).intersection(parameterization.input_params()):
        if not math.isnan(constants.get(name, 0.0)):
            raise BBNetError(f"{name} is computed by BBN, but `params` sets it. Remove its value or prior.")


class BBNet(AbundanceTheory):
    """Primordial abundances from a neural emulator of a BBN solver."""

    model: str
    engine: str
    device: str
    weights_checksum: str | None

    # The checksum stands for the model when Cobaya compares a resumed run with the old one.
    _at_resume_prefer_new = [*Theory._at_resume_prefer_new, "model", "engine", "device", "speed"]

    @classmethod
    def get_modified_defaults(
        cls, defaults: dict[str, Any], input_options: Mapping[str, Any] = {}
    ) -> dict[str, Any]:
        model = input_options.get("model", defaults["model"])
        with suppress(BBNetError):  # `initialize` reports it
            defaults["weights_checksum"] = read_bundle(model).weights_checksum
            if model not in shipped_models() and isinstance(input_options, dict):
                # Cobaya records the options, and a relative path would not hold in another folder.
                input_options["model"] = str(locate(model))
        return defaults

    def initialize(self) -> None:
        with stopping_cobaya(self.log):
            self.emulator = Emulator.load(self.model, self.engine, self.device)
            found = self.emulator.bundle.weights_checksum
            if self.weights_checksum not in (None, found):
                raise BBNetError(
                    f"The model {self.model} has other weights ({found[:12]}) than this run was started "
                    f"with ({str(self.weights_checksum)[:12]}). Restore them, or start a new chain."
                )
