"""The statement that gets a verdict."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from kernelproof.errors import InputError
from kernelproof.formula import tree
from kernelproof.formula.assumptions import Assumptions, parse_assumptions, require_satisfiable
from kernelproof.formula.caching import cached_property
from kernelproof.formula.domain import Domain, Product, parse_domain
from kernelproof.formula.limits import MAX_PARAMETERS
from kernelproof.formula.reading import read_formula
from kernelproof.formula.shapes import least_dimension
from kernelproof.formula.tree import Expr


@dataclass(frozen=True)
class Claim:
    """`formula` is defined, symmetric and PSD on `domain` for all values that are admitted.

    On a domain of every dimension, it speaks of those in which the formula's indexes exist.
    """

    formula: Expr
    domain: Domain
    assumptions: Assumptions = field(default_factory=Assumptions)
    warnings: tuple[str, ...] = field(default=(), compare=False)
    notes: tuple[str, ...] = field(default=(), compare=False)  # on what its text called the inputs

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """Those of the formula and those of the assumptions."""
        return tuple(sorted({*tree.parameters(self.formula), *self.assumptions.names} - {"n"}))

    @cached_property
    def least_dimension(self) -> int:
        return self.domain.dimension or max(
            least_dimension(self.formula), self.domain.least_dimension
        )


def read_claim(
    formula: str, domain: str | Domain | None = None, assume: str | Iterable[str] | None = ()
) -> Claim:
    given = domain if domain is None or isinstance(domain, Domain) else parse_domain(domain)
    reading = read_formula(formula, given)
    assumptions = parse_assumptions(assume)
    used = {"n", *tree.parameters(reading.formula)}
    if len(used | assumptions.names) - 1 > MAX_PARAMETERS:
        raise InputError(f"there are more than {MAX_PARAMETERS} parameters")
    least = max(least_dimension(reading.formula), reading.domain.least_dimension)
    require_satisfiable(assumptions, reading.domain.dimension, least)
    if tree.N in tree.walk(reading.formula) or "n" in assumptions.names:
        _require_clear_n(reading.domain)
    unused = sorted(assumptions.names - used)
    doubts = [f"{name} has an assumption but is not in the formula" for name in unused]
    warnings = (*reading.warnings, *doubts)
    return Claim(reading.formula, reading.domain, assumptions, warnings, reading.notes)


def _require_clear_n(domain: Domain) -> None:
    if isinstance(domain, Product) and domain.is_n_unclear:
        raise InputError(
            f"n could be the dimension of one factor, or of all together; write the domain as "
            f"{domain}, and n - {domain.least_dimension - 1} for the dimension of that factor"
        )
