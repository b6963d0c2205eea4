"""Counterexamples, and the checker that accepts them."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from decimal import MAX_EMAX, MIN_EMIN, Context
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import chain
from typing import Any, Literal, TypeVar, cast

from flint import fmpq

from kernelproof.budget import Budget, count_step, uncounted
from kernelproof.display import shown
from kernelproof.errors import EvidenceError, FormulaError, InputError
from kernelproof.formula import reals, tree
from kernelproof.formula.claim import PROPERTIES, Claim, Property
from kernelproof.formula.exact import evaluate_exact
from kernelproof.formula.instances import Instances, matrix_of, vector_of
from kernelproof.formula.limits import MAX_POINTS, MAX_WITNESS_NUMBERS
from kernelproof.formula.numbers import distinct, number_text, read_number
from kernelproof.formula.parser import parse_term
from kernelproof.formula.printing import compact_text
from kernelproof.formula.reals import Real, Undecided, Undefined
from kernelproof.formula.tree import Expr
from kernelproof.logic.instances import require_instances
from kernelproof.logic.pairs import common_denominator, pair_keys

Point = tuple[Fraction, ...]
Term = tuple[Fraction, Point, Point]  # weight * k(x, z)
Kind = Literal[
    "negative", "asymmetric", "undefined", "spectral", "positive", "diagonal", "singular"
]
T = TypeVar("T")

PRECISIONS = (96, 384, 1536, 6144)  # bits, tried in turn
_SHOWN_BITS = 20  # of relative accuracy: enough for the four digits of `value`
_CLASS_OVERHEAD = 4  # a class of pairs takes as much memory as this many more coordinates
_TELLS_AGAINST: Mapping[Kind, tuple[Property, ...]] = {
    "undefined": PROPERTIES,
    "asymmetric": PROPERTIES,
    "negative": ("psd", "strict"),
    "spectral": PROPERTIES,  # against the last two, only with a sill
    "positive": ("cnd", "variogram"),
    "diagonal": ("variogram",),
    "singular": ("strict",),
}
WEIGHTED: tuple[Kind, ...] = ("negative", "positive", "singular")


@dataclass(frozen=True)
class Witness:
    """Exact points, and parameter values, at which a claim fails.

    Attributes:
        kind: "negative" if the sum of a_i a_j k(x_i, x_j) is below 0, "asymmetric" if k(x_0, x_1)
            differs from k(x_1, x_0), and "undefined" if k(x_0, x_1) has no real value. For
            "spectral" there are no points: see `SpectralWitness`. Against the other properties,
            "positive" has weights that add up to 0 and a sum above 0, and "diagonal" has one
            point at which k(x_0, x_0) is not 0. For "singular", see `SingularWitness`.
        points: The x_i, each a tuple of fractions.
        params: A value for each of the formula's parameters.
        instances: A formula for each unknown kernel or function, and a list of numbers for each
            vector or matrix. A saved witness has these among its `params`.
        coefficients: The weights a_i, for the kinds that are about a sum.
        value: That sum or difference, as text for a reader. The checker works it out for itself.
        basis: "exact", or "float_outputs" for a function that has no formula. That is evidence,
            but no proof, and `check` rejects it.

    Examples:
        >>> from kernelproof import verify
        >>> witness = verify("min(x, z)").witness
        >>> witness.kind, witness.points, witness.value
        ('negative', ((Fraction(-1, 1),),), '-1')
    """

    kind: Kind
    points: tuple[Point, ...]
    params: Mapping[str, Fraction] = field(default_factory=dict, hash=False)
    coefficients: tuple[Fraction, ...] = ()
    value: str | None = None
    basis: str = "exact"
    instances: Instances = field(default_factory=dict, hash=False)
    _accepted_for: Claim | None = field(default=None, init=False, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The `witness` of a saved verdict, with each number as exact text."""
        return {
            "kind": self.kind,
            "basis": self.basis,
            "points": list(map(_texts, self.points)),
            "params": {
                **{name: number_text(value) for name, value in sorted(self.params.items())},
                **{name: _saved(value) for name, value in sorted(self.instances.items())},
            },
            "coefficients": [number_text(value) for value in self.coefficients],
            "value": self.value,
        }

    def formula_for(self, claim: Claim) -> Expr:
        """The formula that fails at the points: the claim's, with the instances put in.

        Args:
            claim: What it is a witness against.
        """
        if not self.instances:
            return claim.formula
        return _particular(claim, tuple(self.instances.items()), len(self.points[0]))

    def _repr_html_(self) -> str:
        return shown("witness as HTML", self)

    @classmethod
    def from_dict(cls, data: object, unknowns: Collection[str] = ()) -> "Witness":
        """Read a saved witness, without checking it.

        Args:
            data: The result of `to_dict`.
            unknowns: The names among its `params` that stand for instances, not for numbers.
        """
        match data:
            case {"kind": str(name), "points": list(points)} if name in _TELLS_AGAINST:
                assert isinstance(data, dict)
                kind = cast(Kind, name)
                params = data.get("params") or {}
                if not isinstance(params, dict):
                    raise EvidenceError("the witness's params must map names to numbers")
                _require_small(points)
                instances = {name: _instance(params[name]) for name in unknowns if name in params}
                params = {name: value for name, value in params.items() if name not in instances}
                return cls(
                    kind,
                    tuple(map(read_numbers, points)),
                    dict(zip(params, read_numbers(list(params.values())), strict=True)),
                    read_numbers(data.get("coefficients") or []),
                    basis=str(data.get("basis", "exact")),
                    instances=instances,
                )
        raise EvidenceError(f"a witness needs points, and a kind: {', '.join(_TELLS_AGAINST)}")


