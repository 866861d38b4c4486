# Early dark energy that is constant until the temperature T_c, and then dilutes as a^-6.
# f_c is its density over the standard one at T_c.
theory:
  cobaya_bbnet.BBNet:
    model: nacre2_extended
    expansion: >-
      lambda bg, f_c, log10_T_c: np.sqrt(1 + 2 * f_c
      * np.exp(np.interp(log10_T_c, np.log10(bg.T), np.log(bg.rho))) / bg.rho
      / (1 + (bg.a / np.exp(np.interp(log10_T_c, np.log10(bg.T), np.log(bg.a))))**6))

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
  f_c:
    prior: {min: 0, max: 0.8}
    ref: {min: 0.01, max: 0.05}
    proposal: 0.04
    latex: f_c
  log10_T_c:  # MeV
    prior: {min: -1.7, max: 0.5}
    ref: {min: -1.5, max: 0}
    proposal: 0.5
    latex: \log_{10}(T_c/\mathrm{MeV})
  Yp:
  DH:

sampler:
  mcmc:
    Rminus1_stop: 0.01
    # Steps are cheap, so convergence is judged on thousands of them.
    learn_every: 4000
    measure_speeds: false

output: chains/bbn_early_dark_energy
