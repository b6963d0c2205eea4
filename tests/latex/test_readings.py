import re
from fractions import Fraction
from pathlib import Path
from random import Random

import pytest

from kernelproof.formula import reals, tree
from kernelproof.formula.exact import evaluate_exact
from kernelproof.formula.parser import parse_term
from kernelproof.kernels.front_door import subject_of
from kernelproof.kernels.subject import Request

LINES = Path(__file__).with_name("readings.txt").read_text(encoding="utf-8").splitlines()
LINE = re.compile(r"(.*) ==> (.*?)(?: on (.*?))?(?: given (.*))?")
CASES = [LINE.fullmatch(line).groups() for line in LINES if line and not line.startswith("#")]


def as_written(text, domain=None, assume=()):
    return subject_of(text).parse(Request(domain, assume or ())).claim


def value(formula, x, z, params):
    try:
        with reals.precision(100):
            return float(reals.bounds(evaluate_exact(formula, x, z, params))[0])
    except (reals.Undefined, reals.Undecided):
        return None


def compared(got, wanted, domain):
    """How many random pairs give both formulas a value. The values must agree."""
    random, count = Random(0), 0
    assert set(tree.parameters(got)) == set(tree.parameters(wanted))
    for turn in range(12):
        scale = 1 if domain.integer else random.choice([20, 20, 5])
        low = -9 if turn % 2 and domain.coordinates.low < 0 else 1
        size = domain.dimension or 3
        x, z = ([Fraction(random.randint(low, 9), scale) for _ in range(size)] for _ in "xz")
        if domain.coordinates.high == 1:
            x, z = ([t / 2 for t in point] for point in (x, z))
        z = x if turn == 0 else z
        params = {name: Fraction(random.randint(2, 9), 4) for name in tree.parameters(wanted)}
        first, second = value(got, x, z, params), value(wanted, x, z, params)
        if first is not None and second is not None:
            assert first == pytest.approx(second, rel=1e-12, abs=1e-20)
            count += 1
    return count


@pytest.mark.parametrize(("text", "plain", "domain", "assume"), CASES)
def test_pasted_latex_is_read_as_its_writer_meant(text, plain, domain, assume):
    claim = as_written(text, domain, assume)
    if "r" not in claim.parameters:
        plain = re.sub(r"\br\b", "norm(x-z)", plain)
    assert compared(claim.formula, parse_term(plain), claim.domain) >= 3
