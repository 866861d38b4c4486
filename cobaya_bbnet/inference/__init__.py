"""Likelihoods, measurements and the checks on them. Nothing here imports Cobaya."""
