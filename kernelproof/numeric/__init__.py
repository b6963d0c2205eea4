"""Float values of a formula, and samples of a domain. They give leads, never verdicts."""
