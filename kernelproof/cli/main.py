"""The entry point: registers the commands, and turns errors into messages and exit codes."""

import errno
import io
import os
import re
import sys
import traceback
import warnings
from collections.abc import Sequence
from typing import Annotated

import typer

from kernelproof import __version__
from kernelproof.cli import catalog, check, features, predict, range, table, verify
from kernelproof.cli.common import EXIT_CODES, INTERNAL_ERROR, show, tell
from kernelproof.cli.fit.command import fit
from kernelproof.errors import KernelproofError, VerdictError

CLOSED_PIPE = 141  # what a shell reports for a program that SIGPIPE ends

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    verify.verify,
    check.check,
    table.table,
    features.features,
    fit,
    predict.predict,
    catalog.catalog,
):
    app.command()(command)
app.command("range")(range.valid_range)


def _show_version(asked: bool) -> None:
    if asked:
        show(f"kernelproof {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Is my similarity function a valid kernel?

    Exit codes: 0 proved, 1 refuted, 2 bad input, 3 unknown, 4 undefined, 5 not converged,
    70 internal error, 141 closed pipe.
    """


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit code. Only a verdict or a failed check gives 1."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: tell(f"warning: {message}")
            return _exit_code(arguments)
    except OSError as error:  # stdout or stderr takes nothing more, not even a message
        return CLOSED_PIPE if isinstance(error, BrokenPipeError) else EXIT_CODES["error"]


def _exit_code(arguments: Sequence[str]) -> int:
    try:
        _dispatch(arguments)
    except SystemExit as end:
        return int(end.code or 0)
    except BrokenPipeError:
        raise
    except VerdictError as error:
        tell(f"error: {error}")
        return EXIT_CODES.get(error.verdict.status, EXIT_CODES["refuted"])
    except KernelproofError as error:
        tell(f"error: {error}")
        return EXIT_CODES["error"]
    except Exception as error:
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            tell("error: the output cannot be written, as the disk is full")
            return EXIT_CODES["error"]
        tell(traceback.format_exc() + "internal error: this is a bug in kernelproof")
        return INTERNAL_ERROR
    return 0


def _dispatch(arguments: Sequence[str]) -> None:
    """Typer answers a closed pipe and an `EOFError` with exit code 1, so raise those again."""
    try:
        app(_with_formulas_last(arguments), prog_name="kernelproof")
    except SystemExit as end:
        if isinstance(cause := end.__context__, BrokenPipeError | typer.Abort):
            raise cause from cause.__cause__
        raise


def _with_formulas_last(arguments: Sequence[str]) -> list[str]:
    """Move a formula such as -norm(x-z) behind `--`, so that it is not taken for options."""
    name, *rest = arguments or [""]
    if name not in ("verify", "range", "features") or "--" in rest:
        return list(arguments)
    params = typer.main.get_group(app).commands[name].params
    options = {flag: not getattr(p, "is_flag", False) for p in params for flag in p.opts}
    for position, argument in enumerate(rest):
        is_value = position > 0 and options.get(rest[position - 1], False)
        if re.match("-[^-]", argument) and not is_value and not re.match("-o|-h$", argument):
            return [name, *rest[:position], *rest[position + 1 :], "--", argument]
    return list(arguments)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    code = run(sys.argv[1:])
    for stream in filter(None, (sys.__stdout__, sys.__stderr__)):
        try:
            stream.flush()
        except OSError:
            # Python would try again as it exits, complain, and change the exit code.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(code)
