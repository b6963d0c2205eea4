"""verify --batch: print one result a line, in order."""

import json
from pathlib import Path
from typing import Any

from kernelproof.cli.cluster import running_on
from kernelproof.cli.common import EXIT_CODES, INTERNAL_ERROR, show, show_json, tell
from kernelproof.cli.progress import progress
from kernelproof.errors import InputError
from kernelproof.files.atomic import write_atomically
from kernelproof.files.source import read_bytes
from kernelproof.kernels.batch import Defaults, verify_lines

_PRECEDENCE = ("error", "refuted", "undefined", "unknown", "proved")


def run_batch(
    path: Path,
    defaults: Defaults,
    jobs: int,
    as_json: bool,
    output: Path | None,
    scheduler: str | None = None,
) -> int:
    lines = _read_lines(path)
    results, crashed = [], False
    with running_on(scheduler), progress(f"verifying {len(lines):,} lines") as report:
        for outcome in verify_lines(lines, defaults, -1 if scheduler else jobs):
            result = outcome.result
            results.append(result)
            crashed |= outcome.crashed
            for note in outcome.notes:
                tell(f"warning: {result['id']}: {note}")
            if as_json:
                show_json(result)
            else:
                show(_summary(result))
            report(len(results) / len(lines))
    if output is not None:
        write_atomically(output, "".join(json.dumps(result) + "\n" for result in results))
    worst = min((result["verdict"] for result in results), key=_PRECEDENCE.index)
    return INTERNAL_ERROR if crashed else EXIT_CODES[worst]


def _read_lines(path: Path) -> list[str]:
    content = read_bytes(path)
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text") from None
    if lines := [line for line in text.replace("\r", "\n").split("\n") if line.strip()]:
        return lines
    raise InputError(f"{path} has no lines to verify")


def _summary(result: dict[str, Any]) -> str:
    head = f"{result['verdict'].upper():9}  {result['id']}"
    if result["verdict"] == "error":
        return f"{head}  {result['reason'].splitlines()[0]}"
    hints = "".join(f"\n{'':11}{hint['text']}" for hint in result["hints"])
    cut = " (cut short by the timeout)" * ("timed_out" in result or "hints_timed_out" in result)
    asked = f" ({result['property']})" * (result["property"] != "psd")
    return f"{head}  {result['formula']} on {result['domain']}{asked}{cut}{hints}"
