# Crutchfield's homework 7 in "Natural Computation and Self-Organization" (2008): word probabilities,
# entropy growth, predictability, E and T for three processes, and two ε-machines reconstructed.
#
# What the figures show. Period 2 has no randomness and one bit of phase. The other two share hμ = 2/3
# and Cμ = 0.918, and differ in their memory. One symbol fixes the Golden Mean's state, yet the future
# reveals only E = 0.252 of it. No number of 1s fixes the Even process's state, so h(L) falls slowly, T
# is large, and words of 4 symbols give only 0.689 of its E = Cμ.
name: homework

sweeps:
  processes:
    system: hidden_markov
    parameters:
      process: [period_01, golden_mean, even]
    settings: {words: 4, block_length: 16}
  reconstructed:
    system: inference_trial
    parameters: {process: [golden_mean, even], symbols: 1e6}
    settings: {method: subtree, history_length: 3, morph_length: 2}

figures:
  machines: {kind: portraits, sweep: processes}
  words: {kind: word_probabilities, sweep: processes}
  tables: {kind: length_tables, sweep: processes, longest: 4}
  curves: {kind: length_curves, sweep: processes}
  growth: {kind: entropy_growth, sweep: processes}
  golden-mean-reconstruction: {kind: reconstruction, sweep: reconstructed, where: {process: golden_mean}}
  even-reconstruction: {kind: reconstruction, sweep: reconstructed, where: {process: even}}
