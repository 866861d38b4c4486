"""Everything that a paper quotes from a chain."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..conventions import ABUNDANCES, PARAMETERS
from ..errors import BBNetError, require_choice
from .chains import Chain, chain_root
from .limits import Limits, effective_samples, limits
from .posterior import read_posterior
from .true_abundances import BestFit

# With this few effective samples a mean is uncertain by a tenth of a sigma. More are asked of a chain that
# its own sampler has not passed.
_FEWEST_SAMPLES, _FEWEST_IF_UNFINISHED = 100, 1000
# Shown beside the sampled parameters.
DERIVED_IN_REPORTS = (*PARAMETERS, "xi_e", "N_eff", "H0", *ABUNDANCES)
DERIVED_IN_PLOTS = (*PARAMETERS, "xi_e", "H0", "Yp", "DH")


@dataclass(frozen=True)
class Report:
    """On one chain, which is called `label`."""

    label: str
    chain: Chain
    fit: BestFit
    parameters: dict[str, Limits]
    converged: bool
    warnings: list[str]

    @property
    def bbn_prior(self) -> dict[str, Any] | None:
        """The `parameters`, `mean` and `matrix` of ombh2 and N_eff, where they vary.

        A BAO analysis's prior.
        """
        names = [name for name in ("ombh2", "N_eff") if _varies(self.chain, name)]
        if not names:
            return None
        values = np.array([self.chain.columns[name] for name in names])
        mean, matrix = np.average(values, 1, self.chain.weights), np.cov(values, aweights=self.chain.weights)
        return {"parameters": names, "mean": mean.tolist(), "matrix": np.atleast_2d(matrix).tolist()}

    def to_json(self) -> dict[str, Any]:
        """As `--format json` gives it."""
        return {
            "chain": self.label,
            "converged": self.converged,
            "logZ": self.chain.evidence.get("logZ"),
            "logZstd": self.chain.evidence.get("logZstd"),
            "chi2": self.fit.chi2,
            "pulls": self.fit.pulls,
            "covariance": self.bbn_prior,
            "warnings": self.warnings,
            "parameters": {name: asdict(each) for name, each in self.parameters.items()},
        }


def _varies(chain: Chain, name: str) -> bool:
    return name in chain.columns and bool(np.ptp(chain.columns[name]) > 0)


def make_reports(
    paths: Sequence[Path],
    labels: Sequence[str] = (),
    names: Sequence[str] = (),
    burn_in: float | None = None,
    derived: Sequence[str] = DERIVED_IN_REPORTS,
) -> list[Report]:
    """A report on each chain at `paths`, for the parameters `names`, or else the sampled ones and `derived`.

    `labels` name the chains, and `burn_in` is as in `load_chain`.
    """
    roots = list(dict.fromkeys(map(chain_root, paths)))
    if labels and len(labels) != len(roots):
        raise BBNetError(f"There are {len(roots)} chains but {len(labels)} labels.")
    are_distinct = len({root.name for root in roots} - {""}) == len(roots)
    labels = labels or [root.name if are_distinct else str(root) for root in roots]
    posteriors = [read_posterior(root, burn_in) for root in roots]
    varying = list(
        dict.fromkeys(name for chain, _ in posteriors for name in chain.columns if _varies(chain, name))
    )
    for name in names:
        require_choice("parameter", name, varying)
    names = list(
        dict.fromkeys(names or [*(name for chain, _ in posteriors for name in chain.sampled), *derived])
    )
    return [_report(label, *posterior, names) for label, posterior in zip(labels, posteriors, strict=True)]


def _report(label: str, chain: Chain, fit: BestFit, names: Sequence[str]) -> Report:
    size = effective_samples(chain)
    converged = size >= (_FEWEST_IF_UNFINISHED if chain.sampler_converged is False else _FEWEST_SAMPLES)
    warnings = [f"It has not converged: its rows are worth about {size:.0f} samples. Run it for longer."] * (
        not converged
    )
    parameters = {name: limits(chain, name) for name in names if _varies(chain, name)}
    return Report(label, chain, fit, parameters, converged, warnings + chain.warnings)


def shown_names(reports: Sequence[Report]) -> list[str]:
    """The parameters that any of `reports` has, in order."""
    names: list[str] = []
    for report in reports:
        own = list(report.parameters)
        for n, name in enumerate(own):
            if name not in names:
                names.insert(names.index(own[n - 1]) + 1 if n else 0, name)
    return names
