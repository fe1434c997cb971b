# The simple nonunifilar source has infinitely many causal states. Over the eventually Poisson
# topologies, the posterior mean number of states grows as the logarithm of the data's length, as in
# Marzen and Crutchfield, "Nearly maximally predictive features and their dimensions".
name: posterior-states
seed: 2017

sweeps:
  trials:
    system: inference_trial
    samples: 20
    parameters:
      process: simple_nonunifilar_source
      symbols: [100, 300, 1e3, 3e3, 1e4, 3e4, 1e5, 3e5, 1e6, 3e6]
    settings: {method: bayes, candidates: eventually_poisson, alpha: 1, beta: 4}

figures:
  states:
    kind: curves
    sweeps: trials
    x: symbols
    y: mean_states
    log_x: true
    title: Simple nonunifilar source
