"""Tactics that recognise a known kernel under another spelling."""
