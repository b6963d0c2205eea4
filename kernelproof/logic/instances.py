"""Check that the instances in a witness are what the claim assumes of its unknowns."""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from kernelproof.budget import Budget, uncounted
from kernelproof.errors import EvidenceError, FormulaError
from kernelproof.formula import tree
from kernelproof.formula.assumptions import Assumptions
from kernelproof.formula.claim import Claim
from kernelproof.formula.comparison import Comparison
from kernelproof.formula.domain import Domain
from kernelproof.formula.instances import Instances, entries_of, rows_of, with_instances
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import length, require_scalar
from kernelproof.formula.tree import Expr
from kernelproof.formula.unknowns import PHRASES, applied_to_inputs, is_plain
from kernelproof.logic.checker import Checker, Lemma
from kernelproof.logic.defined import Refusal, require_defined, signs_of
from kernelproof.logic.matrices import Squares, asymmetric_pair, decompose, is_clearly_definite
from kernelproof.logic.rules import closure, distances, mixtures
from kernelproof.logic.rules.rule import at_z, need, need_function
from kernelproof.logic.symbolic.identity import readings, same_function
from kernelproof.logic.symbolic.normal import context_of, indices
from kernelproof.logic.symbolic.poly import TooLarge


def require_instances(
    claim: Claim, instances: Instances, params: Mapping[str, Fraction], dimension: int
) -> None:
    """Raise `EvidenceError` unless each is of its kind, and all conditions hold at all points."""
    if set(instances) != set(claim.unknowns):
        wanted = ", ".join(claim.unknowns) or "none"
        raise EvidenceError(f"the witness must give instances of exactly these unknowns: {wanted}")
    try:
        for name in instances:
            require_instance(claim, name, instances[name], dimension)
        for condition in claim.assumptions.conditions:
            require_met(claim, condition, instances, params, dimension)
    except (FormulaError, TooLarge) as error:
        raise EvidenceError(f"the witness's instances do not fit the claim: {error}") from None


def require_instance(claim: Claim, name: str, instance: Expr, dimension: int) -> None:
    kind = claim.unknowns[name]
    if kind in ("kernel", "function"):
        domain = points_of(claim, name, dimension)
        holds, place = _is_instance(kind, instance, domain), f" on {domain}"
    else:
        holds, place = _is_array(kind, instance, dimension), f" in dimension {dimension}"
    need(holds, f"{name} = {short_text(instance)} is {PHRASES[kind]}{place}")


def require_met(
    claim: Claim,
    condition: Comparison,
    instances: Instances,
    params: Mapping[str, Fraction],
    dimension: int,
) -> None:
    gap = condition.gap
    spaces = [points_of(claim, name, dimension) for name in applied_to_inputs(gap)]
    domain = spaces[0] if spaces else Domain(dimension=dimension)
    numbers: dict[Expr, Expr] = {tree.Param(k): tree.number(v) for k, v in params.items()}
    lengths = claim.point_lengths(dimension)
    gap = with_instances(gap, instances, lengths, domain.dimension or dimension)
    holds = _always(tree.substitute(gap, numbers), condition.relation, domain)
    need(holds, f"the witness's instances satisfy {condition} everywhere")


def points_of(claim: Claim, name: str, dimension: int) -> Domain:
    """A set that holds every point at which this unknown is applied."""
    if all(is_plain(node) for node in claim.unknown_nodes if node.takes_points):
        return claim.domain.with_dimension(dimension)
    size = claim.point_lengths(dimension)[name]
    assert isinstance(size, int)
    return Domain(dimension=size)


@lru_cache(maxsize=1024)
@uncounted
def _always(gap: Expr, relation: str, domain: Domain) -> bool:
    """Whether every coordinate of `gap` stands in this relation to 0, at all points."""
    at = context_of(domain, Assumptions(), Budget())
    with suppress(Refusal, TooLarge):
        require_defined(at, gap)
        allowed = tree.RELATIONS[relation]
        is_scalar = length(gap, domain.dimension) == 1
        if 0 in allowed and is_scalar and same_function(at, gap, tree.ZERO):
            return True
        return any(
            all(signs_of(context, gap, index) <= allowed for index in indices(context, gap))
            for context in readings(at)
        )
    return False