def check_witness(claim: Claim, witness: Witness, budget: Budget | None = None) -> Witness:
    """Return the witness with its `value` filled in, or raise `EvidenceError`."""
    if witness.kind == "singular":
        raise EvidenceError("a sum of exactly 0 needs a `SingularWitness`")
    require_admitted(claim, witness)
    budget = budget or Budget()
    formula = witness.formula_for(claim)
    terms = _terms(formula, witness, budget)

    def entry(x: Point, z: Point) -> Real:
        budget.spend(len(x))
        return evaluate_exact(formula, x, z, witness.params)

    try:
        value = with_enough_precision(lambda: _failure(witness.kind, terms, entry))
    except Undefined as error:
        if witness.kind != "undefined":
            raise EvidenceError(f"the formula has no value at the witness: {error}") from None
        value = None
    except Undecided as error:
        raise EvidenceError(f"the witness could not be confirmed: {error}") from None
    result = replace(
        witness, params=dict(witness.params), instances=dict(witness.instances), value=value
    )
    object.__setattr__(result, "_accepted_for", claim)  # a changed copy does not inherit it
    return result


def with_enough_precision(compute: Callable[[], T]) -> T:
    """Run `compute` at rising precision until it stops raising `Undecided`."""
    for bits in PRECISIONS[:-1]:
        try:
            with reals.precision(bits):
                return compute()
        except Undecided:
            continue
    with reals.precision(PRECISIONS[-1]):
        return compute()


def value_text(value: Real, digits: int = 4) -> str:
    """Exact where that is short, and otherwise rounded to `digits` significant digits."""
    if isinstance(value, fmpq) and value.height_bits() < 40:
        exact = number_text(reals.to_fraction(value))
        if len(exact) <= 12:
            return exact
    text = reals.ball(value).mid().str(digits + 5, radius=False)
    if len(text.partition("e")[2]) > 15:
        return text
    return f"{Context(digits, Emin=MIN_EMIN, Emax=MAX_EMAX).create_decimal(text):g}"


def require_params(claim: Claim, params: Mapping[str, Fraction], dimension: int) -> None:
    if set(params) != set(claim.parameters):
        wanted = ", ".join(claim.parameters) or "none"
        raise EvidenceError(f"the witness must give values for exactly these parameters: {wanted}")
    if not claim.assumptions.admits(params, dimension):
        raise EvidenceError("the witness does not satisfy the assumptions")


def _require_kind(claim: Claim, kind: Kind) -> None:
    if claim.property not in _TELLS_AGAINST.get(kind, ()):
        raise EvidenceError(
            f"a witness of kind {kind} says nothing against the property {claim.property}"
        )


def require_admitted(claim: Claim, witness: Witness) -> None:
    points = witness.points
    _require_kind(claim, witness.kind)
    if witness.kind == "spectral":
        raise EvidenceError("a spectral witness has a frequency, and no points")
    _require_small(points)
    if witness.basis != "exact":
        raise EvidenceError("the witness rests on floating-point outputs, which prove nothing")
    if witness.kind in WEIGHTED:
        _require_weights(claim, witness)
    elif witness.kind == "diagonal":
        if len(points) != 1:
            raise EvidenceError("a witness of kind diagonal is one point")
    elif len(points) != 2:
        raise EvidenceError(f"a witness of kind {witness.kind} is a pair of points")
    if len({len(point) for point in points}) != 1:
        raise EvidenceError("the witness needs points, all of one dimension")
    coordinates = distinct(chain.from_iterable(points))
    common_denominator(coordinates)  # bounds the sums that test a sphere, a ball or a simplex
    for position, point in enumerate(points, 1):
        count_step()
        if len(point) < claim.least_dimension or not claim.domain.contains(point):
            raise EvidenceError(f"point {position} of the witness is outside {claim.domain}")
    numbers = {*witness.coefficients, *witness.params.values(), *coordinates}
    read_numbers(_texts(numbers))  # refuses what a file could not hold
    require_params(claim, witness.params, len(points[0]))
    require_instances(claim, witness.instances, witness.params, len(points[0]))


