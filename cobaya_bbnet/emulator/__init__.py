"""Running a model: `Emulator`, the checks on its arguments, and the engines."""
