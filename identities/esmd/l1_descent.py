"""Early-Stopped Mirror Descent, Section 4.2: the run of Theorem 4, on its two events.

The printed proof applies Theorem 2, which needs strong convexity everywhere. Ours shows that each
step before t* lowers the divergence from α′ by ηε/2. So no step leaves the first Bregman ball, and
the run stops in time.
"""

from l1_estimates import *

from verify import *


def is_tame(B, ε):
    return [short_columns, is_quiet(B, ε), is_roomy(B), κ > 0, η > 0, 24 * η * κ**2 * B <= 1]


moved = mirror_step(φ, α, η * R.grad(α))

one_step = claim(
    D(ref, moved) <= D(ref, α) - η * error(α) + 5 * (η * slope) ** 2 / 9 * mass,
    given=[short_columns, is_quiet(B, ε), κ > 0, η > 0, η * slope <= 0.25],
    by=[
        risk_slope,
        local_curvature,
        inner(R.grad(α), α - moved) <= slope * norm(α - moved, 1),
        abs(η * slope) <= 0.25,
        curvature_at_α(η * slope, moved),
    ],
    trials=5,
    title="One small step with the hyperbolic entropy",
)

under_way = [is_tame(B, ε), D(ref, α) <= B, error(origin) > ε, error(α) > ε]

slope_before_stopping = claim(
    η * slope <= 0.25,
    slope**2 <= 10.5 * κ**2 * error(α),
    given=under_way,
    by=[noise_below_signal, prediction_error_in_ball],
    trials=5,
    title="While the error exceeds ε, it bounds the squared gradient",
)

step_gain = claim(
    D(ref, moved) <= D(ref, α) - η * ε / 2,
    given=under_way,
    by=[
        ball_radius,
        slope_before_stopping,
        one_step,
        12 * η * κ**2 * mass <= 1,
        η * slope**2 * mass <= 7 * error(α) / 8,
    ],
    trials=5,
    title="While the error exceeds ε, a step in the ball gains ηε/2",
)


def stopping_time(ε):
    return named("t*", first(t, error(a[t]) <= ε))


stop = stopping_time(ε)

gain_before_stopping = claim(
    D(ref, a[t + 1]) <= D(ref, a[t]) - η * ε / 2,
    given=[is_tame(B, ε), t < stop, D(ref, a[t]) <= B],
    by=[step_gain, error(a[0]) > ε, error(origin) > ε, error(a[t]) > ε],
    trials=5,
    title="Before t*, a step in the ball gains ηε/2",
)

falling = forall(t <= stop, D(ref, a[t]) + η * ε * t / 2 <= B)

stays_in_ball = claim(
    falling,
    given=[is_tame(B, ε), D(ref, origin) <= B],
    by=gain_before_stopping,
    trials=5,
    title="Up to t*, the iterates stay in a shrinking Bregman ball",
)

steps = reals("T")


def allows(B, ε, steps):
    return [is_tame(B, ε), D(ref, origin) <= B, 2 * B <= η * ε * steps]


def outcome(B, ε, steps):
    stop = stopping_time(ε)
    return [stop <= steps, forall(t <= stop, norm(a[t], 1) <= 2 * B), r(a[stop]) <= 2 * ε]


early_stopping = claim(
    *outcome(B, ε, steps),
    given=allows(B, ε, steps),
    by=[
        stays_in_ball,
        divergence_sign,
        ball_radius,
        prediction_error_in_ball,
        falling,
        forall(t <= stop, t <= steps),
        stop <= steps,
        forall(t <= stop, D(ref, a[t]) <= B),
    ],
    trials=5,
    title="Early stopping with the hyperbolic entropy, for any radius B and level ε",
)

first_radius = A * repaired_log
radius = named("R*", 6 * A * repaired_log)
level = radius * κ * σ * sqrt(log(d)) / sqrt(n)
τ = stopping_time(level)

first_ball_is_roomy = claim(
    A > 0,
    repaired_log > 0,
    *is_roomy(first_radius),
    given=[γ <= γ_max, d >= 2],
    by=[3 * exp(2) * d * γ <= A, 3 * repaired_log >= 14, 3 * exp(2) >= 22, 22 * d * γ <= A],
    trials=5,
    title="The condition on γ makes the first Bregman ball large",
)

first_ball = claim(
    D(ref, origin) <= first_radius,
    given=[γ <= γ_max],
    by=[γ <= maximum(1, A), coordinate_upper],
    trials=5,
    title="Lemma 4's repaired upper bound, also at the largest γ",
)

on_A_2 = [A_2, design, step_size(repaired_log), nondegenerate]

theorem_4_parameters = claim(
    first_radius > 0,
    level > 0,
    κ > 0,
    is_quiet(first_radius, level),
    24 * η * κ**2 * first_radius <= 1,
    2 * first_radius <= η * level * horizon,
    given=on_A_2,
    by=[first_ball_is_roomy, A > 0, repaired_log > 0, κ > 0, log(d) > 0],
    trials=5,
    title="The parameters of Theorem 4 allow early stopping",
)

theorem_4_core = claim(
    τ <= horizon,
    forall(t <= τ, norm(a[t], 1) <= radius),
    r(a[τ]) <= 36 * rate * repaired_log,
    given=[A_1, on_A_2],
    by=[first_ball_is_roomy, first_ball, theorem_4_parameters, early_stopping],
    title="Theorem 4 repaired, its deterministic core on the events A₁ and A₂",
    note="Our proof does not use A₁.",
)

theorem_4_on_events = claim(
    exists(t <= horizon, r(a[t]) <= 36 * rate * repaired_log),
    given=[A_1, on_A_2],
    by=[theorem_4_core, τ <= horizon, r(a[τ]) <= 36 * rate * repaired_log],
    trials=5,
    title="Theorem 4 repaired: on the events A₁ and A₂, some step in time meets the bound",
)
