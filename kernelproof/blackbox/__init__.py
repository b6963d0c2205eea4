"""Search a function that has no formula."""
