"""The comparison as Markdown."""

from typing import Any

from ...conventions import PARAMETERS
from ..markdown import text_table


def solver_section(record: dict[str, Any], results: dict[str, Any], live: bool) -> str:
    """The `results` for a solver's `record`, which was made just now if `live`."""
    where = record["environment"]
    origin = "Run live" if live else "Not run here: redrawn from the shipped record, made"
    precise = record["modes"]["precise"]
    runs = results["errors"]["emulator"]["runs"]
    parts = [
        f"## {record['solver']}",
        f"{origin} on {where['date']} ({record['version']}; {where['processor']}, {where['cores']} cores).",
        "Time for one seeded chain:",
        _chain_table(results["chain_seconds"]),
        f"Error in per cent against {precise}, on {runs} runs that no fit has seen:",
        _error_table(results["errors"]),
        f"Shift of the posterior mean from that with {precise}, in sigma:",
        text_table(
            ["method", *PARAMETERS],
            [
                [method, *(f"{value:+.1e}" for value in shifts.values())]
                for method, shifts in results["posterior_shifts"].items()
            ],
        ),
        "The base network alone, and with its experts, on this machine:",
        text_table(
            ["mode", *results["experts"]["experts"]],
            [[mode, *cost.values()] for mode, cost in results["experts"].items()],
        ),
    ]
    return "\n\n".join(parts) + "\n"


def _chain_table(chains: list[dict[str, Any]]) -> str:
    rows = [
        [
            chain["method"],
            chain["steps"],
            f"{chain['seconds']:,.2f}"
            + (f" (scaled from {chain['steps_run']} steps)" if chain["steps_run"] != chain["steps"] else ""),
            f"{chain['seconds'] / chains[-1]['seconds']:,.0f}",
        ]
        for chain in chains
    ]
    return text_table(["method", "steps", "seconds", "over the emulator"], rows)


def _error_table(errors: dict[str, Any]) -> str:
    rows = [
        [name, method, *(statistics["percent"][name][key] for key in ("MPE", "median", "RMSPE"))]
        for name in ("Yp", "DH")
        for method, statistics in errors.items()
    ]
    return text_table(["abundance", "method", "mean", "median", "RMS"], rows)
