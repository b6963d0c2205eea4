"""`Kernel`, and the closure rules that make kernels out of kernels."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from numbers import Real
from pkgutil import resolve_name
from typing import Any, NoReturn

import numpy as np

from kernelproof.algebra.evaluation import Evaluable
from kernelproof.algebra.maps import Map, dimension_for, frozen, read_map, where_defined
from kernelproof.algebra.parameters import Adjustable, unchangeable
from kernelproof.algebra.steps import combined, mapped, restricted, step
from kernelproof.budget import Budget, OutOfBudget
from kernelproof.display import shown
from kernelproof.errors import ClosureError, InputError
from kernelproof.formula import tree
from kernelproof.formula.caching import cached_property
from kernelproof.formula.claim import Claim
from kernelproof.formula.domain import Domain, parse_domain
from kernelproof.formula.numbers import exact_number, number_expr
from kernelproof.formula.printing import to_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Checker, Lemma
from kernelproof.logic.defined import Refusal
from kernelproof.logic.proof import Proof, replay
from kernelproof.logic.rules import closure
from kernelproof.logic.rules.rule import diagonal
from kernelproof.render.latex import to_latex

_GLANCE = 2_000
_ASK_VERIFY = "kernelproof.verify can decide whether this particular formula is one"


@dataclass(frozen=True)
class Kernel(Adjustable, Evaluable):
    """An immutable kernel, which carries its proof from the moment that it is made.

    Make one with `kernel`, or with a class such as `RBF`. `+`, `*`, `**` and `exp` combine
    kernels, and raise `ClosureError` for whatever might not give a kernel. Call it on two points
    for a number, or on two 2-D arrays of rows for their Gram matrix.

    Examples:
        >>> from kernelproof import RBF, Polynomial
        >>> k = RBF(gamma=0.5) + 2 * Polynomial(degree=2, c=1)
        >>> print(k)
        exp(-0.5*norm(x - z)^2) + 2*(dot(x, z) + 1)^2
        >>> k([1, 2], [1, 2])
        73.0
    """

    __array_ufunc__ = None  # so that NumPy's numbers leave `number * kernel` to us

    def __post_init__(self) -> None:
        for name in self._PER_COORDINATE:
            object.__setattr__(self, name, unchangeable(getattr(self, name)))
        self._lemma  # noqa: B018 - a bad argument must raise now, not at first use

    def _derive(self) -> Lemma:
        raise TypeError("make a Kernel with RBF, Polynomial, kernel(formula) and the like")

    @cached_property
    def _lemma(self) -> Lemma:
        return self._derive()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, entry.name) for entry in fields(self))

    def __deepcopy__(self, memo: object) -> "Kernel":
        return self  # it cannot change, and scikit-learn's clone should not cost a new proof

    @staticmethod
    def from_proof(proof: Proof) -> "Kernel":
        """The kernel that a proof is about. The proof is replayed.

        Args:
            proof: Such as a verdict's. Its claim has no parameters and no assumptions.

        Raises:
            EvidenceError: If it does not hold.
        """
        return Proved(proof)

    @property
    def expr(self) -> Expr:
        """The formula as a tree."""
        return self._lemma.formula

    @property
    def formula(self) -> str:
        """Text that `verify` and `kernel` read back, unless a Python function is in it."""
        return to_text(self.expr)

    @property
    def domain(self) -> Domain:
        """Where the proof holds. Points outside it are refused."""
        return self._lemma.domain

    @cached_property
    def claim(self) -> Claim:
        """The statement that `proof` establishes."""
        return Claim(self.expr, self.domain)

    @cached_property
    def proof(self) -> Proof:
        """Why it is a kernel. Printing it shows the steps."""
        return Proof.of(self.claim, self._lemma)

    def conformal(self, factor: Map, domain: str | None = None) -> "Kernel":
        """The kernel f(x) * k(x, z) * f(z).

        Args:
            factor: The real function f: a formula in x, or a Python function of one point.
            domain: A part of this kernel's domain, if f is not defined on all of it.

        Examples:
            >>> from kernelproof import Linear
            >>> Linear().conformal("x + 1")(1, 2)
            12.0
        """
        return Conformal(self if domain is None else self.on(domain), factor)

    def normalized(self) -> "Kernel":
        """k(x, z) / sqrt(k(x, x) * k(z, z)), and 0 at a point where k(x, x) is 0."""
        return Normalized(self)

    def map_inputs(self, map: Map, domain: str | None = None) -> "Kernel":
        """The kernel k(φ(x), φ(z)).

        Args:
            map: φ: a formula in x, a list of formulas, or a Python function of one point. Its
                values must lie in this kernel's domain.
            domain: Where x and z lie. By default the widest usual domain on which φ is defined.

        Examples:
            >>> from kernelproof import Linear
            >>> Linear().map_inputs(["x1", "x1^2"])(1, 2)
            6.0
        """
        return Mapped(self, frozen(map), domain)

    def columns(self, indices: int | Sequence[int]) -> "Kernel":
        """This kernel on some of the columns.

        Args:
            indices: One column or a list of them, counted from 0.

        Examples:
            >>> from kernelproof import Linear
            >>> Linear().columns(1)([1, 2], [3, 4])
            8.0
        """
        chosen = np.atleast_1d(indices).tolist()
        if not chosen or not all(type(i) is int and i >= 0 for i in chosen):
            raise InputError(f"columns are whole numbers from 0, not {indices!r}")
        return Columns(self, tuple(chosen))

    def on(self, domain: str) -> "Kernel":
        """This kernel on a part of its domain.

        Args:
            domain: That part, such as `"[0,1]^3"`.

        Examples:
            >>> from kernelproof import Linear
            >>> print(Linear().on("[0,1]^3").domain)
            [0,1]^3
        """
        return Restricted(self, domain)

    def to_sklearn(self) -> Any:
        """This kernel for `sklearn.gaussian_process`, with `parameters` as its hyperparameters.

        Their bounds are proved, so fitting cannot leave the valid values. A parameter with no
        proved room is fixed.

        Examples:
            >>> from kernelproof import RBF
            >>> RBF(gamma=0.5).to_sklearn()
            ProvedKernel('exp(-gamma*norm(x - z)^2)', gamma=0.5)
        """
        return resolve_name("kernelproof.exports.for_sklearn:export")(self)

    def to_gpytorch(self) -> Any:
        """This kernel as a `gpytorch.kernels.Kernel`, which trains its `parameters`.

        Their constraints are proved, so training cannot leave the valid values. A parameter with
        no proved room is fixed.

        Examples:
            >>> from kernelproof import RBF
            >>> [name for name, _ in RBF(gamma=0.5).to_gpytorch().named_parameters()]
            ['raw_gamma']
        """
        return resolve_name("kernelproof.exports.for_gpytorch:export")(self)

    def __add__(self, other: "Kernel | float") -> "Kernel":
        if not isinstance(other, Kernel | Real):
            return NotImplemented
        if isinstance(other, Real) and not other:
            return self
        return Sum((*_operands(self, Sum), *_operands(other, Sum)))

    def __radd__(self, other: float) -> "Kernel":
        if not isinstance(other, Real):
            return NotImplemented
        return Constant(other) + self if other else self

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        if isinstance(other, Kernel):
            return Product((*_operands(self, Product), *_operands(other, Product)))
        if not isinstance(other, Real):
            return NotImplemented
        return Scaled(other, self)

    __rmul__ = __mul__

    def __truediv__(self, other: float) -> "Kernel":
        if isinstance(other, Kernel):
            self.__rtruediv__(other)
        if exact_number(other, "the divisor") == 0:
            raise InputError("a kernel cannot be divided by 0")
        return Scaled(1 / exact_number(other), self)

    def __pow__(self, exponent: int) -> "Kernel":
        return Power(self, exponent)

    def __rtruediv__(self, other: object) -> NoReturn:
        raise ClosureError(f"dividing by a kernel need not give a kernel; {_ASK_VERIFY}")

    def __sub__(self, other: object) -> NoReturn:
        raise ClosureError(
            "a difference need not be a kernel, as dot(x,z) - 1 is negative at x = z = 0; "
            + _ASK_VERIFY
        )

    __rsub__ = __sub__

    def __neg__(self) -> "Kernel":
        return Scaled(-1, self)

    def __str__(self) -> str:
        return self.formula

    def _repr_html_(self) -> str:
        return shown("kernel as HTML", self)

    def _repr_latex_(self) -> str:
        return f"$k(x, z) = {to_latex(self.expr)}$"


@dataclass(frozen=True)
class Constant(Kernel):
    """The kernel k(x, z) = c.

    Args:
        c: The value, 0 or more.

    Examples:
        >>> Constant(2)(0, 5)
        2.0
    """

    c: Any = 1

    def _derive(self) -> Lemma:
        value = nonnegative(self.c, "a constant kernel", "k(x, x) is a squared length")
        return step(closure.constant, Domain(), value=value)


@dataclass(frozen=True)
class Sum(Kernel):
    operands: tuple[Kernel, ...]

    def _derive(self) -> Lemma:
        return combined(closure.sum_, [k._lemma for k in self.operands])


@dataclass(frozen=True)
class Product(Kernel):
    operands: tuple[Kernel, ...]

    def _derive(self) -> Lemma:
        return combined(closure.product, [k._lemma for k in self.operands])


@dataclass(frozen=True)
class Scaled(Kernel):
    scale: Any
    kernel: Kernel

    def _derive(self) -> Lemma:
        why = "a negative one would make k(x, x) negative"
        by = nonnegative(self.scale, "a kernel's factor", why)
        return step(closure.scale, self.kernel.domain, self.kernel._lemma, by=by)


@dataclass(frozen=True)
class Power(Kernel):
    kernel: Kernel
    exponent: int

    def _derive(self) -> Lemma:
        exponent = exact_number(self.exponent, "the exponent")
        if exponent < 0 or exponent.denominator != 1:
            raise ClosureError(
                f"a kernel to the power {self.exponent} need not be a kernel: only whole powers "
                f"from 0 up are products; {_ASK_VERIFY}"
            )
        lemma = self.kernel._lemma
        return step(closure.power, lemma.domain, lemma, exponent=tree.number(exponent))


@dataclass(frozen=True)
class Exp(Kernel):
    kernel: Kernel

    def _derive(self) -> Lemma:
        return step(closure.exp, self.kernel.domain, self.kernel._lemma)


@dataclass(frozen=True)
class Conformal(Kernel):
    kernel: Kernel
    factor: Map

    def _derive(self) -> Lemma:
        factor, domain = read_map(self.factor, returns=1), self.kernel.domain
        domain = domain.with_dimension(domain.dimension or dimension_for(factor, scalar=True))
        return step(
            closure.conformal, domain, restricted(self.kernel._lemma, domain), factor=factor
        )


@dataclass(frozen=True)
class Normalized(Kernel):
    kernel: Kernel

    def _derive(self) -> Lemma:
        lemma = self.kernel._lemma
        factor = closure.inverse_root(diagonal(lemma.formula))
        # The plainer formula needs k(x, x) > 0, which is not worth a long effort to show.
        checker = Checker(budget=Budget(_GLANCE))
        with suppress(Refusal, OutOfBudget):
            return checker.apply(closure.conformal, lemma.domain, lemma, factor=factor)
        return step(closure.normalise, lemma.domain, lemma)


@dataclass(frozen=True)
class Mapped(Kernel):
    kernel: Kernel
    map: Map
    input_domain: str | None = None

    def _derive(self) -> Lemma:
        map = read_map(self.map, returns=self.kernel.domain.dimension)

        def build(domain: Domain) -> Lemma:
            return mapped(self.kernel._lemma, map, domain)

        return where_defined(build, map, self.input_domain, self.kernel.domain)


@dataclass(frozen=True)
class Columns(Kernel):
    kernel: Kernel
    indices: tuple[int, ...]

    def _derive(self) -> Lemma:
        own = self.kernel.domain
        domain = own.coordinate().with_dimension(None)
        map = tree.Select(tree.X, self.indices)
        return mapped(self.kernel._lemma, map, domain)


@dataclass(frozen=True)
class Restricted(Kernel):
    kernel: Kernel
    to: str

    def _derive(self) -> Lemma:
        return restricted(self.kernel._lemma, parse_domain(self.to))


@dataclass(frozen=True, repr=False)
class Proved(Kernel):
    """`remake` takes all of `values` by name, and proves the same formula for those. `reread`
    takes them too, and gives the claim with its parameters still open."""

    source: Proof
    values: tuple[tuple[str, Any], ...] = ()
    remake: Callable[..., Kernel] | None = field(default=None, compare=False)
    reread: Callable[..., Claim] | None = field(default=None, compare=False)

    def _derive(self) -> Lemma:
        claim = self.source.claim
        if claim.parameters or claim.assumptions.texts:
            raise InputError("a Kernel needs a value for every parameter, and no assumptions")
        if claim.property != "psd":
            raise InputError(f"a Kernel needs a proof of psd, not of {claim.property}")
        last = replay(self.source)[-1]
        if last.formula == claim.formula:
            return last
        return step(closure.rewrite, claim.domain, last, to=claim.formula)

    def _adjustable(self) -> dict[str, Any]:
        return dict(self.values)

    def _replaced(self, changes: dict[str, Any]) -> Kernel:
        assert self.remake is not None
        return self.remake(**changes)

    def __repr__(self) -> str:
        return f"kernel({self.formula!r}, domain={str(self.domain)!r})"


def exp(k: Kernel) -> Kernel:
    """exp(k(x, z)), which is a kernel whenever k is.

    Args:
        k: Any `Kernel`.

    Examples:
        >>> from kernelproof import Linear
        >>> print(exp(Linear()))
        exp(dot(x, z))
    """
    if not isinstance(k, Kernel):
        raise InputError(f"exp takes a Kernel, not {type(k).__name__}")
    return Exp(k)


def nonnegative(value: object, name: str, why: str) -> Expr:
    if exact_number(value, name) < 0:
        raise ClosureError(f"{name} must be 0 or more, not {value}: {why}; {_ASK_VERIFY}")
    return number_expr(value)


def _operands(k: Any, kind: type[Sum] | type[Product]) -> tuple[Kernel, ...]:
    """Sums and products stay flat, so that a long one does not become a deep tree."""
    return k.operands if isinstance(k, kind) else (k if isinstance(k, Kernel) else Constant(k),)
