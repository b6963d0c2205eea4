"""Partial derivatives of normal forms, by a coordinate of x or of z."""

from kernelproof.formula.interval import REALS
from kernelproof.formula.shapes import INPUT_LENGTH
from kernelproof.logic.context import Context
from kernelproof.logic.symbolic.calculus import Line, NotSmooth
from kernelproof.logic.symbolic.poly import REDUCTIONS, Atom, Poly


class _Partial(Line):
    def _of_atom(self, atom: Atom) -> Poly:
        # Of all the terms of a sum, only the one at the running coordinate varies with it.
        return self.derivative(atom.args[0]) if atom.kind == "sum" else super()._of_atom(atom)


def partial(at: Context, f: Poly, name: str, index: int | None) -> Poly:
    """Raises `NotSmooth` unless f is shown to be analytic in that coordinate, on the whole domain.

    With an index, f must be written out. With None, for the running coordinate, f must treat all
    coordinates alike. Otherwise the coordinate could occur under two names.
    """
    for atom in f.walk():
        if atom.kind in REDUCTIONS:
            is_whole = atom.label == (at.domain.dimension or INPUT_LENGTH)
            is_flat = not any(inner.kind in REDUCTIONS for inner in atom.args[0].walk())
            is_plain = index is None and is_whole and is_flat
        elif atom.inputs and not atom.args:
            is_plain = atom.kind == "input" and atom.running == (index is None)
        else:
            continue
        if not is_plain:
            raise NotSmooth
    return _Partial(at, Atom("input", (name, index)), REALS).derivative(f)
