"""An isotropic kernel is smoother at every distance than it is at 0.

Theorem. Let f(norm(x - z)) be a kernel on R^d, where f(t) is an even polynomial plus O(t^b) as t
falls to 0, for some b > 0. Then at each distance above 0, f has a Taylor expansion to every order
below b + (d - 1)/2.

Proof. f is measurable, so it is continuous after a change on a null set (Crum), which leaves the
expansions as they are. By Schoenberg's theorem, f(r) is then the integral of W(r*w) against a
measure F. Differences of a high order remove the even polynomial, and show that F has a mass of
O(w^-b) beyond w. W and all of its derivatives are O(s^(-(d - 1)/2)). So away from 0, high
differences of f with step h are O(h^(b + (d - 1)/2)), which puts f in that Hölder-Zygmund class.

On a sphere with d dimensions of its own, the same holds of a function of the angle that is
continuous at 0, at angles below pi. The Gegenbauer polynomials take the place of W (Darboux).

For a conditionally negative definite f, the theorem applies to exp(-f), and so to f.
"""

from dataclasses import dataclass

from kernelproof.formula.domain import SPHERE
from kernelproof.formula.tree import Expr
from kernelproof.logic.ranges.expansion import Expander
from kernelproof.logic.ranges.profile import angle_profile, whole_profile
from kernelproof.logic.ranges.scope import Scope
from kernelproof.logic.ranges.series import LOG, Series, TooFewTerms
from kernelproof.logic.ranges.spectrum import dimension_of
from kernelproof.logic.rules.rule import need
from kernelproof.logic.symbolic.identity import is_zero
from kernelproof.logic.symbolic.normal import rebuild
from kernelproof.logic.symbolic.poly import HALF, PI, ZERO, Poly, of
from kernelproof.logic.transforms.isotropy import DISTANCE


@dataclass(frozen=True)
class Rough:
    """The profile's two sides part too early at `distance`, for the `order` b that it has at 0."""

    distance: Expr
    order: Expr

    def check(self, scope: Scope) -> None:
        f, t = isotropic_profile(scope), of(scope.t)
        distance, order = scope.constant(self.distance), scope.constant(self.order)
        need(not any(form.has(scope.t) for form in (f, distance, order)), "nothing depends on t")
        for value in (distance, order):
            scope.need_signs(value, ">", "the distance and the order are positive")
        d, is_round = dimension_of(scope), scope.claim.domain.shape == SPHERE
        if is_round:
            d -= 1
            scope.need_signs(d, ">", "the sphere holds a circle")
            scope.need_signs(distance - of(PI), "<", "the angle is below pi")
        start, inside, outside = (
            rebuild(scope.at, f, {DISTANCE: r}) for r in (t, distance - t, distance + t)
        )

        def at_zero(each: Expander) -> int:
            series = each.expand(start)
            jump = rebuild(scope.at, f, {DISTANCE: ZERO}) - series.terms.get(ZERO, ZERO)
            need(not is_round or is_zero(scope.at, jump), "the profile is continuous at 0")
            if not all(scope.has_signs(error - order, ">=") for error in series.errors):
                raise TooFewTerms
            return all(scope.has_signs(e - order, ">=") for e in uneven_exponents(series))

        def at_distance(each: Expander) -> int:
            beyond = each.expand(outside)
            need(all(_is_natural(e, c) for e, c in beyond.terms.items()), "one side is smooth")
            mirrored = {e: c * (1 if (e.whole or 0) % 2 else -1) for e, c in beyond.terms.items()}
            gap = each.add(each.expand(inside), Series(mirrored, beyond.errors))
            need(each.sign(gap) != 0, "the two sides differ")
            least = order + (d - 1) * HALF
            return scope.has_signs(each.first_term(gap)[0] - least, "<")

        need(bool(scope.asymptotics.deepening(at_zero)), "the profile has that order at 0")
        need(bool(scope.asymptotics.deepening(at_distance)), "the profile is too rough there")


def isotropic_profile(scope: Scope) -> Poly:
    return angle_profile(scope) if scope.claim.domain.shape == SPHERE else whole_profile(scope)


def uneven_exponents(series: Series) -> list[Poly]:
    """Those of the terms that belong to no even polynomial."""
    return [e for e, c in series.terms.items() if not _is_natural(e, c) or (e.whole or 0) % 2]


def _is_natural(exponent: Poly, coefficient: Poly) -> bool:
    return exponent.whole is not None and exponent.whole >= 0 and not coefficient.has(LOG)
