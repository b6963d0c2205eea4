"""LaTeX to the plain language. Whatever cannot be read for certain is refused."""
