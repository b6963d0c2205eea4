"""Mutate valid formulas, and look for one that is both proved and refuted.

    .venv/bin/python scripts/mutate.py --count 20000 --jobs 2
    .venv/bin/python scripts/mutate.py --each-rule 30 --jobs 2

A mutant that is refuted at once goes to the prover with its pruning switched off, so that only the
rules' side conditions stand in its way. One that is proved goes to the falsifier's dear stages.
"""

import argparse
import random
import sys
from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from joblib import Parallel, delayed

from kernelproof.budget import now
from kernelproof.errors import InputError
from kernelproof.falsify.unknowns import falsifier_for
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim, read_claim
from kernelproof.formula.parser import parse_term
from kernelproof.formula.printing import compact_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.proof import replay
from kernelproof.logic.rules import RULES
from kernelproof.prove.search import search_proof

TESTS = Path(__file__).parents[1] / "tests"
PROVER_EFFORT = 0.06  # enough for most proofs; it is failing that takes long
FACTORS = [Fraction(text) for text in ("1/2", "9/10", "101/100", "11/10", "3/2", "2", "-1", "0")]
RELATIVES = [
    ("min", "max"),
    ("sin", "cos", "sinh", "cosh", "sinc"),
    ("tan", "tanh", "atan", "asin", "acos", "erf"),
    ("exp", "log", "sqrt", "abs"),
    ("gcd", "lcm"),
    ("+", "*"),
]
BASES = ["R", "[0,inf)", "(0,inf)", "[0,1]", "[-1,1]", "(-1,1)", "[0,2]", "N", "Z", "{0,1}"]
SHAPES = ["nonzero", "sphere", "ball", "simplex"]


@dataclass(frozen=True)
class Case:
    formula: str
    domain: str
    assume: tuple[str, ...]
    property: str = "psd"

    def claim(self) -> Claim:
        return read_claim(self.formula, self.domain, self.assume, self.property)


def _rows(file: str, separator: str) -> list[list[str]]:
    lines = (TESTS / file).read_text(encoding="utf-8").splitlines()
    return [[cell.strip() for cell in line.split(separator)] for line in lines if line[0] != "#"]


def valid_cases(file: str = "prove/valid.txt") -> list[Case]:
    return [Case(formula, domain, tuple(rest)) for formula, domain, *rest in _rows(file, " | ")]


def other_cases() -> list[Case]:
    """For the rules that `valid_cases` leaves out: of other properties, and of unknown kernels."""
    cases = valid_cases("prove/seldom.txt")
    for name, status, formula, domain, *assume in _rows("verdicts/properties.txt", ";"):
        if status == "proved":
            cases.append(Case(formula, domain, tuple(assume), name))
    for line, assume, domain in (
        [*row, "", ""][:3] for row in _rows("verdicts/exercises.txt", "|")
    ):
        if line[0] == "+":
            cases.append(Case(line[2:], domain or "R^n", tuple(filter(None, assume.split("; ")))))
    return cases


def rules_in(case: Case) -> set[str]:
    proof = search_proof(case.claim()).proof
    return {step.rule for step in proof.steps} if proof else set()


def mutant(case: Case, rng: random.Random) -> Case:
    """A different, well-formed claim, one or two edits away."""
    while True:
        changed = case
        try:
            for _ in range(rng.choice([1, 1, 2])):
                edit = rng.choice([_edit_formula] * 3 + [_edit_domain, _edit_assumption])
                changed = edit(changed, rng)
            if changed.claim() != case.claim():
                return changed
        except InputError:
            continue


def mutated_tree(formula: Expr, rng: random.Random) -> Expr:
    node = rng.choice(list(tree.walk(formula)))
    options = [tree.negate(node), tree.add(node, tree.number(rng.choice(FACTORS)))]
    match node:
        case tree.Number(value):
            options = [tree.number(value * factor) for factor in FACTORS] + options[1:]
        case tree.Call("neg", (inner,)):
            options = [inner]
        case tree.Call(name, args):
            others = next((group for group in RELATIVES if name in group), ())
            options += [tree.call(other, *args) for other in others]
            options += [tree.divide(tree.ONE, node), tree.call("sqrt", node)]
        case tree.Reduce("norm", (vector, *_)):
            options += [tree.Reduce("norm", (vector, tree.number(p))) for p in (1, 3)]
            options += [tree.power(node, tree.TWO)]
    return tree.substitute(formula, {node: rng.choice(options)})


def _edit_formula(case: Case, rng: random.Random) -> Case:
    try:
        formula = parse_term(case.formula)
    except InputError:  # a matrix is known from the assumptions only
        formula = case.claim().formula
    return replace(case, formula=compact_text(mutated_tree(formula, rng)))


def _edit_domain(case: Case, rng: random.Random) -> Case:
    base, _, dimension = case.domain.partition("^")
    if dimension and rng.random() < 0.5:
        return replace(case, domain=f"{base}^{rng.choice('2345n')}")
    return replace(case, domain=f"{rng.choice(BASES + SHAPES * bool(dimension))}^{dimension or 1}")


def _edit_assumption(case: Case, rng: random.Random) -> Case:
    if not case.assume:
        return _edit_formula(case, rng)
    chosen = rng.choice(case.assume)
    old, new = rng.choice([("0", "-1"), ("> ", ">= "), ("< ", "<= "), ("1", "1.5"), ("2", "2.5")])
    edited = [chosen.replace(old, new)] if old in chosen else []
    return replace(case, assume=(*(text for text in case.assume if text != chosen), *edited))


def outcome(case: Case, seconds: float) -> str:
    """One of proved, refuted, open and BOTH. An undefined formula counts as refuted."""
    claim = case.claim()
    falsifier = falsifier_for(claim)
    refuted = bool(falsifier.quick() or falsifier.undefined)
    proof = search_proof(claim, effort=PROVER_EFFORT, prune=not refuted).proof
    if proof is None:
        return "refuted" if refuted else "open"
    replay(proof)
    falsifier = falsifier_for(claim, 1, now() + seconds)
    return "BOTH" if refuted or falsifier.thorough() or falsifier.undefined else "proved"


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--each-rule", type=int, help="instead, so many from each rule's proofs")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=0.2, help="against each proved mutant")
    args = parser.parse_args()
    rng, mutants = random.Random(args.seed), dict[Case, None]()
    if args.each_rule:
        cases = valid_cases() + other_cases()
        used = Parallel(args.jobs)(map(delayed(rules_in), cases))
        for rule in RULES:
            users = [case for case, rules in zip(cases, used, strict=True) if rule in rules]
            if not users:
                print("no proof uses", rule, flush=True)
            for _ in range(args.each_rule if users else 0):
                mutants[mutant(rng.choice(users), rng)] = None
    else:
        cases = valid_cases()
        while len(mutants) < args.count:
            mutants[mutant(rng.choice(cases), rng)] = None
    tasks = (delayed(outcome)(case, args.seconds) for case in mutants)
    counts: Counter[str] = Counter()
    for case, result in zip(
        mutants, Parallel(args.jobs, return_as="generator")(tasks), strict=True
    ):
        counts[result] += 1
        if result == "BOTH":
            print("proved and refuted:", case, flush=True)
    print(
        f"{len(mutants)} mutants: {counts['proved']} proved, {counts['refuted']} refuted, "
        f"{counts['open']} open, {counts['BOTH']} both"
    )
    return int(counts["BOTH"] > 0)


if __name__ == "__main__":
    sys.exit(main())
