"""Elementary functions as polynomials, since a library takes only one value at a time.

Each is within a few units in the last place, in float32 and in float64, and keeps nan.
"""
