# The neutron lifetime from cosmology alone: helium, deuterium and compressed Planck 2018.
theory:
  cobaya_bbnet.BBNet:
    model: nacre2_extended

likelihood:
  cobaya_bbnet.BBNLikelihood:
    measurements: [yp_pdg2025, dh_pdg2025]
  cobaya_bbnet.PlanckCompressed:

params:
  ombh2:
    prior: {min: 0.015, max: 0.035}
    ref: {dist: norm, loc: 0.0223, scale: 0.0001}
    proposal: 0.00015
  tau_n:
    prior: {min: 790, max: 970}
    ref: {dist: norm, loc: 870, scale: 10}
    proposal: 14
  dNeff: 0
  kappa10: 0
  Yp:
  DH:

sampler:
  mcmc:
    Rminus1_stop: 0.01
    # Steps are cheap, so convergence is judged on thousands of them.
    learn_every: 4000
    measure_speeds: false

output: chains/bbn_lifetime
