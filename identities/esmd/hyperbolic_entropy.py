"""Early-Stopped Mirror Descent, Section 4.2: linear prediction under ℓ₁ constraints."""

from verify import *

n, d = dimensions("n d")
γ = positives("γ")
η, κ, σ = reals("η κ σ")
t = index("t")
Z, ξ = matrix("Z", n, d), vectors("ξ", n)
α, ref = vectors("α α'", d)

φ = define("φ_γ", d, lambda a: total(a * asinh(a / γ) - sqrt(a**2 + γ**2)))
D = bregman(φ)
A = norm(ref, 1)
γ_max = minimum(A, 1) / (3 * exp(2) * d)
printed_log = log(3 / γ)
repaired_log = log(3 * maximum(1, A) / γ)

# The lemmas follow by adding up three inequalities for a single coordinate.
x, z = reals("x z")
bound = positives("M")


def one_coordinate(z, x):
    return z * (asinh(z / γ) - asinh(x / γ)) - sqrt(z**2 + γ**2) + sqrt(x**2 + γ**2)


coordinate_lower = claim(
    one_coordinate(z, 0) >= 2 * abs(z) - 3 * γ,
    title="One coordinate of Lemma 4's lower bound",
)

coordinate_upper = claim(
    one_coordinate(z, 0) <= abs(z) * log(3 * bound / γ),
    given=[abs(z) <= bound, γ <= bound],
    title="One coordinate of Lemma 4's upper bound",
)

coordinate_radius = claim(
    abs(x) <= 2 * one_coordinate(z, x) + 2 * abs(z) * log(2) + γ,
    title="One coordinate of Lemma 5",
)

size = norm(α, 1)
pulled = A * asinh(size / γ)

lemma_4_proof = chain(
    D(ref, α),
    "==", total(
        ref * (asinh(ref / γ) - asinh(α / γ)) - sqrt(ref**2 + γ**2) + sqrt(α**2 + γ**2)
    ),
    ">=", total(ref * (asinh(ref / γ) - asinh(α / γ))) - 2 * A + size,
    ">=", total(ref * asinh(ref / γ)) - pulled - 2 * A + size,
    "==", total(abs(ref) * log((abs(ref) + sqrt(ref**2 + γ**2)) / γ)) - pulled - 2 * A + size,
    ">=", A * log(A / (d * γ)) - pulled - 2 * A + size,
    "==", A * log(A / (exp(2) * d * γ)) - pulled + size,
    given=[γ < γ_max],
    title="Proof of Lemma 4, lower bound (Equation 13)",
)  # fmt: skip

equation_13 = claim(
    D(ref, α) >= A * log(A / (exp(2) * d * γ)) - pulled + size,
    given=[γ < γ_max],
    by=lemma_4_proof.links,
    trials=5,
    title="Equation 13, from end to end",
)

lemma_4_lower = claim(
    A <= D(ref, zeros(d)),
    given=[γ < γ_max],
    by=[coordinate_lower, 3 * d * γ <= A],
    rests_on=equation_13,
    title="Lemma 4, lower bound",
)

lemma_4_upper_repaired = claim(
    D(ref, zeros(d)) <= A * repaired_log,
    given=[γ < γ_max],
    by=[γ <= maximum(1, A), coordinate_upper],
    title="Lemma 4, upper bound, with the norm inside the logarithm",
)

lemma_4_upper = erratum(
    D(ref, zeros(d)) <= A * printed_log,
    given=[γ < γ_max],
    repair=lemma_4_upper_repaired,
    boundary=ref,
    title="Lemma 4, upper bound",
    note="The divergence grows like ‖α′‖₁ log ‖α′‖₁, so the bound fails for a large α′. "
    "The paper credits it to its reference [18], which we have not compared.",
)

in_bregman_ball = D(ref, α) <= 2 * D(ref, zeros(d))

lemma_5_repaired = claim(
    norm(α, 1) <= 6 * A * repaired_log,
    given=[γ < γ_max, in_bregman_ball],
    by=[coordinate_radius, lemma_4_upper_repaired, d * γ <= A, repaired_log >= log(2) + 0.5],
    title="Lemma 5, with the norm inside the logarithm",
)

lemma_5 = erratum(
    norm(α, 1) <= 6 * A * printed_log,
    given=[γ < γ_max, in_bregman_ball],
    rests_on=[equation_13, lemma_4_upper],
    repair=lemma_5_repaired,
    title="Lemma 5",
    note="Its proof ends by citing the upper bound of Lemma 4.",
)

R = define("R_n", d, lambda a: norm(Z @ a - (Z @ ref + ξ)) ** 2 / n)
r = define("r", d, lambda a: norm(Z @ a - Z @ ref) ** 2 / n)
a = mirror_descent(φ, R, step=η, start=zeros(d), name="α")
P = distribution("P")

design = [norm(column_norms(Z), inf) <= κ * sqrt(n), γ <= γ_max]
nondegenerate = [d >= 2, η > 0, σ > 0]
horizon = named("T", sqrt(n) / (η * 3 * κ * σ * sqrt(log(d))))
rate = κ * A * σ * sqrt(log(d)) / sqrt(n)
c = named("c", (1 - log(2)) / 2)


def step_size(logarithm):
    return [η >= 0, η <= minimum(1 / (24 * κ**2 * A * logarithm), A / (2 * σ**2))]


A_1 = named("A_1", R(ref) <= 2 * σ**2)
A_2 = named("A_2", norm(Z.T @ ξ, inf) / n <= 4 * κ * σ * sqrt(log(d)) / sqrt(n))
