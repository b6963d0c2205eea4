"""From LaTeX to the shape of what it prints."""
