"""Checks of feature maps: that their inner product is the kernel, or within a bound of it."""
