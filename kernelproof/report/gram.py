"""A witness's Gram matrix and its eigenvalues, for pictures. No verdict rests on them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from flint import acb_mat, arb
from numpy.typing import NDArray

from kernelproof.formula import reals
from kernelproof.formula.claim import Claim
from kernelproof.formula.exact import evaluate_exact
from kernelproof.formula.functions import Floats
from kernelproof.formula.reals import Undecided, Undefined
from kernelproof.logic.pairs import pair_keys
from kernelproof.logic.singular import SingularWitness
from kernelproof.logic.witness import PRECISIONS, Witness
from kernelproof.report.spectrum import Spectrum, float_spectrum

_FLOAT_BITS = 60
_GUARD_BITS = 24  # are lost in finding eigenvalues
_MOST_PRECISE_WORK = 64**3 * 1536  # points cubed times bits: a few seconds


@dataclass(frozen=True)
class Gram:
    """Entry (i, j) is `values[places[i, j]]`, and nan where the formula has none.

    Balls hold values that overflow a float, and a lattice has few different ones.
    """

    values: Sequence[arb]
    places: NDArray[np.intp]

    @classmethod
    def of_floats(cls, rows: Sequence[Sequence[float]]) -> "Gram":
        distinct, places = np.unique(np.array(rows), return_inverse=True)
        return cls([arb(value) for value in distinct], places.reshape(len(rows), -1))

    @property
    def unit(self) -> arb:
        """The largest magnitude, or 1 if there is none."""
        sizes = (abs(v).mid() for v in self.values if v.is_finite() and not v.contains(0))
        return max(sizes, default=arb(1))

    def rows(self) -> list[list[arb]]:
        return [[self.values[place] for place in row] for row in self.places]

    def in_units(self) -> Floats:
        unit = self.unit
        return np.array([float(value.mid() / unit) for value in self.values])[self.places]

    def spectrum(self) -> Spectrum:
        matrix = self.in_units()
        return float_spectrum(np.linalg.eigvalsh((matrix + matrix.T) / 2).astype(float), self.unit)

    def accuracy(self) -> float:
        """The bits that are known of every entry, as a part of the largest."""
        error = max((v.rad() for v in self.values if v.is_finite()), default=arb(0))
        return np.inf if error.is_zero() else float((self.unit / error).log_base(2))


def exact_gram(claim: Claim, witness: Witness) -> Gram:
    for bits in PRECISIONS:
        gram = _gram_at(claim, witness, bits)
        is_complete = witness.kind != "negative" or all(v.is_finite() for v in gram.values)
        if is_complete and gram.accuracy() >= _FLOAT_BITS:
            break
    return gram


def exact_spectrum(claim: Claim, witness: Witness, gram: Gram) -> Spectrum:
    """With as many digits as it takes to show the negative eigenvalue, if that is affordable."""
    spectrum = gram.spectrum()
    for bits in PRECISIONS[1:]:
        if spectrum.shows_negative or len(witness.points) ** 3 * bits > _MOST_PRECISE_WORK:
            break
        gram = _gram_at(claim, witness, bits)
        with reals.precision(bits):
            matrix = acb_mat(gram.rows()).mid()
            found = ((matrix + matrix.transpose()) / 2).eig(algorithm="approx")
            noise = gram.unit * arb(2) ** (_GUARD_BITS - int(min(gram.accuracy(), bits)))
            spectrum = Spectrum(sorted(value.real.mid() for value in found), noise, bits)
    return spectrum


def _gram_at(claim: Claim, witness: Witness, bits: int) -> Gram:
    points = witness.points
    key = pair_keys(claim.formula, points)
    known: dict[Hashable, int] = {}
    values: list[arb] = []

    def place(i: int, j: int) -> int:
        position = known.setdefault(key(i, j), len(values))
        if position == len(values):
            try:
                formula = witness.formula_for(claim)
                if isinstance(witness, SingularWitness) and witness.in_pi:
                    formula = witness.entry(claim, i, j)
                value = evaluate_exact(formula, points[i], points[j], witness.params)
                values.append(reals.ball(value))
            except (Undefined, Undecided):
                values.append(arb("nan"))
        return position

    span = range(len(points))
    with reals.precision(bits):
        return Gram(values, np.array([[place(i, j) for j in span] for i in span]))
