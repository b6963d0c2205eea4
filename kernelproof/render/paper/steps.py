"""A proof in sentences. Respellings and arithmetic join the step that uses them."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.proof import Proof, replay
from kernelproof.logic.rules import RULES
from kernelproof.logic.rules.rule import at_z
from kernelproof.render.paper.formulas import Names, domain_words, inline
from kernelproof.render.paper.prose import prose, slot
from kernelproof.render.paper.theorems import Theorems
from kernelproof.render.proof import PREDICATES, filled_reason
from kernelproof.render.tidy import tidied

# A rule that is in none of these tables gets a sentence of its own, and its theorem is quoted.
_RESPELLINGS = ("rewrite", "rewrite_part", "restrict")
_ARITHMETIC: Mapping[str, tuple[Callable[..., Expr], str]] = {
    "constant": (lambda value: value, "a nonnegative constant is a kernel"),
    "offset": (lambda value: value, "a constant is CND"),
    "sum": (tree.add, "a sum of KINDs is one too"),
    "scale": (lambda k, by: tree.multiply(by, k), "a nonnegative multiple of a KIND is one too"),
    "negated": (tree.negate, "minus a kernel is CND"),
    "product": (tree.multiply, "products of kernels are kernels (Schur's product theorem)"),
    "exp": (lambda k: tree.call("exp", k), "the exponential of a kernel is a kernel"),
    "conformal": (
        lambda k, factor: tree.multiply(factor, k, at_z(factor)),
        "a kernel times g(x)*g(z) is a kernel for any function g",
    ),
    "power": (
        lambda k, exponent: tree.power(k, exponent),
        "whole powers of kernels are kernels (Schur's product theorem)",
    ),
}
_SELF_EVIDENT = ("features", "separable", "squared_distance", "assumed", "variogram", "cosine")
_LOOK_ALIKES = (
    (r"^f\(\{variable\}\) = \{profile\} of \{0\}", "f({0}), for f({variable}) = {profile} and {0}"),
    (r"^exp of minus \{0\}", "exp(-{0}), for {0}"),
    (r"^exp of \{0\}", "exp({0}), for {0}"),
)
_CLAUSE = re.compile(r"its |by |[^,;:]*\b(?:is|are|has|gives|lies)\b")
_OPENINGS = ("The function", "Next,", "Further,")
_PER_PARAGRAPH = 4  # sentences


class Narration:
    """`usual` is the domain that goes without saying."""

    def __init__(self, proof: Proof, names: Names, theorems: Theorems, usual: Domain) -> None:
        self.proof, self.names, self.theorems, self.usual = proof, names, theorems, usual
        self.lemmas = replay(proof)
        self.uses = Counter(premise for lemma in self.lemmas for premise in lemma.premises)
        self.named: dict[Lemma, str] = {}
        self.sentences: list[str] = []

    def paragraphs(self) -> list[str]:
        last = self.lemmas[len(self.proof.steps) - 1]
        if last.rule == "variogram":
            self._tell(last.premises[0], self.names.whole)
            self.sentences.append(f"As ${self.names.whole}(x,x) = 0$, it is a variogram.")
        else:
            self._tell(last, self.names.whole)
        starts = range(0, len(self.sentences), _PER_PARAGRAPH)
        return [" ".join(self.sentences[start : start + _PER_PARAGRAPH]) for start in starts]

    def _name(self, lemma: Lemma) -> str:
        if lemma not in self.named:
            self._tell(lemma)
        return self.named[lemma]

    def _core(self, lemma: Lemma) -> Lemma:
        """The step that a lemma only restates."""
        while lemma.rule in _RESPELLINGS and self.uses[lemma.premises[0]] == 1:
            lemma = lemma.premises[0]
        return lemma

    def _tell(self, lemma: Lemma, whole: str = "") -> None:
        """Add the sentence on a lemma, after those on all that it needs."""
        core = self._core(lemma)
        own = [] if whole else [tidied(lemma.formula)]
        is_routine = core.rule in (*_ARITHMETIC, *_RESPELLINGS)
        cited = () if is_routine else core.premises
        known = list(map(self._name, cited))
        if is_routine:
            reasons: dict[str, None] = {}
            sides = [self._combined(core, reasons), *own]
            reason = f", since {prose(_listed(list(reasons), ', and '))}" if reasons else ""
        else:
            pairs = () if RULES[core.rule].moves else zip(cited, known, strict=True)
            short = {p.formula: tree.Input(name) for p, name in pairs if p.formula.size > 1}
            sides = [tidied(tree.substitute(core.formula, {**short})), *own]
            reason = f": {self._reason(core, known)}"
        letter = self.names.distance if lemma.fact.kind == "cnd" else self.names.kernel
        name = self.named[lemma] = whole or self.names.fresh(letter)
        opening = _OPENINGS[bool(self.sentences) and 1 + len(self.sentences) % 2]
        if core.premises and self.sentences:
            opening = "Then"
        equation = self.names.equation(f"{name}(x,z)", sides, "," * bool(whole))
        if whole:
            opening = "Now we can write" if self.sentences else "We can write"
            equation += " which"
        places = [domain_words(domain) for domain in dict.fromkeys([core.domain, lemma.domain])]
        where = "" if core.domain == self.usual else f" on {', and so on '.join(places)}"
        self.sentences.append(f"{opening} {equation} {PREDICATES[lemma.fact.kind]}{where}{reason}.")

    def _combined(self, lemma: Lemma, reasons: dict[str, None]) -> Expr:
        """An arithmetic step in the names of its parts. `reasons` collects what that rests on."""
        parts = []
        for premise in lemma.premises:
            core = self._core(premise)
            if core.rule in _ARITHMETIC and (self.uses[premise] == 1 or not core.premises):
                parts.append(self._combined(core, reasons))
            else:
                parts.append(tree.Input(self._name(premise)))
        if lemma.rule in _RESPELLINGS:
            return parts[0]
        build, reason = _ARITHMETIC[lemma.rule]
        reasons[
            reason.replace("KIND", "kernel" if lemma.fact.kind == "psd" else "CND function")
        ] = None
        return build(*parts, **{name: tidied(value) for name, value in lemma.arguments})

    def _reason(self, lemma: Lemma, cited: Sequence[str]) -> str:
        rule, arguments = RULES[lemma.rule], {k: tidied(v) for k, v in lemma.arguments}
        because = rule.because
        is_clause = _CLAUSE.match(because)
        for pattern, plainer in _LOOK_ALIKES:
            # The premise is named again only if a clause goes on to describe it.
            short = re.sub(r"(?:, for| and) \{0\}$", "", plainer)
            because = re.sub(rf"{pattern}(?=, wh)", plainer, because)
            because = re.sub(pattern, short, because)
        formulas = [*cited, *map(inline, arguments.values())]
        slots = {name: slot(len(cited) + place) for place, name in enumerate(arguments)}
        if any(re.search(r"\bf\(", formula) for formula in formulas):
            because = re.sub(r"\bf\b", "F", because)  # the claim has an f of its own
        phrase = filled_reason(because, list(map(slot, range(len(cited)))), slots)
        words = prose(phrase if is_clause else f"it is {phrase}", formulas)
        rest = [
            f"{name.replace('_', ' ')} ${self._argument(name, arguments)}$"
            for name in rule.arguments
            if f"{{{name}}}" not in because and name not in ("variable", "to")
        ]
        given = f" with the {_listed(rest)}" if rest else ""
        if lemma.rule in _SELF_EVIDENT:
            return f"{words}, {given.strip()}" if given and "f(x)" in rule.because else words
        return f"{words}, by {self.theorems.cite(rule)}{given}"

    def _argument(self, name: str, arguments: Mapping[str, Expr]) -> str:
        value, variable = arguments[name], arguments.get("variable")
        if variable and variable in tree.walk(value):
            return rf"{inline(variable)} \mapsto {inline(value)}"
        return rf"x \mapsto {inline(value)}" if value.inputs == {"x"} else inline(value)


def _listed(items: Sequence[str], last: str = " and ") -> str:
    return last.join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
