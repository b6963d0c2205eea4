"""Hand `gamma`, `degree`, `coef0` and `kernel__NAME` to an estimator's kernel, or refuse them."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from numbers import Real
from typing import Any

from sklearn.base import clone

from kernelproof.algebra.kernel import Kernel
from kernelproof.errors import InputError
from kernelproof.formula.assumptions import parse_assumptions
from kernelproof.formula.unknowns import declaration_text
from kernelproof.kernels.arrays import with_declarations
from kernelproof.kernels.catalog import entry_named, is_name
from kernelproof.kernels.front_door import subject_of
from kernelproof.kernels.subject import Request

SHARED = ("gamma", "degree", "coef0")  # which scikit-learn keeps on the estimator
_REQUIRED = inspect.Parameter.empty  # the default of a parameter that has none


@dataclass(frozen=True)
class _Parameters:
    """A kernel's parameters: `free` ones with their defaults, and those already `given`."""

    free: Mapping[str, Any] = field(default_factory=dict)
    given: frozenset[str] = frozenset()


def shared_defaults(estimator: Any) -> dict[str, Any]:
    """The defaults of `SHARED` in our own constructor, which a subclass may call with others."""
    found: dict[str, Any] = {}
    for kind in reversed(type(estimator).__mro__):
        if inspect.isfunction(constructor := vars(kind).get("__init__")):
            listed = inspect.signature(constructor).parameters
            found = {name: listed[name].default for name in SHARED if name in listed} | found
    return found


def shared_values(estimator: Any, gamma: Callable[[], float]) -> dict[str, Any]:
    """Those of `SHARED` that go to a kernel that is not one of scikit-learn's names.

    One that is left at its default yields to the kernel's own value. `gamma` gives the number
    that "scale" or "auto" stands for.
    """
    kernel, defaults = estimator.kernel, shared_defaults(estimator)
    is_untouched = all(getattr(estimator, name) == defaults[name] for name in SHARED)
    if is_untouched and isinstance(kernel, str) and not any(name in kernel for name in SHARED):
        return {}  # which spares reading the formula
    assume = Request(assume=estimator.assume).assume
    own = _parameters_of(kernel, with_declarations(assume, estimator.kernel_params or {}))
    given = own.given | (own.free.keys() & (estimator.kernel_params or {}).keys())
    values: dict[str, Any] = {}
    for name, default in defaults.items():
        value, fallback = getattr(estimator, name), own.free.get(name)
        # Where the two defaults differ, a search that came to the estimator's would be misread.
        is_ambiguous = isinstance(default, Real) and fallback not in (_REQUIRED, default)
        if value == default:
            is_open = name in own.free and name not in given and fallback is _REQUIRED
            if is_open and isinstance(value, Real):
                values[name] = value
        elif name not in own.free and name not in given:
            raise InputError(_no_such(name, kernel, [*own.free, *sorted(given)]))
        elif name in given or is_ambiguous:
            raise InputError(
                f"{name}={value!r} would clash with the kernel's own {name}; give it once, in the "
                f"kernel, or as kernel__{name} in set_params or a grid"
            )
        else:
            values[name] = value if isinstance(value, Real) else gamma()
    return values


def require_assumed_values_used(
    kernel: str, assume: str | Iterable[str], values: Mapping[str, Any]
) -> None:
    """An assumption such as "g = 5" gives a value, which some parameter has to take."""
    assumed = parse_assumptions(with_declarations(Request(assume=assume).assume, values))
    for name in sorted(assumed.names - {"n"}):
        if assumed.interval(name).only_value is not None:
            own = _parameters_of(kernel, [declaration_text(*d) for d in assumed.declarations])
            if name not in own.free:
                raise InputError(_no_such(name, kernel, [*own.free]))


def holds_parameters(kernel: Any) -> bool:
    """Whether it is an object with parameters of its own, as a Gaussian process's kernel is."""
    is_instance = not isinstance(kernel, type)
    return isinstance(kernel, Kernel) or (is_instance and hasattr(kernel, "set_params"))


def with_values(kernel: Any, values: Mapping[str, Any]) -> Any:
    """A copy of a `Kernel`, of another object or of a function, with these parameters."""
    if not values:
        return kernel
    if isinstance(kernel, Kernel):
        return kernel.with_parameters(**values)
    own = _parameters_of(kernel, ())
    known = [*own.free, *sorted(own.given)]
    if not _takes_any_keyword(kernel):
        for name in values:
            if name not in known:
                raise InputError(_no_such(name, kernel, known))
    if holds_parameters(kernel):
        return clone(kernel).set_params(**values)
    return partial(kernel, **values)


def _parameters_of(kernel: Any, assume: str | Iterable[str]) -> _Parameters:
    if isinstance(kernel, str):
        assumed = parse_assumptions(Request(assume=assume).assume)
        names = subject_of(kernel).read(Request(assume=assume, warns=False)).claim.parameters
        defaults = entry_named(kernel.partition("(")[0].strip()).defaults if is_name(kernel) else {}
        free = {
            n: defaults.get(n, _REQUIRED) for n in names if assumed.interval(n).only_value is None
        }
        return _Parameters(free, frozenset({*names, *defaults} - free.keys()))
    if isinstance(kernel, Kernel):
        held, kind = kernel.parameters, type(kernel)
        # A dataclass keeps the defaults of its fields on the class.
        free = {
            name: value
            for name, value in held.items()
            if hasattr(kind, name) and getattr(kernel, name) == getattr(kind, name)
        }
        return _Parameters(free, frozenset(held.keys() - free.keys()))
    if holds_parameters(kernel):
        return _Parameters(given=frozenset(kernel.get_params()))
    bound = frozenset(kernel.keywords if isinstance(kernel, partial) else ())
    free = {
        p.name: p.default
        for place, p in enumerate(_signature(kernel))
        if p.kind == p.KEYWORD_ONLY or (p.kind == p.POSITIONAL_OR_KEYWORD and place > 1)
    }
    return _Parameters({name: free[name] for name in free if name not in bound}, bound)


def _signature(function: Callable[..., Any]) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):  # a model that is never called, or a compiled function
        return []


def _takes_any_keyword(kernel: Any) -> bool:
    return any(p.kind == p.VAR_KEYWORD for p in _signature(kernel))


def _no_such(name: str, kernel: Any, known: list[str]) -> str:
    shown = getattr(kernel, "__name__", None) or str(kernel)[:80]
    others = f"its parameters are {', '.join(known)}" if known else "it has none"
    return f"{name} is not a parameter of the kernel {shown}; {others}"
