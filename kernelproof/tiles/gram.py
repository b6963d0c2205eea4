"""A Gram matrix that is never stored: blocks of it, and its products with weights."""

import math
from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cached_property  # whose lock lets threads share one `rough`
from typing import Any

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.formula.tree import Expr
from kernelproof.tiles import interim, machine, patterns
from kernelproof.tiles.code import WIDTH, Code, Indexes as Indexes, Reals
from kernelproof.tiles.compiler import Program, compile_formula
from kernelproof.tiles.plain import PlainBlocks, seconds_for
from kernelproof.tiles.points import Rows, evaluate_rows, first_twins
from kernelproof.tiles.rows import RowError
from kernelproof.tiles.workers import Workers

_PLAIN_ROWS, _PLAIN_COLUMNS = 512, 1024  # 4 MB a block
# A task is long beside handing it to a thread (0.1 ms at least), and short beside Ctrl-C.
_LEAST_TASK_WORK, _MOST_TASK_WORK = 1 << 21, 1 << 30
_PROBES = WIDTH
_ROUGH_ERROR = 1e-5  # of the largest value


class Gram(ABC):
    """K[i, j] = k(left point i, right point j). A value that is not finite raises `RowError`."""

    real: type[np.floating[Any]] = np.float64
    entry_work = 0.0  # the cost of one entry, counted in features of an inner product

    def __init__(self, workers: Workers, symmetric: bool) -> None:
        self.workers, self.symmetric = workers, symmetric

    @property
    @abstractmethod
    def diagonal(self) -> Floats:
        """k(x, x) for each left point."""

    @property
    def rounding(self) -> float:
        """The relative error of an entry."""
        return float(np.finfo(self.real).eps)

    @property
    def rough(self) -> "Gram | None":
        """The same matrix in float32, if that is quicker and seems to be close."""
        return None

    @property
    def twins(self) -> Indexes | None:
        """For each left point, the first that equals it, if enough are known to be repeated."""
        return None

    @abstractmethod
    def fill(self, rows: Indexes, columns: Indexes, values: Reals) -> None:
        """Store a block in `values`, unchecked."""

    def _unchecked_block(self, rows: Indexes, columns: Indexes) -> Reals:
        values = np.empty((len(rows), len(columns)), self.real)
        self.fill(rows, columns, values)
        return values

    def block(self, rows: Indexes, columns: Indexes) -> Reals:
        values = self._unchecked_block(rows, columns)
        if not np.isfinite(values).all():
            i, j = np.argwhere(~np.isfinite(values))[0]
            raise self._fault(values[i, j], rows[i], columns[j])
        return values

    def product(self, rows: Indexes, weights: Floats, columns: Indexes) -> Floats:
        """weights.T @ K[rows, columns]"""
        sums = np.zeros((weights.shape[1], len(columns)))
        self.add_product(rows, weights, columns, sums)
        return sums

    def add_product(self, rows: Indexes, weights: Floats, columns: Indexes, sums: Floats) -> None:
        if len(rows):
            self.accumulate(rows, weights, columns, sums)
        if not np.isfinite(sums).all():
            column = columns[np.argmin(np.isfinite(sums).all(axis=0))]
            values = self.block(rows, np.array([column]))
            raise self._fault(np.inf, rows[np.argmax(abs(values))], column)

    def accumulate(self, rows: Indexes, weights: Floats, columns: Indexes, sums: Floats) -> None:
        """`add_product`, unchecked."""

        def add(task: slice) -> None:
            for part in _slices(len(rows), _PLAIN_ROWS):
                with np.errstate(all="ignore"):
                    values = self._unchecked_block(rows[part], columns[task])
                    sums[:, task] += weights[part].T @ values

        self.workers.map(add, _slices(len(columns), _PLAIN_COLUMNS))

    def _fault(self, value: float, row: int, column: int) -> RowError:
        trouble = "has no value" if np.isnan(value) else "overflows"
        advice = "scale the columns, or change the kernel's parameters"
        if self.symmetric:
            return RowError(f"the kernel {trouble} at {{}} and {{}}; {advice}", [row, column])
        return RowError(f"the kernel {trouble} at {{}} and a support vector; {advice}", [column])


class TableGram(Gram):
    """Values that the caller computed."""

    def __init__(self, table: Floats, workers: Workers, symmetric: bool) -> None:
        super().__init__(workers, symmetric)
        self._table = table

    @cached_property
    def diagonal(self) -> Floats:
        return self._table.diagonal().copy()

    def fill(self, rows: Indexes, columns: Indexes, values: Reals) -> None:
        values[:] = self._table[np.ix_(rows, columns)]


