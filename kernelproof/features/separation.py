"""Parts of a kernel that are not polynomials, as sums of products f(x)*g(z)."""

from collections.abc import Iterator
from contextlib import suppress

from kernelproof.errors import InputError
from kernelproof.features.forms import Forms
from kernelproof.formula import tree
from kernelproof.formula.caching import cached_property
from kernelproof.formula.claim import Claim
from kernelproof.formula.domain import Domain
from kernelproof.formula.tree import Expr
from kernelproof.logic.symbolic.normal import apply
from kernelproof.logic.symbolic.poly import Factor, Poly, TooLarge
from kernelproof.prove.separation import additive_parts, multiplicative_parts
from kernelproof.prove.trees import raised

# f(a + b) is f1(a)*g1(b) + sign*f2(a)*g2(b).
_ADDITION = {
    "cos": ("cos", "cos", -1, "sin", "sin"),
    "sin": ("sin", "cos", 1, "cos", "sin"),
    "cosh": ("cosh", "cosh", 1, "sinh", "sinh"),
    "sinh": ("sinh", "cosh", 1, "cosh", "sinh"),
}
_MAX_BITS = 6  # in a function of one input that is worth turning into a polynomial


class NotSeparable(InputError):
    """The formula was not brought into the form of a finite sum of products f(x)*g(z)."""


class Separation:
    """Works on formulas in coordinates. `functions` collects the functions of x that it meets."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.functions: list[Expr] = []
        self._positions: dict[Poly | Expr, int] = {}

    @cached_property
    def _forms(self) -> Forms:
        return Forms(self.claim)

    def position(self, function: Expr) -> int:
        """Of a function of one input. Two spellings with one normal form share it."""
        of_x = tree.substitute(function, {tree.Z: tree.X})
        key: Poly | Expr = of_x
        with suppress(TooLarge):
            key = self._forms.of(of_x)
        if key not in self._positions:
            self._positions[key] = len(self.functions)
            self.functions.append(of_x)
        return self._positions[key]

    def rewritten(self, node: Expr) -> Expr | None:
        """The same function in simpler parts. None for one of a single input that stays whole."""
        if is_binary(self.claim.domain):
            bits = sum(isinstance(part, tree.Select) for part in tree.walk(node))
            if len(node.inputs) == 2 or bits <= _MAX_BITS:
                return self._by_cases(node)
        if len(node.inputs) == 1:
            return None
        forms = self._forms
        if len(factors := forms.factors(node)) > 1:
            return tree.multiply(*factors)
        with suppress(TooLarge):
            terms = []
            for monomial, value in forms.of(node).ordered:
                parts = multiplicative_parts(monomial, value)
                separate = map(forms.write, (parts.constant, parts.of_x, parts.of_z))
                terms.append(tree.multiply(*separate, *map(self._added, parts.mixed.factors())))
            if (result := tree.add(*terms)) != node and forms.same(result, node):
                return result
        raise NotSeparable

    def _added(self, factor: Factor) -> Expr:
        """A power of a sine, a cosine or their hyperbolic kin, by the addition formula."""
        atom, exponent = factor
        if atom.kind not in _ADDITION or (exponent.whole or 0) < 1:
            raise NotSeparable
        parts = additive_parts(atom.args[0])
        if parts.mixed:
            raise NotSeparable
        angles = [parts.of_x, parts.of_z, *[parts.constant] * bool(parts.constant)]
        return raised(self._of_sum(atom.kind, angles), self._forms.write(exponent))

    def _of_sum(self, name: str, angles: list[Poly]) -> Expr:
        first, *rest = angles
        if not rest:
            return self._forms.write(apply(self._forms.at, name, [first]))
        f1, g1, sign, f2, g2 = _ADDITION[name]
        return tree.add(
            tree.multiply(self._of_sum(f1, [first]), self._of_sum(g1, rest)),
            tree.multiply(tree.number(sign), self._of_sum(f2, [first]), self._of_sum(g2, rest)),
        )

    def _by_cases(self, node: Expr) -> Expr:
        """Any function f of a bit b is (1 - b)*f(0) + b*f(1)."""
        bit = next(n for n in tree.walk(node) if isinstance(n, tree.Select | tree.Input))
        self._forms.at.budget.spend(20 * node.size)
        cases = (tree.substitute(node, {bit: value}) for value in (tree.ZERO, tree.ONE))
        at_zero, at_one = (case if case.inputs else self._forms.tidied(case) for case in cases)
        return tree.add(
            tree.multiply(tree.subtract(tree.ONE, bit), at_zero), tree.multiply(bit, at_one)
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


def is_binary(domain: Domain) -> bool:
    return domain.integer and (domain.coordinates.low, domain.coordinates.high) == (0, 1)


def is_thin(domain: Domain) -> bool:
    """Whether a nonzero polynomial can vanish on all of it."""
    is_point = domain.coordinates.low == domain.coordinates.high
    return bool(domain.shape.unit_power) or is_binary(domain) or is_point
