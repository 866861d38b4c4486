"""What the emulator and the real solvers share as Cobaya theories."""

from collections.abc import Mapping
from typing import Any

from cobaya.log import LoggedError
from cobaya.theory import Theory

from .. import __version__
from ..conventions import ABUNDANCES, LATEX, PARAMETERS, YP_ALIASES, Array, Values
from ..emulator import Emulator
from ..emulator.parametrised import ParametrisedExpansion
from ..errors import BBNetError, DomainError, NotANumberError
from ..inference.consistency import checked_names
from ..model.spec import FLUIDS
from . import Watcher, errors_stop_the_run
from .internals import is_set_or_offered, model_being_built, post_being_run
from .other_theories import guard_other_theories
from .post import check_post
from .priors import require_priors_inside
from .strays import Strays
from .uncached import Uncached
from .wiring import require_outputs_unset, require_set


def column_names(outputs: tuple[str, ...]) -> tuple[str, ...]:
    """The parameters that a theory provides, if its model gives the abundances `outputs`."""
    return (*outputs, "YHe", *YP_ALIASES) if "Yp" in outputs else outputs


def default_params(labels: Mapping[str, str], outputs: tuple[str, ...]) -> dict[str, Any]:
    """Labels for the inputs, and a column for each output."""
    columns = {
        name: {"latex": LATEX[name], "derived": True} for name in column_names(outputs) if name != "Y_p"
    }
    return {name: {"latex": label} for name, label in labels.items()} | columns


class AbundanceTheory(Uncached, Theory):
    """What the emulator and the real solvers share in Cobaya: inputs, outputs and checks."""

    unchecked: Any
    emulator: Emulator

    params = default_params({name: LATEX[name] for name in PARAMETERS}, ABUNDANCES)
    # CAMB offers some of these too, from its own table.
    provides = list(column_names(ABUNDANCES))
    # `params` holds only labels. The parameters themselves are compared at the top level.
    _at_resume_prefer_new = [*Theory._at_resume_prefer_new, "unchecked", "speed", "params"]

    def initialize(self) -> None:
        with errors_stop_the_run(self.log):
            self.history: ParametrisedExpansion | None = None
            self.points_inside = 0
            self.load()
            self.unchecked = checked_names(self.unchecked)
            self.columns = column_names(self.emulator.outputs)
            # A model without a fluid has none of it, which other components may need to be told.
            self._absent = {name: 0.0 for name in FLUIDS if name not in self.emulator.inputs}
            self._requirements: tuple[str, ...] = ()
            self.with_responses = False
            self._watchers: list[Watcher] = []
            self._strays: Strays | None = None
            post = post_being_run()
            self._post_watchers = check_post(post, self) if post else []

    def load(self) -> None:
        """Set `emulator`, and `history` if there is an expansion."""
        raise NotImplementedError

    def get_requirements(self) -> tuple[str, ...]:
        if not self._requirements:
            optional = (*self.emulator.optional_inputs, *(self.history.optional if self.history else ()))
            needed = [name for name in self.emulator.inputs if name not in optional]
            needed += self.history.required if self.history else ()
            model = model_being_built()
            if model:
                with errors_stop_the_run(self.log):
                    require_set([name for name in needed if not is_set_or_offered(model, self, name)], model)
                needed += [name for name in optional if is_set_or_offered(model, self, name)]
            self._requirements = tuple(dict.fromkeys(needed))
        return self._requirements

    def get_can_support_params(self) -> list[str]:
        return [*self._absent, *self.emulator.optional_inputs]

    def get_can_provide_params(self) -> list[str]:
        return [*self.columns, *self._absent]

    def get_version(self) -> str:
        return __version__

    def initialize_with_provider(self, provider: Any) -> None:
        super().initialize_with_provider(provider)
        model, watchers = provider.model, self._post_watchers
        self._strays, self._watchers = None, []  # the checks below compute points of their own
        with errors_stop_the_run(self.log):
            unsure = require_priors_inside(model, self)
            if len(model.theory) > 1:
                watchers = [*watchers, *guard_other_theories(model, self)]
            require_outputs_unset(model.parameterization, self.columns)
        self._strays, self._watchers = Strays(model, self, unsure), watchers
        # The cache pays if many steps leave our inputs alone, as those of sampled rates do.
        self._wants_cache |= len(model.prior.params) > len(self.input_params)

    def must_provide(self, **requirements: Any) -> None:
        super().must_provide(**requirements)
        if (requirements.get("BBN") or {}).get("responses") and self.emulator.has_rate_errors:
            self.with_responses = True

    def arguments(self, values: Mapping[str, Values]) -> dict[str, Values]:
        """The keywords for `Emulator.predict`, from the parameters' `values`: floats, or vectors."""
        own = {name: values[name] for name in (*self.emulator.inputs, *self._absent) if name in values}
        return own | {"expansion": self.history.at(values)} if self.history else own

    def evaluate(self, values: dict[str, float]) -> tuple[Any, Array | None]:
        """The abundances at the parameters' `values` and, if a likelihood needs them, their responses."""
        arguments = self.arguments(values) if self.history else values
        if self.with_responses:
            return self.emulator.predict_with_responses(**arguments)
        return self.emulator.predict(**arguments), None

    def derived(self, abundances: Any) -> dict[str, Values]:
        """The parameters that this theory provides, from the emulator's `abundances`."""
        derived = dict(zip(self.columns, abundances))  # noqa: B905 (the aliases follow)
        if "Yp" in derived:
            derived["YpBBN"] = derived["Y_p"] = derived["Yp"]
        return derived | self._absent if self._absent else derived

    def compute(self, state: dict[str, Any], values: dict[str, float]) -> bool:
        try:
            try:
                state["BBN"] = abundances, _ = self.evaluate(values)
            except DomainError as error:
                if isinstance(error, NotANumberError):
                    raise
                if self._strays:
                    self._strays.record(values, error)
                return False
            self.points_inside += 1
            state["derived"] = derived = self.derived(abundances)
            for watcher in self._watchers:
                watcher(values, derived)
        except BBNetError as error:
            raise LoggedError(self.log, "%s", error) from None
        return True

    def get_BBN(self) -> tuple[Any, Array | None]:
        """The abundances and, if asked for, their responses to the rates.

        Unlike parameters, these are never read from an old chain by `cobaya post`.
        """
        return self._current_state["BBN"]  # type: ignore[no-any-return]
