"""A negative value of a spectrum as a counterexample, and the checker that accepts it.

If k is a kernel and g is a bounded kernel, no mean of k*g over pairs of points is negative: it is
the limit of Gram sums over random points. So values on sets of measure 0 do not matter, and k need
not be continuous. For g a wave times a Gaussian, or a Gegenbauer polynomial, such means give the
converses of the theorems of Bochner, Herglotz and Schoenberg.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from flint import arb

from kernelproof.errors import EvidenceError, FormulaError
from kernelproof.formula import reals, tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.numbers import number_text
from kernelproof.logic.symbolic.poly import TooLarge
from kernelproof.logic.transforms import enclosures
from kernelproof.logic.transforms.isotropy import Geometry, Isotropic, geometry_of, isotropic
from kernelproof.logic.witness import (
    Witness,
    read_numbers,
    require_params,
    value_text,
)

MOST_COORDINATES = 1024
MOST_DEGREE = 2000
_MOST_TERMS = 100_000  # of a sum over the integers
_ACCURACIES = (30, 60, 120, 240, 480, 960, 1920)  # bits, tried in turn
_GUARD_BITS = 64
_SHOWN_BITS = 14  # of relative accuracy, for the four digits of `value`


@dataclass(frozen=True)
class SpectralWitness(Witness):
    """A frequency or a degree at which the spectrum is negative. It has no `points`.

    Attributes:
        geometry: "space", "integers" or "sphere".
        dimension: How many coordinates the points have.
        axes: The coordinates that vary, in rising order. The spectrum has that many dimensions.
        frequency: The length of w in the wave cos(dot(w, x - z)); on a sphere, the degree.
        reach: The distance up to which the kernel is integrated; 0 on a sphere.
        width: The s of a factor exp(-(r/s)^2). It is None if the kernel is 0 beyond `reach`.
        sill: Against "cnd" and "variogram", the formula's value beyond `reach`; otherwise None.

    Examples:
        >>> from kernelproof import verify
        >>> witness = verify("max(1 - norm(x-z), 0)^2", "R^4").witness
        >>> witness.kind, witness.geometry, witness.reach
        ('spectral', 'space', Fraction(1, 1))
    """

    geometry: Geometry = "space"
    dimension: int = 1
    axes: tuple[int, ...] = (0,)
    frequency: Fraction = Fraction(0)
    reach: Fraction = Fraction(0)
    width: Fraction | None = None
    sill: Fraction | None = None

    def covariance(self, claim: Claim) -> Claim:
        """Whose spectrum it is. With a `sill`, the claim that it less the formula is a kernel.

        That follows from CND: put the opposite weights on a far copy of the points.

        Args:
            claim: What it is a witness against.
        """
        if self.sill is None:
            return claim
        formula = tree.subtract(tree.number(self.sill), claim.formula)
        return replace(claim, formula=formula, property="psd")

    def to_dict(self) -> dict[str, Any]:
        """The `witness` of a saved verdict, with each number as exact text."""
        return {
            **super().to_dict(),
            "geometry": self.geometry,
            "dimension": self.dimension,
            "axes": list(self.axes),
            "frequency": number_text(self.frequency),
            "reach": number_text(self.reach),
            "width": None if self.width is None else number_text(self.width),
            **({} if self.sill is None else {"sill": number_text(self.sill)}),
        }


def read_spectral(data: object) -> SpectralWitness:
    """Read a saved witness, without checking it."""
    match data:
        case {
            "geometry": "space" | "integers" | "sphere" as geometry,
            "params": dict(params),
            "dimension": int(dimension),
            "axes": list(axes),
            "frequency": frequency,
            "reach": reach,
            "width": width,
            **rest,
        } if all(isinstance(axis, int) for axis in axes):
            values = dict(zip(params, read_numbers(list(params.values())), strict=True))
            frequency, reach = read_numbers([frequency, reach])
            return SpectralWitness(
                "spectral",
                (),
                values,
                geometry=geometry,
                dimension=dimension,
                axes=tuple(axes),
                frequency=frequency,
                reach=reach,
                width=None if width is None else read_numbers([width])[0],
                sill=read_numbers([rest["sill"]])[0] if "sill" in rest else None,
            )
    raise EvidenceError(
        "a spectral witness needs a geometry, params, dimension, axes, frequency, reach and width"
    )


def check_spectral(claim: Claim, witness: SpectralWitness) -> SpectralWitness:
    """Return the witness with its `value` filled in, or raise `EvidenceError`."""
    _require_admitted(claim, witness)
    try:
        f = isotropic(witness.covariance(claim), witness.params, witness.dimension, witness.axes)
        needs_end = witness.geometry != "sphere" and witness.width is None
        if needs_end and not f.vanishes_beyond(witness.reach):
            raise EvidenceError("the formula is not shown to be 0 beyond the witness's reach")
        value = spectrum_at(f, witness)
    except (TooLarge, FormulaError):
        raise EvidenceError("the formula is too large for its spectrum to be checked") from None
    if not value < 0:
        raise EvidenceError("the spectrum is not shown to be negative at the witness")
    result = replace(witness, params=dict(witness.params), value=value_text(value))
    object.__setattr__(result, "_accepted_for", claim)  # a changed copy does not inherit it
    return result


def spectrum_at(f: Isotropic, witness: SpectralWitness) -> arb:
    """A negative value is enclosed to four digits, if it can be; a positive one only roughly."""
    d, value = len(witness.axes), arb.nan()
    degree = int(witness.frequency) if witness.geometry == "sphere" else 0
    for bits in _ACCURACIES:
        before = value
        with reals.precision(bits + _GUARD_BITS + degree):
            if witness.geometry == "sphere":
                value = enclosures.on_sphere(f, d, degree, bits)
            elif witness.geometry == "integers":
                reach = int(witness.reach)
                value = enclosures.on_integers(f, witness.frequency, reach, witness.width)
            else:
                wave = witness.frequency, witness.reach, witness.width
                value = enclosures.in_space(f, d, *wave, bits)
        is_stuck = not value.is_finite() or (before.is_finite() and 2 * value.rad() > before.rad())
        if value > 0 or is_stuck or value.rel_accuracy_bits() >= _SHOWN_BITS:
            break
    return value


def _require_admitted(claim: Claim, witness: SpectralWitness) -> None:
    dimension, axes = witness.dimension, witness.axes
    if (witness.sill is None) == (claim.property in ("cnd", "variogram")):
        raise EvidenceError(
            "a spectral witness has a sill against cnd and variogram, and only then"
        )
    if witness.sill is not None and (witness.geometry == "sphere" or witness.width is not None):
        raise EvidenceError("a sill must be reached at a finite distance, which a sphere lacks")
    if claim.unknowns or tree.opaque_functions(claim.formula):
        raise EvidenceError("a spectral witness needs a formula in which everything is known")
    if witness.kind != "spectral" or witness.basis != "exact":
        raise EvidenceError("a spectral witness has the kind spectral and the basis exact")
    fits = claim.least_dimension <= dimension <= MOST_COORDINATES
    if not fits or geometry_of(claim.domain, dimension) != witness.geometry:
        raise EvidenceError(f"the witness's geometry and dimension do not fit {claim.domain}")
    if not axes or list(axes) != sorted(set(axes) & set(range(dimension))):
        raise EvidenceError("the witness's axes must be coordinates, in rising order")
    if witness.geometry == "sphere":
        is_degree = witness.frequency.denominator == 1 and 0 <= witness.frequency <= MOST_DEGREE
        if len(axes) < 2 or not is_degree:
            raise EvidenceError(f"a sphere needs two axes, and a whole degree up to {MOST_DEGREE}")
    elif (
        witness.frequency < 0
        or witness.reach <= 0
        or (witness.width is not None and witness.width <= 0)
    ):
        raise EvidenceError("the witness's frequency, reach and width must be positive")
    is_count = witness.reach.denominator == 1 and witness.reach <= _MOST_TERMS
    if witness.geometry == "integers" and not is_count:
        raise EvidenceError(f"the reach must be a whole number up to {_MOST_TERMS:,}")
    require_params(claim, witness.params, dimension)
