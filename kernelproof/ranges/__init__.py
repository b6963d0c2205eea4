"""The search for the values of a parameter, or the dimensions, at which a claim holds."""
