"""A sequence or a lattice in, the measures with their errors out."""
