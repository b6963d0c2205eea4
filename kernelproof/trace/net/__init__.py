"""Compare a real function with its formula. Nothing here knows how the formula was found."""
