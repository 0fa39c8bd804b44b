"""Proximal, splitting and conditional gradient methods, exact and inexact."""

from verify import *

from .setting import *

C, INEXACT = "composite_convex_minimization", "inexact_proximal_methods"
THG = "Taylor, Hendrickx and Glineur (2017)"
σ = positives("σ")
iterate, slope, base = sequence("x", d), sequence("v", d), sequence("w", d)


def forward_backward(point, step):
    return prox(h, point - step * f.grad(point), step)


@example(
    "unconstrained_convex_minimization/proximal_point",
    f"{THG}, Theorem 4.1",
    fixed=at(n=4),
    general=whenever(n >= 1),
)
def proximal_point(n=n):
    """The proximal point method"""
    x = recurrence("x", x0, lambda k, x: prox(h, x, γ))
    return h(x[n]) - h(best) <= distance / (4 * γ * n), [minimises(best, h)]


@example(
    "unconstrained_convex_minimization/accelerated_proximal_point",
    "Güler (1992), Theorem 2.3",
    fixed=at(A0=5, steps=[rational(10 * k, 11) for k in (1, 2, 3)]),
)
def fast_proximal_point(A0, steps):
    """Güler's accelerated proximal point method"""
    A, x, v = A0, x0, x0
    for step in steps:
        α = (sqrt((A * step) ** 2 + 4 * A * step) - A * step) / 2
        y = x + α * (v - x)
        x = prox(h, y, step)
        A, v = (1 - α) * A, v + (x - y) / α
    start = h(x0) - h(best) + A0 * distance / 2
    bound = 4 * start / (A0 * sum(map(sqrt, steps)) ** 2)
    return h(x) - h(best) <= bound, [minimises(best, h), in_domain(x0, h)]


def contracts(n=n, μ=μ, γ=γ):
    x = recurrence("x", x0, lambda k, x: forward_backward(x, γ))
    rate = maximum((1 - L * γ) ** 2, (1 - μ * γ) ** 2)
    return norm(x[n] - best) ** 2 <= rate**n * distance


@example(
    f"{C}/proximal_gradient",
    "Taylor, Hendrickx and Glineur (2018), Theorem 3.1",
    fixed=at(n=2, μ=L / 10, γ=1 / L),
    general=whenever(),
)
def proximal_gradient(n=n, μ=μ, γ=γ):
    """The proximal gradient method"""
    return contracts(n, μ, γ), conditioned(μ, f + h)


@example(
    f"{C}/proximal_gradient_quadratics",
    "Taylor, Hendrickx and Glineur (2018), Theorem 3.1",
    fixed=at(n=2, μ=L / 10, γ=1 / L),
)
def proximal_gradient_on_quadratics(n, μ, γ):
    """The proximal gradient method on a quadratic"""
    return contracts(n, μ, γ), [quadratic(f), *conditioned(μ, f + h)]


@example(
    f"{C}/accelerated_proximal_gradient", "Beck and Teboulle (2009), Theorem 4.4", fixed=at(n=4)
)
def fista(n):
    """FISTA"""
    θ, x, y = thetas(n), x0, x0
    for k in range(n):
        x, before = forward_backward(y, 1 / L), x
        y = x + (θ[k] - 1) / θ[k + 1] * (x - before)
    return composite_gap(x) <= L * distance / (2 * θ[n - 1] ** 2), COMPOSITE


@example(f"{C}/accelerated_proximal_gradient_simplified", f"{THG}, Table 1", fixed=at(n=4))
def fista_simplified(n):
    """FISTA with momentum k/(k + 3)"""

    def step(k, x, y):
        new = forward_backward(y, 1 / L)
        return [new, new + k / (k + 3) * (new - x)]

    x, _ = recurrence("x y", [x0, x0], step)
    return composite_gap(x[n]) <= 2 * L * distance / (n**2 + 5 * n + 2), COMPOSITE


@example(
    f"{C}/douglas_rachford_splitting_contraction",
    "Giselsson and Boyd (2016), Theorem 2",
    fixed=at(n=2, μ=L / 10, γ=3 / L),
    general=whenever(μ < L),
)
def douglas_rachford(n=n, μ=μ, γ=γ):
    """Douglas–Rachford splitting contracts"""

    def step(k, w):
        x = prox(h, w, γ)
        return w + prox(f, 2 * x - w, γ) - x

    w, other = recurrence("w", x0, step), recurrence("z", y0, step)
    rate = maximum(1 / (1 + μ * γ), γ * L / (1 + γ * L))
    closer = norm(w[n] - other[n]) ** 2 <= rate ** (2 * n) * norm(x0 - y0) ** 2
    return closer, [strongly_convex(f, μ), smooth(f, L)]


