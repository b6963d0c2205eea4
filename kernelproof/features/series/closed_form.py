"""A formula for the coefficient of any power in a series."""

from kernelproof.features.series.taylor import Taylor
from kernelproof.formula import tree
from kernelproof.formula.tree import Expr
from kernelproof.logic.symbolic.poly import ONE, Monomial, Poly, term
from kernelproof.prove.trees import quotient


def general_coefficient(part: Taylor, j: Expr) -> Expr | None:
    """For sums of exponentials, powers and logarithms of a linear function."""
    pieces = []
    for monomial, scale in part.line.terms(part.profile).items():
        if (piece := _of_term(part, monomial, scale, j)) is None:
            return None
        pieces.append(piece)
    result = tree.add(*pieces)
    firsts = ((tree.substitute(result, {j: tree.number(i)}), i) for i in range(4))
    return result if all(part.forms.same(w, part.coefficient(i)) for w, i in firsts) else None


def _of_term(part: Taylor, monomial: Monomial, scale: Poly, j: Expr) -> Expr | None:
    line, write, whole = part.line, part.forms.write, term(monomial)
    if not monomial:
        return tree.Where(("==",), (j, tree.ZERO), write(scale), tree.ZERO)

    def geometric(ratio: Poly, *more: Expr, over: Expr = tree.ONE) -> Expr:
        powers = [tree.power(write(ratio), j)] * (ratio != ONE)
        return quotient([write(scale), *more, *powers], [over])

    factorial = tree.call("factorial", j)
    if not (rate := line.derivative(whole) * whole**-1).has(part.t):
        return geometric(rate, write(line.limit(whole)), over=factorial)
    (atom, exponent), *others = monomial
    if others or not atom.args or not (linear := part.linear(atom.args[0])):
        return None
    offset, slope = linear
    if atom.kind in ("sinh", "cosh") and exponent == ONE and not offset:
        join = tree.add if atom.kind == "cosh" else tree.subtract
        parity = join(tree.ONE, tree.power(tree.number(-1), j))
        return geometric(slope, parity, over=tree.multiply(tree.TWO, factorial))
    if atom.kind == "log" and exponent == ONE and offset == ONE:
        scale = -scale
        return tree.Where(("==",), (j, tree.ZERO), tree.ZERO, geometric(-slope, over=j))
    if atom.kind == "group" and offset:
        ways = tree.call("binomial", write(part.forms.of(j) - exponent - 1), j)
        start = write(line.limit(whole))
        return geometric(-slope * offset**-1, start, *[ways] * (exponent != -ONE))
    return None
