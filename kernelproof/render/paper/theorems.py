"""The known results that a proof uses, in the words of the rules themselves."""

import inspect
import re

from kernelproof.logic.rules import RULES
from kernelproof.logic.rules.rule import Rule
from kernelproof.render.paper.prose import prose, slot

# A rule's statement also tells how to call it, which is no part of the theorem.
_ASIDE = re.compile(r"(?:The arguments? (?:is|are)|Examples are|An example|The result is) ")
_CITED = re.compile(r"`(\w+)`")
_CONVENTIONS = "Throughout, "
_NAMED = re.compile(r" \(((?:[A-Z]|turning|mont|desc)[^()={}]*)\)")


def theorem_name(rule: Rule) -> str:
    """What its reason gives in brackets, such as "Schur's product theorem"; or nothing."""
    found = _NAMED.search(rule.because)
    return found[1] if found else ""


class Theorems:
    """Labels each rule when it is first cited."""

    def __init__(self) -> None:
        self._rules: list[Rule] = []

    def cite(self, rule: Rule) -> str:
        if rule not in self._rules:
            self._rules.append(rule)
        return f"(T{self._rules.index(rule) + 1})"

    def listed(self) -> list[str]:
        """The paragraph that states them, if there are any."""
        # Stating one may cite another, which makes the list longer as it is read.
        items = [rf"\item[{self.cite(rule)}] {self._stated(rule)}" for rule in self._rules]
        if not items:
            return []
        lead = f"We use the following known result{'s' * (len(items) > 1)}."
        return ["\n".join([lead, r"\begin{enumerate}", *items, r"\end{enumerate}"])]

    def _stated(self, rule: Rule) -> str:
        module = inspect.getdoc(inspect.getmodule(rule.derive)) or ""
        conventions = module.partition(_CONVENTIONS)[2]
        statement = " ".join(f"{'Here ' * bool(conventions)}{conventions} {rule.statement}".split())
        sentences = re.split(r"(?<=[^.]\.) (?=[A-Z])", statement)
        statement = " ".join(sentence for sentence in sentences if not _ASIDE.match(sentence))
        labels: list[str] = []

        def cited(found: re.Match[str]) -> str:
            if found[1] not in RULES or found[1] in rule.arguments:
                return found[1]
            labels.append(rf"\text{{{self.cite(RULES[found[1]])}}}")
            return slot(len(labels) - 1)

        is_conditional = "same" in rule.premises
        kept = "a kernel if k is one, and CND if k is" if is_conditional else "a kernel"
        words = prose(_CITED.sub(cited, statement).replace("what k is", kept), labels)
        name = theorem_name(rule)
        return f"({prose(name)}) {words}" if name and name not in statement else words
