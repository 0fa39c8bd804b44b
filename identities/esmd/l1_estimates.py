"""Estimates of the divergence and of the risk, for our proof of Theorem 4 in l1_descent.py.

They are not in the paper. B will bound the divergence from α′, and ε is the level at which to stop.
"""

from hyperbolic_entropy import *

from verify import *

λ = reals("λ")
B, ε = positives("B ε")
v = vectors("v", d)

# The hyperbolic entropy is not strongly convex, but near α its curvature is 1/(‖α‖₁ + dγ).
conjugate = sqrt(x**2 + γ**2) * (cosh(λ) - 1) + x * (sinh(λ) - λ)

coordinate_conjugate = claim(
    λ * (z - x) <= one_coordinate(z, x) + conjugate,
    trials=5,
    title="The Fenchel–Young inequality for one coordinate of the divergence",
)

coordinate_conjugate_bound = claim(
    conjugate <= 5 * λ**2 / 9 * (abs(x) + γ),
    given=[abs(λ) <= 0.25],
    by=[conjugate <= 5 * λ**2 / 9 * sqrt(x**2 + γ**2), sqrt(x**2 + γ**2) <= abs(x) + γ],
    trials=5,
    title="The conjugate is at most quadratic near 0",
)


def pays_for(λ, move):
    return λ * move <= one_coordinate(z, x) + 5 * λ**2 / 9 * (abs(x) + γ)


coordinate_move = claim(
    pays_for(λ, z - x),
    given=[abs(λ) <= 0.25],
    by=[coordinate_conjugate, coordinate_conjugate_bound],
    trials=5,
    title="One coordinate of the divergence pays for a move",
)

coordinate_distance = claim(
    pays_for(λ, abs(z - x)),
    given=[abs(λ) <= 0.25],
    by=[coordinate_move, pays_for(λ, z - x), pays_for(-λ, z - x)],
    trials=5,
    title="One coordinate of the divergence pays for a move in either direction",
)

mass = norm(α, 1) + d * γ


def curvature_at_α(λ, v):
    return λ * norm(v - α, 1) <= D(v, α) + 5 * λ**2 / 9 * mass


local_curvature = claim(
    curvature_at_α(λ, v),
    given=[abs(λ) <= 0.25],
    by=coordinate_distance,
    trials=5,
    title="The hyperbolic entropy's local strong convexity, with no bound on the second point",
)

coordinate_sign = claim(
    one_coordinate(z, x) >= 0,
    trials=5,
    title="One coordinate of the divergence is nonnegative",
)

divergence_sign = claim(
    D(ref, α) >= 0,
    by=coordinate_sign,
    trials=5,
    title="The hyperbolic entropy's divergence is nonnegative",
)

coordinate_size = claim(
    3 * abs(x) <= 4 * one_coordinate(z, x) + 4 * log(4) * abs(z) + 4.5 * γ,
    trials=5,
    title="One coordinate of Lemma 5, with less weight on the divergence",
)


def is_roomy(B):
    return [100 * d * γ <= B, 14 * A <= 3 * B]


ball_radius = claim(
    mass + A <= 2 * B,
    given=[is_roomy(B), D(ref, α) <= B],
    by=coordinate_size,
    trials=5,
    title="A Bregman ball of radius B lies in an ℓ₁ ball of radius 2B",
)


def error(α):
    return R(α) - R(ref) + r(α)


def noise_level(B, ε):
    return 2 * ε / (3 * B)


def is_quiet(B, ε):
    return norm(Z.T @ ξ, inf) / n <= noise_level(B, ε)


ν = noise_level(B, ε)
short_columns = design[0]

prediction_error_bound = claim(
    r(α) >= 0,
    r(α) <= κ**2 * norm(α - ref, 1) ** 2,
    given=[short_columns],
    trials=5,
    title="The prediction error is at most κ² times the squared ℓ₁ distance",
)

basic_inequalities = claim(
    2 * r(α) <= error(α) + 2 * ν * norm(α - ref, 1),
    error(α) <= 2 * r(α) + 2 * ν * norm(α - ref, 1),
    given=[is_quiet(B, ε)],
    trials=5,
    title="The error δ + r is 2r, up to the noise",
)

slope = 2 * (κ * sqrt(r(α)) + ν)

risk_slope = claim(
    inner(R.grad(α), v) <= slope * norm(v, 1),
    given=[short_columns, is_quiet(B, ε)],
    by=[
        -inner(Z.T @ ξ, v) <= n * ν * norm(v, 1),
        norm(Z @ v) <= κ * sqrt(n) * norm(v, 1),
        inner(Z @ (α - ref), Z @ v) <= norm(Z @ α - Z @ ref) * norm(Z @ v),
        inner(Z @ (α - ref), Z @ v) / n <= κ * sqrt(r(α)) * norm(v, 1),
    ],
    trials=5,
    title="A bound on the largest entry of the risk's gradient",
)

prediction_error_in_ball = claim(
    r(α) >= 0,
    r(α) <= error(α) / 2 + 2 * B * ν,
    r(α) <= (2 * κ * B) ** 2,
    given=[short_columns, is_quiet(B, ε), is_roomy(B), D(ref, α) <= B],
    by=[ball_radius, basic_inequalities, prediction_error_bound, norm(α - ref, 1) <= 2 * B],
    trials=5,
    title="The prediction error in a Bregman ball",
)

origin = zeros(d)

noise_below_signal = claim(
    11 * ν <= κ**2 * B,
    given=[short_columns, is_quiet(B, ε), is_roomy(B), error(origin) > ε],
    by=[
        basic_inequalities,
        prediction_error_bound,
        r(origin) <= κ**2 * norm(origin - ref, 1) ** 2,
        error(origin) <= 2 * r(origin) + 2 * ν * norm(origin - ref, 1),
    ],
    trials=5,
    title="Unless the run stops at once, the noise is small",
)
