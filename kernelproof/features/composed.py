"""The feature map of a kernel with unknowns, built from their own maps along its proof."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import NoReturn

from numpy.typing import ArrayLike

from kernelproof.errors import InputError
from kernelproof.features.finite.base import FeatureMap
from kernelproof.formula import tree
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.formula.unknowns import kinds_in
from kernelproof.logic.checker import Lemma
from kernelproof.logic.proof import Proof, replay
from kernelproof.logic.rules.closure import inverse_root
from kernelproof.logic.rules.rule import diagonal
from kernelproof.logic.rules.unknowns import combined_terms
from kernelproof.render import composed
from kernelproof.render.composed import Features
from kernelproof.render.document import Block, plain_lines
from kernelproof.render.equations import Composition


class ComposedMap(FeatureMap):
    """φ in terms of the maps of unknown kernels. It has no values until those are known."""

    def __init__(self, proof: Proof) -> None:
        super().__init__(proof.claim)
        self.count, self.is_minimal = math.inf, False
        self._steps: list[Block] = []
        self._maps: dict[Lemma, Features] = {}
        self._map = self._of(replay(proof)[-1])

    def __iter__(self) -> Iterator[str]:
        return iter(self.features)

    @property
    def features(self) -> list[str]:
        """The blocks that are concatenated, each of which may be a vector of any length."""
        return [block.plain for block in composed.blocks(self._map)]

    @property
    def general_term(self) -> None:
        return None

    @property
    def kernel_cost(self) -> None:  # type: ignore[override]
        """It depends on the unknowns."""

    @property
    def size(self) -> str:
        return f"features that are built from {', '.join(self.claim.unknowns)}"

    def transform(self, X: ArrayLike, /, **params: float) -> NoReturn:
        self._refuse()

    def _source(self) -> NoReturn:
        self._refuse()

    def _refuse(self) -> NoReturn:
        names = ", ".join(self.claim.unknowns)
        raise InputError(f"the features have no values while {names} may be anything")

    def _blocks(self, points: Sequence[Sequence[Fraction]], full: bool) -> list[Block]:
        if points:
            self._refuse()
        return self._steps

    def _entries(self, points: Sequence[Sequence[Fraction]], full: bool) -> dict[str, object]:
        return {"features": self.features, "derivation": plain_lines(self._blocks(points, full))}

    def _of(self, lemma: Lemma) -> Features:
        if lemma not in self._maps:
            if lemma.rule not in _STEPS or lemma.fact.kind != "psd":
                raise InputError(
                    f"{short_text(self.claim.formula)} is a kernel, but no closed form was found "
                    f"for the features of {short_text(lemma.formula)}; verify shows the proof"
                )
            parts = [self._of(premise) for premise in lemma.premises]
            given = dict(lemma.arguments, claim=self.claim.formula)
            sentence, self._maps[lemma] = _STEPS[lemma.rule](lemma, parts, given)
            if sentence:
                self._steps += [sentence, _equation(lemma.formula, self._maps[lemma])]
        return self._maps[lemma]


# From a lemma, its premises' maps, and its arguments beside the "claim": a sentence, and its map.
Step = Callable[[Lemma, list[Features], dict[str, Expr]], tuple[str, Features]]


def _equation(kernel: Expr, features: Features) -> Composition:
    return Composition(kernel, *composed.written(features))


def _root(value: Expr) -> Expr:
    return value if value in (tree.ZERO, tree.ONE) else tree.call("sqrt", value)


def _metric(lemma: Lemma, parts: list[Features], given: dict[str, Expr]) -> tuple[str, Features]:
    product = given["product"]
    taken = {*tree.parameters(given["claim"]), *kinds_in(given["claim"])}
    own = product.name if isinstance(product, tree.Unknown) else "M"
    name = "B" if own == "A" and "B" not in taken else f"B_{own}"
    matrix = short_text(product).removesuffix("@x")
    mapped = composed.At(parts[0], tree.Unknown(name, "matrix", (tree.X,)))
    return (
        f"Write the PSD matrix `{matrix}` as `{name}^T {name}`, and put `{name}@x` for x.",
        mapped,
    )


def _assumed(lemma: Lemma, parts: list[Features], given: dict[str, Expr]) -> tuple[str, Features]:
    (kernel,) = tree.unknowns(given["kernel"])
    return f"`{kernel.name}` is a kernel, so it has a feature map.", composed.Own(kernel.name)


def _combined(lemma: Lemma, parts: list[Features], given: dict[str, Expr]) -> tuple[str, Features]:
    terms = combined_terms(given["of"])
    name = terms[0][1].name
    weighted = tuple((weight, composed.At(composed.Own(name), k.args[0])) for weight, k in terms)
    return f"Combine the features of `{name}` at several points.", composed.Added(weighted)


def _series(lemma: Lemma, parts: list[Features], given: dict[str, Expr]) -> tuple[str, Features]:
    function, variable = short_text(given["profile"]), short_text(given["variable"])
    sentence = f"Expand `{function}` as the sum of `c_m*{variable}^m`; no `c_m` is negative."
    return sentence, composed.Series(parts[0], is_exponential=False)


def _features(lemma: Lemma, parts: list[Features], given: dict[str, Expr]) -> tuple[str, Features]:
    is_scalar = length(given["map"], lemma.domain.dimension) == 1
    sentence = "This has a single feature." if is_scalar else "This is an inner product already."
    return sentence, composed.Formula(given["map"])


_STEPS: dict[str, Step] = {
    "assumed": _assumed,
    "combination": _combined,
    "features": _features,
    "metric": _metric,
    "series": _series,
    "rewrite": lambda _, parts, __: ("", parts[0]),
    "restrict": lambda _, parts, __: ("", parts[0]),
    "constant": lambda _, __, given: (
        "A constant has its square root as its one feature.",
        composed.Formula(_root(given["value"])),
    ),
    "sum": lambda _, parts, __: (
        "For a sum, concatenate the features.",
        composed.Joined(tuple(parts)),
    ),
    "product": lambda _, parts, __: (
        "For a product, take all products of one feature from each factor: the tensor product.",
        composed.Tensor(tuple(parts)),
    ),
    "power": lambda _, parts, given: (
        "For a power, take all products of that many features: the tensor power.",
        composed.Power(parts[0], given["exponent"]),
    ),
    "exp": lambda _, parts, __: (
        "The series of exp is a sum of powers, so concatenate the tensor powers.",
        composed.Series(parts[0], is_exponential=True),
    ),
    "scale": lambda _, parts, given: (
        "For a multiple, scale the features by its square root.",
        composed.Scaled(_root(given["by"]), parts[0]),
    ),
    "conformal": lambda _, parts, given: (
        f"Multiply every feature by `{short_text(given['factor'])}`.",
        composed.Scaled(given["factor"], parts[0]),
    ),
    "normalise": lambda lemma, parts, __: (
        "Divide the features by their length, where that is not 0.",
        composed.Scaled(inverse_root(diagonal(lemma.premises[0].formula)), parts[0]),
    ),
    "map_inputs": lambda _, parts, given: (
        f"Take the features at the point `{short_text(given['map'])}`.",
        composed.At(parts[0], given["map"]),
    ),
}
