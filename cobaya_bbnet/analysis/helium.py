"""Telling a table's helium convention from its values."""

import numpy as np

from ..conventions import FIDUCIAL, ZERO_IF_ABSENT
from ..emulator import Emulator
from ..errors import TableError
from ..model.domain import contains
from ..runs.run_table import Runs

# The mass fraction is 0.53 % below Yp, and solvers differ by 0.15 % at most.
_SOLVERS_AGREE_TO = 0.002


def require_nucleon_fraction(runs: Runs) -> None:
    """Refuse a user's table of standard physics whose column Yp holds the mass fraction, as CosmoSIS's do."""
    reference, columns = Emulator.load("primat"), runs.table.columns
    is_plain_Yp = "Yp" in runs.outputs and not {"YpBBN", "YHe"} & columns.keys()
    if runs.settings or not is_plain_Yp or not set(runs.inputs) <= set(reference.inputs):
        return
    absent = FIDUCIAL | ZERO_IF_ABSENT | {"tau_n": runs.stated_lifetime() or FIDUCIAL["tau_n"]}
    points = np.column_stack(
        np.broadcast_arrays(*(columns.get(name, absent[name]) for name in reference.inputs))
    )
    inside = contains(reference.domain, points)
    if inside.any():
        ours, theirs = reference.predict(*points[inside].T), columns["Yp"][inside]
        if np.median(np.abs(theirs / ours.YHe - 1)) < _SOLVERS_AGREE_TO:
            raise TableError(
                f"In {runs.path} the column Yp is 0.5 % below the nucleon fraction, so it seems to be the "
                "mass fraction. If so, rename it YHe. If it really is 4 n_He / n_b, rename it Yp^BBN."
            )
