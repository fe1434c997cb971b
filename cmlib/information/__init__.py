"""Word counts, entropies and bias correction."""
