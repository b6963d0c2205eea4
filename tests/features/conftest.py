import runpy

import pytest


@pytest.fixture
def run_source(tmp_path):
    """The NumPy function that a map writes."""

    def load(phi):
        (tmp_path / "phi.py").write_text(phi.derivation("python"))
        return runpy.run_path(str(tmp_path / "phi.py"))["features"]

    return load
