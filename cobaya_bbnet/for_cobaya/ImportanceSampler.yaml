# Importance sampling on the emulator's batch path, for inputs whose only theory is BBNet.
# It writes a weighted chain and ln Z, or stops and says to use mcmc.

# The chain is worth at least this many independent samples
effective_samples: 20000
# An integer makes the run repeatable
seed: null
# Set by `bbnet fit`: flat priors that it cut to the model's domain, as {name: [min, max]}. ln Z is for these.
narrowed_from: null
