"""From a tree to its normal form, which is equal to it wherever the tree is defined."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise, product

from kernelproof.budget import Budget
from kernelproof.errors import FormulaError
from kernelproof.formula import reals, tree
from kernelproof.formula.assumptions import Assumptions
from kernelproof.formula.domain import Domain
from kernelproof.formula.exact import apply_exact
from kernelproof.formula.functions import FUNCTIONS
from kernelproof.formula.functions.entry import Formula
from kernelproof.formula.interval import REALS
from kernelproof.formula.printing import compact_text
from kernelproof.formula.shapes import INPUT_LENGTH, Length, length, of_inputs
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import ANY_SIGN, Context, Guard, Signs
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.factoring import collect, common_factor, factorise, primitive
from kernelproof.logic.symbolic.images import enclose
from kernelproof.logic.symbolic.poly import HALF, ONE, Atom, Poly, TooLarge, constant, of, term
from kernelproof.logic.symbolic.powers import absolute, exponential, logarithm, power
from kernelproof.logic.symbolic.signs import enclosure, is_integer, is_positive, signs
from kernelproof.logic.symbolic.stated import Requirement, requirements, stated_formula
from kernelproof.logic.symbolic.unknowns import in_standard_order, unknown_form

Index = int | None  # None is the running coordinate

_MAX_DEGREE = 40  # up to which a named polynomial is written out

# At these multiples of pi.
_SQUARED_SINES = {Fraction(1, k): Fraction(j, 4) for j, k in ((1, 6), (2, 4), (3, 3))}


def context_of(domain: Domain, assumptions: Assumptions, budget: Budget) -> Context:
    bare = Context(domain, assumptions, budget)
    guards = [
        Guard.of_signs(normal(bare, tree.subtract(c.left, c.right)), tree.RELATIONS[c.relation])
        for c in assumptions.comparisons
        # A bound by a rational number is already part of the parameter's interval.
        if c.relation == "!=" or not _is_plain_bound(c.left, c.right)
    ]
    return bare.given(*guards, *_guards_of_factors(bare), *_guards_of_unknowns(bare))


def _guards_of_unknowns(at: Context) -> Iterator[Guard]:
    """The conditions on kernels and functions hold at all points, and so at x and z."""
    for condition in at.assumptions.conditions:
        for x, z in product((tree.X, tree.Z), repeat=2) if not tree.arrays(condition.gap) else ():
            gap = normal(at, tree.substitute(condition.gap, {tree.X: x, tree.Z: z}))
            if gap.value is None:
                yield Guard.of_signs(gap, tree.RELATIONS[condition.relation])


def _guards_of_factors(at: Context) -> Iterator[Guard]:
    """What their shapes say of the blocks of coordinates in a product of domains."""
    for x, factor in at.shaped_blocks(tree.X):
        z, shape = tree.swap_inputs(x), factor.shape
        if shape.inner_products != REALS:
            yield Guard(normal(at, tree.dot(x, z)), shape.inner_products)
        for left, relation, right in (*(shape.conditions(x) or ()), *(shape.conditions(z) or ())):
            gap = tree.subtract(left, right)
            if length(gap, at.domain.dimension) == 1 and normal(at, gap).inputs:
                yield Guard.of_signs(normal(at, gap), tree.RELATIONS[relation])


def _is_plain_bound(*sides: Expr) -> bool:
    is_number = any(tree.as_rational(side) is not None for side in sides)
    return is_number and any(isinstance(side, tree.Param) for side in sides)


def normal(at: Context, expr: Expr, index: Index = None) -> Poly:
    """The normal form of a scalar, or of one coordinate of a vector."""
    if length(expr, at.domain.dimension) == 1:
        index = 0
    key = "normal", expr, index
    if key not in at.cache:
        try:
            at.cache[key] = _normal(at, expr, index)
        except TooLarge:
            at.cache[key] = None
            raise
        at.budget.spend(1 + len(at.cache[key].terms))
    found: Poly | None = at.cache[key]
    if found is None:
        raise TooLarge
    return found


def indices(at: Context, vector: Expr) -> Sequence[Index]:
    """The coordinates to look at one by one, or only the running one where that covers them."""
    size = length(vector, at.domain.dimension)
    if isinstance(size, int) and (size == 1 or at.explicit or _lists_coordinates(at, vector)):
        return range(size)
    return [None]


def _lists_coordinates(at: Context, expr: Expr) -> bool:
    def vector_parts(node: Expr) -> list[Expr]:
        return [
            part for part in tree.broadcast_parts(node) if length(part, at.domain.dimension) != 1
        ]

    running = tree.Call | tree.Where | tree.Input | tree.Opaque | tree.Unknown
    return not all(isinstance(node, running) for node in tree.walk(expr, vector_parts))


def _normal(at: Context, expr: Expr, index: Index) -> Poly:
    match expr:
        case tree.Number(value):
            return constant(value)
        case tree.Constant("e"):
            return of(forms.E)
        case tree.Constant("n"):
            return _size(at.domain.dimension or INPUT_LENGTH)
        case tree.Constant(name) | tree.Param(name):
            only = at.assumptions.interval(name).only_value
            return of(forms.symbol(name)) if only is None else constant(only)
        case tree.Input(name):
            if index is not None and at.domain.dimension:
                index %= at.domain.dimension
            return of(Atom("bit" if at.coordinate(index).is_binary else "input", (name, index)))
        case tree.Call("/", (top, bottom)):
            return normal(at, top, index) * _reciprocal(at, bottom, index)
        case tree.Call("^", (tree.Reduce("norm", (vector,)), tree.TWO)):
            # The root would cost a search for the sign of the sum, only to be squared again.
            return normal(at, tree.Reduce("sum", (tree.power(vector, tree.TWO),)), 0)
        case tree.Call(name, args):
            return apply(at, name, [normal(at, arg, index) for arg in args])
        case tree.Reduce("sum" | "prod" | "maxnorm" as name, (vector,)):
            inner = at.for_all_coordinates()
            entries = [normal(inner, vector, i) for i in indices(at, vector)]
            if indices(at, vector) == [None]:
                return reduction(inner, name, length(vector, at.domain.dimension), entries[0])
            if name == "maxnorm":
                return apply(inner, "max", [absolute(inner, entry) for entry in entries])
            if name == "sum":
                return _with_unit_sums(at, forms.total(entries))
            return _product(at, entries)
        case tree.Where(relations, compared, then, otherwise):
            result, fallback = normal(at, then, index), normal(at, otherwise, index)
            for relation, (a, b) in zip(relations, pairwise(compared), strict=True):
                test = normal(at, a, index) - normal(at, b, index)
                result = choice(at, tree.RELATIONS[relation], test, result, fallback)
            return result
        case tree.Slice() if index is None:
            return _running_in_slice(at, expr)
        case tree.Unknown(_, _, args):
            if index is not None and at.domain.dimension:
                index %= at.domain.dimension
            return unknown_form(at, expr, [_point(at, arg) for arg in args], index)
        case tree.Opaque():
            functions = [id(n.function) for n in tree.walk(expr) if isinstance(n, tree.Opaque)]
            key = f"opaque:{functions}{compact_text(expr)}[{index}]"
            return of(Atom("opaque", (expr, index), key=key))
    if index is not None and (part := tree.defining_part(expr, index)):
        return normal(at, *part)
    raise TypeError(f"no normal form for {expr!r}")


def _point(at: Context, vector: Expr) -> tuple[Poly, ...]:
    inner, size = at.for_all_coordinates(), length(vector, at.domain.dimension)
    is_listed = isinstance(size, int) and _lists_coordinates(at, vector)
    return tuple(normal(inner, vector, i) for i in (indices(at, vector) if is_listed else [None]))


def _running_in_slice(at: Context, expr: tree.Slice) -> Poly:
    """A slice has atoms of its own, so that no fact about all of the coordinates is used for it."""
    match expr.vector:
        case tree.Input() | tree.Unknown(kind="vector"):
            return of(Atom("part", expr, key=f"part:{compact_text(expr)}"))
        case tree.Slice(vector, start, cut):
            return normal(at, tree.Slice(vector, start + expr.start, cut + expr.cut))
        case tree.Call() | tree.Where():
            parts = [
                part if length(part, at.domain.dimension) == 1 else expr.with_children([part])
                for part in expr.vector.children
            ]
            return normal(at, expr.vector.with_children(parts))
    raise FormulaError(f"the coordinates of {compact_text(expr)} are not known")


def _reciprocal(at: Context, expr: Expr, index: Index) -> Poly:
    """Factor by factor, so that a product is not multiplied out only to be factored again."""
    match expr:
        case tree.Call("*", factors):
            return forms.product(_reciprocal(at, factor, index) for factor in factors)
        case tree.Call("^", (base, tree.Number(value))):
            return power(at, normal(at, base, index), constant(-value))
    return power(at, normal(at, expr, index), -ONE)


def apply(at: Context, name: str, args: Sequence[Poly]) -> Poly:
    """A function of the language, applied to normal forms."""
    first = args[0]
    match name:
        case "+":
            return forms.total(args)
        case "*":
            return _product(at, args)
        case "neg":
            return -first
        case "/":
            return first * power(at, args[1], -ONE)
        case "^" | "sqrt":
            return power(at, first, args[1] if name == "^" else HALF)
        case "exp":
            return exponential(at, first)
        case "log":
            return logarithm(at, first)
        case "abs":
            return absolute(at, first)
        case "min" | "max":
            for other in args[1:]:
                first = _extreme(at, name, first, other)
            return first
        case "sign" if len(possible := signs(at, first)) == 1:
            return constant(min(possible))
        case "sign" if len(first.terms) == 1 and all(e.whole == 1 for _, e in first.factors()):
            parts = [of(Atom("sign", args=(of(atom),))) for atom in first.atoms()]
            return forms.product(parts) * (1 if first.ordered[0][1] > 0 else -1)
        case "binomial" if (count := args[1].whole) is not None and 0 <= count <= 8:
            return forms.product((first - i) * Fraction(1, i + 1) for i in range(count))
        case "besselj" if first.whole is not None and primitive(args[1])[0] < 0:
            return apply(at, name, [first, -args[1]]) * (-1 if first.whole % 2 else 1)
        case _ if len(args) != FUNCTIONS[name].arity:
            raise TooLarge
        case "gcd" | "lcm" if first == args[1]:
            return absolute(at, first)
        case "gcd" | "lcm":
            args = sorted(args, key=lambda arg: arg.key)
    function = FUNCTIONS[name]
    if function.of_degree and first.whole is not None and 0 <= first.whole <= _MAX_DEGREE:
        return stated(at, name, args, Formula(function.of_degree(first.whole))) or forms.ZERO
    if (reduced := stated(at, name, args, *function.reduces_to)) is not None:
        return reduced
    return _special_value(at, name, args) if len(args) == 1 else _evaluated(name, args)


def stated(at: Context, name: str, args: Sequence[Poly], *formulas: Formula) -> Poly | None:
    """The first of these formulas of a function's entry whose condition is shown for `args`."""
    for formula in formulas:
        if meets(at, name, args, formula.when):
            return _filled(at, name, args, stated_formula(formula.text))
    return None


