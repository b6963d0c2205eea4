"""Reads a page back, and fails on markup that is unbalanced, runs code or fetches anything."""

from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

_VOID = {"meta", "img", "wbr"}
_FOREIGN = {"b", "script", "link", "iframe", "object"}


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.builder, self.open = TreeBuilder(), []

    def handle_starttag(self, tag, attributes):
        assert tag not in _FOREIGN
        for name, value in attributes:
            assert not name.startswith("on")
            assert name not in ("src", "href") or value.startswith("data:")
        self.builder.start(tag, dict(attributes))
        self.open.append(tag)
        if tag in _VOID:
            self.handle_endtag(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag
        self.builder.end(tag)

    def handle_data(self, data):
        if self.open[-1:] == ["style"]:
            assert "url(" not in data and "@import" not in data
        elif self.open:
            self.builder.data(data)


def read(markup):
    reader = _Reader()
    reader.feed(markup)
    assert not reader.open
    return reader.builder.close()


def text(element):
    return "".join(element.itertext())


def of_class(root, name):
    return [element for element in root.iter() if name in (element.get("class") or "").split()]


def heat_cells(root, which=0):
    rows = list(of_class(root, "kp-heat")[which])[1:]
    return [[text(cell) for cell in row.iter("td")] for row in rows]
