"""Running a model: `Emulator`, the checks on its arguments, and the engines."""

from .emulator import DEFAULT_MODEL, Emulator, abundance_array
from .results import Abundances

__all__ = ["DEFAULT_MODEL", "Abundances", "Emulator", "abundance_array"]
