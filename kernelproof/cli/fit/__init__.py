"""The fit command: its options, the fit itself, and its reports."""