@example(
    f"{C}/accelerated_douglas_rachford_splitting",
    "Patrinos, Stella and Bemporad (2014), Theorem 5",
    fixed=at(n=2, γ=9 / (10 * L)),
)
def fast_douglas_rachford(n, γ):
    """Accelerated Douglas–Rachford splitting, with a quadratic term"""
    θ, w, ahead = (1 - γ * L) / (1 + γ * L), x0, x0
    for k in range(n):
        x = prox(f, ahead, γ)
        y = prox(h, 2 * x - ahead, γ)
        w, before = ahead + θ * (y - x), w
        ahead = w + rational(max(k - 1, 0), k + 2) * (w - before)
    bound = 2 * norm(x0 - best - γ * f.grad(best)) ** 2 / (γ * θ * (n + 3) ** 2)
    return composite_gap(y) <= bound, [quadratic(f), *conditioned(L / 10, f + h)]


@example(
    f"{C}/frank_wolfe low_dimensional_worst_cases_scenarios/frank_wolfe",
    "Jaggi (2013), Theorem 1",
    fixed=at(n=4),
    general=whenever(n >= 1),
)
def frank_wolfe(n=n):
    """The Frank–Wolfe method"""
    x = recurrence(
        "x", x0, lambda k, x: x + 2 / (k + 2) * (argmin(u, inner(f.grad(x), u), on=K) - x)
    )
    given = [convex(f), smooth(f, L), diameter(K) <= D, member(x0, K), minimises(best, f, on=K)]
    return gap(x[n]) <= 2 * L * D**2 / (n + 2), given


@example(
    f"{INEXACT}/accelerated_inexact_forward_backward",
    "Barré, Taylor and Bach (2021), Corollary 3.5",
    fixed=at(n=3, ζ=rational(9, 20)),
)
def inexact_forward_backward(n, ζ):
    """Accelerated forward–backward steps with an inexact proximal map"""
    A, x, z, accurate = rational(0), x0, x0, []
    for k in range(n):
        # The paper's A is this one times (1 − ζ²)/L.
        A, old = A + (1 + sqrt(1 + 4 * A)) / 2, A
        y = x + (1 - old / A) * (z - x)
        x, v, w = iterate[k + 1], slope[k + 1], base[k + 1]
        pull = v + f.grad(y)
        duality_gap = norm(x - y + pull / L) ** 2 / 2 + (h(x) - h(w) - inner(v, x - w)) / L
        accurate += [in_domain(x, h), is_subgradient(v, h, w)]
        accurate += [duality_gap <= ζ**2 * norm(pull) ** 2 / (2 * L**2)]
        z = z - (A - old) * (1 - ζ**2) / L * pull
    return composite_gap(x) <= 2 * L * distance / ((1 - ζ**2) * n**2), [*COMPOSITE, *accurate]


@example(
    f"{INEXACT}/partially_inexact_douglas_rachford_splitting",
    "Barré, Taylor and Bach (2020), Theorem 5.1",
    fixed=at(n=2, μ=L / 50, γ=7 / L, σ=rational(1, 5)),
    general=whenever(μ < L, σ < 1),
)
def inexact_douglas_rachford(n=n, μ=μ, γ=γ, σ=σ):
    """Douglas–Rachford splitting with one inexact proximal map"""
    z = recurrence("z", x0, lambda k, z: z + forward_backward(iterate[k], γ) - iterate[k])
    x, fixed_point = iterate[k], best + γ * f.grad(best)
    shift = γ * f.grad(x) - z[k]
    accurate = forall(k, norm(x + shift) <= σ * norm(forward_backward(x, γ) + shift))
    rate = maximum(
        (1 - σ + γ * μ * σ) / (1 - σ + γ * μ), (σ + (1 - σ) * γ * L) / (1 + (1 - σ) * γ * L)
    )
    closer = norm(z[n] - fixed_point) ** 2 <= rate ** (2 * n) * norm(x0 - fixed_point) ** 2
    return closer, [*conditioned(μ, f + h), accurate]


@example(
    f"{INEXACT}/relatively_inexact_proximal_point_algorithm",
    "Barré, Taylor and Bach (2020), Section 3.5.1",
    fixed=at(n=4, σ=rational(13, 20)),
)
def inexact_proximal_point(n, σ):
    """The proximal point method with relative errors"""
    move, v = iterate[k + 1] - iterate[k], slope[k + 1]
    accurate = is_subgradient(v, h, iterate[k + 1]) & (norm(move + γ * v) <= σ * norm(move))
    bound = (1 + σ) * norm(iterate[0] - best) ** 2 / (4 * γ * n ** sqrt(1 - σ**2))
    return h(iterate[n]) - h(best) <= bound, [minimises(best, h), forall(k < n, accurate)]
