"""Tactics that find a linear operator applied to both arguments of a kernel."""
