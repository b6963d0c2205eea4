"""Parts of a kernel that are not polynomials, as sums of products f(x)*g(z)."""

from collections.abc import Iterator

from kernelproof.features.forms import readable
from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.maps.functions import NotSeparable
from kernelproof.logic.symbolic.normal import apply, normal
from kernelproof.logic.symbolic.poly import Factor, Poly
from kernelproof.prove.separation import additive_parts, multiplicative_parts
from kernelproof.prove.trees import raised

# f(a + b) is f1(a)*g1(b) + sign*f2(a)*g2(b).
_ADDITION = {
    "cos": ("cos", "cos", -1, "sin", "sin"),
    "sin": ("sin", "cos", 1, "cos", "sin"),
    "cosh": ("cosh", "cosh", 1, "sinh", "sinh"),
    "sinh": ("sinh", "cosh", 1, "cosh", "sinh"),
}


def separated(at: Context, node: Expr) -> Expr:
    """A suggestion, which the checker confirms. Raises `NotSeparable` if there is none."""
    terms = []
    for monomial, value in normal(at, node).ordered:
        parts = multiplicative_parts(monomial, value)
        apart = (readable(at, part) for part in (parts.constant, parts.of_x, parts.of_z))
        terms.append(tree.multiply(*apart, *(_added(at, f) for f in parts.mixed.factors())))
    return tree.add(*terms)


def _added(at: Context, factor: Factor) -> Expr:
    """A power of a sine, a cosine or their hyperbolic kin, by the addition formula."""
    atom, exponent = factor
    if atom.kind not in _ADDITION or (exponent.whole or 0) < 1:
        raise NotSeparable
    parts = additive_parts(atom.args[0])
    if parts.mixed:
        raise NotSeparable
    angles = [parts.of_x, parts.of_z, *[parts.constant] * bool(parts.constant)]
    return raised(_of_sum(at, atom.kind, angles), readable(at, exponent))


def _of_sum(at: Context, name: str, angles: list[Poly]) -> Expr:
    first, *rest = angles
    if not rest:
        return readable(at, apply(at, name, [first]))
    f1, g1, sign, f2, g2 = _ADDITION[name]
    return tree.add(
        tree.multiply(_of_sum(at, f1, [first]), _of_sum(at, g1, rest)),
        tree.multiply(tree.number(sign), _of_sum(at, f2, [first]), _of_sum(at, g2, rest)),
    )


def beyond_polynomials(formula: Expr) -> Iterator[Expr]:
    """The nodes that keep it from being a polynomial, as typed."""
    for node in tree.walk(formula):
        match node:
            case tree.Call("+" | "*" | "neg") | tree.Reduce("sum" | "prod" | "dot"):
                continue
            case tree.Call("/", (_, bottom)) if not bottom.inputs:
                continue
            case tree.Call("^", (_, tree.Number(value))) if value.denominator == 1:
                continue
            case tree.Call() | tree.Reduce() | tree.Where() if node.inputs:
                yield node


def is_thin(domain: Domain) -> bool:
    """Whether a nonzero polynomial can vanish on all of it."""
    return any(
        factor.shape.unit_power or factor.is_binary or factor.coordinates.only_value is not None
        for factor in domain.factors
    )
