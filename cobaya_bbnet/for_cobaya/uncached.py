"""Cobaya's step without its cache, for components that are quicker than a look-up in it."""

from typing import Any


class Uncached:
    """A mix-in for a Cobaya component that defines `compute`. Any error in that stops the run."""

    timer: Any
    provider: Any
    _input_params_extra: set[str]
    _wants_cache = False

    def check_cache_and_compute(
        self,
        params_values_dict: dict[str, float],
        dependency_params: Any = None,
        want_derived: bool = False,
        cached: bool = True,
    ) -> bool:
        if self.timer or self._wants_cache:
            cobayas: Any = super()
            return bool(
                cobayas.check_cache_and_compute(params_values_dict, dependency_params, want_derived, cached)
            )
        for name in self._input_params_extra:
            params_values_dict[name] = self.provider.get_param(name)
        state = {"params": params_values_dict, "dependency_params": dependency_params, "derived": {}}
        if not self.compute(state, params_values_dict):
            return False
        self._current_state = state
        return True

    def calculate(self, state: dict[str, Any], want_derived: bool = True, **values: float) -> bool:
        return self.compute(state, values)

    def compute(self, state: dict[str, Any], values: dict[str, float]) -> bool:
        """Cobaya's `calculate`, with the parameters' `values` as one dictionary."""
        raise NotImplementedError
