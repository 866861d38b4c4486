"""A chain of either sampler as the posterior that reports and plots show."""

import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from ..conventions import NEFF_STANDARD, default_label
from ..emulator import Emulator
from ..errors import BBNetError, BundleError
from .chains import Chain, chain_root
from .true_abundances import BestFit, add_true_abundances


def read_posterior(path: str | os.PathLike[str], burn_in: float | None = None) -> tuple[Chain, BestFit]:
    """The chain at `path`, with true abundances and N_eff, and its best fit. See `load_chain`."""
    root = chain_root(Path(path))
    if (root / "log.param").is_file():
        from .montepython_chains import read_montepython_chain as read
    else:
        from .cobaya_chains import read_cobaya_chain as read  # type: ignore[assignment]
    chain = read(root, burn_in)
    fit = BestFit(float(chain.chi2[chain.minuslogpost.argmin()]), None, {})
    if chain.theory:
        fit = add_true_abundances(chain, _model_of(root, chain.theory)) or fit
    elif chain.likelihoods:
        fit = add_true_abundances(chain, None) or fit
    if "dNeff" in chain.columns and "N_eff" not in chain.columns:
        chain.columns["N_eff"] = NEFF_STANDARD + chain.columns["dNeff"]
        low, high = chain.ranges.get("dNeff", (-np.inf, np.inf))
        chain.ranges["N_eff"] = NEFF_STANDARD + low, NEFF_STANDARD + high
    low, high = chain.ranges.get("kappa10", (0.0, np.inf))
    chain.ranges["kappa10"] = max(low, 0.0), high
    chain.labels = {name: chain.labels.get(name) or default_label(name) for name in chain.columns}
    return chain, fit


def load_chain(path: str | os.PathLike[str], burn_in: float | None = None) -> Any:
    """A chain as GetDist's `MCSamples`: the very samples that `bbnet report` and `bbnet plot` use.

    They are cooled to temperature 1, they have `N_eff`, and each abundance includes its nuclear-rate error.
    The chain's own columns, at the central rates, are `Yp_central` and so on.

    Args:
        path: A Cobaya run's `output` prefix, a MontePython folder, or one of their files.
        burn_in: The fraction of each file to drop. By default 0.3 of a Markov chain, and none of any other.
    """
    return to_getdist(read_posterior(path, burn_in)[0])


def to_getdist(chain: Chain) -> Any:
    """The varying columns of `chain` as `MCSamples`."""
    import getdist

    getdist.chains.print_load_details = False
    names = [name for name, column in chain.columns.items() if np.ptp(column) > 0]
    return getdist.MCSamples(
        samples=np.column_stack([chain.columns[name] for name in names]),
        weights=chain.weights,
        loglikes=chain.minuslogpost,
        # Its automatic width is too narrow for a weighted sample that peaks at an edge.
        settings={} if chain.is_markov else {"smooth_scale_1D": 0.2},
        names=[name.replace("*", "") + "*" * (name not in chain.sampled) for name in names],
        labels=[chain.labels[name] for name in names],
        ranges={
            name: [end if np.isfinite(end) else None for end in chain.ranges[name]]
            for name in names
            if name in chain.ranges
        },
    )


def _model_of(root: Path, theory: dict[str, Any]) -> Emulator:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the run itself gave any warning about its model
            return Emulator.load(theory["model"])
    except BundleError as error:
        raise BBNetError(f"The rate errors of the chain {root} need its model. {error}") from None
