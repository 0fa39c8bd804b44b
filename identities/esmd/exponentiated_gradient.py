"""Early-Stopped Mirror Descent, Section 4.2: Hadamard products, EG± and mirror descent."""

from hyperbolic_entropy import Z, d, n, t, γ, φ

from verify import *

η = positives("η")
y = vectors("y", n)
u, v = vectors("u v", d)
R = define("R_n", d, lambda a: norm(Z @ a - y) ** 2 / n)

in_u = define("R_u", d, lambda u: R(u * u - v * v))
in_v = define("R_v", d, lambda v: R(u * u - v * v))

hadamard_updates = claim(
    u - η * in_u.grad(u) == u * (1 - 2 * η * R.grad(u * u - v * v)),
    v - η * in_v.grad(v) == v * (1 + 2 * η * R.grad(u * u - v * v)),
    trials=5,
    title="The Hadamard updates are gradient descent on (u, v)",
)

z = reals("z")

hadamard_is_nearly_eg = claim(
    abs((1 - 2 * z) ** 2 - exp(-4 * z)) <= 8 * z**2,
    given=[abs(z) <= rational(1, 4)],
    trials=5,
    title="A Hadamard step agrees with an EG± step of size 4η to first order",
    note="z is η times an entry of the gradient. The constants are ours.",
)


def eg_step(t, plus, minus):
    gradient = R.grad(plus - minus)
    return [plus * exp(-η * gradient), minus * exp(η * gradient)]


plus, minus = recurrence("α^+ α^-", [γ / 2 * ones(d), γ / 2 * ones(d)], eg_step)


def α(t):
    return plus[t] - minus[t]


p, q = reals("p q")

dual_coordinate = claim(
    asinh((p - q) / γ) == log(2 * p / γ),
    given=[p > 0, 4 * p * q == γ**2],
    trials=5,
    title="One coordinate of the hyperbolic entropy's gradient at an EG± iterate",
)

eg_is_mirror_descent = claim(
    α(0) == zeros(d),
    φ.grad(α(t + 1)) == φ.grad(α(t)) - η * R.grad(α(t)),
    by=[
        forall(t, plus[t] > 0),
        forall(t, 4 * plus[t] * minus[t] == γ**2),
        dual_coordinate,
    ],
    trials=5,
    title="EG± is mirror descent from 0 with the hyperbolic entropy",
    note="The second conclusion is the update of Equation 4, which determines the iterates.",
)

eg_display = erratum(
    minus[t + 1] == minus[t + 1] * exp(η * R.grad(α(t))),
    repair=eg_is_mirror_descent,
    title="The update of α⁻ in the display of EG±",
    note="A misprint: the right side should have step t.",
)
