"""The function F of one part g(x) * g(z) * F(s) of a series, taken apart."""

from kernelproof.features.forms import Forms
from kernelproof.formula.claim import Claim
from kernelproof.logic.maps.series import Part
from kernelproof.logic.symbolic.poly import Factor, Poly


class Taylor:
    """`profile` and `t` are the normal forms of the part's function and of its variable."""

    def __init__(self, claim: Claim, part: Part) -> None:
        self.forms = Forms(claim, at=part.at)
        self.factor, self.inner, self.coefficient = part.factor, part.inner, part.coefficient
        self.profile, self.line, self.t = self.forms.of(part.function), part.line, part.line.t

    @property
    def is_polynomial(self) -> bool:
        return all(atom == self.t and (e.whole or 0) > 0 for atom, e in self.varying)

    @property
    def varying(self) -> list[Factor]:
        """The factors in F that depend on t."""
        return list(filter(self.line.varies, self.profile.factors()))

    def linear(self, form: Poly) -> tuple[Poly, Poly] | None:
        """The offset and the slope, if the form is linear in t."""
        match self.line.coefficients(form):
            case [offset, slope]:
                return offset, slope
        return None
