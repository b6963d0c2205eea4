"""A kernel that has no formula: it is called on the rows, and searched on them for a witness."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NoReturn

import numpy as np

from kernelproof.blackbox.outputs import search_samples
from kernelproof.bridges.recognition import bridged
from kernelproof.budget import now
from kernelproof.errors import InputError, NotAKernelError, UnprovedKernelError
from kernelproof.estimators.objects import are_objects, copied
from kernelproof.formula.domain import Domain
from kernelproof.formula.functions import Floats
from kernelproof.logic.observed import ObservedWitness
from kernelproof.tiles.gram import Indexes
from kernelproof.tiles.points import Rows
from kernelproof.tiles.rows import RowError
from kernelproof.trace.calling import (
    Fault,
    Style,
    has_capital_arguments,
    name_of,
    one_number,
    outputs,
)
from kernelproof.verdicts.black_boxes import black_box_verdict
from kernelproof.verdicts.verdict import Origin, Verdict

_TRIED = 20  # rows, before a function that fails on each is taken for a mistake


@dataclass(frozen=True)
class CalledKernel:
    """Every call gets copies of the rows, as the function may change its arguments."""

    function: Callable[..., Any]
    style: Style  # for objects, "vectors" takes two of them, and "matrices" two lists
    dtype: type  # of the rows that it is given: float, int or object
    obstacle: str  # completes "It could not be traced, as ..."

    def table(self, left: Rows, right: Rows, support: Indexes | None = None) -> Floats:
        """All the values, each finite. `support` numbers the left rows, if the right are new."""

        def failure(i: int, j: int, fault: object) -> RowError:
            if support is None:
                return RowError(f"at {{}} and {{}}, the kernel {fault}", [i, j])
            return RowError(f"at {{}} and training row {support[i]}, the kernel {fault}", [j])

        if self.style == "matrices" and len(left) and len(right):
            try:
                values = self._block(left, right)
            except Fault as fault:
                raise InputError(f"the kernel {fault}") from fault.__cause__
        else:
            values = np.empty((len(left), len(right)))
            for (i, a), (j, b) in product(enumerate(left), enumerate(right)):
                try:
                    values[i, j] = one_number(self._call(a, b))
                except Fault as fault:
                    raise failure(i, j, fault) from fault.__cause__
        if not np.isfinite(values).all():
            i, j = map(int, np.argwhere(~np.isfinite(values))[0])
            raise failure(i, j, "returned nan" if np.isnan(values[i, j]) else "overflows")
        return values

    def search(self, rows: Rows, timeout: float, table: Floats | None = None) -> Verdict:
        """The rows' `table` spares most calls, but a witness always comes from new ones."""
        start, items = now(), list(rows)
        places = {id(item): place for place, item in enumerate(items)}

        def called(a: Any, b: Any) -> float:
            return one_number(self._call(a, b, wary=True))

        def recalled(a: Any, b: Any) -> float:
            if table is not None and id(a) in places and id(b) in places:
                return float(table[places[id(a)], places[id(b)]])
            return called(a, b)

        outcome = search_samples(recalled, items, 0, start + timeout)
        if outcome.witness and table is not None:
            outcome = search_samples(called, items, 0, now() + timeout)
        note = f"It could not be traced, as {self.obstacle}, so it cannot be proved."
        origin = Origin(name_of(self.function), False, (note,), len(items))
        verdict = black_box_verdict(self.function, Domain(), outcome, origin)
        return replace(verdict, seconds=now() - start)

    def _call(self, a: Any, b: Any, wary: bool = False) -> Floats:
        pair = ([a], [b]) if self.style == "matrices" else (a, b)
        return outputs(self.function, *map(self._argument, pair), wary=wary)

    def _block(self, left: Rows, right: Rows) -> Floats:
        values = outputs(self.function, self._argument(left), self._argument(right))
        if values.shape != (len(left), len(right)):
            raise Fault(f"returned shape {values.shape} for {len(left)} and {len(right)} rows")
        return values

    def _argument(self, given: Any) -> Any:
        """One row or, for a function of matrices, several."""
        if self.dtype is object:
            return list(map(copied, given)) if self.style == "matrices" else copied(given)
        try:
            array = np.array(list(given) if self.style == "matrices" else given, dtype=float)
            if not array.ndim:
                raise TypeError
            if self.dtype is int and (array == array.round()).all():
                array = array.astype(int)
            return array.item() if self.style == "numbers" else array
        except (TypeError, ValueError):
            raise Fault("was fitted on rows of numbers, and is given something else") from None


def called_kernel(kernel: Any, rows: Rows, obstacle: str) -> CalledKernel:
    """Find out how to call it, by trial on the first rows."""
    function, faults = bridged(kernel), []
    ways = list(_ways(function, rows, obstacle))
    for place, way in product(range(min(len(rows), _TRIED)), ways):
        row = rows[place]
        of_matrices: CalledKernel = replace(way, style="matrices")
        takes_matrices = False
        with suppress(Fault):
            of_matrices._block([row] * 2, [row] * 3)
            takes_matrices = True
        if takes_matrices and has_capital_arguments(way.function):
            return of_matrices
        try:
            value = way._call(row, row)
            one_number(value)
        except Fault as fault:
            if takes_matrices:
                return of_matrices
            faults.append(fault)
        else:
            return of_matrices if takes_matrices and value.ndim else way
    raise InputError(
        f"{name_of(function)} must return a number for two rows, or a matrix for two lists of "
        f"rows, but with row 0 for both it {faults[0]}"
    ) from faults[0].__cause__


def _ways(function: Callable[..., Any], rows: Rows, obstacle: str) -> Iterator[CalledKernel]:
    if are_objects(rows):
        yield CalledKernel(function, "vectors", object, obstacle)
        return
    for dtype in (float, int) if (rows == rows.round()).all() else (float,):
        yield CalledKernel(function, "vectors", dtype, obstacle)
        if rows.shape[1] == 1:
            yield CalledKernel(function, "numbers", dtype, obstacle)
    if "torch" in sys.modules:
        from kernelproof.trace.tensors.real import OnTensors

        yield CalledKernel(OnTensors(function), "vectors", float, obstacle)


def refuse(verdict: Verdict) -> NoReturn:
    """Raise the error for a black box that is not allowed, with what can be done."""
    advice = "The estimators fit with it anyway if allow_unverified=True."
    if not isinstance(witness := verdict.witness, ObservedWitness):
        advice = f"For a proof, write it as a function of numbers that can be traced.\n  {advice}"
        raise UnprovedKernelError(f"{verdict}\n\n  {advice}", verdict)
    if witness.kind == "undefined":
        advice = "Make the function return a number there, or leave those rows out."
    numbers = ", ".join(map(str, dict.fromkeys(witness.indices or ())))
    raise NotAKernelError(
        f"{verdict}\n\n  It fails on training row(s) {numbers}.\n  {advice}", verdict
    )
