"""Tactics that see a formula as a mixture of simpler kernels."""
