"""Feature maps of power series."""
