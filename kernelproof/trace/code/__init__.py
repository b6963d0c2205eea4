"""Run Python code on arrays of formulas, along every path."""
