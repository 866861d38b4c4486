# Measured primordial abundances. Needs the theory BBNet or BBNSolver or, with explicit errors, any
# theory that provides the measured quantities as parameters.

# Names of shipped measurements, or inline: {quantity: DH, mean: 2.5e-5, sigma: 3.0e-7}
measurements: [yp_pdg2025, dh_pdg2025]
# rates    marginalise analytically over the twelve key nuclear rates
# sampled  sample those rates instead, as unit-normal parameters rate_*
# none     no theory error
# or an absolute error for each measured quantity: {Yp: 3.0e-4, DH: 6.0e-7}
theory_errors: rates
# Evaluations per second
speed: 40000
