"""The quadratic programme behind the estimators."""
