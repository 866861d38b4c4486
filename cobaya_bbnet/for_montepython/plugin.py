"""The likelihood's work inside MontePython, on its `data` object."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..conventions import NEFF_STANDARD, PARAMETERS
from ..emulator.emulator import Abundances, Emulator
from ..errors import BBNetError, DomainError, require_choice
from ..inference.consistency import Universe, require_same_universe
from ..inference.likelihood import (
    RATE_PARAMETERS,
    AbundanceLikelihood,
    planck_compressed,
    require_no_other_planck,
)
from ..inference.measurements import checked_error
from ..model.domain import outside_error

NAMES = ("omega_b", *PARAMETERS[1:])
_ADVICE = {
    "ombh2": "Declare omega_b as 'cosmo', and set the baryon density nowhere else.",
    "N_eff": "Set data.cosmo_arguments['N_ur'] to its value at dNeff = 0: 3.044 with no massive neutrino, "
    "2.0308 with one, or 0.0044 with three.",
    "T_cmb": "Remove T_cmb: omega_b means a density at 2.7255 K.",
    "YHe": "Remove whatever else sets YHe.",
}


class Plugin:
    def __init__(self, data: Any, options: Mapping[str, Any]) -> None:
        self._data = data
        self.emulator = Emulator.load(options["model"])
        self._maths = AbundanceLikelihood(options["measurements"], options["theory_errors"])
        for warning in self._maths.check_model(self.emulator):
            warnings.warn(warning, stacklevel=2)
        self._with_planck = options["planck_compressed"]
        if not isinstance(self._with_planck, bool):
            raise BBNetError(f"planck_compressed must be True or False, not {self._with_planck!r}.")
        if self._with_planck:
            require_no_other_planck(data.experiments)

        rate_names = RATE_PARAMETERS if self._maths.mode == "sampled" else ()
        self._inputs = [self._parameter(name) for name in NAMES]
        self._rates = [self._parameter(name) for name in rate_names]
        self._require_ranges_inside()
        self._tau_n_prior = self._checked_prior(options["tau_n_prior"])
        self.nuisance = [
            name for name in (*NAMES, *rate_names) if self._parameter(name)["role"] == "nuisance"
        ]
        self._derived = [
            name for name in data.get_mcmc_parameters(["derived_lkl"]) if name in Abundances._fields
        ]
        self._feeds_class = len(data.experiments) > 1 or bool(
            data.get_mcmc_parameters(["cosmo"]) + data.get_mcmc_parameters(["derived"])
        )
        if self._feeds_class:
            self._feed_class()

    def _parameter(self, name: str) -> Any:
        if name not in self._data.mcmc_parameters:
            raise BBNetError(f"The .param file needs data.parameters[{name!r}], fixed or varying.")
        parameter = self._data.mcmc_parameters[name]
        require_choice(f"role of {name}", parameter["role"], ("cosmo", "nuisance"))
        return parameter

    def _require_ranges_inside(self) -> None:
        for name, parameter, (ours, (low, high)) in zip(
            NAMES, self._inputs, self.emulator.domain.items(), strict=True
        ):
            start, *ends = parameter["initial"][:3]
            scale = parameter["scale"]
            if not low <= _scaled(start, scale) <= high:
                raise outside_error(ours, start * scale, (low, high), f" ({name} times its scale)")
            if parameter["status"] == "varying" and not all(
                end is not None and low <= _scaled(end, scale) <= high for end in ends
            ):
                raise DomainError(
                    f"Give {name} a minimum and a maximum within the model's range, "
                    f"[{low / scale:g}, {high / scale:g}] at its scale. MontePython reads -1 as no bound."
                )

    def _checked_prior(self, prior: Any) -> tuple[float, float] | None:
        if prior is None or self._parameter("tau_n")["status"] != "varying":
            return None
        if not isinstance(prior, tuple | list) or len(prior) != 2:
            raise BBNetError(f"tau_n_prior must be (mean, sigma) or None, not {prior!r}.")
        mean, (low, high) = prior[0], self.emulator.domain["tau_n"]
        if not (isinstance(mean, float | int) and low <= mean <= high):
            raise DomainError(f"The mean of tau_n_prior is {mean!r}, outside [{low:g}, {high:g}].")
        return mean, checked_error("The sigma of tau_n_prior", prior[1], mean)

    def _feed_class(self) -> None:
        """Set YHe and N_ur whenever MontePython prepares CLASS's input. In `loglkl` it would lag a step."""
        data = self._data
        for name in set(NAMES).intersection(self.nuisance):
            # MontePython reruns CLASS only when a 'cosmo' parameter moves.
            raise BBNetError(f"With CLASS in use, declare {name} as 'cosmo', not 'nuisance'.")
        given = {*data.get_mcmc_parameters(["cosmo"]), *(set(data.cosmo_arguments) - {"N_ur"})}
        for name in given.intersection({"YHe", "N_ur", "N_eff"}):
            raise BBNetError(f"Remove the line that sets {name}: bbnet passes YHe and N_ur to CLASS.")
        standard_N_ur = float(data.cosmo_arguments.get("N_ur", NEFF_STANDARD))
        prepare = data.update_cosmo_arguments

        def prepare_with_bbn() -> None:
            prepare()
            for name in NAMES[1:]:
                del data.cosmo_arguments[name]
            point = _values(self._inputs)
            with suppress(DomainError):  # `log_likelihood` rejects the point
                data.cosmo_arguments.update(
                    YHe=self.emulator.predict(*point).YHe, N_ur=standard_N_ur + point[2]
                )

        data.update_cosmo_arguments = prepare_with_bbn

    def log_likelihood(self, cosmo: Any) -> float:
        point = ombh2, tau_n, dNeff, _ = _values(self._inputs)
        try:
            if self._maths.needs_responses:
                abundances, responses = self.emulator.predict_with_responses(*point)
            else:
                abundances, responses = self.emulator.predict(*point), None
        except DomainError:
            self._record(Abundances(0.0, 0.0, 0.0, 0.0, 0.0))
            return float(self._data.boundary_loglike)
        self._record(abundances)
        if self._feeds_class:
            reading = Universe.of_bbn(ombh2, dNeff, abundances.YHe), Universe.of_class(cosmo)
            require_same_universe("CLASS", [reading], _ADVICE)
        shifts = _values(self._rates)
        total = self._maths.log_likelihood(abundances, responses, shifts)
        # MontePython's own priors are flat.
        total -= sum(shift**2 for shift in shifts) / 2
        if self._tau_n_prior:
            total -= ((tau_n - self._tau_n_prior[0]) / self._tau_n_prior[1]) ** 2 / 2
        return total + planck_compressed(ombh2, dNeff, abundances.YHe) if self._with_planck else total

    def _record(self, abundances: Abundances) -> None:
        if self._derived:
            columns = vars(self._data).setdefault("derived_lkl", {})
            for name in self._derived:
                # MontePython labels these columns with their scale, but does not apply it.
                columns[name] = getattr(abundances, name) / self._data.mcmc_parameters[name]["scale"]


def _scaled(value: float, scale: float) -> float:
    """Rounded, so that a bound typed as 10 with a scale of 0.01 is the domain's edge."""
    return float(f"{value * scale:.14g}")


def _values(parameters: list[Any]) -> list[float]:
    return [parameter["current"] * parameter["scale"] for parameter in parameters]
