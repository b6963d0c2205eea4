"""Tactics for unknown kernels, and for inner products under a matrix."""

from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import closure, inputs, unknowns
from kernelproof.logic.rules.rule import diagonal
from kernelproof.prove.goal import Goal
from kernelproof.prove.tactics import profiles
from kernelproof.prove.trees import is_negated, opposite, quotient, typed_factors, typed_terms

_MOST_WRITTEN_OUT = 8  # coordinates
_LAG = tree.subtract(tree.X, tree.Z)
_SIZE = tree.call("abs", _LAG)
_QUADRATIC = (
    *(tree.power(gap, tree.TWO) for gap in (_LAG, _SIZE)),
    *(tree.multiply(*pair) for pair in ((_LAG, _LAG), (tree.X, tree.Z))),
)


def assumed(goal: Goal) -> Lemma | None:
    match goal.formula:
        case tree.Unknown(_, "kernel", (tree.X, tree.Z) | (tree.Z, tree.X)) as node:
            return goal.by(unknowns.assumed, kernel=node.with_children((tree.X, tree.Z)))
    return None


def combination(goal: Goal) -> Lemma | None:
    """k1(x,z) - k1(x,0) - k1(0,z) + k1(0,0) has the features φ(x) - φ(0)."""
    terms = [_weighted_kernel(term) for term in typed_terms(goal.formula)]
    parts = [part for part in terms if part]
    if len(parts) < len(terms) or len(parts) < 3:
        return None
    for scale, (p, q) in ((weight, k.args) for weight, k in parts):
        if p.inputs == {"x"} and q == tree.swap_inputs(p) and not scale.inputs:
            row = [(w, k, k.args[k.args[0] == q]) for w, k in parts if q in k.args]
            of = tree.add(*(_term(goal, w, scale, k.with_children([a, tree.Z])) for w, k, a in row))
            return goal.scaled(goal.by(unknowns.combination, of=of), scale)
    return None


def _weighted_kernel(term: Expr) -> tuple[Expr, tree.Unknown] | None:
    sign, top, bottom = typed_factors(term)
    kernels = [f for f in top if isinstance(f, tree.Unknown) and f.kind == "kernel"]
    if len(kernels) != 1:
        return None
    weight = quotient([f for f in top if f != kernels[0]], bottom)
    return weight if sign > 0 else tree.negate(weight), kernels[0]


def _term(goal: Goal, weight: Expr, scale: Expr, kernel: Expr) -> Expr:
    share = goal.write(goal.normal(tree.divide(weight, scale)))
    if is_negated(share):
        return tree.negate(quotient([opposite(share), kernel]))
    return quotient([share, kernel])


def normalised(goal: Goal) -> Lemma | None:
    """k/sqrt(g(x)*g(z)) is f(x)*k*f(z)."""
    match goal.formula:
        case tree.Call("/", (top, tree.Call("sqrt", (tree.Call("*", (first, second)),)))):
            if top.has_unknowns and len(first.inputs) == 1 and second == tree.swap_inputs(first):
                factor = closure.inverse_root(diagonal(first))
                return goal.by(closure.conformal, goal.show("psd", top), factor=factor)
    return None


def power_series(goal: Goal) -> Lemma | None:
    """1/(1 - k1) is a geometric series, which is plainer than its proof as a mixture."""
    match goal.formula, tree.unknowns(goal.formula):
        case tree.Call("/" | "^"), (tree.Unknown(_, "kernel"),):
            return profiles.series(goal)
    return None


def at_mapped_points(goal: Goal) -> Lemma | None:
    """If x occurs only as one point φ(x) of unknown kernels, prove it with x in place of that."""
    kernels = [node for node in tree.unknowns(goal.formula) if node.kind == "kernel"]
    points = (arg for node in kernels for arg in node.args if arg.inputs == {"x"})
    return _through(goal, next(points, tree.X))


