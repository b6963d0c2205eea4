"""GSTools' covariance models. Their `covariance` is traced, on a distance that is modelled here."""

import copy
import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any, cast

import gstools
import numpy as np
from scipy.spatial.distance import cdist

from kernelproof.bridges.bridge import Bridge
from kernelproof.bridges.hyperparameters import Bounds, Hyperparameters
from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.tree import Expr
from kernelproof.trace import cells
from kernelproof.trace.arrays.array import Traced, traced
from kernelproof.trace.arrays.elementwise import elementwise
from kernelproof.trace.arrays.library import running
from kernelproof.trace.arrays.linear_algebra import matmul, norm
from kernelproof.trace.arrays.numpy_functions import NUMPY
from kernelproof.trace.code.scope import run_traced
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.tracing import point

_NUGGET = "The nugget is added where x = z."
_DEGREES = "The coordinates are latitude and longitude in degrees, and the distance is the chord."
_LARGEST_ORDER = 20  # above it, GSTools puts the Gaussian in place of the Matérn function
_SUM = getattr(gstools, "SumModel", ())

_exp, _sqrt = partial(elementwise, "exp"), partial(elementwise, "sqrt")
_where = NUMPY["where"]


class GSToolsBridge(Bridge):
    is_trainable = True

    def __init__(self, model: Any) -> None:
        self.model, self.__name__ = copy.deepcopy(model), type(model).__name__
        self.dimension = model.field_dim
        self.why_dimension = f"was made for {self.dimension} coordinate(s)"
        self.notes = (*[_DEGREES] * model.latlon, *[_NUGGET] * (model.nugget != 0))

    def __call__(self, X: Any, Z: Any, /) -> Any:
        """As GSTools fills the matrix for kriging."""
        model = self.model
        distances = cdist(model.isometrize(X.T).T, model.isometrize(Z.T).T)
        return model.covariance(distances) + model.nugget * (X[:, None] == Z).all(axis=-1)

    def formula(self, domain: Domain, hyperparameters: Hyperparameters) -> Expr:
        if type(self.model).isometrize is not gstools.CovModel.isometrize:
            raise Untraceable("it has its own isometrize")
        model = copy.deepcopy(self.model)
        x, z = point(tree.X, domain.dimension), point(tree.Z, domain.dimension)
        with running(domain) as run:
            run.models.update(_MODELS)
            run.stand_in = lambda value: value if isinstance(value, Traced) else None
            distance = _distance(model, x, z, _ratios(model, domain, hyperparameters)).formed(
                "array"
            )
            nugget = _set(model, "nugget", "_nugget", "", hyperparameters)
            terms = []
            for path, part in _parts(model):
                _set(part, "var", "_var", path, hyperparameters)
                _set(part, "len_scale", "_len_scale", path, hyperparameters)
                for name in part.opt_arg:
                    _set(part, name, name, path, hyperparameters)
                if hyperparameters.are_free:  # a covariance that reads them would miss their change
                    vars(part)["_anis"] = Traced(np.full(len(part.anis), cells.UNSET, dtype=object))
                terms.append(run_traced(part.covariance, NUMPY["copy"](distance[None]))[0])
            if hyperparameters.are_free or self.model.nugget:
                terms.append(nugget * (norm(x - z) == 0))
            return cast(Expr, traced(sum(terms)).cells.item())


