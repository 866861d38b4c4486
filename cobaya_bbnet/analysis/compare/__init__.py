"""The emulators against the solvers' cheap and precise modes (section VI of the BBNet paper)."""
