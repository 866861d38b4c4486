"""The main job's posterior by four samplers, all on our likelihood, and `bbnet fit` as a whole process."""

import logging
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import emcee
import nautilus
import numpy as np
from cobaya.input import load_input
from cobaya.model import get_model
from cobaya.sampler import get_sampler
from scipy.stats import norm

from cobaya_bbnet import AbundanceLikelihood, shipped
from cobaya_bbnet.conventions import PARAMETERS, Array
from cobaya_bbnet.inference.importance import effective_size

from .timing import Rows, command, race

MAIN_JOB = shipped.EXAMPLES / "bbn_stiff.yaml"
# What runs a sampler, and what then gives its effective size.
Job = tuple[Callable[[], object], Callable[[], float]]
LIKELIHOOD = AbundanceLikelihood(planck=True)


def _cobaya(name: str) -> Any:
    """A sampler on the main job, started up and not yet run."""
    info = load_input(str(MAIN_JOB)) | {"debug": logging.ERROR}
    options = info.pop("sampler").get(name, {}) | {"seed": 1}
    del info["output"]
    return get_sampler({name: options}, get_model(info))


def _importance() -> Job:
    sampler = _cobaya("cobaya_bbnet.ImportanceSampler")
    return sampler.run, lambda: effective_size(sampler.samples()["weight"].to_numpy())


def _mcmc() -> Job:
    sampler = _cobaya("mcmc")
    return sampler.run, lambda: min(
        map(sampler.samples(to_getdist=True).getEffectiveSamples, range(len(PARAMETERS)))
    )


def _emcee() -> Job:
    def log_posterior(x: Array) -> Array:
        return np.where(np.abs(x[:, 2]) < 1, LIKELIHOOD(*x.T) - ((x[:, 1] - 878.3) / 0.4) ** 2 / 2, -np.inf)

    # It starts inside the posterior, and loses no steps to burn-in.
    start = _cobaya("cobaya_bbnet.ImportanceSampler")
    start.run()
    walkers = start.samples().data.sample(256, weights="weight", random_state=1)[list(PARAMETERS)].to_numpy()
    sampler = emcee.EnsembleSampler(256, 4, log_posterior, vectorize=True)
    return partial(
        sampler.run_mcmc, walkers, 3000
    ), lambda: 256 * 3000 / sampler.get_autocorr_time(quiet=True).max()


def _nautilus() -> Job:
    prior = nautilus.Prior()
    for name, each in zip(PARAMETERS, [(0.005, 0.1), norm(878.3, 0.4), (-1, 1), (0, 1000)], strict=True):
        prior.add_parameter(name, each)
    # Its networks only slow it down on a likelihood as cheap as this.
    sampler = nautilus.Sampler(prior, lambda x: LIKELIHOOD(**x), vectorized=True, n_networks=0, seed=1)
    return partial(sampler.run, n_eff=10_000), lambda: sampler.n_eff


def posteriors() -> Rows:
    """Seconds of sampling alone, with no start-up, no files and no estimate of the effective size."""
    found = {}
    for name, prepare in {
        "ImportanceSampler": _importance,
        "Cobaya's mcmc": _mcmc,
        "emcee, 256 walkers": _emcee,
        "nautilus": _nautilus,
    }.items():
        run, size = prepare()
        start = time.perf_counter()
        run()
        seconds = time.perf_counter() - start
        found[name] = size(), seconds
    ours = np.divide(*found["ImportanceSampler"])
    return [
        ("Sampler", "effective samples", "seconds", "a second", "ours over that"),
        *(
            (name, f"{size:,.0f}", seconds, f"{size / seconds:,.0f}", ours * seconds / size)
            for name, (size, seconds) in found.items()
        ),
    ]


def fit() -> Rows:
    with TemporaryDirectory() as name:
        jobs = {
            "Starting Cobaya on the main job": command(
                sys.executable,
                "-m",
                "cobaya",
                "run",
                MAIN_JOB,
                "--test",
                "--no-mpi",
                "-f",
                "-o",
                "start",
                cwd=Path(name),
            ),
            "bbnet fit": command(Path(sys.executable).with_name("bbnet"), "fit", MAIN_JOB, cwd=Path(name)),
        }
        return [("Whole process", "seconds"), *race(jobs, 5).items()]
