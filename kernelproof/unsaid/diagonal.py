"""How a formula behaves where x = z, and as z approaches x."""

from collections.abc import Iterator
from dataclasses import dataclass

from kernelproof.formula import tree
from kernelproof.formula.domain import SPHERE
from kernelproof.formula.functions import FUNCTIONS
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Call, Expr
from kernelproof.logic.context import Context, Signs
from kernelproof.logic.defined import always_evaluated, signs_of
from kernelproof.logic.symbolic.identity import same_function
from kernelproof.logic.symbolic.normal import normal
from kernelproof.logic.symbolic.poly import constant
from kernelproof.unsaid.expansion import Expander
from kernelproof.unsaid.series import Series, T, fixed

LAG = tree.subtract(tree.X, tree.Z)
DISTANCE = tree.Reduce("norm", (LAG,))
_CONTINUOUS = ("+", "*", "/", "^", "neg", "sqrt", "abs", "min", "max", "besselj", "besseli")
_MAX_GAPS = 4


def on_diagonal(at: Context, expr: Expr) -> Expr:
    units = [tree.dot(tree.X, tree.Z), tree.dot(tree.Z, tree.X)] * (at.domain.shape == SPHERE)
    return tree.substitute(expr, {tree.Z: tree.X, **dict.fromkeys(units, tree.ONE)})


def vanishes(at: Context, expr: Expr) -> bool:
    """Whether it is 0 at every pair x = z at which it has a value."""
    return len(expr.inputs) == 2 and same_function(at, on_diagonal(at, expr), tree.ZERO)


def lacks_value(at: Context, expr: Expr) -> bool:
    """True only if it has a value at no pair x = z, for some parameters at least.

    Where it does have one for others, as 1/r^a has for a = 0, it is continuous.
    """

    def fails(node: Call) -> bool:
        if node.name == "^":
            is_negative = not node.args[1].inputs and signs_of(at, node.args[1]) == {-1}
            return is_negative and vanishes(at, node.args[0])
        if node.name == "/" and _may_vanish(at, node.args[1]) and _is_continuous(at, expr):
            return True
        refuses_zero = node.name == "/" or 0 not in FUNCTIONS[node.name].accepts
        return refuses_zero and vanishes(at, node.args[-1])

    calls = [node for node in always_evaluated(expr) if isinstance(node, Call)]
    plain = [node for node in calls if not _lists_entries(node)]
    return any(map(fails, sorted(plain, key=lambda node: node.size)))


def _lists_entries(expr: Expr) -> bool:
    """A vector such as x[[0,2]]/[1,2] has no one normal form for all its entries."""
    match expr:
        case Call() | tree.Where():
            return any(map(_lists_entries, expr.children))
        case tree.Vector(parts) | tree.Select(_, parts) | tree.MatVec(parts):
            return len(parts) > 1
    return False


def _may_vanish(at: Context, expr: Expr) -> bool:
    """Whether a factor is a power of what vanishes, with an exponent that may be positive."""
    powers = (f.args for f in tree.operands(expr, "*") if isinstance(f, Call) and f.name == "^")
    return any(not e.inputs and 1 in signs_of(at, e) and vanishes(at, base) for base, e in powers)


@dataclass(frozen=True)
class Approach:
    """`formula` as a function of `gap`, which tends to 0 with these `sides`.

    If the gap is `LAG`, the formula may depend on x as well.
    """

    formula: Expr
    gap: Expr
    sides: Signs

    def series(self, expander: Expander, side: int) -> Series:
        """In t, where the gap is side * t."""
        variables = {self.gap: T.times(constant(side))}
        if self.gap == LAG:
            start = fixed(normal(expander.at, tree.X))
            variables[tree.Z] = expander.add(start, T.times(constant(-side)))
        return expander.expand(self.formula, variables)


def approaches(at: Context, formula: Expr) -> Iterator[Approach]:
    """The widest part through which it depends on the inputs comes first."""
    formula = _with_one_distance(at, formula)
    candidates = [node for node in tree.walk(formula) if _is_gap(at, node, formula)]
    for gap in candidates[:_MAX_GAPS]:
        if gap != LAG:
            yield Approach(formula, gap, signs_of(at, gap) - {0})
    if at.domain.dimension == 1:
        yield Approach(formula, LAG, frozenset([-1, 1]))


def _with_one_distance(at: Context, formula: Expr) -> Expr:
    """With one spelling for norm(z - x), sum((x - z)^2) and the like."""
    spellings: dict[Expr, Expr] = {
        node: meant
        for node in tree.walk(formula)
        if isinstance(node, tree.Reduce) and len(node.inputs) == 2
        for meant in (DISTANCE, tree.power(DISTANCE, tree.TWO))
        if same_function(at, node, meant)
    }
    return tree.substitute(formula, spellings) if len(spellings) > 1 else formula


def _is_gap(at: Context, node: Expr, formula: Expr) -> bool:
    if len(node.inputs) < 2 or length(node, at.domain.dimension) != 1:
        return False
    if tree.substitute(formula, {node: tree.ZERO}).inputs or lacks_value(at, node):
        return False
    return _is_continuous(at, node) and vanishes(at, node)


def _is_continuous(at: Context, expr: Expr) -> bool:
    """Wherever it has a value."""

    def is_so(node: Expr) -> bool:
        match node:
            case Call("^", (base, exponent)):
                return not exponent.inputs or signs_of(at, base) == {1}  # 0^t jumps at t = 0
            case Call(name):
                return name in _CONTINUOUS or FUNCTIONS[name].is_continuous
            case tree.Unknown():
                return node.is_matrix
        return not isinstance(node, tree.Where | tree.Opaque)

    return all(is_so(node) for node in tree.walk(expr) if node.inputs)
