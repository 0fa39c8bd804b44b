"""Subgradient and online methods, and classes wider than smooth functions."""

from verify import *

from .setting import *

U = "unconstrained_convex_minimization"
GOUJAUD = "Goujaud, Taylor and Dieuleveut (2022)"
ε = positives("ε")
c, g, loss = closed_convex("c", d, finite=True), sequence("g", d), convex_sequence("ℓ", d)


def excess(point):
    return c(point) - c(best)


@example(
    f"{U}/subgradient_method",
    "Nesterov (2003), Section 3.2.3",
    fixed=at(n=3),
    general=whenever(),
)
def subgradient_method(n=n):
    """The subgradient method"""
    x = recurrence("x", x0, lambda k, x: x - R / (M * sqrt(n + 1)) * c.subgradient(x))
    given = [lipschitz(c, M), minimises(best, c), norm(x0 - best) <= R]
    return exists(k <= n, excess(x[k]) <= M * R / sqrt(n + 1)), given


@example(
    f"{U}/epsilon_subgradient_method",
    "Millán and Machado (2019), Lemma 2",
    fixed=at(n=4, M=2, ε=rational(1, 10), γ=rational(1, 2)),
    general=whenever(),
)
def epsilon_subgradients(n=n, M=M, ε=ε, γ=γ):
    """The ε-subgradient method"""
    x = recurrence("x", x0, lambda k, x: x - γ * g[k])
    nearly = forall(k, forall(u, c(u) >= c(x[k]) + inner(g[k], u - x[k]) - ε))
    bound = distance / (2 * (n + 1) * γ) + ε + γ * M**2 / 2
    given = [nearly, forall(k, norm(g[k]) <= M), minimises(best, c)]
    return exists(k <= n, excess(x[k]) <= bound), given


@example(
    f"{U}/subgradient_method_rsi_eb",
    "Guille-Escuret, Goujaud, Ibrahim and Mitliagkas (2022), Proposition 1",
    fixed=at(n=4, μ=L / 10, γ=1 / (10 * L)),
    general=whenever(μ < L),
)
def secant_inequality(n=n, μ=μ, γ=γ):
    """Gradient descent under a restricted secant inequality and an error bound"""
    x = gradient_descent(f, step=γ, start=x0)
    secant = forall(u, inner(f.grad(u), u - best) >= μ * norm(u - best) ** 2)
    bounded = forall(u, norm(f.grad(u)) <= L * norm(u - best))
    rate = 1 - 2 * γ * μ + L**2 * γ**2
    return norm(x[n] - best) ** 2 <= rate**n * distance, [secant, bounded]


BELOW_A_QUADRATIC = [minimises(best, c), forall(u, excess(u) <= L / 2 * norm(u - best) ** 2)]


@example(f"{U}/gradient_descent_qg_convex", f"{GOUJAUD}, Theorem 2.2", fixed=at(n=4, γ=1 / (5 * L)))
def growth_constant_steps(n, γ):
    """Subgradient steps below a quadratic"""
    x = recurrence("x", x0, lambda k, x: x - γ * c.subgradient(x))
    bound = L / 2 * maximum(1 / (2 * n * L * γ + 1), L * γ) * distance
    return excess(x[n]) <= bound, BELOW_A_QUADRATIC


@example(f"{U}/gradient_descent_qg_convex_decreasing", f"{GOUJAUD}, Conjecture A.3", fixed=at(n=3))
def growth_falling_steps(n):
    """Falling subgradient steps below a quadratic"""
    x, size = x0, rational(1)
    for _ in range(n):
        size = size / 2 + sqrt(size**2 / 4 + 2)
        x = x - c.subgradient(x) / (L * size)
    return excess(x) <= L * distance / (2 * size), BELOW_A_QUADRATIC


@example(
    f"{U}/heavy_ball_momentum_qg_convex",
    f"{GOUJAUD}, Theorem 2.4",
    fixed=at(n=4),
    general=whenever(),
)
def growth_heavy_ball(n=n):
    """The heavy ball below a quadratic"""
    x, _ = recurrence(
        "x x^-",
        [x0, x0],
        lambda k, x, before: [x + (k * (x - before) - c.subgradient(x) / L) / (k + 2), x],
    )
    return excess(x[n]) <= L * distance / (2 * (n + 1)), BELOW_A_QUADRATIC


@example(f"{U}/conjugate_gradient_qg_convex", f"{GOUJAUD}, Theorem 2.4", fixed=at(n=4))
def growth_conjugate_gradients(n):
    """Conjugate gradients below a quadratic"""
    x = [x0, *(vectors(f"x_{k + 1}", d) for k in range(n))]
    slopes = [is_subgradient(g[k], c, x[k]) for k in range(n + 1)]
    searched = [
        inner(g[later], line) == 0
        for later in range(n + 1)
        for k in range(later)
        for line in (g[k], x[k + 1] - x[k])
    ]
    return excess(x[n]) <= L * distance / (2 * (n + 1)), [*BELOW_A_QUADRATIC, *slopes, *searched]


ONLINE = [diameter(K) <= D, member(x0, K), member(best, K), forall(k, lipschitz(loss[k], M))]


def regret(points):
    return sum(loss[k](x) - loss[k](best) for k, x in enumerate(points))


@example(
    "online_learning/online_gradient_descent",
    "Orabona (2025), Section 2.1.2",
    fixed=at(n=4),
    general=whenever(n >= 1),
)
def online_gradient_descent(n=n):
    """Online gradient descent"""
    step = D / (M * sqrt(n))
    x = recurrence("x", x0, lambda k, x: project(K, x - step * loss[k].subgradient(x)))
    return summation(k, 0, n - 1, loss[k](x[k]) - loss[k](best)) <= M * D * sqrt(n), ONLINE


@example(
    "online_learning/online_follow_regularized_leader", "Hazan (2016), Theorem 5.2", fixed=at(n=4)
)
def regularised_leader(n):
    """Following the regularised leader"""
    pull = M * sqrt(n) / (2 * D) * norm(u - x0) ** 2
    leaders = [argmin(u, pull + sum(loss[k](u) for k in range(t)), on=K) for t in range(1, n)]
    return regret([x0, *leaders]) <= M * D * sqrt(n), ONLINE


@example(
    "online_learning/online_frank_wolfe",
    "Weibel, Gaillard, Koolen and Taylor (2025), Theorem 2.1",
    fixed=at(),
)
def online_frank_wolfe():
    """Online Frank–Wolfe"""
    # In three rounds, the step D/(2M)·(3/n)^¾ is rational and the weight √(3/n) is 1.
    x, slopes = [x0], zeros(d)
    for k in range(2):
        slopes = slopes + loss[k].subgradient(x[k])
        x.append(argmin(u, inner(x[k] - x0 + D / (2 * M) * slopes, u), on=K))
    return regret(x) <= 4 * M * D, ONLINE
