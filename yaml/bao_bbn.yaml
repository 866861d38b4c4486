# H0 in flat LCDM from DESI DR2 BAO and BBN, with no CMB data. Run `cobaya-install` on this file first.
theory:
  cobaya_bbnet.BBNet:
    model: nacre2
  camb:
    requires: [YHe]
    extra_args: {num_massive_neutrinos: 1}

likelihood:
  bao.desi_dr2:
  cobaya_bbnet.BBNLikelihood:
    measurements: [yp_pdg2025, dh_pdg2024]

params:
  ombh2:
    prior: {min: 0.005, max: 0.1}
    ref: {dist: norm, loc: 0.0222, scale: 0.0003}
  omch2:
    prior: {min: 0.001, max: 0.99}
    ref: {dist: norm, loc: 0.117, scale: 0.002}
    latex: \Omega_\mathrm{c} h^2
  H0:
    prior: {min: 20, max: 100}
    ref: {dist: norm, loc: 68.5, scale: 0.3}
    latex: H_0
  # The middle of the range behind DESI's prior. That range moves D/H by a fortieth of the rates' error.
  tau_n: 879.4
  dNeff: 0
  kappa10: 0
  mnu: 0.06
  omegam:
    latex: \Omega_\mathrm{m}
  rdrag:
    latex: r_\mathrm{drag}

sampler:
  mcmc:
    Rminus1_stop: 0.01
    # The posterior's own covariance, as the first proposal
    covmat_params: [ombh2, omch2, H0]
    covmat:
      - [3.0e-7, 8.0e-7, 2.6e-4]
      - [8.0e-7, 2.3e-5, 1.1e-3]
      - [2.6e-4, 1.1e-3, 0.34]

output: chains/bao_bbn
