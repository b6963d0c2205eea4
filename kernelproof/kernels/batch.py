"""Verify many claims, given as lines of JSON, wherever joblib is set to run them."""

import json
import threading
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from joblib import Parallel, delayed

from kernelproof.errors import InputError
from kernelproof.formula.claim import read_property
from kernelproof.kernels.front_door import subject_of
from kernelproof.kernels.subject import Request
from kernelproof.verdicts.decision import require_limits
from kernelproof.verdicts.verdict import FORMAT, Verdict

# The threads of a cluster's worker would use up each other's time limits, and gain nothing.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Defaults:
    """The domain, the assumptions, `positive` and `property` are for lines that give none."""

    domain: str | None
    assume: tuple[str, ...]
    timeout: float
    seed: int
    hints: bool
    positive: bool = False
    property: str = "psd"


@dataclass(frozen=True)
class Outcome:
    result: dict[str, Any]
    notes: tuple[str, ...] = ()
    crashed: bool = False


def verify_lines(lines: Sequence[str], defaults: Defaults, jobs: int) -> Iterator[Outcome]:
    """One outcome for each line, in order. With `jobs` -1, all of joblib's workers are used."""
    require_limits(defaults.timeout, defaults.seed)
    read_property(defaults.property)
    tasks = (delayed(_verify_line)(line, n, defaults) for n, line in enumerate(lines, 1))
    workers = min(jobs, len(lines))
    yield from Parallel(workers, return_as="generator", batch_size=1)(tasks)


def _verify_line(line: str, number: int, defaults: Defaults) -> Outcome:
    name: object = number
    try:
        entry = _entry(line)
        name = entry.get("id", number)
        with _ONE_AT_A_TIME:
            verdict = _verdict(entry, defaults)
            result = verdict.to_dict(defaults.hints)
        return Outcome({"id": name, **result}, verdict.claim.warnings)
    except InputError as error:
        return Outcome(_error(name, str(error)))
    except Exception as error:  # a bug on one line must not cost the results of the others
        return Outcome(_error(name, f"internal error: {error!r}"), (traceback.format_exc(),), True)


def _entry(line: str) -> dict[str, Any]:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"{constant} is not a JSON value")

    try:
        entry = json.loads(line, parse_constant=refuse)
        json.dumps(entry, allow_nan=False)  # 1e999 is read as infinity, and could not be echoed
    except (ValueError, RecursionError) as error:
        raise InputError(f"the line is not valid JSON: {error}") from None
    if not isinstance(entry, dict):
        raise InputError('a line must be an object such as {"id": "a", "formula": "dot(x,z)"}')
    return entry


def _verdict(entry: dict[str, Any], defaults: Defaults) -> Verdict:
    if not isinstance(entry.get("formula"), str):
        raise InputError('the line needs a "formula", as text')
    domain, assume = entry.get("domain"), entry.get("assume")
    positive, property = entry.get("positive"), entry.get("property")
    if not isinstance(positive, bool | None):
        raise InputError('"positive" must be true or false')
    request = Request(
        defaults.domain if domain is None else domain,
        defaults.assume if assume is None else assume,
        timeout=defaults.timeout,
        seed=defaults.seed,
        positive=defaults.positive if positive is None else positive,
        warns=False,
        property=defaults.property if property is None else property,
    )
    return subject_of(entry["formula"]).verify(request)


def _error(name: object, reason: str) -> dict[str, Any]:
    return {"id": name, "format": FORMAT, "verdict": "error", "reason": reason}
