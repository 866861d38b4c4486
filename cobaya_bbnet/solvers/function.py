"""A user's own solver: a Python function from named inputs to a dictionary of abundances."""

import hashlib
import re
import sys
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar

from ..conventions import ABUNDANCES
from ..errors import BBNetError, SolverError, suggestion
from ..model.domain import Domain, require_input_names
from . import worker
from .base import Point, RateShifts, Solver, require_plausible


class Function(Solver):
    """The function `target`, written module:function and imported from the current folder.

    It takes the inputs of `domain` as keywords. `timeout` is in seconds for each call.
    """

    modes: ClassVar[Mapping[str, None]] = {"default": None}
    cheap_mode = precise_mode = "default"
    shifts_rates = False

    def __init__(self, target: str, mode: str | None, timeout: float, domain: Domain) -> None:
        self.name, self.domain, self._folder = target, domain, Path.cwd()
        if not re.fullmatch(r"[\w.]+:[\w.]+", target) or ".py:" in target:
            raise BBNetError(
                f"Write your own solver as module:function, with no path or .py, not {target!r}."
            )
        if not domain:
            raise BBNetError(f"Give each input of {target} a --range.")
        require_input_names(domain)
        super().__init__(mode, timeout)

    @cached_property
    def source(self) -> dict[str, Any]:
        # With the checksum, a table cannot resume on edited physics.
        target = f"{__name__}:module_checksum"
        found = worker.call(self.name, target, {"target": self.name}, self.timeout, self._folder)
        return {"version": f"{self.name}, source {found}", "rates": "not recorded"}

    @cached_property
    def outputs(self) -> tuple[str, ...]:
        """What the function returns at the centre of the domain."""
        centre = {name: (low + high) / 2 for name, (low, high) in self.domain.items()}
        return tuple(require_plausible(self.name, self._call(centre)))

    def _abundances(self, point: Point, shifts: RateShifts) -> dict[str, float]:
        abundances = self._call(point)
        if tuple(abundances) != self.outputs:
            raise SolverError(f"{self.name} returned {', '.join(abundances)}, not {', '.join(self.outputs)}.")
        return abundances

    def _call(self, point: Point) -> dict[str, float]:
        # The worker's name holds the checksum, so that one which imported an older source is not used.
        result = worker.call(self.source["version"], self.name, point, self.timeout, self._folder)
        if not (isinstance(result, dict) and result):
            raise SolverError(
                f"{self.name} must return a dictionary such as {{'Yp': 0.247}}, not {result!r:.80}."
            )
        for name, value in result.items():
            if name not in ABUNDANCES:
                raise SolverError(
                    f"{self.name} returned {name!r}.{suggestion(name, ABUNDANCES)} "
                    f"It may return {', '.join(ABUNDANCES)}, where Yp is 4 n_He / n_b."
                )
            if not isinstance(value, float | int):
                raise SolverError(f"{self.name} returned {name} = {value!r:.80}, which is not a number.")
        return {name: float(result[name]) for name in ABUNDANCES if name in result}


def module_checksum(target: str) -> str:
    """The start of the SHA-256 of the file that defines `target`. This imports it, so a worker runs it."""
    resolve_name(target)
    file = sys.modules[target.partition(":")[0]].__file__
    return hashlib.sha256(Path(file or "").read_bytes()).hexdigest()[:12]
