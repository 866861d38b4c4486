"""Importance sampling as a Cobaya sampler, for inputs whose only theory is BBNet."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from cobaya import mpi
from cobaya.collection import SampleCollection
from cobaya.sampler import Sampler
from cobaya.yaml import yaml_dump

from .. import __version__
from ..errors import BBNetError, DomainError
from ..inference.importance import SamplingError, WeightedSample, effective_size, importance_sample
from ..model.domain import within
from . import errors_stop_the_run
from .batch import BatchPosterior
from .internals import relying_on_cobaya

EVIDENCE_SUFFIX = ".logZ"
# In posterior sigmas, each point moves by about 0.3. An edge 3 sigma out then passes, and one 2.5 out does
# not.
_NUDGE, _NUDGED = 0.2, 8000


class ImportanceSampler(Sampler):
    """Draws a weighted chain and its evidence in a fraction of a second, or stops and says to use `mcmc`."""

    supports_periodic_params = True  # it draws across the whole range, and never steps over an end
    effective_samples: int
    seed: int | None
    narrowed_from: dict[str, list[float]] | None

    _at_resume_prefer_new = [*Sampler._at_resume_prefer_new, "effective_samples", "seed"]

    def get_version(self) -> str:
        return __version__

    def initialize(self) -> None:
        with self._advising_mcmc():
            if not self.model.prior.params:
                raise BBNetError("No parameter is sampled. Give one a prior, or use the sampler `evaluate`.")
            self.posterior = BatchPosterior(self.model)

    @contextmanager
    def _advising_mcmc(self) -> Iterator[None]:
        with errors_stop_the_run(self.log):
            try:
                yield
            except SamplingError as error:
                raise BBNetError(f"{error} Use the sampler `mcmc` instead.") from None

    def run(self) -> None:
        # Under MPI the first rank does it all, which takes less time than the others took to start.
        columns, self.logZ, self.logZstd = mpi.share_mpi(self._sample() if mpi.is_main_process() else None)
        if self.output.is_resuming():
            self.delete_output_files(self.output)  # there is nothing to go on from
            self.output.set_resuming(False)
        self.collection = SampleCollection(
            self.model, self.output if mpi.is_main_process() else None, name="1"
        )
        self.collection._data = pd.DataFrame({name: columns[name] for name in self.collection.columns})
        if self.output and mpi.is_main_process():
            self.collection.out_update()
            evidence = {"logZ": self.logZ, "logZstd": self.logZstd}
            Path(self.output.folder, self.output.prefix + EVIDENCE_SUFFIX).write_text(yaml_dump(evidence))
        size = effective_size(columns["weight"])
        self.mpi_info(
            "%d rows, worth %.0f samples. ln Z = %.3f +- %.3f",
            len(columns["weight"]),
            size,
            self.logZ,
            self.logZstd,
        )

    def _sample(self) -> tuple[dict[str, Any], float, float]:
        with self._advising_mcmc(), relying_on_cobaya("run a model in batches"):
            sample = importance_sample(
                self.posterior.log_likelihood, self.model.prior.pdf, self.effective_samples, self._rng
            )
            columns = self.posterior.columns(sample.values) | {"weight": sample.weights}
            # The rows are shuffled. The extremes of each parameter try the branches of users' functions.
            extremes = {*sample.values.argmin(axis=1).tolist(), *sample.values.argmax(axis=1).tolist()}
            self.posterior.require_agreement(columns, [0, 1, 2, *extremes])
            self._require_clear_of_the_edges(sample)
            return columns, sample.logZ + self._log_share_of_prior(), sample.logZstd

    def _require_clear_of_the_edges(self, sample: WeightedSample) -> None:
        """Refuse a posterior that our domain cuts.

        One that a small nudge carries out of it, within the priors.
        """
        prior, chances = self.model.prior, sample.weights / sample.weights.sum()
        start, one, other = (
            sample.values[:, self._rng.choice(len(chances), _NUDGED, p=chances)] for _ in range(3)
        )
        nudged = start + _NUDGE * (one - other)
        originals = self.narrowed_from or {}
        ends = np.array(
            [
                originals.get(name) or each.support()
                for name, each in zip(prior.params, prior.pdf, strict=True)
            ]
        )
        example = self.posterior.cut_by_the_domain(nudged[:, within(nudged.T, *ends.T).all(axis=1)])
        if example:
            (theory,) = self.model.theory.values()
            try:
                theory.evaluate(example)
            except DomainError as error:
                raise BBNetError(
                    "The posterior leans on the edge of the model's domain, where the prior goes on: "
                    f"{error} Use a model with a wider range, or end the prior there yourself."
                ) from None

    def _log_share_of_prior(self) -> float:
        """ln of the share of the original priors' volume that the narrowed ones have."""
        priors = dict(zip(self.model.prior.params, self.model.prior.pdf, strict=True))
        originals = (self.narrowed_from or {}).items()
        return sum(math.log(np.ptp(priors[name].support()) / np.ptp(ends)) for name, ends in originals)

    def samples(self, combined: bool = False, skip_samples: float = 0, to_getdist: bool = False) -> Any:
        """The chain, as Cobaya's collection or, with `to_getdist`, as GetDist's samples.

        It has no burn-in.
        """
        return self.collection.to_getdist(model=self.model) if to_getdist else self.collection

    def products(
        self, combined: bool = False, skip_samples: float = 0, to_getdist: bool = False
    ) -> dict[str, Any]:
        """`sample`, and the logarithm of the evidence, `logZ`, with its error, `logZstd`."""
        return {"sample": self.samples(to_getdist=to_getdist), "logZ": self.logZ, "logZstd": self.logZstd}

    @classmethod
    def output_files_regexps(
        cls, output: Any, info: Any = None, minimal: bool = False
    ) -> list[tuple[Any, None]]:
        # An earlier `mcmc` run's checkpoint would be taken for this chain's.
        others = [EVIDENCE_SUFFIX, ".checkpoint", ".progress"]
        patterns = [re.compile(re.escape(output.prefix + suffix) + "$") for suffix in others if not minimal]
        return [(pattern, None) for pattern in (output.collection_regexp(name=None), *patterns)]
