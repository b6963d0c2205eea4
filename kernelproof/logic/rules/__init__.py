"""The proof rules, one file to a family. Each is a theorem, stated in its docstring."""

from collections.abc import Mapping
from types import MappingProxyType

from kernelproof.logic.rules import (
    closure,
    distances,
    inputs,
    integrals,
    means,
    mixtures,
    moments,
    operators,
    orthogonal,
    overlaps,
    parts,
    periodic,
    projections,
    radial,
    series,
    spectra,
    strict,
    transforms,
    unknowns,
    variograms,
    walks,
    widths,
)
from kernelproof.logic.rules.rule import Rule

FAMILIES = (
    closure,
    inputs,
    unknowns,
    series,
    distances,
    mixtures,
    widths,
    means,
    moments,
    overlaps,
    periodic,
    orthogonal,
    integrals,
    radial,
    spectra,
    transforms,
    walks,
    operators,
    projections,
    parts,
    variograms,
    strict,
)
RULES: Mapping[str, Rule] = MappingProxyType(
    {rule.name: rule for module in FAMILIES for rule in vars(module).values() if type(rule) is Rule}
)

# They change neither a value nor a point, so "same" may be any kind in them.
FOR_ANY_PROPERTY = frozenset([closure.rewrite, inputs.restrict])

# Only these take premises with unknowns, which need not be continuous or even measurable. Each
# holds on a bare set of points, and carries no vector or matrix into another dimension.
FOR_ANY_SET = frozenset(
    [
        *(closure.sum_, closure.product, closure.scale, closure.power, closure.exp),
        *(closure.conformal, closure.normalise, closure.rewrite),
        *(unknowns.metric, unknowns.listed, variograms.variogram),
        *(strict.strict_sum, strict.strict_product, strict.strict_scale, strict.strict_conformal),
        *(strict.strict_schoenberg, strict.strict_exp, strict.strict_mixture, strict.strict_metric),
        *(inputs.restrict, inputs.map_inputs, inputs.coordinate_sum, inputs.coordinate_product),
        *(integrals.hartman_watson, integrals.nicholson),
        *(operators.condition, parts.guard, parts.rewrite_part),
        *(series.series, series.divided_series),
        *(distances.negated, distances.bernstein, distances.centre, distances.symmetrise),
        *(mixtures.schoenberg, mixtures.completely_monotone, mixtures.equality),
        *(mixtures.completed_at_zero, mixtures.ratio, mixtures.dominated),
        *(mixtures.varying_width, widths.cressie_huang),
        *(widths.scale_mixture, widths.completed_mixture),
    ]
)
