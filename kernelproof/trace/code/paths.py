"""Run a step along each of its paths, and join the paths where the step ends."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.tree import ONE, ZERO, Expr
from kernelproof.trace.code.join import Join
from kernelproof.trace.code.state import State, resolved
from kernelproof.trace.conditions import choice, implied, learned, narrowed
from kernelproof.trace.refusal import PENDING, Untraceable
from kernelproof.trace.run import Fork, current

NEXT, RETURN, BREAK, CONTINUE = "next", "return", "break", "continue"

_FORK_STEPS = 40  # what saving and joining two states costs, beside a statement


@dataclass(frozen=True, eq=False)
class Exit:
    """A step ends this way where `guard` is 1. The only exit of a step needs no saved `state`."""

    value: Any = None
    guard: Expr = ONE
    state: State | None = None


# By the way of ending: one of the four above, or the class of an exception.
Exits = dict[Hashable, Exit]
Step = Callable[[], Exits]


def attempt(step: Step, *roots: Any) -> Exits:
    """`roots` lead to all that the step can change."""
    current().step()
    before = State(roots)
    try:
        return step()
    except Fork as fork:
        PENDING.set(None)
        test = fork.test
    except Exception as error:
        if error not in current().thrown:
            raise
        return {type(error): Exit(error)}
    if not before.is_reversible:
        raise Untraceable("it branches while it holds an iterator")
    current().step(_FORK_STEPS)
    sides = []
    for holds in (True, False):
        before.restore()
        if (exits := _side(step, before.objects, test, holds)) is not None:
            sides.append(exits)
    if not sides:
        raise Untraceable("it takes a path that no points take")
    if len(sides) < 2:
        return _finished(sides[0])
    return merged(tree.Where(test.relations, test.operands, ONE, ZERO), *sides)


def _side(step: Step, roots: list[Any], test: tree.Where, holds: bool) -> Exits | None:
    """None for a side that no points take. The domain is asked only about one that fails."""
    run = current()
    if _is_of_size(test) and run.is_impossible(test, holds, Domain()):
        return None
    guard = tree.Where(test.relations, test.operands, *((ONE, ZERO) if holds else (ZERO, ONE)))
    try:
        with run.changed(known=learned(run.known, test, holds), guards=(*run.guards, guard)):
            exits = captured(attempt(step, *roots), roots)
    except Untraceable:
        if not run.is_impossible(test, holds):
            raise
        PENDING.set(None)
        return None
    raises = any(isinstance(way, type) for way in exits)
    return None if raises and run.is_impossible(test, holds) else exits


def _is_of_size(test: tree.Where) -> bool:
    """Whether it compares 0 with something that may well have only one sign, as `0 <= r` does."""
    is_coordinate = any(isinstance(side, tree.Input | tree.Select) for side in test.operands)
    is_order = test.relations[0] not in ("==", "!=")
    return is_order and ZERO in test.operands and not is_coordinate


def captured(exits: Exits, roots: Iterable[Any]) -> Exits:
    return {
        way: exit if exit.state else replace(exit, state=State([*roots, exit.value]))
        for way, exit in exits.items()
    }


def merged(condition: Expr, then: Exits, otherwise: Exits) -> Exits:
    """`then` where the condition holds. Every exit that goes in has its state."""
    exits = {}
    for way in then | otherwise:
        first, second = then.get(way), otherwise.get(way)
        guard = choice(condition, first.guard if first else ZERO, second.guard if second else ZERO)
        exit = _either(condition, first, second) if first and second else first or second
        if exit and guard != ZERO:
            exits[way] = replace(exit, guard=guard)
    return _finished(exits)


def _either(condition: Expr, first: Exit, second: Exit) -> Exit:
    assert first.state and second.state
    join = Join(condition, first.state, second.state)
    is_error = isinstance(first.value, BaseException)
    return Exit(first.value if is_error else join.value(first.value, second.value), ONE, join.state)


def _finished(exits: Exits) -> Exits:
    if len(exits) > 1:
        return exits
    ((way, exit),) = exits.items()
    if exit.state:
        exit.state.restore()
    return {way: Exit(exit.value)}


def renamed(exits: Exits, old: Hashable, new: Hashable) -> Exits:
    if old not in exits:
        return exits
    exits = dict(exits)
    exit = exits.pop(old)
    if other := exits.get(new):
        guard = choice(exit.guard, ONE, other.guard)
        exit = replace(_either(exit.guard, exit, other), guard=guard)
    return _finished({**exits, new: exit})


def followed(exits: Exits, steps: Iterable[Step], *roots: Any, way: Hashable = NEXT) -> Exits:
    """Take the steps in turn, the first from the exit `way`, for as long as any path goes on."""
    run, left = current(), []
    with ExitStack() as assumptions:
        for step in steps if way in exits else ():
            if len(exits) > 1:
                exit = exits[way]
                assert exit.state
                left.append((exit.guard, {k: e for k, e in exits.items() if k != way}))
                exit.state.restore()
                roots = (*roots, *exit.state.objects)
                known, guards = implied(run.known, exit.guard), (*run.guards, exit.guard)
                assumptions.enter_context(run.changed(known=known, guards=guards))
            exits, way = step(), NEXT
            if NEXT not in exits:
                break
    for guard, others in reversed(left):
        if len(others) == 1:
            others = {key: replace(exit, guard=ONE) for key, exit in others.items()}
        exits = merged(guard, captured(exits, roots), others)
    return exits


def outcome(exits: Exits) -> Any:
    """The value of a call or an expression. If it may raise, its statement is run for each case."""
    run = current()
    *others, last = exits
    way = next((way for way in others if run.holds(exits[way].guard)), last)
    value = _finished({way: exits[way]})[way].value
    if isinstance(way, type):
        run.throw(value)
    return resolved(value)


def evaluated(compute: Callable[[], Any], *roots: Any) -> Any:
    """A value, joined over the paths of its computation."""
    return outcome(attempt(lambda: {RETURN: Exit(compute())}, *roots))


def guarded(guard: Expr, step: Step, *roots: Any) -> Exits:
    guard = narrowed(guard, current().known)
    return attempt(lambda: step() if current().holds(guard) else {NEXT: Exit()}, *roots)
