"""A fitted model spelled out."""
