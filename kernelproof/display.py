"""Lets an object show itself without knowing how. The top of the package registers the displays."""

from collections.abc import Mapping
from pkgutil import resolve_name

_DISPLAYS: dict[str, str] = {}


def register(displays: Mapping[str, str]) -> None:
    """Each is given as "module:function", so that it is imported only when it is needed."""
    _DISPLAYS.update(displays)


def shown(display: str, item: object) -> str:
    text: str = resolve_name(_DISPLAYS[display])(item)
    return text
