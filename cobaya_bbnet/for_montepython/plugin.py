"""The likelihood's work inside MontePython, on its `data` object."""

import math
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..conventions import NEFF_STANDARD
from ..emulator.parametrised import ParametrisedExpansion
from ..errors import BBNetError, DomainError, NotANumberError
from ..inference.consistency import NEGATIVE_N_UR, Universe, checked_names, require_same_universe
from ..inference.likelihood import AbundanceLikelihood
from ..inference.measurements import checked_error
from ..inference.planck import planck_compressed, require_no_other_planck
from ..model.domain import within
from .parameters import Parameters, their_name

_ADVICE = {
    "ombh2": "Declare omega_b as 'cosmo', and set the baryon density nowhere else.",
    "N_eff": "Set data.cosmo_arguments['N_ur'] to its value at dNeff = 0: 3.044 with no massive neutrino, "
    "2.0308 with one, or 0.0044 with three.",
    "T_cmb": "Remove T_cmb: omega_b means a density at 2.7255 K.",
    "YHe": "Remove whatever else sets YHe.",
}
_UNCHECKED = "add `bbnet.unchecked = {names}`"


class Plugin:
    """The likelihood for MontePython's `data`, with the `options` of bbnet.data.

    Attributes:
        nuisance: The parameters that it uses and that are declared 'nuisance'.
        checksum: What a folder of chains records of the model and the expansion.
    """

    def __init__(self, data: Any, options: Mapping[str, Any]) -> None:
        self._data, self._unchecked = data, checked_names(options["unchecked"])
        self._likelihood = AbundanceLikelihood(
            options["model"], options["measurements"], options["theory_errors"]
        )
        assert self._likelihood.emulator
        self._emulator = emulator = self._likelihood.emulator
        for warning in self._likelihood.warnings():
            warnings.warn(warning, stacklevel=2)
        self._with_planck = options["planck_compressed"]
        if not isinstance(self._with_planck, bool):
            raise BBNetError(f"planck_compressed must be True or False, not {self._with_planck!r}.")
        if self._with_planck:
            require_no_other_planck(data.experiments)
            if not ("ombh2" in emulator.inputs and "Yp" in emulator.outputs):
                raise BBNetError("planck_compressed needs a model that takes ombh2 and gives Yp.")
        history = self._history = (
            None if options["expansion"] is None else ParametrisedExpansion(options["expansion"], emulator)
        )
        self.checksum = emulator.bundle.weights_checksum + (f"+{history.checksum()}" if history else "")

        self._columns = (*emulator.outputs, *["YHe"] * ("Yp" in emulator.outputs))
        misplaced = [name for name in data.get_mcmc_parameters(["derived"]) if name in emulator.outputs]
        if misplaced:
            raise BBNetError(
                f"Declare {misplaced[0]} as 'derived_lkl': bbnet computes it, and CLASS does not."
            )
        self._derived = [name for name in data.get_mcmc_parameters(["derived_lkl"]) if name in self._columns]
        self._parameters = Parameters(data, emulator, history, self._likelihood.rate_parameters)
        self.nuisance = self._parameters.with_role("nuisance")
        self._tau_n_prior = self._checked_prior(options["tau_n_prior"])
        self._feeds_class = len(data.experiments) > 1 or bool(
            data.get_mcmc_parameters(["cosmo"]) + data.get_mcmc_parameters(["derived"])
        )
        if self._feeds_class:
            self._feed_class()

    def _checked_prior(self, prior: Any) -> tuple[float, float] | None:
        if prior is None or "tau_n" not in self._parameters.varying():
            return None
        if not isinstance(prior, tuple | list) or len(prior) != 2:
            raise BBNetError(f"tau_n_prior must be (mean, sigma) or None, not {prior!r}.")
        mean, (low, high) = prior[0], self._emulator.domain["tau_n"]
        if not (isinstance(mean, float | int) and within(mean, low, high)):
            raise DomainError(f"The mean of tau_n_prior is {mean!r}, outside [{low:g}, {high:g}].")
        return mean, checked_error("The sigma of tau_n_prior", prior[1], mean)

    def _feed_class(self) -> None:
        """Set YHe and N_ur whenever MontePython prepares CLASS's input. In `loglkl` it would lag a step."""
        data, ours = self._data, self._parameters.of_bbn
        stale = [their_name(name) for name in ours if their_name(name) in self.nuisance]
        if stale:  # MontePython reruns CLASS only when a 'cosmo' parameter moves
            raise BBNetError(f"With CLASS in use, declare {', '.join(stale)} as 'cosmo', not 'nuisance'.")
        given = {*data.get_mcmc_parameters(["cosmo"]), *(set(data.cosmo_arguments) - {"N_ur"})}
        if "YHe" not in self._columns:
            self._unchecked.append("YHe")
        if "ombh2" not in ours:
            self._unchecked.append("ombh2")
        # What a user leaves unchecked and sets, CLASS takes from the user.
        sets_YHe = "YHe" in self._columns and not ("YHe" in self._unchecked and "YHe" in given)
        sets_N_ur = not ("N_eff" in self._unchecked and given & {"N_ur", "N_eff"})
        doubled = given & {*["YHe"] * sets_YHe, *["N_ur", "N_eff"] * sets_N_ur}
        if doubled:
            raise BBNetError(f"Remove the line that sets {min(doubled)}: bbnet passes YHe and N_ur to CLASS.")
        standard_N_ur = float(data.cosmo_arguments.get("N_ur", NEFF_STANDARD))
        if sets_N_ur and "dNeff" in ours and standard_N_ur + self._parameters.range("dNeff")[0] < 0:
            raise BBNetError(
                f"{NEGATIVE_N_UR}: N_ur is {standard_N_ur:g} + dNeff, so give dNeff a minimum of "
                f"{-standard_N_ur:g} or more. To go lower with three massive neutrinos, count fewer of them "
                "as massive: 'N_ur': 1.0176, 'deg_ncdm': 2 and 'm_ncdm': 0.03 keep N_eff and the sum of "
                "their masses."
            )
        prepare = data.update_cosmo_arguments

        def prepare_with_bbn() -> None:
            prepare()
            for name in ours:
                data.cosmo_arguments.pop(name, None)  # CLASS knows only omega_b, which keeps its own name
            values = self._parameters.current()
            if sets_N_ur:
                data.cosmo_arguments["N_ur"] = standard_N_ur + values.get("dNeff", 0.0)
            with suppress(DomainError):  # `log_likelihood` deals with the point
                if sets_YHe:
                    data.cosmo_arguments["YHe"] = self._predict(values)[0].YHe

        data.update_cosmo_arguments = prepare_with_bbn

    def _predict(self, values: dict[str, float]) -> tuple[Any, Any]:
        inputs = {name: values[name] for name in self._emulator.inputs if name in values}
        return self._likelihood.predict(**inputs, expansion=self._history and self._history.at(values))

    def log_likelihood(self, cosmo: Any) -> float:
        """ln L at the current point, with our priors. `cosmo` is MontePython's CLASS."""
        values = self._parameters.current()
        try:
            abundances, responses = self._predict(values)
        except NotANumberError:
            raise
        except DomainError:
            self._record(dict.fromkeys(self._columns, 0.0))
            return float(self._data.boundary_loglike)
        values |= abundances._asdict()
        self._record(values)
        if self._feeds_class:
            reading = Universe.of_bbn(values), Universe.of_class(cosmo)
            require_same_universe("CLASS", [reading], _ADVICE, self._unchecked, _UNCHECKED)
        shifts = [values[name] for name in self._likelihood.rate_parameters]
        # MontePython's own priors are flat.
        total = self._likelihood.of_abundances(abundances, responses, shifts) - math.hypot(*shifts) ** 2 / 2
        if self._tau_n_prior:
            total -= ((values["tau_n"] - self._tau_n_prior[0]) / self._tau_n_prior[1]) ** 2 / 2
        if self._with_planck:
            total += planck_compressed(values["ombh2"], values.get("dNeff", 0.0), values["YHe"])
        return float(total)

    def _record(self, values: dict[str, float]) -> None:
        if self._derived:
            columns = vars(self._data).setdefault("derived_lkl", {})
            for name in self._derived:
                # MontePython labels these columns with their scale, but does not apply it.
                columns[name] = values[name] / self._data.mcmc_parameters[name]["scale"]
