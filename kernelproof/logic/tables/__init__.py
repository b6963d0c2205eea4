"""Certificates for matrices. Trusted."""
