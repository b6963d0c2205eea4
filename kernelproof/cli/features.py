"""The features command."""

import re
from typing import Annotated

import typer

from kernelproof.cli.common import (
    EXIT_CODES,
    AsJson,
    Assume,
    Domain,
    Timeout,
    show,
    show_json,
    tell,
)
from kernelproof.errors import InputError, VerdictError


def features(
    formula: Annotated[
        str, typer.Argument(metavar="FORMULA", help="A kernel, such as (dot(x,z)+1)^2.")
    ],
    dim: Annotated[int | None, typer.Option(metavar="P", help="The number of inputs.")] = None,
    at: Annotated[
        list[str] | None,
        typer.Option(metavar="1,2", help="A point at which to check the map. Once or twice."),
    ] = None,
    format: Annotated[
        str, typer.Option(metavar="F", help="text, markdown, latex or python.")
    ] = "text",
    order: Annotated[
        int | None,
        typer.Option(metavar="N", help="Cut an infinite map off after this power."),
    ] = None,
    radius: Annotated[
        float | None,
        typer.Option(metavar="R", help="How far from the origin its error bound must hold."),
    ] = None,
    full: Annotated[
        bool, typer.Option("--all", help="List every feature, not only the first of a long map.")
    ] = False,
    as_json: AsJson = False,
    domain: Domain = None,
    assume: Assume = None,
    timeout: Timeout = 10,
) -> None:
    """Derive the explicit feature map of a kernel."""
    from kernelproof.features.finite.map import FiniteMap
    from kernelproof.features.maps import feature_map

    if as_json and format != "text":
        raise InputError("give --json or --format, not both")
    points = [re.split(r"\s*,\s*|\s+", text.strip("()[] ")) for text in at or []]
    if dim is None and points:
        dim = len(points[0])
    try:
        phi = feature_map(
            formula, dim, domain, assume or (), order=order, radius=radius, timeout=timeout
        )
    except VerdictError as error:
        if as_json:
            show_json(error.verdict.to_dict())
        else:
            show(str(error.verdict))
        tell("no features: only a proved kernel has a feature map")
        raise typer.Exit(EXIT_CODES[error.verdict.status]) from None
    if order is not None and type(phi) is FiniteMap:
        tell("warning: the map is finite and exact, so --order has no effect")
    if isinstance(phi, FiniteMap) and not phi.is_listable:
        if points:
            tell("warning: the features are too many to check at a point")
        if as_json and not full:
            tell("warning: the features are too many to list; only the first are given")
    if as_json:
        show_json(phi.to_dict(points, full=full))
    else:
        show(phi.derivation(format, points, full=full))
