import os
import subprocess
import sys
from importlib import metadata

import pytest

from kernelproof.kernels import front_door

HEAVY = {"flint", "matplotlib", "networkx", "numba", "numpy", "scipy", "sklearn", "sympy"}


def command(*arguments, before="", **streams):
    program = f"{before}\nfrom kernelproof.cli.main import main; main()"
    return subprocess.run([sys.executable, "-c", program, *arguments], text=True, **streams)


def imported_by(*arguments):
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    ended = command(*arguments, before=report, capture_output=True)
    assert ended.returncode == 0
    return set(ended.stderr.split())


def test_help_imports_nothing_heavy():
    assert not imported_by("--help") & HEAVY


def test_proving_needs_no_plotting_or_fitting(tmp_path):
    loaded = imported_by("verify", "(dot(x,z)+1)^2", "--html", str(tmp_path / "page.html"))
    assert "numpy" in loaded and not loaded & {"matplotlib", "numba", "sklearn"}


def test_the_version_is_that_of_the_package(cli):
    assert cli("--version").out == f"kernelproof {metadata.version('kernelproof')}\n"


@pytest.mark.parametrize(
    ("arguments", "stream"), [(["--version"], "stdout"), (["verify"], "stderr"), (["-x"], "stderr")]
)
def test_a_closed_pipe_does_not_look_like_a_refutation(arguments, stream):
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: writer}
    ended = command(*arguments, **streams)
    os.close(writer)
    assert (ended.returncode, ended.stdout or "", ended.stderr or "") == (141, "", "")


def test_an_unexpected_end_of_file_is_an_internal_error(cli, monkeypatch):
    def fail(*_, **__):
        raise EOFError("ran dry")

    monkeypatch.setattr(front_door, "verify", fail)
    outcome = cli("verify", "x*z")
    assert outcome.code == 70 and "ran dry" in outcome.err
