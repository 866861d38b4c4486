# Newton's constant during BBN over today's, from helium, deuterium and compressed Planck 2018.
theory:
  cobaya_bbnet.BBNet:
    model: nacre2_extended
    expansion: "lambda bg, G: G**0.5"

likelihood:
  cobaya_bbnet.BBNLikelihood:
    measurements: [yp_pdg2025, dh_pdg2025]
  cobaya_bbnet.PlanckCompressed:

params:
  ombh2:
    prior: {min: 0.015, max: 0.035}
    ref: {dist: norm, loc: 0.0223, scale: 0.0001}
    proposal: 0.00015
  tau_n:  # PDG 2026
    prior: {dist: norm, loc: 878.3, scale: 0.4}
    ref: {dist: norm, loc: 878.3, scale: 0.4}
    proposal: 0.4
  dNeff: 0
  kappa10: 0
  G:
    prior: {min: 0.5, max: 2}
    ref: {dist: norm, loc: 0.99, scale: 0.02}
    proposal: 0.025
    latex: G/G_0
  Yp:
  DH:

sampler:
  mcmc:
    Rminus1_stop: 0.01
    # Steps are cheap, so convergence is judged on thousands of them.
    learn_every: 4000
    measure_speeds: false

output: chains/bbn_newton
