# The electron neutrinos' degeneracy, from EMPRESS's helium, deuterium and compressed Planck 2018.
theory:
  cobaya_bbnet.BBNet:
    model: nacre2_extended

likelihood:
  cobaya_bbnet.BBNLikelihood:
    measurements: [yp_empress2022, dh_pdg2025]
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
  xi_e:
    prior: {min: -0.2, max: 0.2}
    ref: {dist: norm, loc: 0.04, scale: 0.01}
    proposal: 0.014
  Yp:
  DH:

sampler:
  mcmc:
    Rminus1_stop: 0.01
    # Steps are cheap, so convergence is judged on thousands of them.
    learn_every: 4000
    measure_speeds: false

output: chains/bbn_degeneracy
