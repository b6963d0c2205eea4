"""What import-linter's contracts cannot say about the shape of the package."""

import ast
import graphlib
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from kernelproof import display

TESTS = Path(__file__).parent
ROOT = TESTS.parent
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.glob("kernelproof/**/*.py")
}


def imported_by(name):
    """Inside functions and for type checkers too."""
    path = MODULES[name]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{name} has a relative import"
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in MODULES else node.module


def test_no_modules_import_each_other_in_a_circle():
    graph = {name: set(imported_by(name)) & MODULES.keys() for name in MODULES}
    assert "kernelproof.verdicts.nearby" in graph["kernelproof.verdicts.verdict"]  # a lazy one
    graphlib.TopologicalSorter(graph).prepare()


@pytest.mark.parametrize("top", ["kernelproof", "tests", "scripts"])
def test_no_folder_has_more_than_25_modules(top):
    sizes = Counter(path.parent for path in ROOT.glob(f"{top}/**/*.py") if path.stem != "__init__")
    assert sizes
    assert [folder for folder, size in sizes.items() if size > 25] == []


def test_checking_loads_no_search_and_no_tracer():
    files = [*TESTS.glob("verdicts/format-1/*.json"), *TESTS.glob("tables/*-format-1.json")]
    program = (
        "import sys, kernelproof as kp\n"
        "print(*{kp.check(path).status for path in sys.argv[1:] if str(kp.check(path))})\n"
        "print(*sys.modules)"
    )
    command = [sys.executable, "-c", program, *files]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    statuses, loaded = (set(line.split()) for line in done.stdout.splitlines())
    assert statuses >= {"proved", "refuted", "not_psd"}
    ours = {name.split(".")[1] for name in loaded if name.startswith("kernelproof.")}
    assert ours == {"budget", "display", "errors", "formula", "logic", "render", "verdicts"}
    assert not loaded & {"sympy", "sklearn", "numba", "matplotlib"}


def test_every_display_that_is_asked_for_is_registered():
    asked = {
        node.args[0].value
        for path in MODULES.values()
        if "display import shown" in (text := path.read_text(encoding="utf-8"))
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "shown"
    }
    assert asked == display._DISPLAYS.keys()
    assert all(callable(display.resolve_name(name)) for name in display._DISPLAYS.values())
