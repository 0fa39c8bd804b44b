"""The examples for which PEPit computes a number, and gives no bound to compare it with."""

from verify import *

MONOTONE = "monotone_inclusions_variational_inequalities"
LOW = "low_dimensional_worst_cases_scenarios"
REASONS = {
    "It gives no bound.": [
        "composite_convex_minimization/three_operator_splitting",
        "fixed_point_problems/krasnoselskii_mann_increasing_step_sizes",
        f"{LOW}/alternate_projections",
        f"{LOW}/averaged_projections",
        f"{LOW}/dykstra",
        f"{MONOTONE}/three_operator_splitting",
        "unconstrained_convex_minimization/cyclic_coordinate_descent",
    ],
    "It gives an order of growth, with no constant.": [
        f"{MONOTONE}/optimistic_gradient",
        f"{MONOTONE}/optimistic_gradient_refined",
        f"{MONOTONE}/optimistic_gradient_refined_cocoercive",
        f"{MONOTONE}/past_extragradient",
        "online_learning/online_follow_leader",
    ],
    "It compares with another solver's numbers, rounded to four decimals.": [
        "composite_convex_minimization/douglas_rachford_splitting"
    ],
}

unbounded = [not_checked(path, reason) for reason, paths in REASONS.items() for path in paths]
