"""How far a method moves the posterior, by reweighting one long chain.

Two independent chains differ by their sampling noise, which is far larger than these shifts.
"""

from typing import Any

import numpy as np
from cobaya.run import run
from getdist import MCSamples

from ...conventions import LATEX, PARAMETERS, Array, helium_mass_fraction
from ...emulator import Emulator, abundance_array
from ...inference.likelihood import AbundanceLikelihood
from ...inference.planck import planck_compressed
from ...model.domain import to_unit_box
from .chain_timing import emulator_input
from .paired_runs import POSTERIOR_BOX


class LongChain:
    """A chain of `samples` accepted steps on the main job, with this `model`."""

    def __init__(self, model: str, samples: int) -> None:
        info = emulator_input(model)
        info["sampler"]["mcmc"] |= {"max_samples": samples, "learn_every": 10 * samples}
        chain = run(info)[1].samples(skip_samples=0.05).data
        self._emulator = Emulator.load(model)
        self.points = chain[list(PARAMETERS)].to_numpy()
        self.weights = chain["weight"].to_numpy(dtype=float)
        self._abundances = abundance_array(self._emulator, self.points)
        self._responses = self._emulator.predict_with_responses(*self.points.T)[1]
        self._log_likelihoods = self._log_likelihoods_of(self._abundances)

    def _log_likelihoods_of(self, abundances: Array) -> Array:
        ombh2, _, dNeff, _ = self.points.T
        measured = AbundanceLikelihood(self._emulator).of_abundances([*abundances.T], self._responses)
        return np.asarray(measured + planck_compressed(ombh2, dNeff, helium_mass_fraction(abundances[:, 0])))

    def weights_for(self, runs: Array) -> Array:
        """The chain's weights had it used the solver of `runs`, which must span the posterior.

        Over the posterior, the solver's ratio to the emulator is taken as linear in the parameters.
        """
        log_ratios = np.log(runs[:, 4:] / abundance_array(self._emulator, runs[:, :4]))
        slopes = np.linalg.lstsq(_linear_terms(runs[:, :4]), log_ratios, rcond=None)[0]
        abundances = self._abundances * np.exp(_linear_terms(self.points) @ slopes)
        return np.asarray(self.weights * np.exp(self._log_likelihoods_of(abundances) - self._log_likelihoods))

    def shifts(self, weights: Array, reference: Array) -> dict[str, float]:
        """The change of each mean from `reference` to `weights`, in standard deviations."""
        new, old = (np.average(self.points, axis=0, weights=each) for each in (weights, reference))
        sigmas = np.sqrt(np.cov(self.points.T, aweights=reference).diagonal())
        return dict(zip(PARAMETERS, ((new - old) / sigmas).tolist(), strict=True))

    def for_getdist(self, weights: Array) -> Any:
        """The chain with other `weights`, as GetDist's samples."""
        labels = [LATEX[name] for name in PARAMETERS]
        return MCSamples(
            samples=self.points,
            weights=weights,
            names=PARAMETERS,
            labels=labels,
            ranges={"kappa10": (0, None)},
        )


def _linear_terms(points: Array) -> Array:
    return np.column_stack([np.ones(len(points)), to_unit_box(POSTERIOR_BOX, points)])
