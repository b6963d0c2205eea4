import json
import os
from contextlib import nullcontext
from dataclasses import dataclass
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

# Timeouts count processor time, in subprocesses too, so that a busy machine decides no test.
# kernelproof reads this as it is imported.
os.environ["KERNELPROOF_CLOCK"] = "cpu"
# No test depends on what is in Numba's cache. Those of the stand-ins ask for them.
os.environ["KERNELPROOF_COMPILE"] = "always"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Runs the command in this process."""
    from kernelproof.cli.main import run
    from kernelproof.cli.progress import COMPILING

    def invoke(*arguments):
        code = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        # Which test meets this notice depends on Numba's cache.
        return Outcome(code, out, err.replace(f"{COMPILING}\n", ""))

    return invoke


@pytest.fixture(scope="session")
def in_numpy():
    """A block in which stand-ins do all the work, whether or not compiled code exists."""
    return lambda: mock.patch("kernelproof.tiles.interim._is_put_off", lambda _: True)


@pytest.fixture(scope="class", params=["compiled", "numpy"])
def both_ways(request, in_numpy):
    with in_numpy() if request.param == "numpy" else nullcontext():
        yield
