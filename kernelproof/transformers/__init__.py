"""Features for scikit-learn."""
