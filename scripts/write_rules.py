"""Write docs/rules.md from the rules themselves. A test fails if the page is out of date."""

import inspect
import re
from pathlib import Path

from kernelproof.files.atomic import write_atomically
from kernelproof.logic.rules import FAMILIES
from kernelproof.logic.rules.rule import Rule

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "rules.md"
TRUSTED = ("formula", "logic")
KINDS = {
    "psd": "kernel",
    "cnd": "CND",
    "strict": "strict",
    "variogram": "variogram",
    "same": "kernel or CND",
    "...": "more of them",
}
INTRODUCTION = """\
# Proof rules

<!-- Written by scripts/write_rules.py from the code. Edit the docstrings, then run it. -->

A proof is made of these rules and nothing else. Each conclusion says that a formula is defined and
symmetric on a domain, and is one of these kinds:

- a **kernel**: the sum of `a_i a_j k(x_i, x_j)` is never negative;
- **CND** (conditionally negative definite): that sum is never positive if the `a_i` add up to 0;
- **strict**: that sum is positive if the points are distinct and the `a_i` are not all 0;
- a **variogram**: CND, and 0 where x = z.

`rewrite` and `restrict` keep every kind.

Every function that a rule takes as an argument must be shown to be defined on the whole domain.
[What a verdict guarantees](verdicts.md) describes how side conditions are decided.
"""


def page() -> str:
    parts = [INTRODUCTION]
    for family in FAMILIES:
        title = family.__name__.rpartition(".")[2].capitalize()
        parts.append(f"## {title}\n\n{_escaped(inspect.getdoc(family) or '')}\n")
        parts += [_section(rule) for rule in vars(family).values() if type(rule) is Rule]
    files = [
        path for name in TRUSTED for path in sorted((ROOT / "kernelproof" / name).rglob("*.py"))
    ]
    rows = [f"| `{path.relative_to(ROOT).as_posix()}` | {_summary(path)} |" for path in files]
    header = "## Trusted code\n\nA verdict rests on these files.\n\n| File | Its job |\n|---|---|"
    return "\n".join([*parts, header, *rows, ""])


def _section(rule: Rule) -> str:
    facts = {
        "Premises": ", ".join(KINDS[kind] for kind in rule.premises),
        "Arguments": ", ".join(f"`{name}`" for name in rule.arguments),
        "Concludes": "the same kind" if rule.concludes == "same" else KINDS[rule.concludes],
    }
    summary = " ".join(f"{label}: {text}." for label, text in facts.items() if text)
    return f"### `{rule.name}`\n\n{_escaped(rule.statement)}\n\n{summary}\n"


def _summary(path: Path) -> str:
    return _escaped(path.read_text(encoding="utf-8").splitlines()[0].strip('"'))


def _escaped(text: str) -> str:
    return re.sub(r"([*|<])", r"\\\1", text)


if __name__ == "__main__":
    write_atomically(PAGE, page())
