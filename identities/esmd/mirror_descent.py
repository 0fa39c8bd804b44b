"""Early-Stopped Mirror Descent, Sections 2 and 3: the squared loss of a linear model."""

from verify import *

n, m = dimensions("n m")
η, ρ, β, ε = positives("η ρ β ε")
t = index("t")
Z, y = matrix("Z", n, m), vectors("y", n)
α, α_0, ref, u, v, w = vectors("α α_0 α' u v w", m)
ψ, N = function("ψ", m), any_norm(m)

R = define("R_n", m, lambda a: norm(Z @ a - y) ** 2 / n)
δ = define("δ", m, lambda a: R(a) - R(ref))
r = define("r", m, lambda a: norm(Z @ (a - ref)) ** 2 / n)
D = bregman(ψ)

lemma_1 = claim(inner(-R.grad(α), ref - α) == δ(α) + r(α), title="Lemma 1")

lemma_2 = claim(
    D(w, u) - D(w, v) == inner(ψ.grad(u) - ψ.grad(v), u - w) - D(u, v),
    title="Lemma 2",
)

three_point = claim(
    D(w, u) + D(u, v) - D(w, v) == inner(ψ.grad(v) - ψ.grad(u), w - u),
    title="The three-point identity",
    note="The classical form of Lemma 2.",
)

a = mirror_descent(ψ, R, step=η, start=α_0, name="α")
setting = [smooth(R, β, N), strongly_convex(ψ, ρ, N), η <= ρ / β]

lemma_3 = claim(
    D(ref, a[t]) - D(ref, a[t + 1]) >= η * (δ(a[t + 1]) + r(a[t])),
    given=setting,
    rests_on=[lemma_1, lemma_2],
    title="Lemma 3",
)

τ = named("t*", first(t, δ(a[t]) + r(a[t]) <= ε))
M = D(ref, α_0) + η * R(ref)

theorem_2_repaired = claim(
    τ <= ceil(M / (η * ε)),
    forall(t <= τ, D(ref, a[t]) <= M),
    δ(a[τ]) + r(a[τ]) <= ε,
    given=setting,
    by=[
        lemma_3,
        forall([t >= 1, t <= τ], D(ref, a[t]) + η * δ(a[t]) + η * ε * (t - 1) <= D(ref, α_0)),
        forall(t < τ, η * ε * t < M),
    ],
    title="Theorem 2, with a ceiling on its time bound",
)

theorem_2 = erratum(
    τ <= M / (η * ε),
    given=setting,
    rests_on=lemma_3,
    repair=theorem_2_repaired,
    title="Theorem 2, time bound",
    note="The proof rounds this bound up to a whole number of steps; the statement does not.",
)
