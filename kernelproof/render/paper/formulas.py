"""Formulas that fit a page, and names for functions that clash with none of the user's."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, count

from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.domain import BOX, Domain
from kernelproof.formula.tree import Expr
from kernelproof.render.latex import name_latex, to_latex, typeset_length
from kernelproof.render.sets import set_latex

_INLINE, _LINE = 34, 60  # characters
_LEAST_NAMED = 8  # characters of a part that is worth a name
_MOST_NAMED = 40


class Names:
    """Hands out k_1, k_2, ..., with another letter where the claim has a k of its own."""

    def __init__(self, claim: Claim) -> None:
        own = (*claim.parameters, *claim.unknowns, *tree.opaque_functions(claim.formula))
        taken = {re.split("[_0-9]", name)[0] for name in own}

        def free(*letters: str) -> str:
            return name_latex(next((each for each in letters if each not in taken), letters[-1]))

        self.kernel = free("k", "K", "kappa", "Lambda")
        self.distance = free("psi", "Psi", "chi", "Xi")
        self._part = free("u", "v", "U", "Omega")
        by_property = {"cnd": self.distance, "variogram": free("gamma", "psi", "Psi", "Xi")}
        self.whole = by_property.get(claim.property, self.kernel)
        self._counts: Counter[str] = Counter()

    def fresh(self, letter: str) -> str:
        self._counts[letter] += 1
        return f"{letter}_{{{self._counts[letter]}}}"

    def equation(self, left: str, sides: Sequence[Expr], mark: str = "") -> str:
        """left = sides[0] = ..., inline or displayed, and then the punctuation `mark`."""
        written = list(dict.fromkeys(map(to_latex, sides)))
        whole = " = ".join([left, *written])
        if width(whole) <= _INLINE and r"\begin" not in whole:
            return f"${whole}${mark}"
        if width(whole) <= _LINE:
            return f"\n\\[ {whole}{mark} \\]\n"
        parts: dict[Expr, str] = {}
        rows = []
        for place, side in enumerate(dict.fromkeys(sides)):
            rows.append(f"{left * (not place)} &= {self._lines(side, parts)}")
        for place in count():
            if place == len(parts):
                break
            part, name = list(parts.items())[place]
            rows[-1] += ","
            lead = r"\text{where } " * (not place)
            rows.append(f"{lead}{name} &= {self._lines(part, parts)}")
        body = " \\\\\n".join(rows)
        return f"\n\\begin{{align*}}\n{body}{mark}\n\\end{{align*}}\n"

    def _lines(self, expr: Expr, parts: dict[Expr, str]) -> str:
        """Term by term. Parts of a term that is too wide get names, which `parts` collects."""
        lines = [""]
        for place, term in enumerate(tree.operands(expr, "+")):
            piece = to_latex(self._narrowed(term, parts))
            piece = piece if not place or piece[0] == "-" else f"+ {piece}"
            if lines[-1] and width(lines[-1] + piece) > _LINE:
                lines.append("")
            lines[-1] += f" {piece}"
        return " \\\\\n&\\quad {}".join(lines).strip()

    def _narrowed(self, term: Expr, parts: dict[Expr, str]) -> Expr:
        """Parts that are repeated get a name first, and then the widest."""
        while _width(term) > _LINE and len(parts) < _MOST_NAMED:
            uses, most = Counter(_parts(term)), 0.8 * _width(term)
            worth = {p: uses[p] ** 2 * w for p in uses if _LEAST_NAMED <= (w := _width(p)) < most}
            if not worth:
                break
            best = max(worth, key=worth.__getitem__)
            if best not in parts:
                parts[best] = self.fresh(self._part)
            term = _abbreviated(term, best, tree.Input(parts[best]))
        return term


def _inside(expr: Expr) -> Sequence[Expr]:
    """A name inside a sum would lose its index, and one for a row would hide a matrix."""
    return () if isinstance(expr, tree.Reduce | tree.MatVec) else expr.children


def _parts(expr: Expr) -> Iterator[Expr]:
    """Each as often as it occurs."""
    for child in _inside(expr):
        yield child
        yield from _parts(child)


def _abbreviated(expr: Expr, part: Expr, name: Expr) -> Expr:
    if expr == part or not _inside(expr):
        return name if expr == part else expr
    return expr.with_children([_abbreviated(child, part, name) for child in expr.children])


def width(latex: str) -> int:
    """In characters. Of what stands above one another, only the widest counts."""
    for found in re.finditer(r"\\begin\{cases\}((?:(?!\\begin).)*?)\\end\{cases\}", latex):
        columns = zip(*(row.split("&") for row in found[1].split(r"\\")), strict=False)
        widest = "".join(max(column, key=width) for column in columns)
        return width(latex.replace(found[0], f"(({widest}))"))
    before, fraction, rest = latex.partition(r"\frac")
    if not fraction:
        return typeset_length(latex)
    top, rest = _group(rest)
    bottom, rest = _group(rest)
    return typeset_length(before) + 1 + max(width(top), width(bottom)) + width(rest)


def _group(latex: str) -> tuple[str, str]:
    """What the braces at the start hold, and what follows them."""
    depths = accumulate((character == "{") - (character == "}") for character in latex)
    end = next(place for place, depth in enumerate(depths) if not depth)
    return latex[1:end], latex[end + 1 :]


def _width(expr: Expr) -> int:
    return width(to_latex(expr))


def inline(expr: Expr) -> str:
    """Math-mode source with brackets of a fixed size, inside which a line may break."""
    source = to_latex(expr)
    if r"\begin" in source:
        return source
    return re.sub(r"\\(?:left|right)(?![a-z])", "", source)


def domain_words(domain: Domain) -> str:
    """Text, with its formulas between dollar signs."""
    others = domain.least_dimension - 1 if len(domain.factors) > 1 else 0
    phrases = []
    for factor in domain.factors:
        box = factor if factor.shape == BOX else Domain(dimension=factor.dimension)
        latex = set_latex(str(box))
        if others and not factor.dimension:
            latex = f"{latex.removesuffix('}')}-{others}}}"
        phrase = f"{factor.shape.phrase} ${latex}$".strip()
        phrases.append(f"({phrase})" if others and factor.shape != BOX else phrase)
    return r" $\times$ ".join(phrases).replace(r"$ $\times$ $", r" \times ")
