"""The frame and the common parts of a page.

Arguments named `markup` are HTML. Every other string is text, and is escaped here.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from html import escape
from importlib.resources import files
from typing import Literal

from kernelproof import __version__
from kernelproof.render.blocks import Grid

Tone = Literal["holds", "fails", "doubt"]

_MOST_ROWS, _FIRST_ROWS = 11, 5

# Should markup ever slip through, the browser still runs no script and fetches nothing.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def page(title: str, *markup: str) -> str:
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{escape(title)}</title>
<style>
{_style("page.css")}{_style("report.css")}</style>
</head>
<body>
<main class="kp">
{_lines(markup)}
<footer>Written by kernelproof {__version__}</footer>
</main>
</body>
</html>
"""


def fragment(*markup: str) -> str:
    """For a notebook. The style reaches nothing outside, and MathJax leaves a `$` alone."""
    return (
        f'<div class="kp tex2jax_ignore mathjax_ignore"><style>{_style("report.css")}</style>\n'
        f"{_lines(markup)}</div>"
    )


def header(tone: Tone, badge: str, claim_markup: str, *markup: str) -> str:
    return (
        f'<header class="kp-{tone}"><span class="kp-badge">{escape(badge)}</span>'
        f"<h1>{claim_markup}</h1>{_lines(markup)}</header>"
    )


def section(heading: str, *markup: str) -> str:
    """Nothing at all, if it has no content."""
    body = _lines(markup)
    return f"<section><h2>{escape(heading)}</h2>\n{body}</section>" if body else ""


def paragraphs(texts: Iterable[str]) -> str:
    return _lines(f"<p>{escape(text)}</p>" for text in texts)


def figure(title: str, markup: str, caption: str = "") -> str:
    below = f"<figcaption>{escape(caption)}</figcaption>" if caption else ""
    return f"<figure><h3>{escape(title)}</h3>{markup}{below}</figure>"


def side_by_side(*markup: str) -> str:
    return f'<div class="kp-figures">{_lines(markup)}</div>'


def folded(summary: str, markup: str) -> str:
    return f"<details><summary>{escape(summary)}</summary>{markup}</details>"


def grid_table(grid: Grid, folds: bool = True) -> str:
    """Of a long grid that `folds`, only the first rows show until it is unfolded."""
    if len(grid.rows) <= _MOST_ROWS or not folds:
        return _table(grid)
    whole = folded(f"All {len(grid.rows) - 1:,} rows", _table(grid))
    first = _table(replace(grid, rows=grid.rows[: 1 + _FIRST_ROWS]))
    return f'<div class="kp-long">{first}{whole}</div>'


def _table(grid: Grid) -> str:
    headings, *rows = grid.rows
    head = "".join(f'<th scope="col">{escape(text)}</th>' for text in headings)
    body = _lines(
        f'<tr><th scope="row">{escape(first)}</th>'
        + "".join(f"<td>{escape(text)}</td>" for text in rest)
        + "</tr>"
        for first, *rest in rows
    )
    kind = "kp-grid kp-ends-in-text" if grid.ends_in_text else "kp-grid"
    return (
        f'<div class="kp-scroll"><table class="{kind}"><thead><tr>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table></div>"
    )


def _lines(markup: Iterable[str]) -> str:
    return "\n".join(filter(None, markup))


@cache
def _style(name: str) -> str:
    return files("kernelproof.report").joinpath(name).read_text(encoding="utf-8")