def meets(at: Context, name: str, args: Sequence[Poly], condition: str) -> bool:
    """Whether a condition of a function's entry is shown for `args`."""

    def is_met(each: Requirement) -> bool:
        left, right = (_filled(at, name, args, side) for side in (each.left, each.right))
        if each.signs is None:
            return is_integer(at, left)
        if each.signs == {0}:
            return left == right
        if signs(at, left - right) <= each.signs:
            return True
        return (
            bool(right.value) and (enclosure(at, left) + enclosure(at, -right)).signs <= each.signs
        )

    return all(map(is_met, requirements(condition)))


def has_value(at: Context, name: str, args: Sequence[Poly]) -> bool:
    """Whether a function is shown to be defined at `args`."""
    function = FUNCTIONS[name]
    case = next((case for case in function.defined if meets(at, name, args, case.applies)), None)
    is_met = case is not None and any(meets(at, name, args, each) for each in case.enough)
    return is_met and enclosure(at, args[-1]).within(function.accepts)


def _filled(at: Context, name: str, args: Sequence[Poly], template: Expr) -> Poly:
    def combine(node: Expr, parts: list[Poly]) -> Poly:
        match node:
            case tree.Call(inner):
                return apply(at, inner, parts)
            case tree.Where((relation,)):
                return choice(at, tree.RELATIONS[relation], parts[0] - parts[1], *parts[2:])
            case tree.Param(argument):
                return args[FUNCTIONS[name].names.index(argument)]
        return normal(at, node)

    return tree.fold(template, combine)


