"""The order in which tactics are tried: first those that give the plainest proofs."""

from collections.abc import Mapping

from kernelproof.logic.rules.rule import Kind
from kernelproof.prove.goal import Tactic
from kernelproof.prove.tactics import (
    cases,
    centring,
    expansion,
    families,
    order,
    profiles,
    special,
    structure,
    waves,
)

# These depend on how the goal is spelled, so they are tried on every spelling.
BY_SPELLING: Mapping[Kind, tuple[Tactic, ...]] = {
    "psd": (
        structure.constant,
        structure.inner_product,
        structure.in_every_dimension,
        structure.typed_sum,
        structure.typed_product,
        structure.whole_power,
        structure.through_map,
        structure.exponential,
        structure.by_coordinate,
        profiles.schoenberg,
        profiles.constant_base,
        cases.completed_at_zero,
        cases.ratio,
        cases.divided_series,
        cases.as_sinc,
        cases.jump_at_zero,
    ),
    "cnd": (
        centring.squared_distance,
        structure.typed_product,
        centring.typed_sum_of_mixed_terms,
        structure.through_map,
        structure.by_coordinate,
        centring.norm_of_difference,
    ),
}

# These are tried once for each normal form.
BY_FORM: Mapping[Kind, tuple[Tactic, ...]] = {
    "psd": (
        special.lone_function,
        order.extreme_of_diagonal,
        special.on_bits,
        waves.bands,
        waves.cut_wave,
        expansion.expanded,
        profiles.completely_monotone,
        profiles.series,
        expansion.one_term,
        special.single_angles,
        families.radial_family,
        families.varying_width,
        families.geodesic,
        order.markov,
        order.by_jump,
        profiles.of_cosine,
        centring.centred,
        centring.function_of_sum,
        centring.symmetrised,
        profiles.dominated,
        expansion.shared_factor,
        special.anova,
        expansion.less_the_mean,
        special.gegenbauer,
        expansion.factored,
        expansion.as_one_sum,
        special.defined_functions,
        special.separate_angles,
        order.without_extremes,
        cases.by_signs,
        cases.inside_branches,
        families.in_logarithms,
        expansion.respelled,
        expansion.written_out,
    ),
    "cnd": (
        special.on_bits,
        special.single_angles,
        centring.separable_part,
        profiles.bernstein,
        order.extreme_of_diagonal,
        centring.function_of_sum,
        centring.symmetrised,
        centring.uncentred,
        expansion.as_one_sum,
        special.defined_functions,
        order.without_extremes,
        expansion.respelled,
        expansion.written_out,
    ),
}
