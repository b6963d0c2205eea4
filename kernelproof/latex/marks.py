"""Tell LaTeX from plain text without loading the reader."""

import re


def has_latex_marks(text: object) -> bool:
    """The plain language has no backslash or dollar. Python may have made \\f one character."""
    return isinstance(text, str) and re.search(r"[\\$\a\b]|\f(?=rac)|\v(?=ar|e)", text) is not None
