"""Azizan and Hassibi, Section 5: convergence and implicit regularization in linear models.

Statements are reconstructed from the prose. The data may repeat, so T counts steps, not points.
"""

from mirror_descent import (
    Σ,
    D,
    T,
    each_step,
    i,
    l,
    lemma_5,
    m,
    step,
    stochastic_mirror_descent,
    t,
    w,
    w_0,
    y,
    η,
    ψ,
)

from verify import *

x = sequence("x", m)


def L(i):
    return define("L_i", m, lambda w: l(y[i] - inner(x[i], w)))


def remainder(i):
    return define("ψ − ηL_i", m, lambda w: ψ(w) - η * L(i)(w))


def interpolates(w):
    return each_step(y[i] == inner(x[i], w))


smd = stochastic_mirror_descent(ψ, L, η, w_0)
other = vectors("w'", m)


def stays_in_span(u):
    return forall(t <= T, inner(ψ.grad(smd[t]) - ψ.grad(w_0), w - u) == 0)


equation_22 = claim(
    D(w, w_0) - D(w, smd[T]) == D(other, w_0) - D(other, smd[T]),
    given=[interpolates(w), interpolates(other)],
    trials=5,
    title="A consequence of Equation 22 (reconstructed): the fall in divergence is the same for "
    "all interpolants",
)

proposition_8 = claim(
    D(smd[T], w_0) <= D(w, w_0),
    given=[convex(ψ), interpolates(w), interpolates(smd[T])],
    by=stays_in_span(smd[T]),
    trials=5,
    title="Proposition 8 (reconstructed), for an iterate that interpolates: no interpolant is "
    "closer to the start",
)

least_potential_repaired = claim(
    ψ(smd[T]) <= ψ(w),
    given=[convex(ψ), ψ.grad(w_0) == zeros(m), interpolates(w), interpolates(smd[T])],
    by=proposition_8,
    trials=5,
    title="The least potential, a reading that holds: from the minimiser of the potential, an "
    "iterate that interpolates has the least potential",
)

# SGD with η = 1/‖x‖² fits a single data point in one step.
point = vectors("x", m)
solution = named("w_∞", w_0 + inner(point, w - w_0) / norm(point) ** 2 * point)

least_potential = erratum(
    norm(solution) ** 2 / 2 <= norm(w) ** 2 / 2,
    given=[norm(point) ** 2 > 0],
    repair=least_potential_repaired,
    title="The least potential, a reading that fails: from any start, a solution that SMD "
    "converges to has the least potential",
    note="“From any start” is our addition, so this does not refute the paper. Its sentence "
    "paraphrases Proposition 8 and names no start, and for SGD it says to start at 0. Shown for "
    "SGD on one data point, with the label ⟨x, w⟩.",
)

q = rational(11, 10)
norm_potential = define("ψ", m, lambda w: norm(w, q))
power_potential = define("ψ", m, lambda w: total(abs(w) ** q) / q)

norm_as_potential_repaired = claim(
    bregman(power_potential)(other, w) > 0,
    given=[other != w],
    effort=0.02,
    title="The power Σ|wⱼ|^1.1 of the norm is strictly convex",
)

norm_as_potential = erratum(
    bregman(norm_potential)(other, w) > 0,
    given=[other != w, w != zeros(m)],
    repair=norm_as_potential_repaired,
    title="The norm ‖w‖₁.₁ can serve as a potential",
    note="A potential must be strictly convex, and a norm is linear along every ray. The paper "
    "prints the norm, probably as shorthand for a power of it, which has the same minimisers.",
)

proposition_9 = claim(
    η * Σ(L(i)(smd[i])) <= D(w, w_0),
    given=[convex(ψ), convex(l), l(0) == 0, each_step(convex(remainder(i))), interpolates(w)],
    trials=5,
    rests_on=lemma_5,
    title="Proposition 9 (reconstructed), convex loss, the finite part: the losses are summable",
)

a = positives("a")
e = named("e_i", y[step] - inner(x[step], smd[t]))

proposition_9_step_size = claim(
    D(w, smd[step]) <= D(w, smd[t]) - η * l.grad(e) * e / 2,
    given=[
        strongly_convex(ψ, a),
        y[step] == inner(x[step], w),
        η * norm(x[step]) ** 2 * l.grad(e) ** 2 <= a * l.grad(e) * e,
    ],
    trials=5,
    title="Proposition 9 (reconstructed), quasi-convex loss, one step: no interpolant gets farther",
    note="For a quasi-convex loss with its minimum at 0, l′(e)·e ≥ 0, and the last hypothesis is "
    "the step-size condition η ≤ a|e|/(‖x‖²|l′(e)|).",
)

statement_7 = not_checked(
    "Statement 7", "Our text has lost it, and the prose does not describe it."
)

limit = vectors("w_∞", m)


def always_interpolates(w):
    return forall([i, i >= 1], y[i] == inner(x[i], w))


proposition_8_limit = claim(
    D(limit, w_0) <= D(w, w_0),
    given=[
        convex(ψ),
        always_interpolates(w),
        always_interpolates(limit),
        converges(t, smd[t], limit),
    ],
    by=[
        forall(t, inner(ψ.grad(smd[t]) - ψ.grad(w_0), w - limit) == 0),
        forall(t, D(limit, w_0) - D(w, w_0) <= ψ(limit) - 2 * ψ(smd[t]) + ψ(2 * smd[t] - limit)),
    ],
    trials=5,
    title="Proposition 8 (reconstructed), for a limit of the iterates: no interpolant is closer "
    "to the start",
)

proposition_9_losses = claim(
    converges(t, L(step)(smd[step]), 0),
    given=[
        convex(ψ),
        convex(l),
        minimises(0, l),
        l(0) == 0,
        forall([i, i >= 1], convex(remainder(i))),
        always_interpolates(w),
    ],
    by=[
        forall(t, bregman(remainder(step))(smd[step], smd[t]) >= 0),
        forall(t, bregman(l)(0, y[step] - inner(x[step], smd[t])) >= 0),
        forall(t, D(w, smd[step]) + η * L(step)(smd[step]) <= D(w, smd[t])),
    ],
    trials=5,
    title="Proposition 9 (reconstructed), convex loss: the losses tend to 0",
)

multiplier = reals("λ")
one_loss = define("L", m, lambda w: inner(point, limit - w) ** 2 / 2)

proposition_9_limit = claim(
    converges(t, mirror_descent(ψ, one_loss, step=η, start=w_0, name="w")[t], limit),
    given=[
        strongly_convex(ψ, a),
        η * norm(point) ** 2 <= a,
        ψ.grad(w_0) == ψ.grad(limit) + multiplier * point,
    ],
    effort=0.02,
    title="Proposition 9 (reconstructed), the limit, for one data point and the square loss: the "
    "iterates converge to the interpolant that is closest to the start",
    note="The label is ⟨x, w_∞⟩. The last hypothesis is Lagrange's condition on w_∞.",
)

compressed_sensing_speed = not_checked(
    "Compressed sensing: on one example, SMD was an order of magnitude faster than ℓ₁ optimization",
    "The text names neither the solver nor the machine. The experiments measure the recovery.",
)