def _parts(model: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(model, _SUM):
        yield "", model
        return
    own = type(model)
    if any(getattr(own, name) is not getattr(_SUM, name) for name in ("covariance", "correlation")):
        raise Untraceable("it changes how a sum of models is computed")
    yield from ((f"models[{place}].", part) for place, part in enumerate(model.models))


def _set(model: Any, name: str, slot: str, path: str, hyperparameters: Hyperparameters) -> Traced:
    """Put a formula in place of a number, past the setters that would check it."""
    value = hyperparameters.take(path + name, vars(model)[slot], _bounds(model, name))
    vars(model)[slot] = value.formed("python")
    return value


def _bounds(model: Any, name: str) -> Bounds:
    low, high, *kind = model.arg_bounds.get(name, (-math.inf, math.inf))
    is_low_closed, is_high_closed = (end == "c" for end in (kind[0] if kind else "cc"))
    is_divisor = name in ("len_scale", "var") and low == 0
    return Bounds(low, high, (is_low_closed and not is_divisor, is_high_closed))


def _ratios(model: Any, domain: Domain, hyperparameters: Hyperparameters) -> list[Any]:
    """On the whole space ratios of 1 stay fixed, as a stretch does not change what is valid."""
    may_fix = domain == Domain(dimension=domain.dimension) or not hyperparameters.are_free
    bounds = _bounds(model, "anis")
    return [1] + [
        1 if may_fix and ratio == 1 else hyperparameters.take("anis", ratio, bounds)
        for ratio in model.anis
    ]


def _distance(model: Any, x: Traced, z: Traced, ratios: list[Any]) -> Any:
    if model.latlon:
        x, z = (_in_space(model, each, ratios[-1]) for each in (x, z))
        return norm(x - z)
    if not any(isinstance(ratio, Traced) for ratio in ratios):
        return norm(x - z)
    lag = matmul(model.main_axes(), x - z) if np.any(model.angles) else x - z
    if lag.packed is None:  # as one vector, it stays recognisable as a linear map
        lag = point(cells.vector(list(lag.cells)), model.dim)
    return norm(lag / traced(ratios))


def _in_space(model: Any, position: Traced, time_scale: Any) -> Traced:
    latitude, longitude = (elementwise("deg2rad", position[axis]) for axis in (0, 1))
    sin, cos = partial(elementwise, "sin"), partial(elementwise, "cos")
    unit = cos(latitude) * cos(longitude), cos(latitude) * sin(longitude), sin(latitude)
    time = [position[2] / time_scale] if model.temporal else []
    return traced([*(model.geo_scale * part for part in unit), *time])


def _matern(model: Any, h: Traced) -> Any:
    nu = model.nu
    u = _sqrt(nu) * h
    general = 2 ** (1 - nu) / elementwise("gamma", nu) * u**nu * elementwise("kv", nu, u)
    limit, finite = _exp(-((h / 2) ** 2)), _where(h == 0, 1, general)
    if nu.is_constant:
        return limit if nu > _LARGEST_ORDER else finite
    return (nu > _LARGEST_ORDER) * limit + (nu <= _LARGEST_ORDER) * finite


def _bessel(model: Any, h: Traced) -> Any:
    nu = model.nu
    return _where(
        h == 0, 1, elementwise("gamma", nu + 1) * elementwise("jv", nu, h) / (h / 2) ** nu
    )


def _overlap(nu: Traced, h: Traced) -> Any:
    """The integral of (1 - t^2)^nu from h to 1, as a share of that from 0 to 1."""
    order = tree.as_rational(nu.cells.item())
    if order is None or order.denominator > 2 or order < 0:
        series = partial(elementwise, "hyp2f1", traced(Fraction(1, 2)), -nu, traced(Fraction(3, 2)))
        return _where(h < 1, 1 - h * series(h**2) / series(1), 0)
    # By parts, from the order 0 or -1/2 upwards.
    rest, whole = (elementwise("arccos", h), traced(math.pi) / 2) if order % 1 else (1 - h, 1)
    for power in (order % 1 + step for step in range(int(not order % 1), int(order) + 1)):
        rest = (2 * traced(power) * rest - h * (1 - h**2) ** traced(power)) / traced(2 * power + 1)
        whole = traced(2 * power / (2 * power + 1)) * whole
    return _where(h < 1, rest / whole, 0)


# These stand in for code that rounds constants, or guards against overflow.
_CORRELATIONS: dict[Any, Callable[[Any, Traced], Any]] = {
    gstools.Matern: _matern,
    gstools.JBessel: _bessel,
    gstools.Linear: lambda model, h: elementwise("maximum", 1 - h, 0),
    gstools.Spherical: lambda model, h: _where(h < 1, 1 - 3 * h / 2 + h**3 / 2, 0),
    gstools.Cubic: lambda model, h: _where(
        h < 1, 1 - 7 * h**2 + 35 * h**3 / 4 - 7 * h**5 / 2 + 3 * h**7 / 4, 0
    ),
    gstools.TPLSimple: lambda model, h: elementwise("maximum", 1 - h, 0) ** model.nu,
    gstools.HyperSpherical: lambda model, h: _overlap(traced(Fraction(model.dim - 1, 2)), h),
    gstools.SuperSpherical: lambda model, h: _overlap(model.nu, h),
}
_EVEN = (gstools.Matern, gstools.Linear, gstools.Spherical, gstools.Cubic, gstools.TPLSimple)


def _correlation(kind: Any, model: Any, h: Traced) -> Any:
    """A subclass may pass a negative lag, of which only some take the absolute value."""
    return _CORRELATIONS[kind](model, abs(h) if kind in _EVEN else h)


_MODELS = {id(kind.cor): partial(_correlation, kind) for kind in _CORRELATIONS}
