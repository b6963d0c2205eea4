"""scikit-learn's contract, and model selection."""
