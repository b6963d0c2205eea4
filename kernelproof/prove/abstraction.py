"""Recognise a formula as f(u): a profile f of one variable, applied to an inner expression u."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from kernelproof.formula import tree
from kernelproof.formula.interval import NONNEGATIVE, REALS, Interval
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.logic.symbolic.calculus import Line
from kernelproof.logic.symbolic.factoring import collect, is_constant, primitive
from kernelproof.logic.symbolic.normal import normal, rebuild
from kernelproof.logic.symbolic.poly import HALF, ONE, ZERO, Atom, Poly, TooLarge, of, symbol, term
from kernelproof.logic.symbolic.powers import power
from kernelproof.prove.goal import Goal, Stuck
from kernelproof.prove.separation import additive_parts, mixed_atoms

_MANY_TERMS = 60
_MAX_INNER = 12  # expressions that are tried for one goal


@dataclass(frozen=True)
class Variable:
    """A name that is free in the goal, and its range."""

    goal: Goal
    expr: tree.Param
    line: Line

    @classmethod
    def fresh(cls, goal: Goal, interval: Interval = REALS, letter: str = "t") -> "Variable":
        assumptions = goal.prover.checker.assumptions
        taken = {*tree.parameters(goal.formula), *assumptions.names, *assumptions.declared}
        names = (f"{letter}{i or ''}" for i in count())
        name = next(name for name in names if name not in taken)
        return cls(goal, tree.Param(name), Line(goal.at, symbol(name), interval))

    @property
    def form(self) -> Poly:
        return of(self.line.t)

    def normal(self, expr: Expr) -> Poly:
        return normal(self.line.at, expr)

    def arguments(self, profile: Expr | Poly) -> dict[str, Expr | Poly]:
        return {"profile": profile, "variable": self.expr}

    def profile(self, formula: Expr, inner: Poly, value: Poly | None = None) -> Expr:
        """`formula` with `value` (the variable, unless given) for `inner`, and no input left."""
        value = self.form if value is None else value
        replacements = self.replacements(self.goal.normal(formula), inner, value)

        def visit(node: Expr) -> Expr:
            if not node.inputs:
                return node
            form = self.goal.normal(node)
            if form == inner:
                return self.goal.write(value)
            if isinstance(node, tree.Call | tree.Where) and len(node.inputs) == 2:
                with suppress(Stuck):
                    return node.with_children([visit(child) for child in node.children])
            replaced = _affine(form, inner, value)
            if replaced is None and len(node.inputs) == 2:
                with suppress(TooLarge):
                    replaced = rebuild(self.line.at, form, replacements)
            if replaced is None or replaced.inputs:
                raise Stuck
            return self.goal.write(replaced)

        typed = visit(formula)
        plain = self.goal.write(self.normal(typed))
        return plain if plain.size < typed.size else typed

    def replacements(self, form: Poly, inner: Poly, value: Poly) -> Mapping[Atom, Poly]:
        """`solving`, and values for the sums in `form` that are affine in `inner`."""
        groups = (atom for atom in mixed_atoms(form) if atom.kind == "group")
        found = {atom: _affine(atom.args[0], inner, value) for atom in groups}
        return {**self.solving(inner, value), **{a: v for a, v in found.items() if v is not None}}

    def solving(self, inner: Poly, value: Poly) -> Mapping[Atom, Poly]:
        """A replacement of one atom that makes `inner` equal to `value`."""
        at = self.line.at
        atoms = [atom for atom in inner.atoms() if atom.inputs]
        for atom in sorted(atoms, key=lambda atom: -len(atom.inputs)):
            parts = collect(inner, lambda factor: factor[0] == atom)  # noqa: B023
            rest = value - parts.pop((), ZERO)
            match list(parts.items()):
                case [(((_, exponent),), slope)] if not exponent.inputs:
                    solved = power(at, rest * power(at, slope, -ONE), power(at, exponent, -ONE))
                    if atom.kind in ("group", "abs") and not solved.inputs:
                        return {atom: solved, **self.solving(atom.args[0], solved)}
                    return {atom: solved}
        root = square_root(self.goal, inner)
        return {} if root is None else self.solving(root, power(at, value, HALF))


def _affine(form: Poly, inner: Poly, value: Poly) -> Poly | None:
    """a * value + b, if the form is a * inner + b for constants a and b."""
    own, other = (collect(poly, lambda factor: not is_constant(factor)) for poly in (inner, form))
    monomial = next(filter(None, own), None)
    if monomial is None:
        return None
    slope = other.get(monomial, ZERO) * own[monomial] ** -1
    offset = form - slope * inner
    return None if offset.inputs else slope * value + offset


def square_root(goal: Goal, square: Poly) -> Poly | None:
    """u, up to its sign, if the form is u^2 times a constant."""
    root = power(goal.at, square, HALF)
    for atom, exponent in root.factors():
        if atom.kind == "abs" and exponent == ONE and len(root.terms) == 1:
            return root * term([(atom, -ONE)]) * atom.args[0]
    return None


def inner_expressions(goal: Goal, formula: Expr) -> Iterator[Expr]:
    """Scalars of both inputs that the formula may be a function of, largest first."""
    dimension = goal.domain.dimension
    typed = [
        node
        for node in tree.walk(formula)
        if node != formula and len(node.inputs) == 2 and length(node, dimension) == 1
    ]
    hidden = [goal.write(form) for form in _hidden_forms(goal.normal(formula))]
    seen = {goal.normal(formula)}
    nodes = [*sorted(typed, key=lambda node: -node.size), *hidden]
    for node in sorted(nodes, key=lambda node: _is_unlikely(goal, node)):
        if (form := goal.normal(node)) not in seen and len(form.inputs) == 2:
            seen.add(form)
            yield node
            if len(seen) > _MAX_INNER:
                return


def _is_unlikely(goal: Goal, node: Expr) -> bool:
    """A high power of a sum is slow to try, and seldom the answer."""
    match node:
        case tree.Call("^", (tree.Call("+", terms), exponent)):
            if (tree.as_rational(exponent) or 0) > 1 and not all(part.inputs for part in terms):
                return True
    return len(goal.normal(node).terms) > _MANY_TERMS


def _hidden_forms(form: Poly) -> Iterator[Poly]:
    """Arguments and exponents, the squares of differences, and the mixed sums themselves."""
    for atom in reversed(mixed_atoms(form)):
        inside = atom.args[-1] if atom.kind != "where" else atom.args[0]
        if atom.kind == "sum":
            yield of(atom)
        elif not inside.running:
            parts = additive_parts(inside)
            if atom.kind == "abs" or (not parts.mixed and atom.kind != "group"):
                yield inside**2
            yield ONE - inside**2 if atom.kind == "abs" else inside
            yield primitive(inside - parts.constant)[1]
    for _, exponent in form.factors():
        yield exponent


def distance_variable(goal: Goal) -> Variable:
    return Variable.fresh(goal, NONNEGATIVE)
