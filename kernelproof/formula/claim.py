"""The statement that gets a verdict."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from kernelproof.errors import FormulaError, InputError
from kernelproof.formula import tree, unknowns
from kernelproof.formula.assumptions import Assumptions, parse_assumptions, require_satisfiable
from kernelproof.formula.caching import cached_property
from kernelproof.formula.domain import Domain, Product, parse_domain
from kernelproof.formula.instances import Instances, with_instances
from kernelproof.formula.limits import MAX_PARAMETERS
from kernelproof.formula.reading import read_formula
from kernelproof.formula.shapes import Length, least_dimension, length
from kernelproof.formula.tree import Expr

Property = Literal["psd", "strict", "cnd", "variogram"]
PROPERTIES: tuple[Property, ...] = get_args(Property)


@dataclass(frozen=True)
class Claim:
    """`formula` is defined and symmetric on `domain`, and has the `property` there, for all values
    that are admitted. With S for the sum of a_i a_j k(x_i, x_j), the properties are:

    psd        S is never negative;
    strict     S is positive if the points are distinct, and the a_i are not all 0;
    cnd        S is never positive if the a_i add up to 0;
    variogram  cnd, and k(x, x) = 0.

    On a domain of every dimension, it speaks of those in which the formula's indexes exist.
    """

    formula: Expr
    domain: Domain
    assumptions: Assumptions = field(default_factory=Assumptions)
    warnings: tuple[str, ...] = field(default=(), compare=False)
    notes: tuple[str, ...] = field(default=(), compare=False)  # on what its text called the inputs
    property: Property = "psd"

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """Those of the formula and those of the assumptions."""
        return tuple(sorted({*tree.parameters(self.formula), *self.assumptions.names} - {"n"}))

    @cached_property
    def unknown_nodes(self) -> tuple[tree.Unknown, ...]:
        """Those of the formula and those of the conditions."""
        conditions = self.assumptions.conditions
        return (*tree.unknowns(self.formula), *(node for c in conditions for node in c.unknowns))

    @cached_property
    def unknowns(self) -> Mapping[str, str]:
        """The kind of each unknown kernel, function, vector and matrix, by name."""
        return dict(sorted((node.name, node.kind) for node in self.unknown_nodes))

    def point_lengths(self, dimension: int | None) -> Mapping[str, Length]:
        gaps = tuple(condition.gap for condition in self.assumptions.conditions)
        return unknowns.point_lengths(self.formula, gaps, dimension)

    def with_instances(self, instances: Instances, dimension: int) -> "Claim":
        """The claim in one dimension, about these instances. They are not checked."""
        formula = with_instances(self.formula, instances, self.point_lengths(dimension), dimension)
        domain = self.domain.with_dimension(dimension)
        return Claim(formula, domain, self.assumptions.of_numbers, property=self.property)

    @cached_property
    def least_dimension(self) -> int:
        return self.domain.dimension or max(
            least_dimension(self.formula), self.domain.least_dimension
        )


def read_claim(
    formula: str,
    domain: str | Domain | None = None,
    assume: str | Iterable[str] | None = (),
    property: str = "psd",
) -> Claim:
    given = domain if domain is None or isinstance(domain, Domain) else parse_domain(domain)
    assumptions = parse_assumptions(assume)
    reading = read_formula(formula, given, dict(assumptions.declarations))
    used = {"n", *tree.parameters(reading.formula), *unknowns.kinds_in(reading.formula)}
    mentioned = assumptions.names | assumptions.declared.keys()
    if len(used | mentioned) - 1 > MAX_PARAMETERS:
        raise InputError(f"there are more than {MAX_PARAMETERS} parameters")
    _require_clear_unknowns(Claim(reading.formula, reading.domain, assumptions))
    least = max(least_dimension(reading.formula), reading.domain.least_dimension)
    require_satisfiable(assumptions, reading.domain.dimension, least)
    if tree.N in tree.walk(reading.formula) or "n" in assumptions.names:
        _require_clear_n(reading.domain)
    unused = sorted(mentioned - used)
    doubts = [f"{name} has an assumption but is not in the formula" for name in unused]
    warnings = (*reading.warnings, *doubts)
    asked = read_property(property)
    claim = Claim(reading.formula, reading.domain, assumptions, warnings, reading.notes, asked)
    require_free_inputs(claim, reading.roles)
    return claim


def require_free_inputs(claim: Claim, roles: Mapping[str, str]) -> None:
    """An assumption on what the text called an input or a distance would restrict nothing."""
    for name in sorted(roles.keys() & claim.assumptions.names - {"n"}):
        own = (c for c in claim.assumptions.comparisons if name in c.names)
        is_idle = roles[name] == "distance" and all(
            str(c) in (f"{name} > 0", f"{name} >= 0") for c in own
        )
        if not (is_idle or name in tree.parameters(claim.formula)):
            raise FormulaError(
                f"{name} is the formula's {roles[name]}, which an assumption cannot restrict; "
                "give a domain, such as [0,1]"
            )


def read_property(name: object) -> Property:
    for known in PROPERTIES:
        if name == known:
            return known
    raise InputError(f"the property is one of {', '.join(PROPERTIES)}, not {repr(name)[:40]}")


def _require_clear_unknowns(claim: Claim) -> None:
    for name, kind in claim.unknowns.items():
        if name in claim.parameters:
            raise FormulaError(
                f"{name} is used both as a number and as an unknown {kind}; write {name}*(...) "
                "for a product, or give its points, as in k1(x, x) > 0 and f(x) > 0"
            )
    claim.point_lengths(claim.domain.dimension)
    for condition in claim.assumptions.conditions:
        length(condition.gap, claim.domain.dimension)
        for point in (arg for node in condition.unknowns for arg in node.args):
            if isinstance(point, tree.Param) and point.name not in tree.parameters(claim.formula):
                raise FormulaError(
                    f"in {condition}, {point.name} would be one fixed number; "
                    "write a condition at all points with x and z"
                )


def _require_clear_n(domain: Domain) -> None:
    if isinstance(domain, Product) and domain.is_n_unclear:
        raise InputError(
            f"n could be the dimension of one factor, or of all together; write the domain as "
            f"{domain}, and n - {domain.least_dimension - 1} for the dimension of that factor"
        )
