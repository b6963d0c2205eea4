"""Whatever the input, only our own errors come out, and nothing false is accepted."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

import kernelproof as kp
from kernelproof.formula.claim import read_claim
from kernelproof.formula.functions import FUNCTIONS
from kernelproof.formula.printing import compact_text
from kernelproof.logic.rules import RULES

pytestmark = pytest.mark.filterwarnings("ignore::kernelproof.KernelproofWarning")

NAMES = [*FUNCTIONS, "sum", "prod", "dot", "norm", "where", "np.exp", "power"]
PIECES = [
    *"xzyante0129+-*/^@.,:;'|<>=_()[]{}‖√²⁻₁γ∞· ",
    *(f"{name}(" for name in NAMES),
    *["||", "==", "<=", "^T", "inf", "x1", "1e2000", "0.5", "[[1,2],[2,1]]", ".dot(", "k(x,z)="],
]
LEAVES = ["x", "z", "x", "t", "a", "n", "0", "1", "2", "1/2", "pi", "1e2000", "x[0]", "[1,2]"]
FORMS = [
    *(f"({{}} {operator} {{}})" for operator in "+-*/^@"),
    *(f"{name}({{}})" for name in NAMES if name.isalpha()),
    *(f"{name}({{}}, {{}})" for name in ("min", "dot", "norm", "besselk", "binomial", "gcd")),
    *["-{}", "|{}|", "||{}||", "[{}, {}]", "{}[0:2]", "{}[1:]", "[[{},1],[1,2]]@{}"],
    "where({} < {}, {}, 0)",
]
DOMAINS = ["R", "R^2", "R^n", "[0,1]", "(0,inf)^n", "N", "sphere^3", "simplex^n", "{0,1}^2"]
SAMPLES = [
    json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob("format-1/*.json"))
]


def soup(pieces):
    return st.lists(st.sampled_from(pieces), max_size=12).map("".join)


terms = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner, inner),
    max_leaves=8,
)
texts = terms | soup(PIECES) | st.text(max_size=8)
domains = st.sampled_from(DOMAINS) | soup([*"RNZn^[](),01-/e²∞", "inf", "sphere", "pi"])
conditions = st.builds("{} {} {}".format, terms, st.sampled_from([">", "=", "in"]), terms | domains)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts | domains,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=5 * settings().max_examples)
@given(texts, st.none() | domains, st.lists(conditions | texts, max_size=1))
def test_a_claim_is_refused_or_reads_back_from_its_own_text(formula, domain, assume):
    try:
        claim = read_claim(formula, domain, assume)
    except kp.InputError as error:
        assert str(error)
    else:
        again = compact_text(claim.formula), str(claim.domain), claim.assumptions.texts
        assert read_claim(*again) == claim


@given(terms, st.sampled_from(DOMAINS))
def test_any_formula_gets_a_verdict_whose_evidence_holds(formula, domain):
    try:
        verdict = kp.verify(formula, domain, timeout=0.05)
    except kp.InputError:
        return
    assert str(verdict).startswith(verdict.status.upper())
    if verdict.status != "unknown":
        assert kp.check(verdict.to_dict()).status == verdict.status


def places(data):
    """Each container in a JSON value, with each of its keys."""
    keys = data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    for key in keys:
        yield data, key
        yield from places(data[key])


@settings(max_examples=3 * settings().max_examples)
@given(st.sampled_from(SAMPLES), st.integers(0, 10**4), values, st.booleans())
def test_a_damaged_result_is_checked_or_rejected(sample, place, value, remove):
    saved = json.loads(json.dumps(sample))
    found = list(places(saved))
    container, key = found[place % len(found)]
    if remove:
        del container[key]
    else:
        container[key] = value
    with suppress(kp.KernelproofError):
        assert kp.check(json.dumps(saved), timeout=1).status == saved["verdict"]


@st.composite
def proofs(draw):
    """A rule with arbitrary arguments, after the simplest premises that it can take."""
    domain, rule = draw(st.sampled_from(DOMAINS)), RULES[draw(st.sampled_from(sorted(RULES)))]
    kinds = [kind for kind in rule.premises if kind != "..."]
    starts = [("squared_distance" if kind == "cnd" else "features", {"map": "x"}) for kind in kinds]
    arguments = {name: "t" if name == "variable" else draw(terms) for name in rule.arguments}
    steps = [
        {"rule": name, "domain": domain, "premises": [], "arguments": given}
        for name, given in [*starts, (rule.name, arguments)]
    ]
    steps[-1]["premises"] = list(range(1, len(steps)))
    evidence = {"domain": domain, "assume": [], "steps": steps}
    return {"format": 1, "verdict": "proved", "domain": domain, "proof": evidence}


@settings(max_examples=3 * settings().max_examples)
@given(proofs())
def test_no_arbitrary_step_proves_a_false_claim(saved):
    with pytest.raises(kp.EvidenceError):
        kp.check({**saved, "formula": "dot(x,z) - 1e9"}, timeout=1)
