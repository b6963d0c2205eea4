"""Our kernels as trainable kernels of other libraries."""
