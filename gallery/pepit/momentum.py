"""Accelerated and optimal methods for smooth convex functions."""

from verify import *

from .setting import *

U = "unconstrained_convex_minimization"
λ = reals("λ")


def with_momentum(weight):
    """Gradient steps from y, which overshoots x by `weight(k)` times the last move."""

    def step(k, x, y):
        new = y - f.grad(y) / L
        return [new, new + weight(k) * (new - x)]

    return recurrence("x y", [x0, x0], step)[0]


@example(
    f"{U}/accelerated_gradient_convex",
    "Nesterov (1983); Beck and Teboulle (2009), Theorem 4.4",
    fixed=at(n=4),
)
def nesterov(n):
    """Nesterov's method"""
    θ, x, y = thetas(n), x0, x0
    for k in range(n):
        x, before = y - f.grad(y) / L, x
        y = x + (θ[k] - 1) / θ[k + 1] * (x - before)
    return gap(x) <= L * distance / (2 * θ[n - 1] ** 2), SMOOTH


@example(
    f"{U}/accelerated_gradient_convex_simplified {U}/inexact_accelerated_gradient",
    "Taylor, Hendrickx and Glineur (2017), Table 1",
    fixed=at(n=4),
)
def nesterov_simplified(n):
    """Nesterov's method with momentum k/(k + 3), and exact gradients"""
    x = with_momentum(lambda k: k / (k + 3))
    return gap(x[n]) <= 2 * L * distance / (n**2 + 5 * n + 6), SMOOTH


@example(
    f"{U}/accelerated_gradient_strongly_convex",
    "d'Aspremont, Scieur and Taylor (2021), Corollary 4.15",
    fixed=at(n=2, μ=L / 10),
    general=whenever(μ < L),
)
def nesterov_strongly_convex(n=n, μ=μ):
    """Nesterov's method under strong convexity"""
    root = sqrt(μ / L)
    x = with_momentum(lambda k: (1 - root) / (1 + root))
    return gap(x[n]) <= (1 - root) ** n * (gap(x0) + μ / 2 * distance), conditioned(μ)


@example(
    "potential_functions/accelerated_gradient_method",
    "Bansal and Gupta (2019), Theorem 5.3",
    fixed=at(λ=rational(10)),
    general=whenever(λ >= 0),
)
def nesterov_potential(λ=λ):
    """The potential of Nesterov's method"""
    later, z0 = (1 + sqrt(4 * λ**2 + 1)) / 2, vectors("z_0", d)
    y = x0 + (z0 - x0) / later
    x, z = y - f.grad(y) / L, z0 - (later**2 - λ**2) / L * f.grad(y)

    def potential(λ, x, z):
        return λ**2 * gap(x) + L / 2 * norm(z - best) ** 2

    return potential(later, x, z) <= potential(λ, x0, z0), SMOOTH


@example(
    f"{U}/heavy_ball_momentum",
    "Ghadimi, Feyzmahdavian and Johansson (2015), Theorem 4",
    fixed=at(n=2, μ=L / 10, γ=1 / (2 * L)),
    general=whenever(μ < L, γ <= 1 / L),
)
def heavy_ball(n=n, μ=μ, γ=γ):
    """The heavy ball"""
    β = sqrt((1 - γ * μ) * (1 - γ * L))
    x, _ = recurrence(
        "x x^-", [x0, x0], lambda k, x, before: [x - γ * f.grad(x) + β * (x - before), x]
    )
    return gap(x[n]) <= (1 - γ * μ) ** n * gap(x0), conditioned(μ)


@example(
    f"{U}/optimized_gradient low_dimensional_worst_cases_scenarios/optimized_gradient",
    "Kim and Fessler (2016), Theorem 2",
    fixed=at(n=4),
)
def optimized_gradient(n):
    """The optimized gradient method"""
    θ, x, y = thetas(n, last=8), x0, x0
    for k in range(n):
        x, before = y - f.grad(y) / L, x
        y = x + ((θ[k] - 1) * (x - before) + θ[k] * (x - y)) / θ[k + 1]
    return gap(y) <= L * distance / (2 * θ[n] ** 2), SMOOTH


