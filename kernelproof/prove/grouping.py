"""Prove a sum or a product from its operands, some of which may be valid only together."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations, pairwise

from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.prove.goal import Goal, Stuck

_MAX_RUN = 12  # neighbouring operands in one group
_SHARES_OF_GROUPS = 3  # of a round's work
_MAX_SHUFFLED = 8  # operands; their subsets are tried


def in_groups(goal: Goal, operands: Sequence[Expr], join: Callable[..., Expr]) -> list[Lemma]:
    """Lemmas that hold each operand once: alone, with its neighbours, or with any others."""
    lemmas: list[Lemma] = []
    with suppress(Stuck):
        for operand in operands:
            lemmas.append(goal.show(goal.kind, operand))
        return lemmas
    if is_composed := all(goal.may_be(goal.kind, part) for part in operands[len(lemmas) :]):
        goal.prover.composed.add(goal)
    with goal.prover.within(1 if is_composed else _SHARES_OF_GROUPS):
        with suppress(Stuck):
            return _in_runs(goal, operands, join, len(lemmas))
        for group, rest in _groups_with(len(lemmas), operands):
            if goal.may_be(goal.kind, join(*group)) and goal.may_be(goal.kind, join(*rest)):
                with suppress(Stuck):
                    return [goal.show(goal.kind, join(*part)) for part in (group, rest)]
    raise Stuck


def _in_runs(
    goal: Goal, operands: Sequence[Expr], join: Callable[..., Expr], proved: int
) -> list[Lemma]:
    """Kernels that were typed one after the other are runs. The first `proved` hold alone."""
    count, failed = len(operands), {(proved, proved + 1), (0, len(operands))}

    @cache
    def is_promising(start: int, end: int) -> bool:
        return end <= proved or goal.may_be(goal.kind, join(*operands[start:end]))

    def cuts() -> list[int]:
        """Where each run starts and the last ends, preferring short runs."""
        path, dead = [0], set[int]()
        while path and path[-1] < count:
            start = path[-1]
            ends = (e for e in range(start + 1, min(start + _MAX_RUN, count) + 1) if e not in dead)
            end = next((e for e in ends if (start, e) not in failed and is_promising(start, e)), 0)
            if end:
                path.append(end)
            else:
                dead.add(path.pop())
        return path

    while path := cuts():
        lemmas = []
        for start, end in pairwise(path):
            try:
                lemmas.append(goal.show(goal.kind, join(*operands[start:end])))
            except Stuck:
                failed.add((start, end))
                break
        else:
            return lemmas
    raise Stuck


def _groups_with(position: int, operands: Sequence[Expr]) -> Iterator[tuple[list[Expr], ...]]:
    others = [i for i in range(len(operands)) if i != position]
    # A term of one point belongs with its mirror image and more, which other tactics find sooner.
    is_worthwhile = len(operands) <= _MAX_SHUFFLED and all(len(o.inputs) != 1 for o in operands)
    for size in range(1, len(others) if is_worthwhile else 0):
        for chosen in combinations(others, size):
            group = [operands[i] for i in sorted([position, *chosen])]
            yield group, [operands[i] for i in others if i not in chosen]