def _is_array(kind: str, instance: Expr, dimension: int) -> bool:
    if kind == "vector":
        return len(entries_of(instance) or ()) == dimension
    rows = rows_of(instance)
    if rows is None or len(rows) != dimension:
        return False
    if kind == "matrix" or asymmetric_pair(rows):
        return kind == "matrix"
    if kind == "symmetric" or is_clearly_definite(rows):
        return True
    squares = decompose(rows)
    return isinstance(squares, Squares) and (kind == "psd" or len(squares.weights) == dimension)


@lru_cache(maxsize=1024)
@uncounted
def _is_instance(kind: str, instance: Expr, domain: Domain) -> bool:
    has_symbols = (
        tree.parameters(instance) or instance.has_unknowns or tree.N in tree.walk(instance)
    )
    if has_symbols or isinstance(instance, tree.Vector):
        return False
    checker = Checker(dimension=domain.dimension)
    try:
        require_scalar(instance, domain.dimension)
        if kind == "function":
            need_function(checker.context(domain), instance)
        else:
            lemma = _kernel(checker, domain, instance)
            checker.apply(closure.rewrite, domain, lemma, to=instance)
    except (Refusal, FormulaError, TooLarge):
        return False
    return True


def _kernel(checker: Checker, domain: Domain, expr: Expr) -> Lemma:
    """Apply the rules that its form calls for. `rewrite` then compares the result with it."""

    def part(inner: Expr) -> Lemma:
        return _kernel(checker, domain, inner)

    match expr:
        case _ if not expr.inputs:
            return checker.apply(closure.constant, domain, value=expr)
        case tree.Reduce("dot", (left, _)):
            return checker.apply(closure.features, domain, map=left)
        case tree.Call("+", terms):
            return checker.apply(closure.sum_, domain, *map(part, terms))
        case tree.Call("*", factors):
            of_x = [factor for factor in factors if factor.inputs == {"x"}]
            lemmas = [part(factor) for factor in factors if len(factor.inputs) != 1]
            lemmas.append(checker.apply(closure.features, domain, map=tree.multiply(*of_x)))
            return checker.apply(closure.product, domain, *lemmas) if lemmas[1:] else lemmas[0]
        case tree.Call("/", (top, bottom)):
            return checker.apply(closure.scale, domain, part(top), by=tree.divide(tree.ONE, bottom))
        case tree.Call("^", (base, exponent)):
            return checker.apply(closure.power, domain, part(base), exponent=exponent)
        case tree.Call("exp", (tree.Call("neg", (square,)),)):
            return checker.apply(mixtures.schoenberg, domain, _distance(checker, domain, square))
        case tree.Call("exp", (inner,)):
            return checker.apply(closure.exp, domain, part(inner))
        case tree.Call("cos", (gap,)):
            angle = _of_x(gap)
            waves = tree.Vector((tree.call("cos", angle), tree.call("sin", angle)))
            return checker.apply(closure.features, domain, map=waves)
        case tree.Where(("==",), (u, v), tree.ONE, tree.ZERO) if v == at_z(u):
            distance = checker.apply(distances.squared_distance, domain, map=u)
            return checker.apply(mixtures.equality, domain, distance)
    raise Refusal(f"{short_text(expr)} is a kernel by its form")


def _distance(checker: Checker, domain: Domain, square: Expr) -> Lemma:
    match square:
        case tree.Call("^", (tree.Reduce("norm", (gap,)) | gap, _)):
            return checker.apply(distances.squared_distance, domain, map=_of_x(gap))
    raise Refusal(f"{short_text(square)} is a squared distance")


def _of_x(gap: Expr) -> Expr:
    """u(x), for u(x) - u(z)."""
    return tree.add(*(part for part in tree.operands(gap, "+") if "z" not in part.inputs))
