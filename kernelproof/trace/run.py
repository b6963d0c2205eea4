"""One run of a function on formulas: the path that it is on, and what it has met."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NoReturn

from kernelproof.budget import OutOfBudget, count_step, limited
from kernelproof.changeable import Changeable
from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Checker
from kernelproof.logic.context import Context
from kernelproof.logic.defined import signs_of
from kernelproof.logic.symbolic.normal import normal
from kernelproof.logic.symbolic.poly import TooLarge
from kernelproof.trace import cells, conditions
from kernelproof.trace.refusal import PENDING, Untraceable

# What must have a value, after the guards under which it must.
Need = tuple[tuple[Expr, ...], Expr]

Place = tuple[str, int]  # a file and a line

_MOST_STEPS = 300_000  # statements
_MOST_GUARDS = 2  # of a path, the latest; the work on a sign grows steeply with their number
_SIGN_STEPS = 2_000
_RUN: ContextVar["Run"] = ContextVar("run")


class Fork(BaseException):
    """Code needs the answer to a comparison. Its statement is run again with each answer."""

    def __init__(self, test: tree.Where) -> None:
        self.test = test
        PENDING.set(self)


@dataclass
class Run(Changeable):
    """`dispatch` applies an operation to arrays, which so need not import the whole library."""

    domain: Domain
    dispatch: Callable[..., Any]
    known: conditions.Known = field(default_factory=dict)
    guards: tuple[Expr, ...] = ()  # truth values that are all 1 on this path
    needs: dict[Need, None] = field(default_factory=dict)  # even if the formula leaves them out
    floats: dict[int, tuple[Expr, float]] = field(default_factory=dict)  # of constants, by id
    least_dimension: int = 1  # in which each slice has the length that it was given
    handlers: tuple[Any, ...] = ()  # the classes that the enclosing `try` statements catch
    thrown: list[BaseException] = field(default_factory=list)
    sizes: set[int] = field(default_factory=set)  # whole numbers that it uses as counts or limits
    literals: set[int] = field(default_factory=set)  # those that its code holds, on any path
    has_rows: bool = False  # as it is given matrices
    statement: Place | None = None  # the one that is running
    # The answers that each test of a row's position has had, beside where it stands.
    answers: dict[tuple[Place | None, Hashable], set[bool]] = field(default_factory=dict)
    by_rows: dict[int, Any] = field(default_factory=dict)  # lists that grow with the rows, by id
    block_sizes: set[int] = field(default_factory=set)
    numbers_rows: bool = False  # in a plain array, as `np.arange(len(X))` does
    tests_count: bool = False  # of rows, against a small number
    steps: int = 0
    open_loops: int = 0  # over coordinates
    has_loop: bool = False  # over coordinates
    takes_single_rows: bool = False  # of a matrix, so that many rows are slow
    needs_real_booleans: bool = False  # as compiled code may ask `is True`
    may_ask_identity: bool = False  # as in `Z is X`, `len(Z) == len(X)` or `torch.equal(X, Z)`
    raises_on_floats: bool = False  # NumPy was told to
    has_bytes: bool = False  # as NumPy makes of a truth value squared
    multiplies_integers: bool = False  # of fixed width, which may wrap round
    # Another library's functions, by their ids, and what stands in for its other values.
    models: dict[int, Callable[..., Any]] = field(default_factory=dict)
    stand_in: Callable[[Any], Any] = lambda value: None

    @property
    def possible_sizes(self) -> set[int]:
        """Numbers of rows at which the function may change its ways."""
        return self.sizes | self.literals

    def step(self, count: int = 1) -> None:
        count_step()
        self.steps += count
        if self.steps > _MOST_STEPS:
            raise Untraceable("it has too many steps or paths")

    def answered(self, test: Hashable, *answers: bool) -> None:
        self.answers.setdefault((self.statement, test), set()).update(answers)

    def require(self, event: Hashable, happens: bool) -> None:
        """Something that must happen in at least one of the traces."""
        self.answered(event, False, happens)

    def settled(self, expr: Expr) -> Expr:
        """The side of its leading choices that this path takes. Raises `Fork` to find out."""
        while isinstance(expr, tree.Where):
            if (holds := conditions.answer(self.known, expr)) is None:
                holds = cells.constant_answer(expr)
            if holds is None:
                self.need(*expr.operands)
                raise Fork(expr)
            expr = expr.then if holds else expr.otherwise
        return expr

    def need(self, *parts: Expr) -> None:
        self.needs.update({(self.guards, part): None for part in parts if not cells.is_total(part)})

    def float_of(self, constant: Expr) -> float:
        """As the real function has it: 0.3/0.1 is 3 in a formula, and a little less in floats."""
        if id(constant) in self.floats:
            return self.floats[id(constant)][1]
        return cells.constant_value(constant)

    def holds(self, condition: Expr) -> bool:
        return self.settled(conditions.choice(condition, tree.ONE, tree.ZERO)) == tree.ONE

    def catches(self, kind: type[BaseException]) -> bool:
        return issubclass(kind, self.handlers)

    def throw(self, error: BaseException) -> NoReturn:
        """For an exception that the real function raises too. Any other ends the trace."""
        self.thrown.append(error)
        raise error

    def is_impossible(self, test: tree.Where, holds: bool, domain: Domain | None = None) -> bool:
        """True only if no points of the domain, on this path, give a comparison this answer."""
        domain = domain or self.domain
        if self.open_loops:  # a running coordinate has an index beyond any fixed dimension
            domain = Domain(domain.coordinates, integer=domain.integer)
        wanted = conditions.learned({}, test, holds)[test.operands]
        left, right = test.operands
        gaps = (tree.subtract(part, right) for part in _candidates(left))
        return not self._signs(tree.subtract(left, right), domain) & wanted or all(
            not self._signs(gap, domain) & wanted for gap in gaps
        )

    def _signs(self, expr: Expr, domain: Domain) -> conditions.Signs:
        names = sorted(expr.inputs)
        if len(names) > 2 or not expr.inputs <= cells.POINTS:
            return conditions.ANY_SIGN
        renamed: dict[Expr, Expr] = dict(
            zip(map(tree.Input, names), (tree.X, tree.Z), strict=False)
        )
        pairs = {frozenset(pair): (tree.subtract(*pair), s) for pair, s in self.known.items()}
        guards = [(gap, signs) for gap, signs in pairs.values() if gap.inputs <= expr.inputs]
        at: Context = Checker().context(domain)
        try:
            with limited(steps=_SIGN_STEPS):
                for gap, signs in guards[-_MOST_GUARDS:]:
                    at = at.given_signs(normal(at, tree.substitute(gap, renamed)), signs)
                return signs_of(at, tree.substitute(expr, renamed))
        except (TooLarge, OutOfBudget):
            return conditions.ANY_SIGN


def _candidates(expr: Expr) -> list[Expr]:
    """Formulas of which one, at least, has its value at any points."""
    if isinstance(expr, tree.Call) and expr.name in ("min", "max"):
        return [candidate for arg in expr.args for candidate in _candidates(arg)]
    return [expr]


def current() -> Run:
    return _RUN.get()


@contextmanager
def started(run: Run) -> Iterator[Run]:
    token, pending = _RUN.set(run), PENDING.set(None)
    try:
        yield run
    finally:
        _RUN.reset(token)
        PENDING.reset(pending)
