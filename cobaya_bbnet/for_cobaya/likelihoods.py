"""The measured abundances and the compressed Planck result as Cobaya likelihoods."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from cobaya.likelihood import Likelihood

from ..errors import BBNetError
from ..inference.likelihood import (
    RATE_PARAMETERS,
    AbundanceLikelihood,
    planck_compressed,
    require_no_other_planck,
    theory_error_mode,
)
from . import stopping_cobaya


class BBNLikelihood(Likelihood):
    """Measured primordial abundances, with the theory error from the nuclear rates."""

    measurements: Any
    theory_errors: Any

    @classmethod
    def get_modified_defaults(
        cls, defaults: dict[str, Any], input_options: Mapping[str, Any] = {}
    ) -> dict[str, Any]:
        with suppress(BBNetError):  # `initialize` reports it
            if theory_error_mode(input_options.get("theory_errors", defaults["theory_errors"])) == "sampled":
                defaults["params"] = {name: _unit_normal(name) for name in RATE_PARAMETERS}
        return defaults

    def initialize(self) -> None:
        with stopping_cobaya(self.log):
            self.maths = AbundanceLikelihood(self.measurements, self.theory_errors)
        self._rate_names = RATE_PARAMETERS if self.maths.mode == "sampled" else ()

    def get_requirements(self) -> dict[str, Any]:
        return {"BBN": {"responses": self.maths.needs_responses}}

    def initialize_with_provider(self, provider: Any) -> None:
        super().initialize_with_provider(provider)
        theory = provider.requirement_providers["BBN"]
        self._current = theory.get_BBN
        with stopping_cobaya(self.log):
            for warning in self.maths.check_model(theory.emulator):
                self.mpi_warning("%s", warning)
            self._require_nothing_counted_twice(provider.model)

    def _require_nothing_counted_twice(self, model: Any) -> None:
        quantities = {measurement.quantity for measurement in self.maths.measurements}
        for other in model.likelihood.values():
            if isinstance(other, BBNLikelihood) and other is not self:
                for quantity in quantities.intersection(m.quantity for m in other.maths.measurements):
                    raise BBNetError(
                        f"{self} and {other} both measure {quantity}, so they would count a measurement or "
                        "its theory error twice. List all its measurements under one of them."
                    )
                if {self.maths.mode, other.maths.mode} == {"rates", "sampled"}:
                    raise BBNetError(f"{self} and {other} must both sample the rates, or neither.")

    def calculate(self, state: dict[str, Any], want_derived: bool = True, **rates: float) -> None:
        abundances, responses = self._current()
        shifts = [rates[name] for name in self._rate_names] if rates else ()
        state["logp"] = self.maths.log_likelihood(abundances, responses, shifts)


def _unit_normal(name: str) -> dict[str, Any]:
    reactants, products = name.removeprefix("rate_").replace("__", " ").replace("_", ",").split()
    return {
        "prior": {"dist": "norm", "loc": 0.0, "scale": 1.0},
        "ref": {"dist": "norm", "loc": 0.0, "scale": 0.5},
        "proposal": 1.0,
        "latex": rf"p_\mathrm{{{reactants}\to {products}}}",
    }


class PlanckCompressed(Likelihood):
    """Planck 2018 as a Gaussian in ombh2, N_eff and YHe. It needs no Boltzmann code."""

    def get_requirements(self) -> tuple[str, ...]:
        return "ombh2", "dNeff", "YHe"

    def initialize_with_provider(self, provider: Any) -> None:
        super().initialize_with_provider(provider)
        others = [other for other in provider.model.likelihood.values() if other is not self]
        # In `cobaya post`, Planck's calibration parameter is the only trace of the chain's likelihoods.
        calibration = [name for name in provider.model.input_params if name == "A_planck"]
        with stopping_cobaya(self.log):
            require_no_other_planck([*map(str, others), *(type(other).__module__ for other in others)])
            require_no_other_planck(type(other).__name__ for other in others)
            require_no_other_planck(f"a likelihood that uses {name}" for name in calibration)

    def calculate(self, state: dict[str, Any], want_derived: bool = True, **values: float) -> None:
        state["logp"] = planck_compressed(values["ombh2"], values["dNeff"], values["YHe"])
