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
from kernelproof.logic.defined import Refusal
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

    Attributes:
        count: The number of features: `math.inf` for a series that is not truncated.
        is_minimal: Whether `count` is shown to be the kernel's rank, so that no shorter map exists.
            With symbolic parameters that is the rank at general values: c = 0 may leave some
            features 0.
        dim: The number of inputs.
        parameters: The names of the symbols in the features.
        claim: The kernel's formula, domain and assumptions.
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
        """The features' values.

        Args:
            X: Points of the domain, one in each row.
            **params: A value for each of `parameters`.

        Returns:
            One row of `count` features for each row of X.

        Raises:
            InputError: If a row is outside the domain, a value is missing or overflows, or the
                result would be too large.
        """

    def derivation(
        self, format: str = "text", at: Sequence[ArrayLike] = (), *, full: bool = False
    ) -> str:
        """The steps from the kernel to φ, for a reader, or φ as source code.

        Args:
            format: "text", "markdown", "latex" (a whole document) or "python" (a NumPy function).
            at: One or two points at which to work the identity out exactly.
            full: List every feature. Otherwise a long map shows its first and its general term.

        Returns:
            The text, which a notebook shows typeset.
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
        """The map as `features --json` prints it.

        Args:
            at: One or two points at which to give the features' exact values.
            full: List the features even if there are over 25,000.

        Returns:
            Plain data. `count` is None for a series without end, and `features` if they are not
            listed.
        """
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
    """Turns the end of a budget, or the checker's refusal, into a message."""
    try:
        yield
    except TooMany as error:
        raise InputError(
            f"{short_text(claim.formula)} on {claim.domain} has at least 10^{error.args[0]} "
            "features, which is too large to count exactly; use the kernel itself, which needs "
            "none of them"
        ) from None
    except Refusal as refusal:
        raise InputError(
            f"the feature map could not be confirmed, as the checker {refusal}; simplify the "
            "formula's constants, or give its parameters values"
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
