"""Check a saved verdict, without any search."""

import json
import os
import reprlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kernelproof.budget import Budget, OutOfBudget, limited, now
from kernelproof.errors import EvidenceError, InputError
from kernelproof.formula.claim import read_claim
from kernelproof.formula.limits import MAX_FILE_BYTES
from kernelproof.logic.proof import Proof, replay
from kernelproof.logic.witness import Witness, check_witness
from kernelproof.verdicts.decision import require_limits
from kernelproof.verdicts.verdict import FORMAT, Verdict

Source = str | os.PathLike[str] | Mapping[str, Any] | Verdict


def check(saved: Source, *, timeout: float = 60) -> Verdict:
    """Replay the evidence of a file, of `Verdict.to_json()` or of `Verdict.to_dict()`.

    Returns the verdict that the evidence establishes, and raises `EvidenceError` if it fails
    or if there is none.

    >>> from kernelproof import verify
    >>> check(verify("exp(x*z)").to_json()).status
    'proved'
    """
    require_limits(timeout, 0)
    deadline = now() + timeout
    data = read_saved(saved)
    try:
        with limited(deadline):
            return _established(data, Budget(deadline=deadline))
    except OutOfBudget:
        raise EvidenceError(f"checking the evidence took more than {timeout:g} seconds") from None
    except (RecursionError, MemoryError):
        pass  # raised below, where what filled the memory has been let go
    raise EvidenceError("the evidence is too large to check")


def _established(data: Mapping[str, Any], budget: Budget) -> Verdict:
    match data:
        case {"witness": {"basis": "float_outputs"}} | {"function": {"traced": False}}:
            raise EvidenceError("the result rests on floating-point outputs, which prove nothing")
        case {"verdict": str(status), "formula": str(formula), "domain": str(domain)}:
            claim = read_claim(formula, domain, data.get("assume", ()))
        case _:
            raise InputError("this is not a saved verdict: it needs a verdict, formula and domain")
    if status == "proved" and data.get("proof") is not None:
        proof = Proof.from_dict(claim, data["proof"])
        replay(proof, budget)
        return Verdict.of_proof(proof)
    if status in ("refuted", "undefined") and data.get("witness") is not None:
        witness = check_witness(claim, Witness.from_dict(data["witness"]), budget)
        verdict = Verdict.of_witness(claim, witness)
        if verdict.status == status:
            return verdict
    raise EvidenceError(f"there is no evidence for the verdict {status[:20]!r}")


def read_saved(saved: Source) -> Mapping[str, Any]:
    """The JSON object of a saved result, once its format is known to be one that can be read."""
    data: object = saved.to_dict() if isinstance(saved, Verdict) else saved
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
