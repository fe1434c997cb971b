# Slides 13 to 23 of Feldman's "An Introduction to Statistical Complexity" (2008).
name: entropy-growth

sweeps:
  typical:
    system: hidden_markov
    parameters: {process: random_random_xor}
    settings: {block_length: 20}
  coins:
    system: hidden_markov
    parameters: {process: [fair_coin, biased_coin]}
    settings: {block_length: 15}
  periodic:
    system: hidden_markov
    parameters: {process: period_1010111011101110}
    settings: {block_length: 18}

figures:
  # Slides 13 to 20: hμ is a slope and a limit; E is an intercept and an area.
  growth-and-convergence: {kind: entropy_growth, sweep: typical}
  # Slide 22: different hμ, and E = 0 for both.
  coins: {kind: length_curves, sweep: coins, y: block_entropies}
  # Slide 23: hμ = 0 and E = 4.
  period-16: {kind: entropy_growth, sweep: periodic}
