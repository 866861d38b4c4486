"""The abundances that a chain implies, and how well they fit each measurement.

A chain's own abundances are at the central nuclear rates, so their scatter leaves the rates' errors out.
Here each row gets rates drawn from their posterior, given that row and the measurements.
"""

from dataclasses import dataclass

import numpy as np

from ..conventions import FIDUCIAL, LATEX, YP_ALIASES, Array, helium_mass_fraction
from ..emulator import Emulator
from ..emulator.parametrised import ParametrisedExpansion
from ..inference.likelihood import AbundanceLikelihood
from ..inference.rates import draw_abundances, rate_parameters
from ..inference.vectors import with_functions
from .chains import Chain

_ROWS_AT_A_TIME = 20_000


@dataclass(frozen=True)
class BestFit:
    """At a chain's most probable row, with the nuclear rates marginalised."""

    chi2: float
    """Of every likelihood's residuals, so zero for a perfect fit."""
    abundance_chi2: float | None
    pulls: dict[str, float]


def _predictions(chain: Chain, emulator: Emulator) -> tuple[Array, Array]:
    """The model's abundances and responses at each row."""
    assert chain.theory
    known, rows = chain.fixed | chain.columns, len(chain.weights)
    unknown = [name for name in emulator.inputs if name not in known and name not in emulator.optional_inputs]
    text = chain.theory.get("expansion")
    history = ParametrisedExpansion(text, emulator) if isinstance(text, str) else None
    if text and not (history and known.keys() >= set(history.required)):
        unknown, history = [*unknown, "expansion"], None
    if unknown:
        chain.warnings.append(
            f"It does not record {', '.join(unknown)}, so the rate errors are those of a standard value."
        )
    middle = {name: (low + high) / 2 for name, (low, high) in emulator.domain.items()}
    values = {name: np.broadcast_to(value, rows) for name, value in (middle | FIDUCIAL | known).items()}
    parts = []
    for block in np.array_split(np.arange(rows), 1 + rows // _ROWS_AT_A_TIME):
        own = {name: column[block] for name, column in values.items()}
        # A rounded column may lie a hair outside the domain, which this call allows.
        *abundances, responses = emulator.evaluate_anywhere(
            lambda found, responses, _: [
                *found[: len(emulator.outputs)],
                np.zeros((*found[0].shape, len(emulator.outputs), 0)) if responses is None else responses,
            ],
            [own[name] for name in emulator.inputs],
            {},
            history.at(own) if history else None,
            with_responses=emulator.has_rate_errors,
        )
        parts.append((np.column_stack(abundances), responses))
    return np.vstack([part[0] for part in parts]), np.vstack([part[1] for part in parts])


def add_true_abundances(chain: Chain, emulator: Emulator | None) -> BestFit | None:
    """Replace the `chain`'s abundances by true ones. Returns the best fit, if it had measurements."""
    likelihoods = [
        AbundanceLikelihood(emulator, each["measurements"], each["theory_errors"])
        for each in chain.likelihoods
    ]
    if emulator:
        outputs, (central, responses) = emulator.outputs, _predictions(chain, emulator)
        for name, (low, high) in emulator.domain.items():
            before = chain.ranges.get(name, (low, high))
            chain.ranges[name] = max(before[0], low), min(before[1], high)
        recorded = (chain.theory or {}).get("weights_checksum")
        if recorded and not recorded.startswith(emulator.bundle.weights_checksum):
            chain.warnings.append(
                "Its model has been retrained since. The rate errors are those of the new weights."
            )
    else:  # a theory of the user's own
        outputs = likelihoods[0].outputs
        if len(likelihoods) > 1 or not chain.columns.keys() >= set(outputs):
            return None
        central, responses = (
            np.zeros((len(chain.weights), len(outputs))),
            np.zeros((len(chain.weights), len(outputs), 0)),
        )
    for n, name in enumerate(outputs):
        central[:, n] = chain.columns.get(name, central[:, n])

    known = chain.fixed | chain.columns
    is_sampled = any(each.mode == "sampled" for each in likelihoods)
    rates = rate_parameters(emulator.reactions) if emulator and is_sampled else ()
    shifts = [np.broadcast_to(known[name], len(central)) for name in rates]
    # A measured quantity has the theory error that its likelihood gave it. The others have the rates'.
    fixed_errors = {
        datum.column: each.fixed_errors.get(outputs[datum.column], 0.0)
        for each in likelihoods
        for datum in each.data
        if not each.needs_responses
    }
    data = [datum for each in likelihoods for datum in each.data]
    rng = np.random.default_rng(0)
    true = draw_abundances(
        central, responses, data, fixed_errors, np.transpose(shifts) if shifts else None, rng
    )
    _replace_columns(
        chain, dict(zip(outputs, central.T, strict=True)), dict(zip(outputs, true.T, strict=True))
    )
    chain.warnings += [warning for each in likelihoods for warning in each.warnings()]
    return _best_fit(chain, likelihoods, list(central.T), responses, shifts) if likelihoods else None


def _replace_columns(chain: Chain, central: dict[str, Array], true: dict[str, Array]) -> None:
    if "Yp" in true:
        true |= {name: true["Yp"] for name in YP_ALIASES if name in chain.columns}
        true["YHe"] = helium_mass_fraction(true["Yp"])
    chain.columns |= true | {f"{name}_central": column for name, column in central.items()}
    chain.labels |= {f"{name}_central": rf"({LATEX[name]})_\mathrm{{central}}" for name in central}
    changed = set(true)
    for name, function in chain.functions.items():
        known = chain.fixed | chain.columns
        if changed.intersection(function[1]) and known.keys() >= function[1].keys():
            chain.columns[name] = with_functions({name: function}, known, len(chain.weights))[name]
            changed.add(name)


def _best_fit(
    chain: Chain,
    likelihoods: list[AbundanceLikelihood],
    central: list[Array],
    responses: Array,
    shifts: list[Array],
) -> BestFit:
    # Those that use the rates share them, so they make one likelihood.
    sharing = [entry for each in likelihoods if each.needs_responses for entry in each.entries]
    marginal = [each for each in likelihoods if not each.needs_responses]
    marginal += [AbundanceLikelihood(likelihoods[0].emulator, sharing)] if sharing else []
    ours = sum(each.of_abundances(central, responses) for each in marginal)
    as_run = sum(each.of_abundances(central, responses, shifts) for each in likelihoods) if shifts else ours
    cost = chain.minuslogpost + as_run - ours - sum(shift**2 for shift in shifts) / 2
    row = int(np.argmin(cost))
    best = [float(column[row]) for column in central], responses[row]
    abundance_chi2 = float(sum(each.chi2_of_abundances(*best) for each in marginal))
    pulls = {name: float(pull) for each in marginal for name, pull in each.pulls_of_abundances(*best).items()}
    return BestFit(float((chain.chi2 + 2 * as_run)[row]) + abundance_chi2, abundance_chi2, pulls)