def _require_weights(claim: Claim, witness: Witness) -> None:
    if len(witness.coefficients) != len(witness.points):
        raise EvidenceError("the witness needs one coefficient for each point")
    common_denominator(witness.coefficients)  # bounds their sum
    if witness.kind == "positive" and sum(witness.coefficients, Fraction(0)) != 0:
        raise EvidenceError("the witness's weights do not add up to 0")
    if claim.property == "strict" and len(set(witness.points)) < len(witness.points):
        raise EvidenceError("the witness's points are not distinct")


@lru_cache(maxsize=16)
@uncounted
def _particular(claim: Claim, instances: tuple[tuple[str, Expr], ...], dimension: int) -> Expr:
    try:
        return claim.with_instances(dict(instances), dimension).formula
    except FormulaError as error:
        raise EvidenceError(f"the witness's instances do not fit the claim: {error}") from None


def _saved(instance: Expr) -> Any:
    if isinstance(instance, tree.Vector):
        return list(map(_saved, instance.items))
    value = tree.as_rational(instance)
    return compact_text(instance) if value is None else number_text(value)


def _instance(saved: object) -> Expr:
    match saved:
        case str(text):
            try:
                return parse_term(text)
            except InputError as error:
                raise EvidenceError(f"in the witness, {error}") from None
        case [[*_], *_]:
            return matrix_of(list(map(read_numbers, saved)))
    return vector_of(read_numbers(saved))


def _terms(formula: Expr, witness: Witness, budget: Budget) -> list[Term]:
    """The sum that the witness is about, with one term for each class of equal values."""
    points = witness.points
    if witness.kind not in WEIGHTED:
        x, z = points[0], points[-1]
        difference = [(Fraction(1), x, z), (Fraction(-1), z, x)]
        return difference if witness.kind == "asymmetric" else difference[:1]
    scale = common_denominator(witness.coefficients)
    weights = [int(a * scale) for a in witness.coefficients]
    key = pair_keys(formula, points)
    classes: dict[Hashable, list[int]] = {}  # the total weight, and the first pair
    for i, a in enumerate(weights):
        budget.spend(0)
        for j, b in enumerate(weights):
            count_step()
            classes.setdefault(key(i, j), [0, i, j])[0] += a * b
        if len(classes) > MAX_WITNESS_NUMBERS // (len(points[0]) + _CLASS_OVERHEAD) + 4:
            raise EvidenceError("the witness has too many different pairs of points to check")
    terms, square = [], scale**2
    for total, i, j in classes.values():
        count_step()
        terms.append((Fraction(total, square), points[i], points[j]))
    return terms


def _failure(kind: Kind, terms: list[Term], entry: Callable[[Point, Point], Real]) -> str:
    value = reduce(reals.add, (reals.multiply(reals.rational(a), entry(x, z)) for a, x, z in terms))
    if kind == "undefined":
        raise EvidenceError("the formula has a value at the witness's pair of points")
    if kind == "asymmetric" and reals.sign(value) == 0:
        raise EvidenceError("the formula is symmetric at the witness's pair of points")
    if kind == "negative" and reals.sign(value) >= 0:
        raise EvidenceError(f"the witness's sum is {value_text(value)}, which is not negative")
    if kind == "positive" and reals.sign(value) <= 0:
        raise EvidenceError(f"the witness's sum is {value_text(value)}, which is not positive")
    if kind == "diagonal" and reals.sign(value) == 0:
        raise EvidenceError("the formula is 0 at the witness's point")
    if reals.ball(value).rel_accuracy_bits() < _SHOWN_BITS:
        raise Undecided("too few digits of the sum are known")
    return value_text(value)


def read_numbers(texts: object) -> tuple[Fraction, ...]:
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise EvidenceError("a witness's numbers must be lists of decimal or fraction strings")
    numbers = {}
    try:
        for text in dict.fromkeys(texts):
            count_step()
            numbers[text] = read_number(text)
    except InputError as error:
        raise EvidenceError(f"in the witness, {error}") from None
    return tuple(map(numbers.__getitem__, texts))


def _texts(numbers: Collection[Fraction]) -> list[str]:
    texts = {}
    for value in distinct(numbers):
        count_step()
        texts[id(value)] = number_text(value)
    return [texts[id(value)] for value in numbers]


def _require_small(points: Sequence[object]) -> None:
    if len(points) > MAX_POINTS:
        raise EvidenceError(f"the witness has more than {MAX_POINTS:,} points")
    if sum(len(point) for point in points if isinstance(point, Sized)) > MAX_WITNESS_NUMBERS:
        raise EvidenceError(f"the witness has more than {MAX_WITNESS_NUMBERS:,} coordinates")
