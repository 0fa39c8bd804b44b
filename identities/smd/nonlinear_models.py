"""Azizan and Hassibi, Section 5: highly over-parameterized nonlinear models.

The paper calls this argument heuristic. Statements are reconstructed from its prose.
"""

from verify import *

m = dimensions("m")
η = positives("η")
b, ε = reals("b ε")
t = index("t")


def square_loss(model, length, label):
    return define("L_i", length, lambda w: (label - model(w)) ** 2 / 2)


f = function("f", m)
w, near = vectors("w w'", m)

local_convexity_repaired = claim(
    bregman(square_loss(f, m, f(w)))(w, near) >= -(bregman(f)(w, near) ** 2) / 2,
    trials=5,
    title="At an interpolant, the divergence of the square loss is at least −D_f²/2",
)

parabola = define("f", 2, lambda w: w[0] + w[1] ** 2)
L = square_loss(parabola, 2, 0)
u = vectors("w'", 2)

local_convexity = erratum(
    bregman(L)(zeros(2), u) >= 0,
    given=[norm(u, inf) <= rational(1, 1000)],
    repair=local_convexity_repaired,
    trials=20,
    title="The divergence of the loss is nonnegative close enough to an interpolant",
    note="Shown within 1/1000 of the interpolant 0; local_convexity_at_any_radius shows that no "
    "radius helps.",
)

local_convexity_at_any_radius = claim(
    bregman(L)(zeros(2), u) == -(u[1] ** 4) / 2,
    given=[u[0] == -2 * u[1] ** 2],
    trials=5,
    title="The divergence is negative along a curve that runs into the interpolant",
)

best = vectors("w*", 2)
normal = parabola.grad(best)
sgd = gradient_descent(
    square_loss(parabola, 2, parabola(best)), step=η, start=best + ε * normal, name="w"
)

theorem_10_example = claim(
    norm(sgd[t] - best) <= norm(ε * normal) * (1 - η / 2) ** t + 10 * ε**2,
    given=[abs(best[1]) <= 1, abs(ε) <= rational(1, 100), η <= rational(1, 10)],
    effort=0.02,
    trials=40,
    title="Theorem 10 (reconstructed), on one regular model: from a distance ε, SGD ends within "
    "order ε² of the nearest interpolant",
    note="The constants are ours.",
)

product = define("f", 2, lambda w: w[0] * w[1])
stepped = u - η * square_loss(product, 2, 0).grad(u)

theorem_10_singular_model = claim(
    stepped[0] ** 2 - stepped[1] ** 2 == (1 - η**2 * product(u) ** 2) * (u[0] ** 2 - u[1] ** 2),
    trials=5,
    title="Theorem 10 (reconstructed), a singular model: for f = w₁w₂, a step multiplies "
    "w₁² − w₂² by 1 − η²f²",
    note="From (2ε, ε) the nearest interpolant is (2ε, 0), but while η²f² ≤ 2, w₁² − w₂² never "
    "exceeds 3ε². So the limit stays (2 − √3)ε away, which is the same order as the start.",
)

theorem_10 = not_checked(
    "Theorem 10 (reconstructed), in general",
    "Its hypotheses are lost from our text, and its o(ε) is a limit, which the language cannot "
    "state. One regular and one singular model are checked.",
)

x, residual = vectors("x", m), reals("r")
to_nearest = named("w* − w_0", residual / norm(x) ** 2 * x)

distance_to_interpolants = claim(
    norm(to_nearest) ** 2 == residual**2 / norm(x) ** 2,
    given=[norm(x) ** 2 > 0],
    trials=5,
    title="The O(n/m) remark for one point of a linear model: the factor is 1/‖x‖²",
    note="So it depends on scaling. For an input of unit length the factor is 1, whatever m is.",
)

distance_for_gaussian_inputs = claim(
    probability(norm(to_nearest) ** 2 <= 4 / m * residual**2, x, gaussian()) >= 1 - exp(-m / 4),
    trials=20,
    title="The O(n/m) remark for one point with standard normal entries",
    note="The constants are ours. The experiments measure the factor for n = 10.",
)
