import json
import os
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

# Timeouts count processor time, in subprocesses too, so that a busy machine decides no test.
# kernelproof reads this as it is imported.
os.environ["KERNELPROOF_CLOCK"] = "cpu"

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

    def invoke(*arguments):
        code = run([str(argument) for argument in arguments])
        return Outcome(code, *capsys.readouterr())

    return invoke
