"""SVRG and SAGA for any number of terms, with no hints. The statements are model-written."""

from verify import *

n, d, m = dimensions("n d m")
L, μ, η, p = positives("L μ η p")
t, k, T = index("t k T")
x0, optimum, u, v = vectors("x_0 x* u v", d)
E = expectation
SVRG = (
    "Johnson and Zhang, Accelerating stochastic gradient descent using predictive variance "
    "reduction (2013)"
)
SAGA = (
    "Defazio, Bach and Lacoste-Julien, SAGA: a fast incremental gradient method with support for "
    "non-strongly convex composite objectives (2014)"
)


def average(term):
    return summation(k, 0, n - 1, term) / n


f, i = function_sequence("f", d), draws("i", choice(n))
F = define("F", d, lambda x: average(f[k](x)))
CONVEX_TERMS = [forall(k < n, convex(f[k]) & smooth(f[k], L)), minimises(optimum, F)]


def excess(point):
    return F(point) - F(optimum)


def corrected(t, point, snapshot):
    return f[i[t]].grad(point) - f[i[t]].grad(snapshot) + F.grad(snapshot)


svrg_variance = claim(
    E(norm(corrected(t, u, v)) ** 2) <= 4 * L * (excess(u) + excess(v)),
    given=CONVEX_TERMS,
    title="The corrected gradient vanishes as the point and the snapshot near the optimum",
    source=SVRG,
)

x = recurrence("x", x0, lambda t, x: x - η * corrected(t, x, x0))
α = 1 / (μ * η * (1 - 2 * L * η) * m) + 2 * L * η / (1 - 2 * L * η)
svrg_epoch = claim(
    summation(t, 0, m - 1, E(excess(x[t]))) / m <= α * excess(x0),
    given=[*CONVEX_TERMS, strongly_convex(F, μ), η < 1 / (2 * L)],
    title="An epoch of SVRG multiplies the excess by at most α",
    note="The left side is the mean excess of the next snapshot, a uniformly chosen iterate.",
    source=SVRG,
)

# A coin decides at each step whether the snapshot moves.
coin = draws("c", choice(2, weights=[1 - p, p]))
y, w = recurrence(
    "y w", [x0, x0], lambda t, y, w: [y - η * corrected(t, y, w), where(coin[t] == 1, y, w)]
)


def lyapunov(point, snapshot):
    staleness = average(norm(f[k].grad(snapshot) - f[k].grad(optimum)) ** 2)
    return norm(point - optimum) ** 2 + 4 * η**2 / p * staleness


loopless_svrg = claim(
    E(lyapunov(y[T], w[T])) <= maximum(1 - η * μ, 1 - p / 2) ** T * lyapunov(x0, x0),
    given=[*CONVEX_TERMS, strongly_convex(F, μ), η <= 1 / (6 * L), p <= 1],
    title="Loopless SVRG converges linearly",
    source="Kovalev, Horváth and Richtárik, Don't jump through hoops and remove those loops: SVRG "
    "and Katyusha are better without the outer loop (2020)",
)

# SAGA minimises F + h. Row k of the table φ is the point at which term k was last drawn.
h = closed_convex("h", d)
STRONG_TERMS = [
    forall(k < n, strongly_convex(f[k], μ) & smooth(f[k], L)),
    minimises(optimum, define("P", d, lambda x: F(x) + h(x))),
]


def saga(γ):
    def step(t, z, φ):
        slope = f[i[t]].grad(z) - f[i[t]].grad(φ[i[t]]) + average(f[k].grad(φ[k]))
        return [prox(h, z - γ * slope, γ), φ + outer(basis(i[t], n), z - φ[i[t]])]

    return recurrence("z φ", [x0, outer(ones(n), x0)], step)[0]


distance, divergence = norm(x0 - optimum) ** 2, bregman(F)(x0, optimum)

z = saga(1 / (2 * (μ * n + L)))
saga_rate = claim(
    E(norm(z[T] - optimum) ** 2)
    <= (1 - μ / (2 * (μ * n + L))) ** T * (distance + n / (μ * n + L) * divergence),
    given=STRONG_TERMS,
    title="SAGA converges linearly",
    source=SAGA,
)

z = saga(1 / (3 * L))
saga_adapts = claim(
    E(norm(z[T] - optimum) ** 2)
    <= (1 - minimum(1 / (4 * n), μ / (3 * L))) ** T * (distance + 2 * n / (3 * L) * divergence),
    given=STRONG_TERMS,
    title="SAGA converges linearly with a step that does not depend on μ",
    source=SAGA,
)
