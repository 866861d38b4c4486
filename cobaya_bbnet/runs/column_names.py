"""What tables call the quantities that we know."""

import re

# Other codes' names, as `column_key` leaves them. Only those that mean exactly the same.
_ALIASES = {
    **dict.fromkeys(["deltan", "deltaneff", "δneff", "δn", "dnnu"], "dneff"),
    **dict.fromkeys(["omegabh2", "obh2"], "ombh2"),
    **dict.fromkeys(["doh", "h2h"], "dh"),
    "he3oh": "he3h",
    "li7oh": "li7h",
}
# Columns that set an input under another convention, so that they can be neither read nor passed over.
LOOKALIKES = {
    "ombh2": ("omega_b", "eta", "eta10"),
    "tau_n": ("lifetime",),
    "dNeff": ("Neff", "nnu", "N_ur"),
    "kappa10": ("kappa", "log10_kappa10", "log_kappa10"),
    "xi_e": ("xi",),
}


def column_key(name: str) -> str:
    """`name` without its letter case, punctuation or a unit in brackets, so that two spellings match."""
    bare = re.sub(r"\s*\[.*\]$|\s+\(.*\)$|\(s\)$", "", name.strip())
    key = re.sub(r"[\s_\-^/{}\\$'\"]", "", bare).casefold()
    return _ALIASES.get(key, key)