def metric(goal: Goal) -> Lemma | None:
    """If x and z occur only in forms dot(u, A@v) of one matrix, prove it without the matrix."""
    forms = _bilinear_forms(goal.formula)
    matrices = {
        _times_x(node.children[1 if _is_product(node.children[1]) else 0]) for node in forms
    }
    if len(matrices) != 1 or tree.substitute(goal.formula, dict.fromkeys(forms, tree.ZERO)).inputs:
        return None
    dimension = goal.domain.dimension
    for vector in (vector for pair in forms.values() for vector in pair):
        if not unknowns.is_linear(vector, dimension):
            return _through(goal, next((n for n in tree.walk(vector) if n.inputs == {"x"}), tree.X))
    if goal.domain != (space := Domain(dimension=dimension)):
        return goal.by(inputs.restrict, goal.show(goal.kind, goal.formula, space))
    plain = tree.substitute(goal.formula, {node: tree.dot(*pair) for node, pair in forms.items()})
    return goal.by(unknowns.metric, goal.show(goal.kind, plain), product=matrices.pop())


def long_lists(goal: Goal) -> Lemma | None:
    """One proof for all vectors is far shorter than one that writes out every coordinate."""
    if (goal.domain.dimension or 0) <= _MOST_WRITTEN_OUT or goal.formula.has_unknowns:
        return None
    general = unknowns.with_vectors_for_lists(goal.formula, goal.domain.dimension)
    if not general.has_unknowns or unknowns.LISTS.keys() & tree.parameters(goal.formula):
        return None
    return goal.by(unknowns.listed, goal.show(goal.kind, general), to=goal.formula)


def rescaled(goal: Goal) -> Lemma | None:
    """If x occurs only as (x - z)/l, A@(x - z) or in sum(w*(x - z)^2), prove it unscaled."""
    dimension = goal.domain.dimension
    for node in tree.walk(goal.formula):
        found = len(node.inputs) == 2 and _unscaled(node, dimension)
        if found and not tree.substitute(goal.formula, {node: tree.ZERO}).inputs:
            plain, map = found
            size = length(map, dimension)
            space = Domain(dimension=size if isinstance(size, int) else None)
            lemma = goal.show(goal.kind, tree.substitute(goal.formula, {node: plain}), space)
            return goal.by(inputs.map_inputs, lemma, map=map)
    return None


def _unscaled(node: Expr, dimension: int | None) -> tuple[Expr, Expr] | None:
    """A plainer expression, and the map of the points that turns it into this one."""
    if _is_product(node):
        return (_LAG, _times_x(node)) if node.children[-1] == _LAG else None
    is_sum = isinstance(node, tree.Reduce) and node.name in ("sum", "dot")
    sign, top, bottom = typed_factors(tree.multiply(*node.children) if is_sum else node)
    above, below = ([f for f in side if not f.inputs] for side in (top, bottom))
    rest = quotient(*([f for f in side if f.inputs] for side in (top, bottom)))
    if sign < 0 or length(quotient(above, below), dimension) == 1:
        return None
    if is_sum and rest in _QUADRATIC:
        above, below = list(map(_root, above)), list(map(_root, below))
    elif rest not in ((_SIZE,) if is_sum else (_LAG,)):
        return None
    return tree.Reduce("sum", (rest,)) if is_sum else rest, quotient([*above, tree.X], below)


def _root(factor: Expr) -> Expr:
    match factor:
        case tree.Call("^", (base, tree.TWO)):
            return base
    return tree.call("sqrt", factor)


def _through(goal: Goal, map: Expr) -> Lemma | None:
    both = map, tree.swap_inputs(map)
    if map == tree.X or tree.substitute(goal.formula, dict.fromkeys(both, tree.ZERO)).inputs:
        return None
    size = length(map, goal.domain.dimension)
    plain = tree.substitute(goal.formula, dict(zip(both, (tree.X, tree.Z), strict=True)))
    space = Domain(dimension=size if isinstance(size, int) else None)
    return goal.by(inputs.map_inputs, goal.show(goal.kind, plain, space), map=map)


def _bilinear_forms(formula: Expr) -> dict[Expr, tuple[Expr, Expr]]:
    """Each dot(u, A@v) or dot(A@u, v), with its u and v."""
    forms: dict[Expr, tuple[Expr, Expr]] = {}
    for node in tree.walk(formula):
        match node:
            case tree.Reduce("dot", (u, v)) if node.inputs and _is_product(u) != _is_product(v):
                left, right = (w.children[-1] if _is_product(w) else w for w in (u, v))
                forms[node] = left, right
    return forms


def _is_product(expr: Expr) -> bool:
    return isinstance(expr, tree.MatVec) or (isinstance(expr, tree.Unknown) and expr.is_matrix)


def _times_x(product: Expr) -> Expr:
    return product.with_children([*product.children[:-1], tree.X])
