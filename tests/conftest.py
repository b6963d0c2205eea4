import json
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from kernelproof.cli.main import run

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def patient_hints(monkeypatch):
    """Hints stop at a clock, which a busy machine would let decide a test."""
    monkeypatch.setattr("kernelproof.verdicts.hints._SECONDS", 8)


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

    def invoke(*arguments):
        code = run([str(argument) for argument in arguments])
        return Outcome(code, *capsys.readouterr())

    return invoke
