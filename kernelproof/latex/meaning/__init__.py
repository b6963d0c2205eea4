"""From that shape to the plain language."""
