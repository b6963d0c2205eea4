"""Classes for the catalog's common kernels. Each is proved, for its values, when it is made."""

import math
from dataclasses import dataclass, replace

from kernelproof.algebra.kernel import Kernel
from kernelproof.algebra.scales import Scales, divided, multiplied, scales_of
from kernelproof.errors import InputError
from kernelproof.formula.assumptions import parse_assumptions
from kernelproof.formula.numbers import exact_number
from kernelproof.kernels.catalog import entry_named
from kernelproof.kernels.front_door import kernel
from kernelproof.logic.checker import Lemma


def _from_catalog(owner: Kernel, name: str, **attributes: str) -> Lemma:
    """`attributes` names the attribute that holds each of the entry's parameters."""
    values = {key: getattr(owner, attribute) for key, attribute in attributes.items()}
    ranges = parse_assumptions(entry_named(name).assume)
    for key, attribute in attributes.items():
        if exact_number(values[key], attribute) not in ranges.interval(key):
            raise InputError(f"{attribute} must lie in {ranges.interval(key)}, not {values[key]}")
    return kernel(name, **values)._lemma


@dataclass(frozen=True)
class Laplacian(Kernel):
    """exp(-gamma*norm(x - z, 1)). `Matern(nu=0.5)` has the Euclidean norm instead.

    Args:
        gamma: How fast it falls with distance, 0 or more; or a list, with one for each coordinate.

    Examples:
        >>> round(Laplacian(gamma=0.5)([0, 0], [1, 1]), 4)
        0.3679
    """

    gamma: Scales = 1

    _PER_COORDINATE = ("gamma",)

    def _derive(self) -> Lemma:
        if isinstance(self.gamma, tuple):
            return multiplied(Laplacian()._lemma, scales_of(self.gamma, "gamma", may_be_zero=True))
        return _from_catalog(self, "laplacian", gamma="gamma")


@dataclass(frozen=True)
class Matern(Kernel):
    """2^(1-nu)/gamma(nu) * u^nu * besselk(nu, u), with u = sqrt(2*nu)*norm(x - z)/length_scale.

    Args:
        nu: The smoothness, above 0. 0.5, 1.5 and 2.5 have closed forms, and inf gives `RBF`.
        length_scale: The distance over which it falls, above 0; or a list, with one for each
            coordinate.

    Examples:
        >>> round(Matern(nu=1.5)(0, 1), 4)
        0.4834
    """

    nu: float = 1.5
    length_scale: Scales = 1

    _PER_COORDINATE = ("length_scale",)

    def _derive(self) -> Lemma:
        if isinstance(self.length_scale, tuple):
            return divided(replace(self, length_scale=1)._lemma, self.length_scale, "length_scale")
        if self.nu == math.inf:
            return _from_catalog(self, "gaussian", sigma="length_scale")
        closed_forms = {0.5: "exponential", 1.5: "matern32", 2.5: "matern52"}
        if name := closed_forms.get(float(exact_number(self.nu, "nu"))):
            return _from_catalog(self, name, l="length_scale")
        return _from_catalog(self, "matern", l="length_scale", nu="nu")


@dataclass(frozen=True)
class RationalQuadratic(Kernel):
    """(1 + norm(x - z)^2/(2*alpha*length_scale^2))^(-alpha), a mixture of Gaussian kernels.

    Args:
        alpha: Above 0. A small one gives heavy tails, and a large one comes close to `RBF`.
        length_scale: The distance over which it falls, above 0; or a list, with one for each
            coordinate.

    Examples:
        >>> RationalQuadratic(alpha=0.5)(0, 0)
        1.0
    """

    alpha: float = 1
    length_scale: Scales = 1

    _PER_COORDINATE = ("length_scale",)

    def _derive(self) -> Lemma:
        if isinstance(self.length_scale, tuple):
            return divided(replace(self, length_scale=1)._lemma, self.length_scale, "length_scale")
        return _from_catalog(self, "rational_quadratic", alpha="alpha", l="length_scale")


@dataclass(frozen=True)
class Periodic(Kernel):
    """exp(-2*sum(sin(pi*(x - z)/period)^2)/length_scale^2).

    On the line it is scikit-learn's ExpSineSquared, which is not a kernel in the plane.

    Args:
        period: After which it repeats in each coordinate, above 0.
        length_scale: Above 0. A smaller one makes it fall further within a period. Either may be
            a list, with one number for each coordinate.

    Examples:
        >>> Periodic(period=2)(0, 4)
        1.0
    """

    period: Scales = 1
    length_scale: Scales = 1

    _PER_COORDINATE = ("period", "length_scale")

    def _derive(self) -> Lemma:
        if isinstance(self.length_scale, tuple):
            formula = "exp(-2*sum(sin(pi*(x - z)/period)^2/length_scale^2))"
            ranges = "period > 0, length_scale > 0"
            period, scale = self.period, self.length_scale
            return kernel(formula, None, ranges, period=period, length_scale=scale)._lemma
        if isinstance(self.period, tuple):
            return divided(replace(self, period=1)._lemma, self.period, "period")
        return _from_catalog(self, "periodic", period="period", l="length_scale")


@dataclass(frozen=True)
class Cosine(Kernel):
    """dot(x, z)/(norm(x)*norm(z)), away from the origin. `Linear().normalized()` is 0 there.

    Examples:
        >>> Cosine()([3, 4], [1, 0])
        0.6
    """

    def _derive(self) -> Lemma:
        return _from_catalog(self, "cosine")


@dataclass(frozen=True)
class Chi2(Kernel):
    """exp(-gamma*sum((x - z)^2/(x + z))) on histograms. Empty bins add nothing.

    Args:
        gamma: How fast it falls with distance, 0 or more.

    Examples:
        >>> round(Chi2()([1, 0, 0], [0, 1, 0]), 4)
        0.1353
    """

    gamma: float = 1

    def _derive(self) -> Lemma:
        return _from_catalog(self, "chi2", gamma="gamma")


@dataclass(frozen=True)
class Intersection(Kernel):
    """sum(min(x, z)) on histograms. On bits it is `Linear`.

    Examples:
        >>> Intersection()([1, 4], [2, 3])
        4.0
    """

    def _derive(self) -> Lemma:
        return _from_catalog(self, "intersection")


@dataclass(frozen=True)
class Tanimoto(Kernel):
    """dot(x, z)/(dot(x, x) + dot(z, z) - dot(x, z)), and 1 if both are 0. On bits, Jaccard's index.

    Examples:
        >>> Tanimoto()([1, 1, 0], [0, 1, 0])
        0.5
    """

    def _derive(self) -> Lemma:
        return _from_catalog(self, "tanimoto")
