"""Fixed points and monotone inclusions."""

from verify import *

from .setting import *

FIXED, MONOTONE = "fixed_point_problems", "monotone_inclusions_variational_inequalities"
LOW = "low_dimensional_worst_cases_scenarios"
RYU = "Ryu, Taylor, Bergeling and Giselsson (2020)"
T, A = operator("T", d), maximal_monotone("A", d)
NONEXPANSIVE, ZERO = [nonexpansive(T), T(best) == best], member(0, A(best))

anchored = recurrence("x", x0, lambda k, x: T(x) + (x0 - T(x)) / (k + 2))


def residual(point):
    return point - T(point)


@example(
    f"{FIXED}/halpern_iteration {LOW}/halpern_iteration",
    "Lieder (2021), Theorem 2.1",
    fixed=at(n=4),
    general=whenever(),
)
def halpern(n=n):
    """Halpern's iteration"""
    return norm(residual(anchored[n])) ** 2 <= 4 * distance / (n + 1) ** 2, NONEXPANSIVE


@example(f"{FIXED}/inconsistent_halpern_iteration", "Park and Ryu (2023), Theorem 8", fixed=at(n=4))
def halpern_without_a_fixed_point(n):
    """Halpern's iteration with no fixed point"""
    v, harmonic = residual(best), sum(rational(1, k + 1) for k in range(n))
    shortest = forall(u, inner(residual(u) - v, v) >= 0)
    bound = ((sqrt(harmonic + 12) + 1) / (n + 1)) ** 2 * distance
    return norm(residual(anchored[n]) - v) ** 2 <= bound, [nonexpansive(T), shortest]


@example(
    f"{FIXED}/optimal_contractive_halpern_iteration",
    "Park and Ryu (2022), Corollary 3.3",
    fixed=at(n=4, γ=rational(11, 10)),
)
def contractive_halpern(n, γ):
    """Halpern's iteration for a contraction"""
    x = x0
    for k in range(n):
        x = T(x) + (x0 - T(x)) / sum(γ ** (2 * power) for power in range(k + 2))
    bound = ((1 + 1 / γ) / sum(γ**k for k in range(n + 1))) ** 2 * distance
    return norm(residual(x)) ** 2 <= bound, [lipschitz(T, 1 / γ), T(best) == best]


SHORT, LONG = rational(3, 4), rational(19, 20)


@example(
    f"{FIXED}/krasnoselskii_mann_constant_step_sizes",
    "Lieder (2018), Theorem 4.9",
    fixed=at(n=3, γ=SHORT, rate=rational(3, 4) ** 3 / (16 * SHORT * (1 - SHORT))),
    long_steps=at(n=3, γ=LONG, rate=(2 * LONG - 1) ** 6),
    as_printed=misprint(
        "For long steps the documentation has (γ − 1)²ⁿ; the code has (2γ − 1)²ⁿ.",
        repair="long_steps",
        n=3,
        γ=LONG,
        rate=(LONG - 1) ** 6,
    ),
)
def krasnoselskii_mann(n, γ, rate):
    """The Krasnosel'skii–Mann iteration"""
    x = recurrence("x", x0, lambda k, x: x - γ * residual(x))
    return norm(residual(x[n])) ** 2 / 4 <= rate * distance, NONEXPANSIVE


@example(
    f"{MONOTONE}/proximal_point {LOW}/proximal_point",
    "Gu and Yang (2020), Section 4",
    fixed=at(n=4),
    general=whenever(n >= 2),
)
def resolvent_steps(n=n):
    """The proximal point method for a monotone operator"""
    x = recurrence("x", x0, lambda k, x: resolvent(A, x, γ))
    return norm(x[n] - x[n - 1]) ** 2 <= (1 - rational(1) / n) ** (n - 1) * distance / n, [ZERO]


@example(
    f"{MONOTONE}/accelerated_proximal_point",
    "Kim (2021), Theorem 4.1",
    fixed=at(n=4),
    general=whenever(n >= 1),
)
def fast_resolvent_steps(n=n):
    """Kim's accelerated proximal point method"""

    def step(k, x, y, before):
        new = resolvent(A, y, γ)
        return [new, new + k / (k + 2) * (new - 2 * x + before), y]

    x, _, before = recurrence("x y y^-", [x0, x0, x0], step)
    return norm(x[n] - before[n]) ** 2 <= distance / n**2, [ZERO]


@example(
    f"{MONOTONE}/optimal_strongly_monotone_proximal_point",
    "Park and Ryu (2022), Theorem 3.2",
    fixed=at(n=4, μ=rational(1, 20)),
)
def strongly_monotone_steps(n, μ):
    """The optimal proximal point method for a strongly monotone operator"""
    growth, x, y, before = 1 + 2 * μ, x0, x0, x0

    def φ(k):
        return (growth ** (2 * k + 2) - 1) / (growth**2 - 1)

    for k in range(n):
        new = resolvent(A, y, 1)
        push = (φ(k) - 1) * (new - x) - 2 * μ * φ(k) * (y - new) + growth * φ(k - 1) * (before - x)
        x, y, before = new, new + push / φ(k + 1), y
    return norm(before - x) ** 2 <= (2 * μ / (growth**n - 1)) ** 2 * distance, [
        monotone(A, μ),
        ZERO,
    ]


def splitting_contracts(rate, α, θ, *given):
    """T has one value at each point, so its resolvents p and q are given by their equations."""
    ends, solved = [], []
    for w, y in zip([x0, y0], vectors("p q", d), strict=True):
        x = resolvent(A, w, α)
        solved.append(y + α * T(y) == 2 * x - w)
        ends.append(w + θ * (y - x))
    return norm(ends[0] - ends[1]) ** 2 <= rate * norm(x0 - y0) ** 2, [*given, *solved]


@example(
    f"{MONOTONE}/douglas_rachford_splitting",
    f"{RYU}, Theorem 4.3",
    fixed=at(μ=rational(1, 10), α=rational(13, 10), θ=rational(9, 10)),
)
def splitting_lipschitz(μ, α, θ):
    """Douglas–Rachford splitting of a strongly monotone and a Lipschitz operator"""
    m = α * μ
    c = sqrt(((2 * (θ - 1) * m + θ - 2) ** 2 + α**2 * (θ - 2 * (m + 1)) ** 2) / (α**2 + 1))
    rate = ((θ + c) / (2 * (m + 1))) ** 2
    return splitting_contracts(rate, α, θ, monotone(A, μ), monotone(T), lipschitz(T, 1))


@example(
    f"{MONOTONE}/douglas_rachford_splitting_2",
    f"{RYU}, Theorem 4.1",
    fixed=at(
        μ=rational(1, 10),
        β=rational(6, 5),
        α=rational(3, 10),
        θ=rational(3, 2),
        rate=(1 - rational(3, 2) * rational(3, 103)) ** 2,
    ),
    last_regime=at(μ=2, β=1, α=1, θ=1, rate=rational(9, 32)),
    as_printed=misprint(
        "In the last of the five regimes the code divides by μ once too often.",
        repair="last_regime",
        μ=2,
        β=1,
        α=1,
        θ=1,
        rate=rational(9, 64),
    ),
)
def splitting_cocoercive(μ, β, α, θ, rate):
    """Douglas–Rachford splitting of a strongly monotone and a cocoercive operator"""
    return splitting_contracts(rate, α, θ, monotone(A, μ), cocoercive(T, β))
