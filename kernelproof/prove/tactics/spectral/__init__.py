"""Tactics for profiles whose Fourier transform or series can be worked out exactly."""
