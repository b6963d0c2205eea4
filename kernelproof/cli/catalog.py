"""The catalog command."""

from dataclasses import asdict
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from kernelproof.cli.common import AsJson, show, show_json

if TYPE_CHECKING:
    from kernelproof.kernels.catalog import Entry

_RANGE_SECONDS = 60  # only a backstop


def catalog(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="One entry.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the named kernels, or show and verify one."""
    from kernelproof.kernels.catalog import entries, entry_named

    chosen = list(entries().values()) if name is None else [entry_named(name)]
    if name is None and not as_json:
        show(_listing(chosen))
        return

    from kernelproof.kernels.front_door import verify
    from kernelproof.verdicts.holding import exact_ranges

    if name is None:
        show_json([{**asdict(entry), "verdict": verify(entry.name).status} for entry in chosen])
        return
    verdict = verify(chosen[0].name)
    ranges = exact_ranges(verdict.claim, _RANGE_SECONDS)
    if as_json:
        conditions = {found.vary: found.condition for found in ranges}
        show_json([{**asdict(chosen[0]), "verdict": verdict.status, "ranges": conditions}])
    else:
        show(f"{_description(chosen[0], [found.headline for found in ranges])}\n\n{verdict}")


def _listing(entries: "list[Entry]") -> str:
    lines = []
    for family, members in groupby(entries, key=lambda entry: entry.family):
        lines.append(family)
        for entry in members:
            formula = entry.formula if len(entry.formula) <= 60 else entry.formula[:57] + "..."
            lines.append(f"  {entry.name:25} {entry.domain:10} {formula}")
        lines.append("")
    return "\n".join([*lines, "kernelproof catalog NAME shows one, with its proof or witness."])


def _description(entry: "Entry", ranges: list[str]) -> str:
    defaults = ", ".join(f"{name}={value}" for name, value in entry.defaults.items())
    elsewhere = ", ".join(f"{name} in {library}" for library, name in entry.elsewhere.items())
    rows = {"formula": entry.formula, "defaults": defaults, "elsewhere": elsewhere}
    details = [f"  {label:10} {text}" for label, text in rows.items() if text]
    details += [f"  {'range':10} {headline}" for headline in ranges]
    return "\n".join([f"{entry.name}: {entry.use}", "", *details])