@example(
    f"{U}/optimized_gradient_for_gradient",
    "Kim and Fessler (2021), Theorem 6.1",
    fixed=at(n=4),
)
def optimized_for_the_gradient(n):
    """The optimized method for the gradient's length"""
    θ, x, y = thetas(n, last=8)[::-1], x0, x0
    for k in range(n):
        y, before = x - f.grad(x) / L, y
        share = (2 * θ[k + 1] - 1) / (2 * θ[k] - 1)
        x = y + share * ((θ[k] - 1) / θ[k] * (y - before) + y - x)
    return norm(f.grad(x)) ** 2 <= 2 * L * gap(x0) / θ[0] ** 2, SMOOTH


@example(f"{U}/conjugate_gradient", "Drori and Taylor (2020), Corollary 6", fixed=at(n=3))
def conjugate_gradients(n):
    """Conjugate gradients, as a search over the span of the gradients"""
    x = [x0, *(vectors(f"x_{k + 1}", d) for k in range(n))]
    searched = [
        inner(f.grad(x[later]), line) == 0
        for later in range(n + 1)
        for k in range(later)
        for line in (f.grad(x[k]), x[k + 1] - x[k])
    ]
    return gap(x[n]) <= L * distance / (2 * thetas(n, last=8)[n] ** 2), [*SMOOTH, *searched]


@example(
    f"{U}/information_theoretic_exact_method",
    "Taylor and Drori (2022), Theorem 3",
    fixed=at(n=3, q=rational(1, 10)),
)
def information_theoretic(n, q):
    """The information-theoretic exact method"""
    A, x, z = rational(0), x0, x0
    for _ in range(n):
        A, old = ((1 + q) * A + 2 * (1 + sqrt((1 + A) * (1 + q * A)))) / (1 - q) ** 2, A
        δ = ((1 - q) ** 2 * A - (1 + q) * old) / (2 * (1 + q + q * old))
        y = z + old / ((1 - q) * A) * (x - z)
        x, z = y - f.grad(y) / L, z + q * δ * (y - z) - δ / L * f.grad(y)
    return norm(z - best) ** 2 <= distance / (1 + q * A), conditioned(q * L)


@example(
    f"{U}/triple_momentum",
    "Van Scoy, Freeman and Lynch (2018), Theorem 1",
    fixed=at(n=4, μ=L / 10),
    general=whenever(μ < L, n >= 1),
    as_printed=misprint(
        "The documentation has the power 2(n + 1) of ρ; the code has 2n.", n=2, μ=L / 9, ahead=1
    ),
)
def triple_momentum(n=n, μ=μ, ahead=0):
    """Triple momentum"""
    ρ = 1 - sqrt(μ / L)
    β = ρ**2 / (2 - ρ)

    def step(k, ξ, before):
        y = ξ + β / (1 + ρ) * (ξ - before)
        return [ξ + β * (ξ - before) - (1 + ρ) / L * f.grad(y), ξ]

    ξ, before = recurrence("ξ ξ^-", [x0, x0], step)
    x = ξ[n] + ρ**2 / (1 - ρ**2) * (ξ[n] - before[n])
    power = 2 * (n + ahead) if ahead else 2 * n
    return gap(x) <= ρ**power * L**2 / (2 * μ) * distance, conditioned(μ)


@example(
    f"{U}/robust_momentum",
    "Cyrus, Hu, Van Scoy and Lessard (2018), Theorem 1",
    fixed=at(κ=rational(10), λ=rational(1, 5)),
)
def robust_momentum(κ, λ):
    """Robust momentum"""
    μ, ρ = L / κ, λ * (1 - 1 / κ) + (1 - λ) * (1 - 1 / sqrt(κ))
    step, β = κ * (1 - ρ) ** 2 * (1 + ρ) / L, κ * ρ**3 / (κ - 1)

    def advance(x, before):
        """The next point, and the potential."""
        y = x + β / (L * step) * (x - before)
        new = x + β * (x - before) - step * f.grad(y)
        z = (new - ρ**2 * x) / (1 - ρ**2)
        weight = μ**2 * (κ - κ * ρ**2 - 1) / (2 * ρ * (1 - ρ))
        above = gap(y) - μ / 2 * norm(y - best) ** 2
        rest = (L - μ) * above - norm(f.grad(y) - μ * (y - best)) ** 2 / 2
        return new, weight * norm(z - best) ** 2 + rest

    x1, now = advance(x0, y0)
    return advance(x1, x0)[1] <= ρ**2 * now, conditioned(μ)
