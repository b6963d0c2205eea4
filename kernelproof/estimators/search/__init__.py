"""Cross-validate many settings at once, sharing whatever their fits have in common."""
