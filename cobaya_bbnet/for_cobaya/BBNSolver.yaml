# A real BBN solver in place of BBNet, with the same inputs and outputs.

# primat | parthenope | alterbbn
solver: primat
# primat: small, small_parthenope, medium, large. parthenope: small, complete.
# alterbbn: rk2, rk2_halfstep. null is the last of each, the precise mode.
mode: null
# The executable of parthenope or alterbbn. null reads BBNET_PARTHENOPE or BBNET_ALTERBBN.
program: null
# Seconds allowed for one run. A run that fails or hangs stops the chain.
timeout: 600
# Quantities in which a Boltzmann code may differ from BBN on purpose: any of N_eff, YHe, ombh2, T_cmb
unchecked: []
# Evaluations per second
speed: 1
