"""Docstrings are written for `help()`. This makes Markdown of them for the site."""

import re

import griffe

DOCTEST = r"^>>> .*(?:\n.+)*"


class PlainDocstrings(griffe.Extension):
    def on_instance(self, *, obj: griffe.Object, **_: object) -> None:
        if obj.docstring:
            pattern = rf"({DOCTEST})|`[^`]*`|^ +(?:>>> .*|\*+\w+:)|(\*)"
            obj.docstring.value = re.sub(pattern, _markdown, obj.docstring.value, flags=re.M)


def _markdown(found: re.Match[str]) -> str:
    """A doctest is code, and a star outside code multiplies."""
    doctest, star = found.groups()
    return f"```pycon\n{doctest}\n```" if doctest else r"\*" if star else found[0]
