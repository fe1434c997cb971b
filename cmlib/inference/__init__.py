"""ε-machines from symbols: CSSR, subtree merging and Bayesian structural inference."""
