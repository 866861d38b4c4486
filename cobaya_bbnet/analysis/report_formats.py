"""Reports as text, LaTeX and JSON. Values are rounded to two digits of their error."""

import json
import math
import re
from collections.abc import Sequence

from .limits import LEVELS, Limits
from .markdown import text_table
from .report import Report, shown_names

_LATEX_SPECIALS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "[": "{[}",
    "*": "{*}",
}
_MOST_CHAINS_ACROSS = 3


def _power(limits: Limits) -> int:
    """The power of ten to take out of a very small or very large parameter."""
    power = math.floor(math.log10(max(abs(limits.mean), limits.std)))
    return power if abs(power) > 3 else 0


def rounded(value: float, error: float, power: int = 0) -> str:
    """`value` over 10 ** `power`, to two digits of its `error`, but never with fewer than its whole units."""
    decimals = max(0, 1 - math.floor(math.log10(error)) + power)
    return f"{round(value / 10**power, decimals) + 0.0:.{decimals}f}"


def _plain(value: float, limits: Limits) -> str:
    power = _power(limits)
    return rounded(value, limits.std, power) + (f"e{power}" if power else "")


def _interval(limits: Limits, level: int) -> str:
    lower, upper = (None if end is None else _plain(end, limits) for end in limits.at(level))
    if lower and upper:
        return f"{lower} to {upper}"
    return f"< {upper}" if upper else f"> {lower}" if lower else "none"


def as_text(reports: Sequence[Report]) -> str:
    """One table of limits, and then a paragraph on each chain."""
    rows = []
    for name in shown_names(reports):
        for report in reports:
            cells = ["", "", "not varied", "", ""]
            if found := report.parameters.get(name):
                notes = ["set by the prior"] * found.prior_limited + ["NOT CONVERGED"] * (
                    not report.converged
                )
                cells = [
                    _plain(found.mean, found),
                    _plain(found.std, found),
                    _interval(found, 95),
                    _interval(found, 68),
                    ", ".join(notes),
                ]
            rows.append([report.label, name, *cells])
    table = text_table(["chain", "parameter", "mean", "sigma", "95 % limits", "68 % limits", "note"], rows)
    return "\n\n".join([table, *map(_paragraph, reports)])


def _paragraph(report: Report) -> str:
    fit, evidence, prior = report.fit, report.chain.evidence, report.bbn_prior
    share = "" if fit.abundance_chi2 is None else f", of which the abundances give {fit.abundance_chi2:.2f}"
    lines = [f"residual chi2 at the best fit: {rounded(fit.chi2, 0.1)}{share}"]
    if fit.pulls:
        lines.append("pulls: " + ", ".join(f"{name} {pull:+.2f}" for name, pull in fit.pulls.items()))
    if evidence:
        lines.append(f"ln Z: {evidence['logZ']:.3f} +- {evidence['logZstd']:.3f}")
    if prior:
        matrix = ", ".join("[" + ", ".join(f"{each:.4e}" for each in row) + "]" for row in prior["matrix"])
        mean = ", ".join(f"{each:.6g}" for each in prior["mean"])
        lines.append(f"as a prior on {', '.join(prior['parameters'])}: mean [{mean}], covariance [{matrix}]")
    return "\n  ".join([f"{report.label}:", *lines, *(f"warning: {each}" for each in report.warnings)])


def _escaped(text: str) -> str:
    """A user's `text` as LaTeX will print it unchanged."""
    return re.sub(
        r"[\\~^<>|\[*&%$#_{}]",
        lambda found: _LATEX_SPECIALS.get(found[0], f"\\{found[0]}"),
        " ".join(text.split()),
    )


def _latex_limits(limits: Limits | None, level: int, power: int) -> str:
    if limits is None:
        return "--"
    lower, upper = limits.at(level)

    def number(value: float) -> str:
        return rounded(value, limits.std, power)

    if lower is None or upper is None:
        text = (
            f"$< {number(upper)}$"
            if upper is not None
            else f"$> {number(lower)}$"
            if lower is not None
            else "none"
        )
    else:
        above, below = upper - limits.mean, limits.mean - lower
        errors = rf" \pm {number((above + below) / 2)}"
        if abs(above - below) > 0.1 * (upper - lower) / 2:
            errors = f"^{{+{number(above)}}}_{{-{number(below)}}}".replace("+-", "-").replace("--", "+")
        text = f"${number(limits.mean)}{errors}$"
    return text + r"$^\dagger$" * limits.prior_limited


def as_latex(reports: Sequence[Report]) -> str:
    """A `tabular` that needs no package. A few chains stand side by side, and more get a row each."""
    titles = [_escaped(each.label) + " (not converged)" * (not each.converged) for each in reports]
    grid = [
        ["", *(cell for title in titles for cell in (title, ""))],
        ["", *[rf"{level}\,\%" for level in LEVELS] * len(reports)],
    ]
    for name in shown_names(reports):
        first = next(each for each in reports if name in each.parameters)
        power = _power(first.parameters[name])
        label = (rf"10^{{{-power}}} \times " if power else "") + first.chain.labels[name]
        grid.append(
            [
                f"${label}$",
                *(
                    _latex_limits(each.parameters.get(name), level, power)
                    for each in reports
                    for level in LEVELS
                ),
            ]
        )
    figures: dict[str, list[float | None]] = {
        r"$\chi^2$": [each.fit.chi2 for each in reports],
        r"$\ln Z$": [each.chain.evidence.get("logZ") for each in reports],
    }
    for title, values in figures.items():
        grid.append(
            [
                title,
                *(
                    cell
                    for value in values
                    for cell in ("--" if value is None else f"${rounded(value, 0.1)}$", "")
                ),
            ]
        )
    heading = 2
    if len(reports) > _MOST_CHAINS_ACROSS:
        grid, heading = [list(row) for row in zip(*grid, strict=True)], 1
    lines = [" & ".join(row) + r" \\" for row in grid]
    notes = [f"% {' '.join(each.label.split())}: {warning}" for each in reports for warning in each.warnings]
    columns = len(grid[0])
    dagger = [rf"\multicolumn{{{columns}}}{{l}}{{$^\dagger$ Set by the prior.}} \\"] * any(
        r"\dagger" in line for line in lines
    )
    body = [r"\hline", *lines[:heading], r"\hline", *lines[heading:], r"\hline", *dagger]
    return "\n".join([*notes, rf"\begin{{tabular}}{{l{'c' * (columns - 1)}}}", *body, r"\end{tabular}"])


def as_json(reports: Sequence[Report]) -> str:
    """A list with an object for each chain."""
    return json.dumps([report.to_json() for report in reports], indent=2)


FORMATS = {"text": as_text, "latex": as_latex, "json": as_json}
