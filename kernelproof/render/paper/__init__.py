"""Verdicts and ranges as a proposition and its proof, in LaTeX."""
