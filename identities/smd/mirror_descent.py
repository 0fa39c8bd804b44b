"""Azizan and Hassibi, Section 4: stochastic mirror descent for any potential, loss and model.

Statements are reconstructed from the prose. A model is written f(x, w) = F(x + E w), with F any
differentiable function. That loses nothing: E can put w in coordinates which x leaves at zero.
"""

from verify import *

m, p = dimensions("m p")
η, ε = positives("η ε")
t, i, T = index("t i T")
x, y = sequence("x", p), sequence("y")
w, w_0, Δ = vectors("w w_0 Δ", m)
ψ, l, F, E = function("ψ", m), function("l"), function("F", p), matrix("E", p, m)

f = define("f", [p, m], lambda x, w: F(x + E @ w))
D = bregman(ψ)


def stochastic_mirror_descent(potential, loss, step, start):
    """∇ψ(wᵢ) = ∇ψ(wᵢ₋₁) − η ∇Lᵢ(wᵢ₋₁), where `loss(i)` is the function Lᵢ."""
    return recurrence(
        "w", start, lambda t, w: mirror_step(potential, w, step * loss(t + 1).grad(w))
    )


def L(i):
    return define("L_i", m, lambda w: l(y[i] - f(x[i], w)))


def remainder(i):
    return define("ψ − ηL_i", m, lambda w: ψ(w) - η * L(i)(w))


smd = stochastic_mirror_descent(ψ, L, η, w_0)
step = named("i", t + 1)


def v(i):
    return y[i] - f(x[i], w)


def D_L(i):
    return bregman(L(i))(w, smd[i - 1])


def E_(i):
    return bregman(remainder(i))(smd[i], smd[i - 1]) + η * L(i)(smd[i])


def each_step(proposition):
    return forall([i, i >= 1, i <= T], proposition)


def Σ(term, last=T):
    return summation(i, 1, last, term)


lemma_4 = claim(
    D(w, smd[step - 1]) + η * l(v(step)) == D(w, smd[step]) + E_(step) + η * D_L(step),
    trials=5,
    title="Lemma 4 (reconstructed): each step of SMD conserves uncertainty",
)


def uncertainty(last):
    return D(w, w_0) + η * Σ(l(v(i)), last)


def error(last):
    return D(w, smd[last]) + η * Σ(D_L(i), last)


lemma_5 = claim(
    uncertainty(T) == error(T) + Σ(E_(i)),
    trials=5,
    title="Lemma 5 (reconstructed): the fundamental identity of SMD",
)

nonnegative_loss = [minimises(0, l), l(0) == 0]

outline = [
    forall(t < T, E_(step) >= 0),
    forall(t <= T, error(t) <= uncertainty(t)),
    error(T) <= uncertainty(T),
]

theorem_6 = claim(
    error(T) / uncertainty(T) <= 1,
    given=[nonnegative_loss, each_step(convex(remainder(i))), uncertainty(T) > 0],
    by=outline,
    trials=5,
    title="Theorem 6 (reconstructed), upper bound: SMD's worst-case ratio is at most 1",
)

# Nature sends the labels of w_0, whatever the true weights, so the estimates are a fixed sequence.
estimate = sequence("ŵ", m)


def L_0(i):
    return define("L_i", m, lambda w: l(f(x[i], w_0) - f(x[i], w)))


def error_at(w):
    return D(w, estimate[T]) + η * Σ(bregman(L_0(i))(w, estimate[i - 1]))


def uncertainty_at(w):
    return D(w, w_0) + η * Σ(L_0(i)(w))


def excess(w):
    return error_at(w) - uncertainty_at(w)


above, below = w_0 + Δ, w_0 - Δ

theorem_6_lower = claim(
    (error_at(above) >= (1 - ε) * uncertainty_at(above))
    | (error_at(below) >= (1 - ε) * uncertainty_at(below)),
    given=[ε * (uncertainty_at(above) + uncertainty_at(below)) >= -2 * excess(w_0)],
    trials=5,
    title="Theorem 6 (reconstructed), lower bound: every estimator has a ratio of at least 1 − ε "
    "for a long enough Δ",
    note="Nature sends the labels of w₀, so any estimator's outputs ŵ are the same for all true "
    "weights. The hypothesis holds for every long enough Δ when ψ is strictly convex and l ≥ 0, "
    "since its right side does not depend on Δ. One of w₀ ± Δ then has a ratio of at least 1 − ε.",
)

ρ, β = positives("ρ β")

small_steps_for_smooth_losses = claim(
    error(T) / uncertainty(T) <= 1,
    given=[
        nonnegative_loss,
        strongly_convex(ψ, ρ),
        each_step(smooth(L(i), β)),
        η <= ρ / β,
        uncertainty(T) > 0,
    ],
    by=outline,
    trials=5,
    title="The introduction's small steps, a reading that holds: where the losses have bounded "
    "curvature, a small enough step keeps SMD's worst-case ratio at most 1",
    note="Such a step makes every ψ − ηLᵢ convex, which is the hypothesis of Theorem 6.",
)

# One weight and one data point, with x = 1 and no noise.
label = reals("y")
square = define("ψ", None, lambda w: w**2 / 2)
quartic = define("L", None, lambda w: (label - w) ** 4)
after = 0 - η * quartic.grad(0)
ratio = (bregman(square)(label, after) + η * bregman(quartic)(label, 0)) / bregman(square)(label, 0)

quartic_loss_ratio = claim(
    ratio == 15,
    given=[η * label**2 == 1],
    trials=5,
    title="With the loss v⁴, at every step size some label gives the ratio 15",
)

small_steps = erratum(
    ratio <= 1,
    given=[η <= rational(1, 1000), label != 0],
    repair=small_steps_for_smooth_losses,
    title="The introduction's small steps, a reading that fails: one step size keeps SMD's "
    "worst-case ratio at most 1 for any loss and all labels",
    note="This refutes a summary read without its conditions, not the paper: the next paragraph "
    "refers to Section 4 for the full results, and Theorem 6 is not contradicted. Shown for the "
    "loss v⁴, whose curvature is unbounded, and η ≤ 1/1000; quartic_loss_ratio covers every η.",
)
