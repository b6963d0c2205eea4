"""Kernels that are symmetric polynomials in the products x[i]*z[i].

Each monomial is a feature by itself, and its weight depends only on its exponents, in any order.
So the features can be counted without a listing, and listed one at a time.
"""

import math
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement

from flint import fmpz

from kernelproof.budget import Budget
from kernelproof.errors import InputError
from kernelproof.features.constants import MAX_BITS, Coefficient, Constants
from kernelproof.formula import tree
from kernelproof.formula.tree import Expr
from kernelproof.logic.maps.scalars import added_up
from kernelproof.logic.maps.sparse import Monomial, bits
from kernelproof.prove.trees import raised

Exponents = tuple[int, ...]  # those that are not 0, largest first

_MAX_COUNT_DIGITS = 4000  # Python and JSON refuse to write much longer whole numbers
_MAX_DEGREE = 10_000  # of a monomial that is written out


class TooMany(InputError):
    """The argument is the number of digits in the count."""


class Weights(ABC):
    size: int  # inputs
    count: int
    most_variables: int  # in one monomial

    @abstractmethod
    def monomials(self, size: int) -> Iterator[Monomial]:
        """Those in the first `size` inputs that have a weight, by rising degree."""

    @abstractmethod
    def of(self, exponents: Exponents) -> Coefficient: ...


class InnerProduct(Weights):
    """The sum of coefficient(j) * dot(x, z)^j. A power j brings every monomial of degree j."""

    def __init__(self, size: int, coefficients: Mapping[int, Coefficient]) -> None:
        self.size, self._coefficients = size, coefficients
        self.degrees: Sequence[int] = sorted(coefficients)
        self.count = sum(_binomial(size + j - 1, j) for j in self.degrees)
        self.most_variables = min(size, max(self.degrees, default=0))

    def coefficient(self, degree: int) -> Coefficient:
        return self._coefficients[degree]

    def general_coefficient(self, j: Expr, constants: Constants) -> Expr | None:
        return None

    def monomials(self, size: int) -> Iterator[Monomial]:
        for degree in self.degrees:
            if degree > _MAX_DEGREE:
                raise InputError(f"a feature of degree {degree:,} is too large to write out")
            yield from combinations_with_replacement(range(size), degree)

    def of(self, exponents: Exponents) -> Coefficient:
        return self.coefficient(sum(exponents)) * _multinomial(exponents)


class Binomial(InnerProduct):
    """scale * (slope*dot(x, z) + offset)^degree, for a degree of any size."""

    def __init__(
        self, size: int, scale: Coefficient, slope: Coefficient, offset: Coefficient, degree: int
    ) -> None:
        self.size, self.most_variables, self._degree = size, min(size, degree), degree
        self._scale, self._slope, self._offset = scale, slope, offset
        self.degrees = range(0 if offset != 0 else degree, degree + 1)
        self.count = _binomial(size + degree - (offset == 0), degree)

    def coefficient(self, degree: int) -> Coefficient:
        powers = _power(self._slope, degree) * _power(self._offset, self._degree - degree)
        return self._scale * math.comb(self._degree, degree) * powers

    def general_coefficient(self, j: Expr, constants: Constants) -> Expr | None:
        if len(self.degrees) == 1:
            return None
        degree = tree.number(self._degree)
        powers = (self._scale, tree.ONE), (self._slope, j), (self._offset, tree.subtract(degree, j))
        return tree.multiply(
            tree.call("binomial", degree, j),
            *(raised(constants.as_tree(base), exponent) for base, exponent in powers if base != 1),
        )


class PowerSums(Weights):
    """A polynomial in the sums of (x*z)^k, such as an ANOVA kernel. `table` holds its weights."""

    def __init__(
        self,
        size: int,
        polynomial: Mapping[Exponents, Coefficient],
        constants: Constants,
        budget: Budget,
    ) -> None:
        products = defaultdict(list)
        for powers, value in polynomial.items():
            for exponents, ways in _multiplied_out(powers, size, budget).items():
                products[exponents].append((value, Fraction(ways, _orders(exponents, size))))
        self.size, self.table = size, {}
        for exponents, terms in sorted(products.items(), key=lambda item: (sum(item[0]), item[0])):
            scalars = tuple((constants.scalar(value), ways) for value, ways in terms)
            total = constants.coefficient(added_up(constants.claim, scalars, constants))
            if total != 0:
                constants.require_nonzero(total)
                self.table[exponents] = total
        self.count = sum(_orders(exponents, size) for exponents in self.table)
        self.most_variables = min(size, max(map(len, polynomial), default=0))

    def monomials(self, size: int) -> Iterator[Monomial]:
        for degree in sorted(set(map(sum, self.table))):
            yield from _arrangements({e for e in self.table if sum(e) == degree}, 0, size)

    def of(self, exponents: Exponents) -> Coefficient:
        return self.table[exponents]


