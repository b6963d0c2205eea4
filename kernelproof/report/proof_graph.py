"""The graph of a proof, drawn in lanes beside its steps.

Steps that are used once share the lane to their user, and a step that is used often has one lane
that its users tap. So the width follows the nesting of a proof and not its length.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

_LANE = 26  # pixels between lanes
_MOST_LANES = 5  # before they move closer together
_RADIUS = 12
_CENTRE = 26  # of a node, from the top of its row
_BEND = 60  # where a line has reached its new lane; no row is lower than this


@dataclass(frozen=True)
class Row:
    """The lanes of a step's node, and of the lines around it."""

    lane: int
    is_reached: bool  # from above, by the steps that only it uses
    tapped: tuple[int, ...]
    passing: tuple[int, ...]
    leaving: int | None


def lay_out(order: Sequence[int], users: Mapping[int, Sequence[int]]) -> list[Row]:
    """A row for each step in `order`, in which every step comes before its `users`."""
    towards: dict[int, int] = {}  # the lane that leads to a step
    shared: dict[int, set[int]] = {}  # the steps that have yet to tap a lane

    def free_lane() -> int:
        taken = {*towards.values(), *shared}
        return min(set(range(len(taken) + 1)) - taken)

    rows = []
    for step in order:
        is_reached = step in towards
        lane = towards.pop(step) if is_reached else free_lane()
        tapped = tuple(other for other, waiting in shared.items() if step in waiting)
        shared = {other: rest for other, waiting in shared.items() if (rest := waiting - {step})}
        passing = (*towards.values(), *shared)
        leaving = None
        if len(users[step]) == 1:
            leaving = towards.setdefault(users[step][0], free_lane())
        elif users[step]:
            shared[leaving := free_lane()] = set(users[step])
        rows.append(Row(lane, is_reached, tapped, passing, leaving))
    return rows


def drawing_width(lanes: int) -> int:
    return _LANE * (min(lanes, _MOST_LANES) - 1) + 2 * _RADIUS + 2


def draw_row(row: Row, lanes: int, number: int, kind: str) -> str:
    """It has no fixed height: straight lines run to the bottom, however long the step's text."""
    width = drawing_width(lanes)

    def x(lane: int) -> float:
        return round(_RADIUS + 1 + lane * (width - 2 * _RADIUS - 2) / max(lanes - 1, 1), 1)

    def line(lane: int, top: int, bottom: int | str = "100%") -> str:
        return f'<line x1="{x(lane)}" x2="{x(lane)}" y1="{top}" y2="{bottom}"/>'

    here, tip = x(row.lane), _CENTRE - _RADIUS - 1
    parts = [line(lane, 0) for lane in row.passing]
    if row.leaving is not None:
        there = x(row.leaving)
        curve = f"M{here} {_CENTRE}C{here} {_BEND - 6} {there} {_BEND - 20} {there} {_BEND}"
        parts += [f'<path d="{curve}"/>', line(row.leaving, _BEND)]
    for lane in row.tapped:
        way = 1 if lane < row.lane else -1
        edge = here - way * (_RADIUS + 1)
        parts += [
            f'<path d="M{x(lane)} 0v{_CENTRE - 6}q0 6 {6 * way} 6H{here}"/>',
            f'<path class="kp-tip" d="M{edge} {_CENTRE}l{-6 * way} -4v8z"/>',
        ]
    if row.is_reached:
        parts += [line(row.lane, 0, tip - 5), f'<path class="kp-tip" d="M{here} {tip}l-4-7h8z"/>']
    size = ' font-size="9"' * (number > 99)
    return (
        f'<svg class="kp-graph" width="{width}" role="img" aria-label="step {number}">'
        f'{"".join(parts)}<circle class="kp-{kind}" cx="{here}" cy="{_CENTRE}" r="{_RADIUS}"/>'
        f'<text x="{here}" y="{_CENTRE}"{size}>{number}</text></svg>'
    )
