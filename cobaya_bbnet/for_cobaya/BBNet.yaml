# Primordial abundances from a neural emulator.
# The shipped models require ombh2, tau_n (seconds), dNeff (N_eff - 3.044) and kappa10. The extended ones
# also take xi_e, and the option `expansion: "lambda bg, G: G**0.5"`, a factor on the Hubble rate.
# Provides Yp and YpBBN (4 n_He / n_b), YHe (the mass fraction), DH, He3H and Li7H.

# alterbbn | parthenope | primat | nacre2 | gp2026 | primat_extended | nacre2_extended | a folder from `bbnet train`
model: alterbbn
# auto | numpy | torchscript. auto is numpy on a cpu and torchscript on cuda.
engine: auto
# cpu | cuda | cuda:N. Under MPI, cuda spreads a node's ranks over its GPUs.
device: cpu
# Filled in from the model, so that a chain cannot resume on other weights.
weights_checksum: null
# Quantities in which a Boltzmann code may differ from BBN on purpose: any of N_eff, YHe, ombh2, T_cmb
unchecked: []
# Evaluations per second
speed: 40000
