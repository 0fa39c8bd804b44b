"""Early-Stopped Mirror Descent, Section 4.2: the proofs of Lemmas 4 and 5 and of Theorem 4."""

from hyperbolic_entropy import *
from hyperbolic_geometry import strong_convexity

from verify import *

small_γ = claim(
    A > 0,
    3 * exp(2) * d * γ <= A,
    3 * exp(2) * d * γ <= 1,
    3 * γ <= 1,
    printed_log >= 1,
    given=[γ <= γ_max],
    trials=5,
    title="What the proofs use of the condition on γ",
)

lemma_5_proof = chain(
    size,
    "<=", D(ref, α) + A * (log(3 * exp(2) * d) + log(size / A)),
    "<=", D(ref, α) + A * (log(1 / γ) + size / A / 2),
    given=[γ < γ_max, size > A],
    by=[
        γ <= size,
        asinh(size / γ) <= log(3 * size / γ),
        log(3 * exp(2) * d) <= log(1 / γ),
        log(size / A) <= size / A / 2,
        equation_13,
    ],
    title="Proof of Lemma 5",
)  # fmt: skip

lemma_5_proof_rearranged = claim(
    size <= 2 * D(ref, α) + 2 * A * log(1 / γ),
    given=[γ < γ_max, size > A],
    by=lemma_5_proof.links,
    title="Proof of Lemma 5, its last display",
)

lemma_5_proof_closing = chain(
    D(ref, α),
    "<=", 2 * D(ref, zeros(d)),
    "<=", 2 * A * printed_log,
    given=[γ < γ_max, in_bregman_ball],
    false_links=[2],
    rests_on=lemma_4_upper,
    repair=lemma_4_upper_repaired,
    title="Proof of Lemma 5, its closing appeal to Lemma 4",
)  # fmt: skip

columns = norm(column_norms(Z), inf) <= κ * sqrt(n)
radius = named("R*", 6 * A * printed_log)
ρ, β = named("ρ", 1 / (2 * radius)), named("β", 2 * κ**2)
u, v = vectors("u v", d)

l1_smoothness = claim(
    smooth(R, β, 1),
    given=[columns],
    trials=5,
    title="The empirical risk is 2κ²-smooth in the ℓ₁ norm",
)

strong_convexity_on_ball = claim(
    strongly_convex(φ, ρ, 1, on=lambda α: norm(α, 1) <= radius),
    given=[γ <= γ_max],
    by=[printed_log >= 1, d * γ <= A, d * γ <= radius, strong_convexity],
    title="The hyperbolic entropy is 1/(2R*)-strongly convex in the ℓ₁ norm on the ball",
    note="Theorem 2 asks for strong convexity everywhere, so the proof of Theorem 4 must also "
    "show that no step leaves the ball. theorem_4_core tests that.",
)

noise = positives("R_n(α')")
allowed = minimum(1 / (4 * κ**2 * radius), A / (2 * σ**2))
on_A_1 = [γ <= γ_max, κ > 0, σ > 0, noise <= 2 * σ**2]

theorem_4_step_size_repaired = claim(
    allowed <= minimum(ρ / β, D(ref, zeros(d)) / noise),
    given=on_A_1,
    by=[
        coordinate_lower,
        3 * d * γ <= A,
        A <= D(ref, zeros(d)),
        A / (2 * σ**2) <= D(ref, zeros(d)) / noise,
    ],
    title="Proof of Theorem 4, the step size, with ρ/β",
    note="ρ/β is all that Theorem 2 needs.",
)

theorem_4_proof_step_size = chain(
    η,
    "<=", allowed,
    "<=", minimum(ρ / (2 * β), D(ref, zeros(d)) / noise),
    given=[on_A_1, step_size(printed_log)],
    false_links=[2],
    rests_on=lemma_4_lower,
    repair=theorem_4_step_size_repaired,
    title="Proof of Theorem 4, the step size",
    note="1/(4κ²R*) equals ρ/β, which is twice ρ/(2β).",
)  # fmt: skip

ε = positives("ε")

theorem_4_proof_time = chain(
    (D(ref, zeros(d)) + η * noise) / (η * ε),
    "<=", 2 * D(ref, zeros(d)) / (η * ε),
    "<=", radius / (3 * η * ε),
    given=[γ <= γ_max, η > 0, η * noise <= D(ref, zeros(d))],
    false_links=[2],
    rests_on=lemma_4_upper,
    repair=lemma_4_upper_repaired,
    title="Proof of Theorem 4, the stopping time",
    note="The second link is the upper bound of Lemma 4.",
)  # fmt: skip

equation_11 = erratum(
    size <= radius,
    given=[γ <= γ_max, η > 0, η * noise <= A, D(ref, α) <= D(ref, zeros(d)) + η * noise],
    rests_on=[lemma_4_lower, lemma_4_upper, lemma_5],
    repair=lemma_5_repaired,
    title="Equation 11, the inclusion",
    note="It is Lemma 5.",
)

theorem_4_proof_basic_inequality = chain(
    r(α),
    "<=", inner(Z.T @ ξ / n, α - ref) + ε,
    "<=", norm(Z.T @ ξ, inf) / n * norm(α - ref, 1) + ε,
    given=[R(α) - R(ref) + r(α) <= ε],
    trials=5,
    title="Proof of Theorem 4, the basic inequality from Equation 12",
)  # fmt: skip

theorem_4_proof_constants = claim(
    4 * rate / A * (radius + A) + radius * rate / A <= 36 * rate * printed_log,
    given=[γ <= γ_max, κ > 0, σ > 0, d >= 2],
    by=small_γ,
    trials=5,
    title="Proof of Theorem 4, the constant 36",
    note="The left side is the basic inequality on the event A₂ and in the ball, with the "
    "proof's ε.",
)
