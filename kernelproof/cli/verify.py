"""The verify command."""

import sys
import textwrap
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from kernelproof.cli.cluster import Scheduler
from kernelproof.cli.common import (
    EXIT_CODES,
    AsJson,
    Assume,
    Domain,
    Html,
    Latex,
    Positive,
    Property,
    SavedResult,
    Timeout,
    show,
    show_json,
)
from kernelproof.errors import InputError
from kernelproof.files.atomic import require_destinations, write_atomically
from kernelproof.verdicts.hint import HINTS_CUT_SHORT


def verify(
    formula: Annotated[
        str | None,
        typer.Argument(
            metavar="FORMULA", help="Such as exp(-g*norm(x-z)^2); LaTeX; a catalog name."
        ),
    ] = None,
    domain: Domain = None,
    assume: Assume = None,
    property: Property = "psd",
    positive: Positive = False,
    timeout: Timeout = 10,
    seed: Annotated[int, typer.Option(metavar="N", help="Seed of the counterexample search.")] = 0,
    as_json: AsJson = False,
    output: SavedResult = None,
    html: Html = None,
    latex: Latex = None,
    python: Annotated[
        str | None,
        typer.Option(
            metavar="FILE.py:FUNCTION", help="Run this file, and verify a function in it."
        ),
    ] = None,
    batch: Annotated[
        Path | None,
        typer.Option(metavar="FILE.jsonl", help="Verify each line's formula, domain and assume."),
    ] = None,
    jobs: Annotated[int, typer.Option(metavar="N", min=1, help="Processes for --batch.")] = 1,
    scheduler: Scheduler = None,
    hints: Annotated[bool, typer.Option("--hints", help="Look for hints in a batch too.")] = False,
) -> None:
    """Prove that a formula in x and z is a kernel, or refute it."""
    if [formula, python, batch].count(None) != 2:
        raise InputError(
            'give either a formula, such as "dot(x,z)", or --python FILE.py:FUNCTION, '
            "or --batch FILE.jsonl"
        )
    if batch is None and scheduler is not None:
        raise InputError("--scheduler goes with --batch")
    if batch is not None and html is not None:
        raise InputError("--html writes the page of one formula, so it does not go with --batch")
    if batch is not None and latex is not None:
        raise InputError("--latex writes the proof of one formula, so it does not go with --batch")
    code = Path(python.rpartition(":")[0]) if python else None
    require_destinations(
        {"-o": output, "--html": html, "--latex": latex}, {"the batch": batch, "the code": code}
    )
    if batch is not None:
        from kernelproof.cli.batch import run_batch
        from kernelproof.kernels.batch import Defaults

        defaults = Defaults(domain, tuple(assume or ()), timeout, seed, hints, positive, property)
        raise typer.Exit(run_batch(batch, defaults, jobs, as_json, output, scheduler))

    from kernelproof.kernels import front_door
    from kernelproof.trace.loading import load_function

    # What the user's code prints must not end up among the results.
    with redirect_stdout(sys.stderr):
        subject = formula or "" if python is None else load_function(python)
        verdict = front_door.verify(
            subject,
            domain,
            assume or (),
            property=property,
            positive=positive,
            timeout=timeout,
            seed=seed,
        )
    # Files come first, since a closed pipe ends the command.
    if output is not None:
        write_atomically(output, verdict.to_json() + "\n")
    if html is not None:
        write_atomically(html, verdict.to_html())
    if latex is not None:
        write_atomically(latex, verdict.to_latex())
    if as_json:
        show_json(verdict.to_dict(hints=True))
    else:
        show(str(verdict))
        for hint in verdict.hints:
            show("\n" + textwrap.indent(str(hint), "  "))
        if verdict.hints.timed_out:
            show(f"\n  {HINTS_CUT_SHORT}")
    raise typer.Exit(EXIT_CODES[verdict.status])
