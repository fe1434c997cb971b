"""Hidden Markov models, ε-machines, mixed states, enumeration and named processes."""
