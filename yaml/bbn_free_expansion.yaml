# H / H_standard, free at 0.01, 0.05, 0.25 and 1.25 MeV. It is linear in ln T between them, and flat beyond.
theory:
  cobaya_bbnet.BBNet:
    model: nacre2_extended
    expansion: >-
      lambda bg, h_1, h_2, h_3, h_4: sum(
      h * np.interp(np.log(bg.T), np.log([0.01, 0.05, 0.25, 1.25]), share)
      for h, share in zip((h_1, h_2, h_3, h_4), np.eye(4)))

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
  h_1:
    prior: {min: 0.7, max: 1.4}
    ref: {dist: norm, loc: 1, scale: 0.02}
    proposal: 0.04
    latex: h_{0.01\,\mathrm{MeV}}
  h_2:
    prior: {min: 0.7, max: 1.4}
    ref: {dist: norm, loc: 1, scale: 0.02}
    proposal: 0.04
    latex: h_{0.05\,\mathrm{MeV}}
  h_3:
    prior: {min: 0.7, max: 1.4}
    ref: {dist: norm, loc: 1, scale: 0.02}
    proposal: 0.04
    latex: h_{0.25\,\mathrm{MeV}}
  h_4:
    prior: {min: 0.7, max: 1.4}
    ref: {dist: norm, loc: 1, scale: 0.02}
    proposal: 0.04
    latex: h_{1.25\,\mathrm{MeV}}
  Yp:
  DH:

sampler:
  mcmc:
    Rminus1_stop: 0.01
    # Steps are cheap, so convergence is judged on thousands of them.
    learn_every: 4000
    measure_speeds: false

output: chains/bbn_free_expansion
