"""Fourier transforms and series of profiles: exact ones for proofs, enclosures for refutations."""
