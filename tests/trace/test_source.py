"""Functions whose source is hard to find, missing, or no longer what Python runs."""

import importlib.util
import linecache
import math
import subprocess
import sys

import numpy as np
import pytest

import kernelproof as kp
from kernelproof.formula.domain import parse_domain
from kernelproof.formula.printing import to_text
from kernelproof.kernels.functions import read_function
from kernelproof.trace.code.source import definition_of
from kernelproof.trace.refusal import Untraceable

LOOP = "def k(x, z):\n    return sum(a * b for a, b in zip(x, z) if a * b > 0)\n"


def text_of(function, domain="R^n"):
    return to_text(read_function(function, parse_domain(domain)).claim.formula)


def typed(text):
    """As at a prompt, which keeps no source."""
    names = {"np": np, "math": math, "calls": 0}
    exec(text, names)  # noqa: S102
    assert definition_of(names["k"]) is None
    return names["k"]


@pytest.mark.parametrize(
    ("body", "domain", "text"),
    [
        ("return np.exp(-((x - z) ** 2).sum(keepdims=True))", "R^n", "exp(-sum((x - z)^2))"),
        ("return sum(a * b for a, b in zip(x, z))", "R^2", "x[0]*z[0] + x[1]*z[1]"),
        ("return x if x < z else z", "R", "where(x < z, x, z)"),
        ("far = x > 1e3\n return 5.0 if far is True else x", "R", "where(x > 1000, 5, x)"),
        ("try: return z / x\n except ZeroDivisionError: return 1", "R", "where(x == 0, 1, z/x)"),
        ("with np.errstate(all='ignore'): return z / x", "R", "z/x"),
    ],
)
def test_a_function_without_source_is_traced(body, domain, text):
    assert text_of(typed(f"def k(x, z):\n {body}"), domain) == text


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("global calls\n calls += 1\n return x @ z", "keeps state"),
        ("try: return np.median(x) * 1e-20 + x @ z\n except: return x @ z", r"median.*line 1"),
        ("return sum(1.0 for a, b in zip(x, z) if a == b)", "too many paths"),
    ],
)
def test_what_cannot_be_followed_without_source_is_refused(body, cause):
    with pytest.raises(Untraceable, match=cause):
        text_of(typed(f"def k(x, z):\n {body}"), "R^12")


def test_a_bare_except_does_not_swallow_a_branch():
    function = typed("def k(x, z):\n try: return 2 if x > z else 1\n except: return 1")
    assert text_of(function, "R") == "where(x > z, 2, 1)"


def test_lambdas_on_one_line_are_told_apart():
    first, second, make = lambda x, z: x * z, lambda x, z: x + z, lambda c: lambda x, z: c * x
    functions = first, second, make(2)
    assert all(map(definition_of, functions))
    assert [text_of(function, "R") for function in functions] == ["x*z", "x + z", "2*x"]


def test_a_file_that_changed_after_it_was_imported_is_not_believed(tmp_path):
    path = tmp_path / "edited.py"
    path.write_text("def k(x, z):\n    return x * z - 1e-30\n")
    spec = importlib.util.spec_from_file_location("edited", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    path.write_text("def k(x, z):\n    return x * z + 1e-30\n")
    assert text_of(module.k, "R") == "x*z - 1e-30"


def test_the_source_of_a_notebook_cell_is_read(monkeypatch):
    cell = "import numpy as np\ndef k(x, z):\n    return np.exp(sum(a for a in x))\n"
    monkeypatch.setitem(linecache.cache, "<cell>", (1, None, cell.splitlines(True), "<cell>"))
    names = {"np": np}
    alone = "\n" + cell.partition("\n")[2]  # a notebook compiles one statement at a time
    exec(compile(alone, "<cell>", "exec"), names)  # noqa: S102
    assert text_of(names["k"]) == "exp(sum(x))"


def test_the_source_of_a_command_line_is_read():
    code = f"import kernelproof as kp\n{LOOP}print(kp.verify(k, '(0,inf)^n').status)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "proved"


def test_syntax_that_is_not_modelled_runs_as_compiled():
    def function(x, z):
        def products():
            yield from x * z

        return sum(products())

    assert kp.verify(function, "R^2").status == "proved"
