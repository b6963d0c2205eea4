"""From anything that a user calls a kernel to its range of validity."""

from collections.abc import Iterable

from kernelproof.kernels.front_door import KernelLike, subject_of
from kernelproof.kernels.subject import Request
from kernelproof.verdicts.dividing import find_range, varied_name
from kernelproof.verdicts.ranges import Range


def valid_range(
    formula: KernelLike,
    vary: str | None = None,
    domain: str | None = None,
    assume: str | Iterable[str] = (),
    *,
    positive: bool = False,
    property: str = "psd",
    timeout: float = 60,
) -> Range:
    """Find the values of a parameter, or the dimensions, for which a formula is a kernel.

    A value is valid if the claim holds for all admitted values of the other parameters, and invalid
    if it fails or is undefined for some. If that leaves no span of valid values, the ends may
    depend on the dimension or on other parameters, as in `nu >= (n + 1)/2`.

    Args:
        formula: A formula in x and z, one in LaTeX, or a catalog name.
        vary: The name of a parameter, or "n" for the dimension. With one parameter, or with none
            and an open dimension, it may be left out.
        domain: Where x and z lie, as for `verify`.
        assume: Conditions on the parameters. Those on `vary` say which values are divided.
        positive: Whether to assume that every parameter without an assumption is positive.
        property: What is claimed, as for `verify`.
        timeout: Seconds after which to stop, and leave the rest open. The search ends by counted
            work, usually well before that.

    Returns:
        A `Range`, whose `valid`, `invalid` and `open` pieces divide the admitted values.

    Raises:
        InputError: If an argument cannot be used as given, or it is unclear what to vary.

    Examples:
        >>> valid_range("max(1 - r, 0)^nu", domain="R^3", assume="nu > 0")
        <Range A kernel on R^3 exactly when nu >= 2>
        >>> valid_range("max(1 - r, 0)^2", "n").valid
        [[1, 3]]
    """
    request = Request(domain, assume, timeout=timeout, positive=positive, property=property)
    reading = subject_of(formula).read_in_time(request)
    return find_range(reading.claim, varied_name(reading.claim, vary), timeout, notes=reading.notes)
