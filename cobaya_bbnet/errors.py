"""The exceptions that a user's input can cause."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec

__all__ = [
    "BBNetError",
    "BundleError",
    "DomainError",
    "NotANumberError",
    "SolverError",
    "TableError",
    "require_choice",
    "require_device_name",
    "require_package",
    "suggestion",
]


class BBNetError(ValueError):
    """Bad input. The message names the cause and needs no traceback."""


class DomainError(BBNetError):
    """A parameter is not a number inside the model's domain."""


class NotANumberError(DomainError):
    """A value that no domain holds, such as NaN. Samplers stop on it, and do not just reject the point."""


class BundleError(BBNetError):
    """A model's folder is missing, damaged or of an unknown format."""


class TableError(BBNetError):
    """A table cannot be read without guessing."""


class SolverError(BBNetError):
    """A BBN solver refused a point, hung or returned nonsense."""


def suggestion(name: object, known: Iterable[str], cutoff: float = 0.5) -> str:
    """A sentence with the `known` name nearest to `name`, or nothing if none is `cutoff` alike."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=cutoff)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""


def require_choice(kind: str, name: object, known: Iterable[str]) -> None:
    """Refuse a `name` that is not `known`. `kind` says what it names, such as "model"."""
    choices = list(known)
    if name not in choices:
        raise BBNetError(
            f"Unknown {kind} {name!r}.{suggestion(name, choices)} Choose from: {', '.join(choices)}."
        )


def require_package(package: str, extra: str, purpose: str) -> None:
    """Refuse a `purpose` whose `package` is missing, and name our `extra` that brings it."""
    if find_spec(package) is None:
        raise BBNetError(
            f"{purpose} needs {package}, which is not installed. "
            f"Run `pip install {package}`, or install cobaya-bbnet with its [{extra}] extra."
        )


def require_device_name(device: str) -> None:
    """Refuse a `device` that is not cpu, cuda or cuda:N."""
    if not re.fullmatch(r"cpu|cuda(:\d+)?", str(device)):
        raise BBNetError(f"Unknown device {device!r}. Choose from: cpu, cuda, cuda:N.")
