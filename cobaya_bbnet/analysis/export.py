"""A model as the BBN table of CAMB, CLASS or CosmoSIS."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..conventions import FIDUCIAL, NEFF_STANDARD, Array, eta10_per_ombh2
from ..emulator import Emulator
from ..errors import BBNetError

# Each code's DeltaN is N_eff less this.
BASELINES = {"camb": NEFF_STANDARD, "class": 3.046, "cosmosis": 3.046}
# Enough for 1e-5 in YHe even by linear interpolation.
_OMBH2_NODES, _DNEFF_NODES = 121, 101


def bbn_table(code: str, emulator: Emulator, name: str, values: Mapping[str, Any]) -> str:
    """The text of `code`'s table over the whole domain of the model `name`. `values` are its other inputs."""
    needed = ["ombh2", "dNeff", "Yp", *["DH"] * (code == "camb")]
    if not {*emulator.inputs, *emulator.outputs} >= set(needed) or not all(
        np.ptp(emulator.domain[each]) for each in needed[:2]
    ):
        raise BBNetError(
            f"This table needs a model that varies ombh2 and dNeff, and gives {' and '.join(needed[2:])}."
        )
    if values.keys() & {"ombh2", "dNeff"}:
        raise BBNetError("The table runs over ombh2 and dNeff, so neither can be set.")
    fixed = {each: FIDUCIAL[each] for each in emulator.inputs if each in ("tau_n", "kappa10")} | dict(values)
    # Short decimals, so that the printed nodes are the very ones that were computed.
    ombh2_nodes = np.array(
        [float(f"{each:.6g}") for each in np.geomspace(*emulator.domain["ombh2"], _OMBH2_NODES)]
    )
    axes = ombh2_nodes.clip(*emulator.domain["ombh2"]), np.linspace(*emulator.domain["dNeff"], _DNEFF_NODES)
    ombh2, dNeff = (grid.ravel() for grid in np.meshgrid(*axes))  # ombh2 varies fastest
    point: dict[str, Any] = fixed | {"ombh2": ombh2, "dNeff": dNeff}
    found, DeltaN = emulator.predict(**point), dNeff + NEFF_STANDARD - BASELINES[code]
    settings = ", ".join(f"{key} = {value:g}" for key, value in fixed.items() if key != "expansion")
    about = [
        f"# cobaya-bbnet model {name!a}, weights {emulator.bundle.weights_checksum[:12]}",
        f"# {settings}" + ", with an expansion history" * ("expansion" in fixed),
        f"# DeltaN is N_eff - {BASELINES[code]}",
    ]
    if code == "cosmosis":  # its first line must be the header
        return _text(["ombh2 DeltaN Yp"], ombh2, DeltaN, found.YHe)
    if code == "class":
        return _text(
            [*about, "# ombh2 DeltaN YHe", f"{_OMBH2_NODES} {_DNEFF_NODES}"], ombh2, DeltaN, found.YHe
        )
    variances = emulator.covariance(**point) if emulator.has_rate_errors else np.zeros((len(ombh2), 4, 4))
    Yp_error, DH_error = (np.sqrt(variances[:, n, n]) for n in map(emulator.outputs.index, ("Yp", "DH")))
    about += [
        "# Yp is the mass fraction, and Yp^BBN is 4 n_He / n_b",
        "# The errors are the nuclear rates' alone"
        if emulator.has_rate_errors
        else "# The model has no errors to give",
        "# ombh2 eta10 DeltaN Yp Yp^BBN sig(Yp^BBN) D/H sig(D/H)",
    ]
    eta10 = ombh2 * eta10_per_ombh2(found.Yp)
    return _text(about, ombh2, eta10, DeltaN, found.YHe, found.Yp, Yp_error, found.DH, DH_error)


def _text(top: list[str], *columns: Array) -> str:
    rows = (" ".join(f"{value:.9g}" for value in row) for row in np.column_stack(columns).round(16).tolist())
    return "\n".join([*top, *rows]) + "\n"
