"""Matplotlib figures of a fit."""
