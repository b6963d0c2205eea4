"""Other libraries' kernels, in and out."""
