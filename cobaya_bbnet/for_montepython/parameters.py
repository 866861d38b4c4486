"""A model's inputs among MontePython's parameters, which have other names, scales and roles."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..emulator import Emulator
from ..emulator.parametrised import ParametrisedExpansion
from ..errors import BBNetError, DomainError, require_choice
from ..model.domain import outside_error, within
from ..model.spec import FLUIDS

_CURVES_CHECKED = 2000


def their_name(name: str) -> str:
    """MontePython's name for our input `name`."""
    return "omega_b" if name == "ombh2" else name


def _scaled(value: float, scale: float) -> float:
    """Rounded, so that a bound typed as 10 with a scale of 0.01 is the domain's edge."""
    return float(f"{value * scale:.14g}")


class Parameters:
    """Those of MontePython's `data` that the `emulator`, its expansion `history` and the `rates` need.

    Attributes:
        of_bbn: Our names for those that change the abundances at the central rates.
    """

    def __init__(
        self, data: Any, emulator: Emulator, history: ParametrisedExpansion | None, rates: Sequence[str]
    ) -> None:
        declared = data.mcmc_parameters
        optional = [*FLUIDS, *emulator.optional_inputs, *(history.optional if history else ())]
        required = [name for name in emulator.inputs if name not in emulator.optional_inputs]
        required += history.required if history else ()
        self.of_bbn = list(dict.fromkeys(required + [name for name in optional if name in declared]))
        self._entries = {}
        for name in (*self.of_bbn, *rates):
            if name == "ombh2" and "Omega_b" in declared:
                raise BBNetError(
                    "BBN depends on omega_b = Omega_b h^2. In the .param file, replace Omega_b with omega_b."
                )
            if their_name(name) not in declared:
                raise BBNetError(
                    f"The .param file needs data.parameters[{their_name(name)!r}], fixed or varying."
                )
            self._entries[name] = declared[their_name(name)]
            require_choice(f"role of {their_name(name)}", self._entries[name]["role"], ("cosmo", "nuisance"))
        for name, bounds in (dict.fromkeys(FLUIDS, (0.0, 0.0)) | emulator.domain).items():
            if name in self._entries:
                self._require_inside(name, *bounds)
        if history:
            self._require_curves_inside(emulator, history)

    def current(self) -> dict[str, float]:
        """Their values at the chain's present point, in our units."""
        return {name: entry["current"] * entry["scale"] for name, entry in self._entries.items()}

    def varying(self) -> list[str]:
        """Our names for those that are not fixed."""
        return [name for name, entry in self._entries.items() if entry["status"] == "varying"]

    def with_role(self, role: str) -> list[str]:
        """MontePython's names for those declared with this `role`."""
        return [their_name(name) for name, entry in self._entries.items() if entry["role"] == role]

    def range(self, name: str) -> tuple[float, float]:
        """The lowest and the highest value that the chain may give `name`, in our units."""
        entry = self._entries[name]
        start, low, high = entry["initial"][:3]
        if entry["status"] != "varying":
            low = high = start
        return (
            -np.inf if low is None else _scaled(low, entry["scale"]),
            np.inf if high is None else _scaled(high, entry["scale"]),
        )

    def _require_inside(self, name: str, low: float, high: float) -> None:
        start, scale = self._entries[name]["initial"][0], self._entries[name]["scale"]
        if not within(_scaled(start, scale), low, high):
            raise outside_error(name, start * scale, (low, high), f" ({their_name(name)} times its scale)")
        if not all(within(end, low, high) for end in self.range(name)):
            raise DomainError(
                f"Give {their_name(name)} a minimum and a maximum within the model's range, "
                f"[{low / scale:g}, {high / scale:g}] at its scale. MontePython reads -1 as no bound."
            )

    def _require_curves_inside(self, emulator: Emulator, history: ParametrisedExpansion) -> None:
        rng, values = np.random.default_rng(0), {}
        for name in self.of_bbn:
            if not np.isfinite(self.range(name)).all():
                raise DomainError(f"Give {name} a minimum and a maximum. MontePython reads -1 as no bound.")
            values[name] = rng.uniform(*self.range(name), _CURVES_CHECKED)
        try:
            emulator.predict(
                **{name: values[name] for name in emulator.inputs if name in values},
                expansion=history.at(values),
            )
        except DomainError as error:
            raise type(error)(
                f"The parameters' ranges allow a history that the model cannot answer for. {error}"
            ) from None
