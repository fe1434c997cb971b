# Marzen and Crutchfield, "Nearly maximally predictive features and their dimensions" (2017).
name: predictive-features

sweeps:
  sources:
    system: hidden_markov
    parameters:
      process: [nond, mess3, cantor, simple_nonunifilar_source]
    settings: {dimensions: true, features: true}

figures:
  machines: {kind: portraits, sweep: sources}
  mixed-states: {kind: mixed_states, sweep: sources}
  dimensions: {kind: dimension_fits, sweep: sources}
  trade-off: {kind: feature_trade_off, sweep: sources}
