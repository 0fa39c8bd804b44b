"""Early-Stopped Mirror Descent: the mirror flow of Equations 4 to 6, and Theorem 1."""

from mirror_descent import D, R, lemma_1, m, r, ref, u, α_0, δ, ε, ψ

from verify import *

s, t = reals("s t")
T = positives("T")
α = mirror_flow(ψ, R, start=α_0, name="α")
Φ = define("Φ", None, lambda s: D(ref, α(s)))
e = define("e", None, lambda s: δ(α(s)) + r(α(s)))

equation_5 = claim(
    -Φ.grad(t) == inner(-R.grad(α(t)), ref - α(t)),
    given=[t >= 0],
    trials=5,
    title="Equation 5",
)

flow_identity = claim(
    -Φ.grad(t) == e(t), given=[t >= 0], trials=5, title="Equation 5 combined with Lemma 1"
)

jensen_tangent = claim(
    integral(s, T, δ(α(s))) >= T * δ(u) + inner(R.grad(u), integral(s, T, α(s)) - T * u),
    trials=5,
    title="The risk along the flow lies above every tangent, as Jensen's inequality needs",
)

mean = named("ᾱ_T", integral(s, T, α(s)) / T)

equation_6 = chain(
    D(ref, α_0) / T,
    ">=", integral(s, T, -Φ.grad(s)) / T,
    ">=", integral(s, T, δ(α(s))) / T,
    ">=", δ(mean),
    given=[convex(ψ)],
    by=[
        jensen_tangent,
        integral(s, T, -Φ.grad(s)) == Φ(0) - Φ(T),
        integral(s, T, -Φ.grad(s)) >= integral(s, T, δ(α(s))),
    ],
    trials=5,
    title="Equation 6",
)  # fmt: skip

theorem_1_integrated = chain(
    Φ(0) - Φ(T),
    "==", integral(s, T, -Φ.grad(s)),
    "==", integral(s, T, e(s)),
    trials=5,
    title="Proof of Theorem 1, the integrated identity",
)  # fmt: skip

stop = reals("t*")


def not_stopped_before(t):
    return forall([s, s >= 0, s < t], e(s) > ε)


def stops_by(bound):
    in_the_ball = forall([t, t >= 0, t <= stop], Φ(t) <= D(ref, α_0))
    return exists([stop, stop >= 0], (stop <= bound) & in_the_ball & (e(stop) <= ε))


outline = [
    forall([t, t >= 0], implies(not_stopped_before(t), Φ(t) + ε * t <= Φ(0))),
    Φ(0) >= 0,
    Φ(0) / ε + 1,  # a time by which the flow must have stopped
    exists([t, t >= 0], e(t) <= ε),
]

theorem_1 = claim(
    stops_by(2 * D(ref, α_0) / ε),
    given=[convex(ψ)],
    by=outline,
    rests_on=[equation_5, lemma_1],
    trials=5,
    title="Theorem 1",
)

theorem_1_sharper = claim(
    stops_by(D(ref, α_0) / ε),
    given=[convex(ψ)],
    by=outline,
    trials=5,
    title="Theorem 1, with half its time bound",
)

# Theorem 5. For ψ = ‖α‖²/2, α₀ = 0 and orthogonal inputs, the flow has a closed form. The sample
# is the distribution, so the best α′ in the class is that of ridge regression, for some μ > 0.
λ, target, direction = vectors("λ y v", m)
μ = positives("μ")
risk = define("R_n", m, lambda α: total(λ * (α - target) ** 2) / 2)
path = define("α", None, lambda s: target * (1 - exp(-λ * s)))
best = named("α'", λ * target / (λ + μ))
offset = define("e", None, lambda s: inner(risk.grad(path(s)), path(s) - best))

closed_form_flow = claim(
    path(0) == zeros(m),
    define("α_v", None, lambda s: inner(direction, path(s))).grad(t)
    == inner(direction, -risk.grad(path(t))),
    trials=5,
    title="The closed form solves the gradient flow",
)

early = [λ > 0, target > 0, path(T) <= (target + best) / 2]

closed_form_first_time = claim(
    offset.grad(t) <= 0,
    given=[early, t >= 0, t < T],
    effort=0.01,
    title="δ + r falls until the flow is halfway from α′ to the unconstrained minimiser",
    note="So such a time T is the proof's stopping time for ε = e(T).",
)

radius = positives("R")

theorem_5_membership_repaired = claim(
    norm(u - α_0) ** 2 / 2 <= 4 * radius,
    given=[norm(ref - α_0) ** 2 / 2 <= radius, norm(ref - u) ** 2 <= norm(ref - α_0) ** 2],
    trials=5,
    title="For the Euclidean potential, Theorem 1's ball lies in the class of radius 4R",
    note="In general, take the complexity of Theorem 1's ball in place of the class.",
)

theorem_5_membership = erratum(
    norm(path(T)) ** 2 / 2 <= norm(best) ** 2 / 2,
    given=[early, offset(T) > 0],
    rests_on=theorem_1,
    repair=theorem_5_membership_repaired,
    effort=0.2,
    title="Proof of Theorem 5: the stopped iterate lies in the class F(α₀, R)",
    note="Here R = ‖α′‖²/2, and T is the stopping time for ε = e(T). Theorem 1 bounds D(α′, α), "
    "while the class bounds D(α, α₀). This breaks the proof; it does not refute the theorem.",
)

q = exp(-t)
first_weight, second_weight = 5 * (1 - q), 2 * (1 - q**4)

theorem_5_no_time_works = claim(
    (first_weight**2 + second_weight**2) / 2 > 1,
    given=[
        t >= 0,
        (first_weight - 5) * (first_weight - 1) + 4 * (second_weight - 2) * (second_weight - 1)
        <= rational(1, 20),
    ],
    trials=5,
    title="An instance in which every time that meets the offset condition is outside the class",
    note="λ = (1, 4), y = (5, 2), R = 1, α′ = (1, 1) and ε = 1/20.",
)
