"""The library's facts by the names that a reader knows, each of which can follow "by"."""

import re

from verify.kernel.library import LIBRARY

# Those that a reader takes for granted, by the starts of their names.
_ELEMENTARY = {
    "integer_gap": "the gap of 1 between integers",
    "floor_": "the definition of the floor",
    "ceil_": "the definition of the ceiling",
    "abs_": "the definition of the absolute value",
    "min_": "the definition of the minimum",
    "max_": "the definition of the maximum",
    "sign_": "the definition of the sign",
    "power_of_": "the laws of powers",
    "zeroth_power": "the laws of powers",
    "xlogy_": "the convention 0 log 0 = 0",
    "log_of_product": "the law of logarithms",
    "exp_increasing": "monotonicity of exp",
    "exp_nondecreasing": "monotonicity of exp",
    "log_increasing": "monotonicity of log",
    "log_nondecreasing": "monotonicity of log",
    "atan_increasing": "monotonicity of arctan",
    "exp_tangent": "convexity of exp",
    "log_tangent": "concavity of log",
}
_OTHERS = {
    "sum_over_coordinates": "summing over the coordinates",
    "strict_sum_over_coordinates": "summing over the coordinates",
    "equal_inner_products": "taking inner products",
    "entry_below_": "the bound of one entry by the whole",
    "square_positive": "positivity of a square",
    "square_nonnegative": "nonnegativity of a square",
    "triangle_inequality": "the triangle inequality",
    "cauchy_schwarz": "Cauchy–Schwarz",
    "holder": "Hölder's inequality",
    "jensen": "Jensen's inequality",
    "least_squares": "optimality of the least-squares fit",
    "longest_column": "the triangle inequality on the columns",
    "column_below_longest": "the definition of the longest column",
    "smooth_strongly_convex_interpolation": "smooth strongly convex interpolation",
    "smooth_convex_interpolation": "smooth convex interpolation",
    "smooth_interpolation": "smooth interpolation",
    "strongly_convex_is_convex": "strong convexity",
    "strongly_convex_has_a_minimiser": "the existence of a minimiser",
    "prox_of_": "optimality of the proximal point",
    "chosen_subgradient": "the subgradient inequality",
    "tangent_is_only_subgradient": "the gradient's being the only subgradient",
    "projection": "the projection theorem",
    "optimality_on_a_set": "first-order optimality",
    "composite_optimality": "first-order optimality",
    "bounded_subgradient": "the Lipschitz bound on subgradients",
    "bounded_gradient": "the Lipschitz bound on gradients",
    "summable_terms_vanish": "the vanishing of summable terms",
    "sum_of_": "the definition of the sum",
    "definite_is_semidefinite": "positive definiteness",
    "definite_form": "positive definiteness",
    "definite_inverse": "positive definiteness of the inverse",
    "commuting_product": "the product of commuting semidefinite matrices",
    "trace_of_semidefinite_product": "nonnegativity of the trace of such a product",
    "form_below_spectral_norm": "the bound of a quadratic form by the spectral norm",
    "limit_keeps_sign": "passing to the limit",
    "tower": "the tower property",
    "mean_nonnegative": "monotonicity of the mean",
    "mean_positive": "monotonicity of the mean",
    "smaller_exponent": "monotonicity of the mean",
    "equal_means": "equality almost surely",
    "independent_": "independence",
    "union_bound": "the union bound",
    "exponential_markov": "Markov's inequality for the exponential",
    "exponents_in_time": "the tower property, step by step",
    "bernstein_lemma": "Bernstein's moment bound",
    "strict_tail": "the Chernoff bound",
    "weak_tail": "the Chernoff bound",
    "sub_gaussian_": "the sub-Gaussian bound",
}
_LONGEST_SOURCE = 60
_VERB = re.compile(r"\b(is|are|has|have|holds|outpaces|lies)\b")


def is_elementary(name: str) -> bool:
    return name.startswith(tuple(_ELEMENTARY))


def spoken(name: str) -> str:
    """Any other fact goes by the start of its source, if that tells it apart."""
    for start, said in (_ELEMENTARY | _OTHERS).items():
        if name.startswith(start):
            return said
    source = re.split(r", | \(", LIBRARY[name].source)[0]
    is_named = source.startswith("the ") or "'" in source or _VERB.search(source)
    is_named = is_named and not source.startswith(("it ", "each "))
    if not is_named or len(source) > _LONGEST_SOURCE or source.startswith("the definition"):
        words = re.sub("_on_the_line$|_of_vectors$|_of_matrices$", "", name).replace("_", " ")
        specific = source.startswith("the definition of ") and len(source) <= _LONGEST_SOURCE
        return source if specific else f"the textbook fact “{words}”"
    return f"the fact that {source}" if _VERB.search(source) else source
