"""A spectral witness in words."""

from kernelproof.formula.numbers import number_text
from kernelproof.logic.transforms.witness import SpectralWitness

_WHY = (
    "It was enclosed in ball arithmetic. By {}'s theorem it is never negative for a kernel. So "
    "some finite set of points has a negative Gram sum, though the search found none."
)


def spectral_finding(witness: SpectralWitness) -> str:
    """What fails, as the end of a sentence."""
    value, at = witness.value or "negative", number_text(witness.frequency)
    if witness.geometry == "sphere":
        return (
            f"its eigenvalue for the spherical harmonics of degree {at} on "
            f"sphere^{len(witness.axes)} is {value}, but a kernel has no negative eigenvalue."
        )
    if witness.sill is not None:
        return (
            f"the {spectrum_name(witness)} of its covariance, which is {number_text(witness.sill)} "
            f"less the formula, is {value} at the frequency {at}, but that of a kernel is never "
            "negative."
        )
    tapered = " after a Gaussian taper" * (witness.width is not None)
    return (
        f"its {spectrum_name(witness)}{tapered} is {value} at the frequency {at}, "
        "but that of a kernel is never negative."
    )


def spectrum_name(witness: SpectralWitness) -> str:
    if witness.geometry == "sphere":
        return "eigenvalues by degree"
    if witness.geometry == "integers":
        return "Fourier series"
    return f"Fourier transform on {_space(witness)}"


def spectral_working(witness: SpectralWitness) -> list[str]:
    """What was computed, and why that refutes."""
    return [spectral_definition(witness), _WHY.format(spectral_theorem(witness))]


def spectral_theorem(witness: SpectralWitness) -> str:
    return {"sphere": "Schoenberg", "integers": "Herglotz", "space": "Bochner"}[witness.geometry]


def spectral_definition(witness: SpectralWitness) -> str:
    """So that a reader can compute the number again."""
    at, d = number_text(witness.frequency), len(witness.axes)
    if witness.geometry == "sphere":
        wave = (
            f"cos({at}*t)"
            if d == 2
            else f"C(cos(t))/C(1), for C(u) = gegenbauer({at}, {d / 2 - 1:g}, u)"
        )
        return (
            "The kernel is a function f(t) of the angle t between x and z. The number is the mean, "
            f"over all z on sphere^{d}, of f(t)*{wave}."
        )
    moving = ", ".join(map(str, witness.axes))
    among = f"Where only the coordinates {moving} vary, the" if d < witness.dimension else "The"
    if witness.geometry == "integers":
        total = f"the sum over all whole h of {{}}*cos({at}*h)"
    else:
        first = "h[0]" if d > 1 else "h"
        total = f"the integral over h in {_space(witness)} of {{}}*cos({at}*{first})"
    reach = number_text(witness.reach)
    if witness.width is None:
        summand, beyond = "f(r)", f"The kernel is 0 beyond r = {reach}."
    else:
        summand = f"f(r)*exp(-(r/{number_text(witness.width)})^2)"
        beyond = (
            "A kernel times a Gaussian is a kernel, and a kernel has abs(f) <= f(0), which bounds "
            f"the part beyond r = {reach}."
        )
    sill = (
        "The formula is constant far away. If it were CND, that constant less the formula would be "
        "a kernel, as opposite weights on a far copy of the points show. "
    )
    return sill * (witness.sill is not None) + (
        f"{among} kernel is a function f(r) of the length r of h = x - z. The number is "
        f"{total.format(summand)}. {beyond}"
    )


def _space(witness: SpectralWitness) -> str:
    return f"R^{len(witness.axes)}" if len(witness.axes) > 1 else "R"
