"""The standard kernels. Each is derived from the closure rules when it is made."""

from dataclasses import dataclass
from typing import Any

from kernelproof.algebra.kernel import Kernel, nonnegative
from kernelproof.algebra.maps import Map, frozen, read_map, where_defined
from kernelproof.algebra.scales import Scales, divided, multiplied, scales_of
from kernelproof.algebra.steps import step
from kernelproof.errors import InputError
from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.numbers import exact_number
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import closure


@dataclass(frozen=True)
class Linear(Kernel):
    """The inner product, dot(x, z).

    Examples:
        >>> Linear()([1, 2], [-1, 3])
        5.0
    """

    def _derive(self) -> Lemma:
        return step(closure.features, Domain(), map=tree.X)


@dataclass(frozen=True)
class Polynomial(Kernel):
    """The kernel (gamma*dot(x, z) + c)^degree.

    With c = 0 it has only the monomials of that degree; with degree 1 it is `Linear` plus c.

    Args:
        degree: A whole number, 0 or more.
        c: The offset, 0 or more. A larger one gives the lower degrees more weight.
        gamma: The scale of the inner product, 0 or more.

    Examples:
        >>> Polynomial(degree=2, c=1)([1, 2], [-1, 3])
        36.0
    """

    degree: int = 3
    c: float = 1
    gamma: float = 1

    def _derive(self) -> Lemma:
        for name in ("c", "gamma"):
            nonnegative(getattr(self, name), name, "otherwise the power's base is not a kernel")
        base = (Linear() if self.gamma == 1 else self.gamma * Linear()) + self.c
        return (base if self.degree == 1 else base**self.degree)._lemma


@dataclass(frozen=True)
class RBF(Kernel):
    """The Gaussian kernel exp(-gamma*norm(x - z)^2).

    It is exp of `Linear`, times f(x) and f(z), and its feature space is infinite.

    Args:
        gamma: How fast it falls with distance, 0 or more. With neither argument it is 1.
        sigma: A positive length scale, in place of gamma = 1/(2*sigma^2). Either may be a list,
            with one number for each coordinate.

    Examples:
        >>> round(RBF(gamma=0.5)(0, 1), 4), round(RBF(sigma=1)(0, 2), 4)
        (0.6065, 0.1353)
    """

    gamma: Scales | None = None
    sigma: Scales | None = None

    _PER_COORDINATE = ("gamma", "sigma")

    def _derive(self) -> Lemma:
        if self.gamma is not None and self.sigma is not None:
            raise InputError("give gamma or sigma, not both: gamma is 1/(2*sigma^2)")
        if isinstance(self.sigma, tuple):
            return divided(RBF(sigma=1)._lemma, self.sigma, "sigma")
        if isinstance(self.gamma, tuple):
            roots = tree.call("sqrt", scales_of(self.gamma, "gamma", may_be_zero=True))
            return multiplied(RBF()._lemma, roots)
        gamma = self._gamma()
        twice = tree.as_rational(gamma)
        by = tree.multiply(tree.TWO, gamma) if twice is None else tree.number(2 * twice)

        def gaussian(vector: tree.Expr) -> tree.Expr:
            square = tree.power(tree.Reduce("norm", (vector,)), tree.TWO)
            scaled = square if gamma == tree.ONE else tree.multiply(gamma, square)
            return tree.call("exp", tree.negate(scaled))

        domain, lemma = Domain(), Linear()._lemma
        if by != tree.ONE:
            lemma = step(closure.scale, domain, lemma, by=by)
        lemma = step(closure.exp, domain, lemma)
        lemma = step(closure.conformal, domain, lemma, factor=gaussian(tree.X))
        return step(closure.rewrite, domain, lemma, to=gaussian(tree.subtract(tree.X, tree.Z)))

    def _gamma(self) -> tree.Expr:
        if self.sigma is None:
            gamma = 1 if self.gamma is None else self.gamma
            return nonnegative(gamma, "gamma", "otherwise k(x, z) would exceed k(x, x)")
        sigma = exact_number(self.sigma, "sigma")
        if sigma <= 0:
            raise InputError(f"sigma must be positive, not {self.sigma}")
        return tree.number(1 / (2 * sigma**2))

    def _adjustable(self) -> dict[str, Any]:
        return super()._adjustable() or {"gamma": 1}

    def __repr__(self) -> str:
        ((name, value),) = self.parameters.items()
        return f"RBF({name}={value!r})"


@dataclass(frozen=True, init=False)
class FeatureKernel(Kernel):
    """dot(φ(x), φ(z)) for your own feature map φ.

    Args:
        features: φ: a list of formulas in x, one vector formula such as "sqrt(x)", or a Python
            function of a 1-D array.
        domain: Where x and z lie. By default the widest usual domain on which φ is defined.

    Examples:
        >>> round(FeatureKernel(["x1^2", "sqrt(2)*x1*x2", "x2^2"])([1, 2], [-1, 3]), 9)
        25.0
    """

    features: Map
    input_domain: str | None

    def __init__(self, features: Map, domain: str | None = None) -> None:
        object.__setattr__(self, "features", frozen(features))
        object.__setattr__(self, "input_domain", domain)
        self.__post_init__()

    def _derive(self) -> Lemma:
        map = read_map(self.features)
        return where_defined(lambda d: step(closure.features, d, map=map), map, self.input_domain)
