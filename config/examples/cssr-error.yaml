# CSSR's error against the length of the data, for the two processes of Shalizi and Klinkner (2004).
# The word error is Σ |P(w) − Q(w)| over words of ten symbols, and falls as 1/√N. The noise floor is
# the error of the true topology when it is fitted to the same sample.
name: cssr-error
seed: 2004

sweeps:
  trials:
    system: inference_trial
    samples: 30
    parameters:
      process: [even, seven_state]
      symbols: [100, 300, 1e3, 3e3, 1e4, 3e4, 1e5, 1e6]
    settings: {method: cssr}

figures:
  error:
    kind: curves
    sweeps: trials
    x: symbols
    y: [word_error, noise_floor]
    group: process
    log_x: true
    log_y: true
    title: CSSR's error against the length of the data
  states:
    kind: curves
    sweeps: trials
    x: symbols
    y: n_states
    group: process
    log_x: true
    title: States that CSSR finds