def _product(at: Context, factors: Sequence[Poly]) -> Poly:
    result = ONE
    for factor in factors:
        at.budget.spend(len(result.terms) * len(factor.terms) // 4)
        result = factor * result
    return result


def _special_value(at: Context, name: str, args: Sequence[Poly]) -> Poly:
    (value,) = args
    parity = FUNCTIONS[name].parity
    if parity == "even" and len(value.terms) == 1:
        bars = {a: a.args[0] for a, e in value.factors() if a.kind == "abs" and e == ONE}
        ((monomial, c),) = value.terms.items()
        value = term([f for f in monomial if f[0] not in bars], c) * forms.product(bars.values())
    if parity and primitive(value)[0] < 0:
        return _special_value(at, name, [-value]) * (1 if parity == "even" else -1)
    if name in ("sin", "cos"):
        quarters = value.terms.get(((forms.PI, ONE),), 0) * 2 // 1
        if quarters and value - of(forms.PI) * Fraction(quarters, 2) == value - _pi_part(value):
            turned = (quarters + (name == "cos")) % 4  # cos(t) is sin(t + pi/2)
            rest = _special_value(at, ("sin", "cos")[turned % 2], [value - _pi_part(value)])
            return rest if turned < 2 else -rest
        match value.ordered:
            case [(((forms.PI, forms.ONE),), share)] if share in _SQUARED_SINES:
                square = constant(_SQUARED_SINES[share])
                return power(at, square if name == "sin" else ONE - square, HALF)
            case [(((atom, forms.ONE),), 1)] if atom.kind == "atan":
                cosine = power(at, atom.args[0] ** 2 + 1, -HALF)
                return cosine if name == "cos" else cosine * atom.args[0]
            case [(((atom, forms.ONE),), 1)] if atom.kind == "asin":
                return atom.args[0] if name == "sin" else power(at, ONE - atom.args[0] ** 2, HALF)
            case [(((atom, own),), share)] if atom.kind == "acos" and own == ONE:
                cosine, side = atom.args[0], 1 if name == "cos" else -1
                if share == Fraction(1, 2):
                    return power(at, (cosine * side + 1) * share, HALF)
                if share == 1:
                    return cosine if name == "cos" else power(at, ONE - cosine**2, HALF)
    if name in ("asin", "acos") and value.value in (-1, 0, 1):
        angle = value.value if name == "asin" else 1 - value.value
        return of(forms.PI) * (angle / 2)
    return _evaluated(name, [value])


def _pi_part(value: Poly) -> Poly:
    return of(forms.PI) * value.terms.get(((forms.PI, ONE),), 0)


def _evaluated(name: str, args: Sequence[Poly]) -> Poly:
    values = [reals.rational(arg.value) for arg in args if arg.value is not None]
    if len(values) == len(args):
        exact = enclose(lambda: apply_exact(name, values)).only_value
        if exact is not None:
            return constant(exact)
    return of(Atom(name, args=tuple(args)))


def _extreme(at: Context, name: str, a: Poly, b: Poly) -> Poly:
    possible = signs(at, a - b)
    if {-1, 1} <= possible:
        return of(Atom(name, args=tuple(sorted((a, b), key=lambda arg: arg.key))))
    return a if (1 in possible) == (name == "max") else b


def choice(at: Context, holds: Signs, test: Poly, then: Poly, otherwise: Poly) -> Poly:
    """`then` if the sign of `test` is in `holds`, else `otherwise`."""
    possible = signs(at, test)
    if possible <= holds or then == otherwise:
        return then
    if not possible & holds:
        return otherwise
    if 0 not in holds:
        holds, then, otherwise = ANY_SIGN - holds, otherwise, then
    if possible & holds == {0}:
        holds, test = frozenset([0]), zero_test(at, test)
    scale, test = primitive(test)
    label = tuple(sorted(sign if scale > 0 else -sign for sign in holds))
    if label == (0,) and test.atom and all(map(_is_made_of_bits, (test, then, otherwise))):
        return then + (otherwise - then) * test
    if then.value is not None and otherwise.value is not None:
        return of(Atom("where", label, (test, ONE, forms.ZERO))) * (then - otherwise) + otherwise
    return of(Atom("where", label, (test, then, otherwise)))


def _is_made_of_bits(value: Poly) -> bool:
    """A polynomial in bits, which has a value everywhere."""
    return all(atom.kind == "bit" and exponent == ONE for atom, exponent in value.factors())


def zero_test(at: Context, value: Poly) -> Poly:
    """A simpler form that is 0 at the same points."""
    common, rest = common_factor(value)
    bases = [base for base, _ in factorise(rest)[1]]
    for atom, exponent in common:
        if 0 in signs(at, term([(atom, exponent)])):
            if not is_positive(at, exponent):
                return value
            if atom.kind == "min" and all(-1 not in signs(at, arg) for arg in atom.args):
                bases += [zero_test(at, arg) for arg in atom.args]
            else:
                bases.append(atom.args[0] if atom.kind in ("abs", "group") else of(atom))
    return forms.product(base for base in bases if 0 in signs(at, base))


def _size(count: Length) -> Poly:
    if isinstance(count, int):
        return constant(count)
    less = of_inputs(count)
    return of(Atom("length", id(count.source))) if less is None else of(forms.N) - less


def reduction(at: Context, name: str, count: Length, entry: Poly) -> Poly:
    if name != "sum":
        if entry.running:
            return of(Atom(name, count, (entry,)))
        return power(at, entry, _size(count)) if name == "prod" else absolute(at, entry)
    degree = at.domain.shape.unit_power
    unit_sums = [normal(at, name) ** degree for name in (tree.X, tree.Z) if degree]

    def summed(inner: Poly) -> Poly:
        if inner == ONE:
            return _size(count)
        return ONE if inner in unit_sums else of(Atom("sum", count, (in_standard_order(inner),)))

    parts = collect(entry, lambda factor: factor[0].running or factor[1].running)
    total = forms.total(summed(term(inner)) * outer for inner, outer in parts.items())
    return _with_unit_sums(at, total)


def _with_unit_sums(at: Context, total: Poly) -> Poly:
    """With 1 for the sum over a factor of the domain that is a sphere or a simplex."""
    for unit in _unit_sums(at):
        share = total.terms.get(unit.ordered[0][0])
        if share and all(total.terms.get(monomial) == share for monomial in unit.terms):
            total = total + (ONE - unit) * share
    return total


def _unit_sums(at: Context) -> list[Poly]:
    if "unit sums" not in at.cache:
        units = []
        for block, factor in (*at.shaped_blocks(tree.X), *at.shaped_blocks(tree.Z)):
            if degree := factor.shape.unit_power:
                unit = forms.total(normal(at, block, i) ** degree for i in indices(at, block))
                size = length(block, at.domain.dimension)
                units.append(of(Atom("sum", size, (unit,))) if unit.running else unit)
        at.cache["unit sums"] = units
    found: list[Poly] = at.cache["unit sums"]
    return found


def rebuild(at: Context, value: Poly, replacements: Mapping[Atom, Poly] | None = None) -> Poly:
    """Normalise again, with what `at` knows, and with some atoms replaced."""
    done = dict(replacements or {})

    def atom_again(atom: Atom) -> Poly:
        if atom not in done:
            at.budget.spend(5)
            done[atom] = _atom_again(at, atom, again, replacements or {})
        return done[atom]

    def again(part: Poly) -> Poly:
        return forms.total(
            forms.product(
                exponential(at, again(e)) if a == forms.E else power(at, atom_again(a), again(e))
                for a, e in monomial
            )
            * c
            for monomial, c in part.ordered
        )

    return again(value)


def _atom_again(
    at: Context, atom: Atom, again: Callable[[Poly], Poly], replacements: Mapping[Atom, Poly]
) -> Poly:
    if atom.kind in forms.REDUCTIONS:
        if any(new.running for old, new in replacements.items() if not old.running):
            raise TooLarge  # the reduction would capture the running coordinate
        inner = at.for_all_coordinates()
        outer = {old: new for old, new in replacements.items() if not old.running}
        return reduction(inner, atom.kind, atom.label, rebuild(inner, atom.args[0], outer))
    args: list[Poly] = [again(arg) for arg in atom.args]
    if atom.kind == "group":
        return args[0]
    if atom.kind == "where":
        return choice(at, frozenset(atom.label), *args)
    return apply(at, atom.kind, args) if args else of(atom)
