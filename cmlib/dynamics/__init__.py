"""Simulation kernels and exact solutions of the model systems."""