class CoordinateProduct(Weights):
    """scale * prod(q(x*z)) for a polynomial q with q(0) other than 0, such as all subsets."""

    def __init__(self, size: int, scale: Coefficient, q: Mapping[int, Coefficient]) -> None:
        self.size = self.most_variables = size
        self.scale, self.coefficients = scale, q
        _require_countable(size * math.log10(len(q)))
        self.count = len(q) ** size

    def monomials(self, size: int) -> Iterator[Monomial]:
        steps = sorted(set(self.coefficients) - {0}, reverse=True)
        for degree in range(size * max(steps) + 1):
            yield from _arrangements(set(_partitions(degree, steps, size)), 0, size)

    def of(self, exponents: Exponents) -> Coefficient:
        absent = _power(self.coefficients[0], self.size - len(exponents))
        return self.scale * absent * math.prod(self.coefficients[k] for k in exponents)


def _multiplied_out(powers: Exponents, size: int, budget: Budget) -> dict[Exponents, int]:
    """A product of power sums: for each set of exponents, the sum of its coefficients."""
    totals: dict[Exponents, int] = {(): 1}
    for power in powers:
        following: dict[Exponents, int] = defaultdict(int)
        for exponents, ways in totals.items():
            budget.spend((1 + len(exponents)) ** 2)
            for i, known in enumerate(exponents):
                following[_sorted([*exponents[:i], known + power, *exponents[i + 1 :]])] += ways
            if unused := size - len(exponents):
                following[_sorted([*exponents, power])] += ways * unused
        totals = following
    return totals


def _arrangements(options: set[Exponents], start: int, size: int) -> Iterator[Monomial]:
    """The monomials in the variables from `start` on that have one of these sets of exponents."""
    if () in options:
        yield ()
        return
    rests = defaultdict(set)
    for exponents in options:
        for i, first in enumerate(exponents):
            rests[first].add(exponents[:i] + exponents[i + 1 :])
    for variable in range(start, size - min(map(len, options), default=size) + 1):
        for first in sorted(rests, reverse=True) if variable < size else ():
            for rest in _arrangements(rests[first], variable + 1, size):
                yield (variable,) * first + rest


def _partitions(total: int, steps: Sequence[int], most: int) -> Iterator[Exponents]:
    if total == 0:
        yield ()
    for i, step in enumerate(steps):
        if step <= total <= step * most:
            yield from ((step, *rest) for rest in _partitions(total - step, steps[i:], most - 1))


def _sorted(exponents: Iterable[int]) -> Exponents:
    return tuple(sorted(exponents, reverse=True))


def _orders(exponents: Exponents, size: int) -> int:
    """How many monomials have these exponents."""
    return _binomial(size, len(exponents)) * _multinomial(Counter(exponents).values())


def _multinomial(parts: Iterable[int]) -> int:
    result, total = 1, 0
    for part in parts:
        result *= math.comb(total := total + part, part)
    return result


def _binomial(top: int, bottom: int) -> int:
    bottom = min(bottom, top - bottom)
    if bottom > 0:
        # Each of the factors (top - i)/(bottom - i) is at least top/bottom.
        _require_countable(min(bottom, 10**15) * (math.log10(top) - math.log10(bottom)))
    result = math.comb(top, bottom)
    _require_countable(len(str(fmpz(result))) - 1)
    return result


def _require_countable(digits: float) -> None:
    if digits > _MAX_COUNT_DIGITS:
        raise TooMany(int(digits))


def _power(base: Coefficient, exponent: int) -> Coefficient:
    if isinstance(base, Fraction) and (bits(base) - 1) * exponent > MAX_BITS:
        raise InputError("a coefficient of the feature map has too many digits to write out")
    return base**exponent
