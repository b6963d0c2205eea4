"""Exact feature maps."""
