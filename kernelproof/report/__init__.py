"""Pictures of results: self-contained HTML pages and plots."""
