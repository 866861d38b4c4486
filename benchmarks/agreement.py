"""The importance sampler against long `mcmc` chains: `python -m benchmarks.agreement [CASE]...`."""

import logging
import sys
from typing import Any

import numpy as np
from cobaya.run import run

from cobaya_bbnet import shipped
from cobaya_bbnet.analysis.markdown import text_table
from cobaya_bbnet.for_cobaya import read_input

ROWS = 150_000
LOG_PRIOR = {
    "x": {"prior": {"min": -2, "max": 3}, "ref": 1, "drop": True},
    "kappa10": {"value": "lambda x: 10**x"},
}


def cases() -> dict[str, dict[str, Any]]:
    def main_job() -> dict[str, Any]:
        return read_input(shipped.EXAMPLES / "bbn_stiff.yaml")

    found = {path.stem: read_input(path) for path in sorted(shipped.EXAMPLES.glob("bbn_*.yaml"))}
    found |= {name: main_job() for name in ("sampled_rates", "log_prior", "no_planck")}
    found["sampled_rates"]["likelihood"]["cobaya_bbnet.BBNLikelihood"]["theory_errors"] = "sampled"
    found["log_prior"]["params"] |= LOG_PRIOR
    found["no_planck"]["params"]["dNeff"]["prior"] = {"min": -3, "max": 3}
    del found["no_planck"]["likelihood"]["cobaya_bbnet.PlanckCompressed"]
    return found


def compare(info: dict[str, Any]) -> tuple[float, ...]:
    """Over the sampled parameters.

    The worst shift of a mean, the chain's own error there, and the worst width.
    """
    info |= {"output": None, "debug": logging.ERROR}
    ours = run(info | {"sampler": {"cobaya_bbnet.ImportanceSampler": {"seed": 1}}})[1].samples(
        to_getdist=True
    )
    names = ours.paramNames.getRunningNames()
    # Our covariance is only its proposal, which cannot change what it converges to.
    options = {
        "covmat": ours.cov(names),
        "covmat_params": names,
        "learn_proposal": False,
        "oversample_power": 0,
    }
    options |= {"max_samples": ROWS, "learn_every": ROWS, "measure_speeds": False, "seed": 1}
    chain = run(info | {"sampler": {"mcmc": options}})[1].samples(skip_samples=0.02, to_getdist=True)
    shifts = np.array([abs(ours.mean(name) - chain.mean(name)) / chain.std(name) for name in names])
    noise = chain.getEffectiveSamples(int(shifts.argmax())) ** -0.5
    return shifts.max(), noise, max(100 * abs(ours.std(name) / chain.std(name) - 1) for name in names)


inputs = cases()
rows = [[name, *compare(inputs[name])] for name in sys.argv[1:] or inputs]
print(
    text_table(
        [
            "Input",
            "Largest shift of a mean (sigma)",
            "mcmc's own error (sigma)",
            "Largest change of a width (%)",
        ],
        rows,
    )
)