class FormulaGram(Gram):
    """Any formula, through NumPy."""

    entry_work = 1000.0  # only special functions need this way

    def __init__(self, expr: Expr, x: Rows, z: Rows, slack: float, workers: Workers) -> None:
        super().__init__(workers, symmetric=x is z)
        self._expr, self._x, self._z, self._slack = expr, x, z, slack

    @cached_property
    def diagonal(self) -> Floats:
        expr = patterns.on_diagonal(self._expr)
        points = self._x if expr.inputs else self._x[:1]
        values = evaluate_rows(expr, points, self._slack)[:, 0]
        if not np.isfinite(values).all():
            row = int(np.argmin(np.isfinite(values)))
            raise self._fault(values[row], row, row)
        return np.array(np.broadcast_to(values, self._x.shape[0]))

    @cached_property
    def twins(self) -> Indexes | None:
        return first_twins(self._x)

    @cached_property
    def _blocks(self) -> PlainBlocks:
        return PlainBlocks(self._expr, self._x, self._z, self._slack)

    def fill(self, rows: Indexes, columns: Indexes, values: Reals) -> None:
        self._blocks.fill(rows, columns, values)


class CompiledGram(Gram):
    """A formula that the evaluator can run. Until that is compiled, `plain` stands in."""

    def __init__(self, program: Program, plain: FormulaGram) -> None:
        super().__init__(plain.workers, plain.symmetric)
        self.program, self._plain = program, plain
        self.real, self.entry_work = program.code.numbers.dtype.type, program.entry_work
        self._has_run = False

    @property
    def diagonal(self) -> Floats:
        return self._plain.diagonal

    @property
    def twins(self) -> Indexes | None:
        return self._plain.twins

    @cached_property
    def rough(self) -> Gram | None:
        rough = CompiledGram(self.program.rounded(), self._plain)
        probes = np.linspace(0, len(self.diagonal) - 1, _PROBES).astype(np.intp)
        if rough.must_wait(probes, probes):
            return None
        exact = self.block(probes[::4], probes)
        with np.errstate(all="ignore"):
            error = abs(rough._unchecked_block(probes[::4], probes) - exact).max()
        return rough if error <= _ROUGH_ERROR * abs(exact).max() else None

    def fill(self, rows: Indexes, columns: Indexes, values: Reals) -> None:
        if self.must_wait(rows, columns):
            with interim.standing_in():
                return self._plain.fill(rows, columns, values)
        return self._store(rows, columns, values)

    def accumulate(self, rows: Indexes, weights: Floats, columns: Indexes, sums: Floats) -> None:
        if self.must_wait(rows, columns):
            with interim.standing_in():
                return self._plain.accumulate(rows, weights, columns, sums)
        factors = np.array(weights, self.real, order="C")
        return self._run(rows, columns, factors, sums, np.empty((0, 0), self.real))

    def running(self, code: Code) -> "CompiledGram":
        """Other code on the same features."""
        return CompiledGram(replace(self.program, code=code), self._plain)

    def must_wait(self, rows: Indexes, columns: Indexes) -> bool:
        """Whether the evaluator is yet to be compiled, which trying one entry shows."""
        if not self._has_run and len(rows) and len(columns):
            try:
                self._store(rows[:1], columns[:1], np.empty((1, 1), self.real))
            except interim.NotCompiledError:
                return True
            self._has_run = True
        return not self._has_run

    def _store(self, rows: Indexes, columns: Indexes, values: Reals) -> None:
        self._run(rows, columns, np.empty((0, 0), self.real), np.empty((0, 0)), values)

    def _run(
        self, rows: Indexes, columns: Indexes, weights: Reals, sums: Floats, values: Reals
    ) -> None:
        code, left, right = self.program.code, self.program.left, self.program.right
        rows, columns = np.ascontiguousarray(rows), np.ascontiguousarray(columns)
        panel_work = max(1, len(rows) * WIDTH * self.entry_work)
        size = WIDTH * self.workers.idle * math.ceil(_MOST_TASK_WORK / panel_work)

        def task(span: Indexes) -> None:
            machine.run(code, left, rows, right, columns, span, weights, sums, values)

        for start in range(0, len(columns), size):
            end = min(start + size, len(columns))
            worth = 1 + int(panel_work / _LEAST_TASK_WORK * ((end - start - 1) // WIDTH))
            self.workers.map(
                task, [np.array([start, end], np.intp)] * min(worth, self.workers.idle)
            )


class PartGram(Gram):
    """Some rows and columns of another matrix."""

    def __init__(self, whole: Gram, rows: Indexes, columns: Indexes) -> None:
        super().__init__(whole.workers, symmetric=False)
        self._whole, self._rows, self._columns, self.real = whole, rows, columns, whole.real

    @property
    def diagonal(self) -> Floats:
        return self._whole.diagonal[self._rows]

    def fill(self, rows: Indexes, columns: Indexes, values: Reals) -> None:
        self._whole.fill(self._rows[rows], self._columns[columns], values)

    def accumulate(self, rows: Indexes, weights: Floats, columns: Indexes, sums: Floats) -> None:
        self._whole.accumulate(self._rows[rows], weights, self._columns[columns], sums)


def formula_gram(expr: Expr, x: Rows, z: Rows, slack: float, workers: Workers) -> Gram:
    """The Gram matrix between the rows of x and of z. For `slack`, see `evaluate_floats`."""
    plain = FormulaGram(expr, x, z, slack, workers)
    program = compile_formula(expr, x, z, slack) if x.shape[0] else None
    if program is None:
        return plain
    interim.expect(seconds_for(x, z, program.entry_work))
    return CompiledGram(program, plain)


def _slices(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]
