"""A formula in LaTeX."""

import re
from numbers import Real

from kernelproof.errors import FormulaError, InputError
from kernelproof.formula.assumptions import listed_assumptions
from kernelproof.formula.claim import read_claim, require_free_inputs
from kernelproof.formula.printing import short_text
from kernelproof.kernels.kinds.formula import Formula
from kernelproof.kernels.subject import Reading, Request
from kernelproof.latex.marks import has_latex_marks

_SCRIPTS = re.compile(r"[\^_]\{")
# Plain text would take x^Tz, x^{(2)} and c_{2} for x^(Tz), x^2 and c_*2.
_MISLEADING = re.compile(r"\^T[A-Z]?[uvxyz](?![A-Za-z0-9])|\b[xyz]\^\{\([0-9]+\)\}|[A-Za-z]_\{")
_HEAD = re.compile(r"[^=<>!]{1,80}[)\]]\s*:?=(?!=)")
# TeX raises one character, but someone who is not typing for TeX may mean more.
_LOOSE_EXPONENT = re.compile(r"\^[^T{]\w")


def _is_only_latex(text: str) -> bool:
    return has_latex_marks(text) or bool(_MISLEADING.search(text))


class Latex(Formula):
    """Text with a head or with braced scripts may be in either language, and both are tried."""

    is_general = False

    @staticmethod
    def accepts(value: object) -> bool:
        if not isinstance(value, str):
            return False
        is_typeset = "*" not in value and bool(_SCRIPTS.search(value) or _HEAD.match(value))
        return is_typeset or _is_only_latex(value)

    def parse(self, request: Request) -> Reading:
        if _is_only_latex(self.value):
            return self._translated(request)
        try:
            plain = super().parse(request)
        except InputError as error:
            if _LOOSE_EXPONENT.search(self.value):
                raise
            try:
                return self._translated(request)
            except InputError as other:
                raise (other if _SCRIPTS.search(self.value) else error) from None
        return self._compared(plain, request) if _SCRIPTS.search(self.value) else plain

    def _compared(self, plain: Reading, request: Request) -> Reading:
        """In e^{-ab}, the plain language has one parameter and LaTeX has two."""
        try:
            typeset = self._translated(request)
        except InputError:
            return plain
        if set(typeset.claim.parameters) == set(plain.claim.parameters):
            return plain
        if set(plain.claim.parameters) <= {*plain.claim.assumptions.names, *(request.values or ())}:
            return plain
        if set(typeset.claim.parameters) <= typeset.claim.assumptions.names:
            return typeset
        raise FormulaError(
            f"as LaTeX this is {short_text(typeset.claim.formula)}, and as plain text it is "
            f"{short_text(plain.claim.formula)}; put $ around it for the first"
        )

    def _translated(self, request: Request) -> Reading:
        from kernelproof.latex.translation import translate  # most formulas never need it

        assume = listed_assumptions(request.assume)
        valued = [name for name, value in (request.values or {}).items() if isinstance(value, Real)]
        found = translate(self.value, self.domain_for(request), assume, valued)
        try:
            claim = read_claim(found.formula, found.domain, found.assume)
        except FormulaError as error:
            shown = found.formula[:200]
            raise FormulaError(f"the LaTeX is read as {shown}, but {error.cause}") from None
        require_free_inputs(claim, found.roles)
        return Reading(claim, found.notes)
