"""What a writer leaves unsaid: limits where x = z, and values that a parameter cannot have."""
