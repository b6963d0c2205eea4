"""Read tables and data sets, and write files atomically."""
