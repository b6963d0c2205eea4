"""Check a saved result, without any search."""

import json
import os
import reprlib
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from kernelproof.budget import Budget, OutOfBudget, limited, now, require_timeout
from kernelproof.errors import EvidenceError, InputError
from kernelproof.formula.limits import MAX_FILE_BYTES
from kernelproof.logic.evidence import checked_evidence, status_of_excerpt
from kernelproof.logic.proof import Proof
from kernelproof.logic.tables.excerpt import Excerpt
from kernelproof.verdicts.ranges import Range, checked_range
from kernelproof.verdicts.saved_table import ExcerptVerdict
from kernelproof.verdicts.verdict import FORMAT, Verdict

T = TypeVar("T")
Source = str | os.PathLike[str] | Mapping[str, Any] | Verdict | Range


def check(saved: Source, *, timeout: float = 60) -> Verdict | Range | ExcerptVerdict:
    """Replay saved evidence, without any search.

    Args:
        saved: The path of a file from `verify -o`, `range -o` or `table --save`; the text or the
            dictionary of one, as from `to_json()` or `to_dict()`; or a `Verdict` or a `Range`.
        timeout: Seconds after which a formula's evidence is rejected as too slow to check.

    Returns:
        The `Verdict` or the `Range` that the evidence establishes. For a table's file it is an
        object with the `status` "not_psd" and the `witness`, which prints as the command's report.

    Raises:
        EvidenceError: If the evidence fails, or there is none, as for "unknown".
        InputError: If it is not a saved result, or has a format that this version cannot read.

    Examples:
        >>> from kernelproof import verify
        >>> check(verify("exp(x*z)").to_json()).status
        'proved'
    """
    data = _read(saved)
    if "submatrix" in data:
        require_timeout(timeout)
        excerpt = Excerpt.from_dict(data)
        return ExcerptVerdict(status_of_excerpt(excerpt), excerpt)
    if "vary" in data:
        return _within_limits(lambda _: checked_range(data), timeout)
    return check_verdict(data, timeout)


def check_verdict(saved: Source, timeout: float = 60) -> Verdict:
    """`check`, where only a verdict on a formula will do."""
    return _within_limits(partial(_established, _read(saved)), timeout)


def _within_limits(replay: Callable[[Budget], T], timeout: float) -> T:
    require_timeout(timeout)
    deadline = now() + timeout
    try:
        with limited(deadline):
            return replay(Budget(deadline=deadline))
    except OutOfBudget:
        raise EvidenceError(f"checking the evidence took more than {timeout:g} seconds") from None
    except (RecursionError, MemoryError):
        pass  # raised below, where what filled the memory has been let go
    raise EvidenceError("the evidence is too large to check")


def _established(data: Mapping[str, Any], budget: Budget) -> Verdict:
    claim, evidence = checked_evidence(data, budget)
    if isinstance(evidence, Proof):
        return Verdict.of_proof(evidence)
    return Verdict.of_witness(claim, evidence)


def _read(saved: Source) -> Mapping[str, Any]:
    """The JSON object of a saved result, once its format is known to be one that can be read."""
    data: object = saved.to_dict() if isinstance(saved, Verdict | Range) else saved
    if isinstance(saved, str | os.PathLike):
        is_text = isinstance(saved, str) and saved.lstrip().startswith("{")
        name = "the text" if is_text else os.fspath(saved)
        try:
            content = str(saved) if is_text else _content(Path(saved))
            if len(content) > MAX_FILE_BYTES:
                raise InputError(f"{name} is larger than {MAX_FILE_BYTES >> 20} MB")
            data = json.loads(content)
        except MemoryError:
            raise InputError(f"{name} does not fit into memory") from None
        except (ValueError, RecursionError) as error:
            if isinstance(error, InputError):
                raise
            raise InputError(f"{name} is not valid JSON: {error}") from None
    if not isinstance(data, Mapping) or type(data.get("format")) is not int:
        raise InputError("this is not a saved kernelproof result: it has no format number")
    if data["format"] != FORMAT:
        found = reprlib.repr(data["format"])
        raise InputError(f"the result has format {found}; this version reads {FORMAT}")
    return data


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
