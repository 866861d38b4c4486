"""The measured abundances and the compressed Planck result as Cobaya likelihoods."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from cobaya.likelihood import Likelihood

from ..conventions import PLAUSIBLE, REACTIONS, Values
from ..errors import BBNetError
from ..inference.likelihood import AbundanceLikelihood, theory_error_mode
from ..inference.measurements import as_entries, load_measurements
from ..inference.planck import planck_compressed
from ..inference.rates import rate_parameters
from ..model.domain import outside_error, within
from . import errors_stop_the_run
from .internals import is_set_or_offered, model_being_built, post_being_run
from .peers import marginalises_rates, require_nothing_counted_twice
from .uncached import Uncached

_ADD_THE_THEORY = "Under `theory`, add the line `cobaya_bbnet.BBNet:`."


def _all_likelihoods(model: Any) -> dict[str, Any]:
    """The options of each likelihood, including those that `cobaya post` keeps from a chain."""
    post = post_being_run()
    return dict(post.after["likelihood"] if post else model.info()["likelihood"])


class BBNLikelihood(Uncached, Likelihood):
    """Measured primordial abundances, with the theory error from the nuclear rates."""

    measurements: Any
    theory_errors: Any

    @classmethod
    def get_modified_defaults(
        cls, defaults: dict[str, Any], input_options: Mapping[str, Any] = {}
    ) -> dict[str, Any]:
        with suppress(BBNetError):  # `initialize` reports it
            if theory_error_mode(input_options.get("theory_errors", defaults["theory_errors"])) == "sampled":
                defaults["params"] = {name: _unit_normal(name) for name in rate_parameters(REACTIONS)}
        return defaults

    def initialize(self) -> None:
        with errors_stop_the_run(self.log):
            self._quantities = [each.quantity for each in load_measurements(self.measurements)]
            self._needs_responses = theory_error_mode(self.theory_errors) in ("rates", "sampled")
        self._requirements: dict[str, Any] = {}

    def get_requirements(self) -> dict[str, Any]:
        if not self._requirements:
            model = model_being_built()
            self._requirements = {"BBN": {"responses": self._needs_responses}}
            if model and not any(hasattr(theory, "get_BBN") for theory in model.theory.values()):
                self._requirements = dict.fromkeys(self._quantities)  # from a theory of the user's own
                with errors_stop_the_run(self.log):
                    missing = [name for name in self._quantities if not is_set_or_offered(model, self, name)]
                    if missing:
                        raise BBNetError(f"No theory gives {missing[0]}. {_ADD_THE_THEORY}")
        return self._requirements

    def initialize_with_provider(self, provider: Any) -> None:
        super().initialize_with_provider(provider)
        theory = provider.requirement_providers["BBN"] if "BBN" in self._requirements else None
        self._current = theory.get_BBN if theory else self._from_parameters
        with errors_stop_the_run(self.log):
            emulator = theory and theory.emulator
            self.likelihood = AbundanceLikelihood(emulator, self.measurements, self.theory_errors)
            for warning in self.likelihood.warnings():
                self.mpi_warning("%s", warning)
            likelihoods = _all_likelihoods(provider.model)
            require_nothing_counted_twice(likelihoods)
            # Instances that marginalise the rates share them. So each is the likelihood of its own data given
            # those before it, and their product is the joint one.
            earlier = self._earlier_measurements(likelihoods) if self.likelihood.mode == "rates" else []
            self._given = AbundanceLikelihood(emulator, earlier) if earlier else None
            self._joint = (
                AbundanceLikelihood(emulator, earlier + as_entries(self.measurements))
                if earlier
                else self.likelihood
            )

    def _earlier_measurements(self, likelihoods: dict[str, Any]) -> list[Any]:
        names = list(likelihoods)
        before = (likelihoods[name] or {} for name in names[: names.index(self.get_name())])
        sharing = filter(marginalises_rates, before)
        return [entry for each in sharing for entry in as_entries(each["measurements"])]

    def _from_parameters(self) -> tuple[list[float], None]:
        values = self.provider.get_param(self.likelihood.outputs)
        with errors_stop_the_run(self.log):
            for name, value in zip(self.likelihood.outputs, values, strict=True):
                if not within(value, *PLAUSIBLE[name]):
                    raise outside_error(name, float(value), PLAUSIBLE[name], ", from the theory,")
        return [float(value) for value in values], None

    def log_likelihood(self, abundances: Any, responses: Values, values: Mapping[str, Values]) -> Values:
        """ln L of `abundances` with their `responses`, at the parameters' `values`. Floats or vectors."""
        shifts = [values[name] for name in self._joint.rate_parameters] if self._joint.rate_parameters else ()
        total = self._joint.of_abundances(abundances, responses, shifts)
        return total - self._given.of_abundances(abundances, responses) if self._given else total

    def compute(self, state: dict[str, Any], values: dict[str, float]) -> bool:
        abundances, responses = self._current()
        state["logp"] = self.log_likelihood(abundances, responses, values)
        return True


def _unit_normal(name: str) -> dict[str, Any]:
    reactants, products = name.removeprefix("rate_").replace("__", " ").replace("_", ",").split()
    return {
        "prior": {"dist": "norm", "loc": 0.0, "scale": 1.0},
        "ref": {"dist": "norm", "loc": 0.0, "scale": 0.5},
        "proposal": 1.0,
        "latex": rf"p_\mathrm{{{reactants}\to {products}}}",
    }


class PlanckCompressed(Uncached, Likelihood):
    """Planck 2018 as a Gaussian in ombh2, N_eff and YHe. It needs no Boltzmann code."""

    def get_requirements(self) -> tuple[str, ...]:
        model = model_being_built()
        if model and not is_set_or_offered(model, self, "YHe"):
            with errors_stop_the_run(self.log):
                raise BBNetError(f"No theory gives YHe. {_ADD_THE_THEORY}")
        return "ombh2", "dNeff", "YHe"

    def initialize_with_provider(self, provider: Any) -> None:
        super().initialize_with_provider(provider)
        with errors_stop_the_run(self.log):
            require_nothing_counted_twice(_all_likelihoods(provider.model))

    def log_likelihood(self, abundances: Any, responses: Values, values: Mapping[str, Values]) -> Values:
        """ln L at the parameters' `values`, which are floats or vectors. It uses nothing else."""
        return planck_compressed(values["ombh2"], values["dNeff"], values["YHe"])

    def compute(self, state: dict[str, Any], values: dict[str, float]) -> bool:
        state["logp"] = self.log_likelihood(None, None, values)
        return True
