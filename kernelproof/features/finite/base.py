"""What every feature map can do: count, list, transform and explain itself."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction

from numpy.typing import ArrayLike

from kernelproof.budget import OutOfBudget
from kernelproof.errors import InputError
from kernelproof.features.claims import exact_point
from kernelproof.features.finite.derivation import FIRST, first_of, kernel_operations
from kernelproof.features.finite.weights import TooMany
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.functions import Floats
from kernelproof.formula.printing import short_text, to_text
from kernelproof.logic.symbolic.calculus import NotSmooth
from kernelproof.logic.symbolic.poly import TooLarge
from kernelproof.render.document import FORMATS, Block, Heading, document_text, notebook_latex


class Document(str):
    """Text that a notebook shows typeset."""

    markdown = ""

    def _repr_markdown_(self) -> str | None:
        return self.markdown or None


class FeatureMap(ABC):
    """Made by `feature_map`. Iterating gives the features one at a time, however many they are.

    If `is_minimal`, then `count` is the kernel's rank, so no shorter map exists. With symbolic
    parameters it is the rank at general values: c = 0 may leave some features 0.
    """

    count: int | float  # inf for a series without end
    is_minimal: bool

    def __init__(self, claim: Claim) -> None:
        self.claim, self.dim = claim, claim.least_dimension
        self.parameters = tree.parameters(claim.formula)

    @abstractmethod
    def __iter__(self) -> Iterator[str]: ...

    @property
    @abstractmethod
    def features(self) -> list[str]:
        """Formulas in x1, x2, ..., by rising degree."""

    @property
    def kernel_cost(self) -> int:
        """Operations for one value of the kernel. The features take `count` multiplications."""
        return kernel_operations(self.claim.formula, self.dim)

    @property
    @abstractmethod
    def general_term(self) -> list[str] | None:
        """Lines that give every feature by a rule, if one is known."""

    @abstractmethod
    def transform(self, X: ArrayLike, /, **params: float) -> Floats:
        """One row of features for each row of X. Symbolic parameters need their values here."""

    def derivation(
        self, format: str = "text", at: Sequence[ArrayLike] = (), *, full: bool = False
    ) -> str:
        """The steps from the kernel to φ as text, markdown or latex, or φ as python source.

        `at` holds one or two points at which to work the identity out exactly. A long listing
        shows its first entries and its general term, unless `full`.
        """
        if format not in (*FORMATS, "python"):
            raise InputError(f"the format must be {', '.join(FORMATS)} or python, not {format!r}")
        points = self._points(at)
        with bounded(self.claim):
            if format == "python":
                if points:
                    raise InputError("the python format is a function, so it takes no points")
                return self._source()
            blocks = [self._heading(), *self._blocks(points, full)]
        document = Document(document_text(blocks, format))
        document.markdown = "" if format == "latex" else document_text(blocks, "markdown")
        return document

    def to_dict(self, at: Sequence[ArrayLike] = (), *, full: bool = False) -> dict[str, object]:
        """`count` is None for a series without end, and `features` if they are not listed."""
        data: dict[str, object] = {
            "format": 1,
            "formula": to_text(self.claim.formula),
            "domain": str(self.claim.domain),
            "assume": list(self.claim.assumptions.texts),
            "count": self.count if isinstance(self.count, int) else None,
            "minimal": self.is_minimal,
            "kernel_cost": self.kernel_cost,
        }
        with bounded(self.claim):
            data |= self._entries(self._points(at), full)
        if data["features"] is None:
            data |= {"first_features": first_of(self, FIRST), "general_term": self.general_term}
        return data

    def __repr__(self) -> str:
        name = short_text(self.claim.formula, 60)
        return f"<FeatureMap of {name} on {self.claim.domain}: {self.size}>"

    def _repr_markdown_(self) -> str:
        return self.derivation("markdown")

    def _repr_latex_(self) -> str:
        return notebook_latex([self._heading(), *self._blocks([], full=False)])

    def _heading(self) -> Heading:
        claim = self.claim
        return Heading(claim.formula, str(claim.domain), claim.assumptions.texts, self.size)

    def _points(self, at: Sequence[ArrayLike]) -> list[list[Fraction]]:
        if len(at) > 2:
            raise InputError(f"a check takes one point or two, not {len(at)}")
        return [exact_point(point, self.claim) for point in at]

    @property
    @abstractmethod
    def size(self) -> str:
        """The count in words, such as "6 features"."""

    @abstractmethod
    def _blocks(self, points: Sequence[Sequence[Fraction]], full: bool) -> list[Block]: ...

    @abstractmethod
    def _entries(self, points: Sequence[Sequence[Fraction]], full: bool) -> dict[str, object]: ...

    @abstractmethod
    def _source(self) -> str: ...


@contextmanager
def bounded(claim: Claim) -> Iterator[None]:
    """Turns the end of a budget into a message."""
    try:
        yield
    except TooMany as error:
        raise InputError(
            f"{short_text(claim.formula)} on {claim.domain} has at least 10^{error.args[0]} "
            "features, which is too large to count exactly; use the kernel itself, which needs "
            "none of them"
        ) from None
    except NotSmooth:
        raise InputError(
            f"a coefficient of the series of {short_text(claim.formula)} was not found; give any "
            "parameters values"
        ) from None
    except (OutOfBudget, TooLarge):
        raise InputError(
            f"{short_text(claim.formula)} on {claim.domain} is too large to expand and factorise "
            "exactly; try fewer inputs or a lower degree, or give any parameters values. In "
            "Python, kernelproof.NystromFeatures approximates any kernel"
        ) from None
