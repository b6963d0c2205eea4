"""Arrays of formulas, and the library functions that are modelled on them."""
