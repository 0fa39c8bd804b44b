"""Gradient steps on smooth convex functions."""

from verify import *

from .setting import *

U = "unconstrained_convex_minimization"
ε = positives("ε")
error, direction, iterate = sequence("e", d), sequence("p", d), sequence("x", d)
TENTH = rational(1, 10)


@example(
    f"{U}/gradient_descent",
    "Drori and Teboulle (2014), Theorem 3.1",
    fixed=at(n=4, γ=1 / L),
    general=whenever(γ <= 1 / L),
)
def descent(n=n, γ=γ):
    """Gradient descent"""
    x = gradient_descent(f, step=γ, start=x0)
    return gap(x[n]) <= L * distance / (4 * n * L * γ + 2), SMOOTH


@example(
    "tutorials/gradient_descent_contraction",
    "folklore",
    fixed=at(n=2, μ=L / 10, γ=1 / L),
    general=whenever(),
)
def two_descents(n=n, μ=μ, γ=γ):
    """Two runs of gradient descent draw together"""
    x = gradient_descent(f, step=γ, start=x0)
    y = gradient_descent(f, step=γ, start=y0, name="y")
    rate = maximum((1 - L * γ) ** 2, (1 - μ * γ) ** 2)
    closer = norm(x[n] - y[n]) ** 2 <= rate**n * norm(x0 - y0) ** 2
    return closer, [strongly_convex(f, μ), smooth(f, L)]


@example(
    f"{U}/gradient_descent_quadratics",
    "Bousselmi, Hendrickx and Glineur (2023), equation 4.17",
    fixed=at(n=4),
)
def descent_on_quadratics(n):
    """Gradient descent on a quadratic"""
    x = gradient_descent(f, step=1 / L, start=x0)
    worst = rational(1, 2 * n + 1)  # of the eigenvalues over L, which range from 1/10 to 1
    bound = L / 2 * worst * (1 - worst) ** (2 * n) * distance
    return gap(x[n]) <= bound, [quadratic(f), *conditioned(L / 10)]


@example(
    f"{U}/gradient_descent_lc",
    "Bousselmi, Hendrickx and Glineur (2023), Conjecture 4.2",
    fixed=at(),
)
def descent_after_a_matrix():
    """A gradient step on g(Ax)"""
    m = dimensions("m")
    A, g = matrix("A", m, d), function("g", m)
    # At this κ, the conjecture's equation (1 − κ)(1 − z)³ = 1 − 3z has a rational root.
    κ, z = rational(11, 27), rational(1, 4)
    F = define("F", d, lambda x: g(A @ x))
    bound = L / 2 * z / (κ - 1 + 1 / (1 - z) ** 2) * distance
    given = [strongly_convex(g, κ * L), smooth(g, L), norm(A) <= 1, minimises(best, F)]
    return F(x0 - F.grad(x0) / L) - F(best) <= bound, given


def after(steps):
    x = x0
    for step in steps:
        x = x - step / L * f.grad(x)
    return x


@example(
    f"{U}/gradient_descent_silver_stepsize_convex",
    "Altschuler and Parrilo (2023), part II, Theorem 1.1",
    fixed=at(doublings=2),
)
def silver_steps(doublings):
    """Silver steps"""
    ρ, steps = 1 + sqrt(2), []
    for level in range(doublings):
        steps = [*steps, 1 + ρ ** (level - 1), *steps]
    return gap(after(steps)) <= L * distance / (1 + sqrt(4 * ρ ** (2 * doublings) - 3)), SMOOTH


@example(
    f"{U}/gradient_descent_silver_stepsize_strongly_convex",
    "Altschuler and Parrilo (2023), part I, Theorem 4.1",
    fixed=at(doublings=2, is_exact=True),
    exponential=at(doublings=2, is_exact=False),
)
def silver_steps_strongly_convex(doublings, is_exact, κ=32):
    """Silver steps, under strong convexity"""

    def step(t):
        return (1 + κ * t) / (1 + t)

    z, steps = rational(1, κ), []
    for _ in range(doublings):
        growth = 1 - z + sqrt(1 + (1 - z) ** 2)
        steps, z = [*steps, step(z / growth), *steps], z * growth
    rate = ((1 - z) / (1 + z)) ** 2 if is_exact else exp(-((1 + sqrt(2)) ** doublings) / κ)
    return norm(after([*steps, step(z)]) - best) ** 2 <= rate * distance, conditioned(L / κ)


def inexact_rate(μ, ε):
    high, low = (1 + ε) * L, (1 - ε) * μ
    return ((high - low) / (high + low)) ** 2


@example(
    f"{U}/inexact_gradient_descent low_dimensional_worst_cases_scenarios/inexact_gradient",
    "de Klerk, Glineur and Taylor (2020), Theorem 5.3",
    fixed=at(n=2, μ=L / 10, ε=TENTH),
    general=whenever(μ < L, ε < 1),
)
def inexact_descent(n=n, μ=μ, ε=ε):
    """Gradient descent with relative errors"""
    step = 2 / ((1 + ε) * L + (1 - ε) * μ)
    x = recurrence("x", x0, lambda k, x: x - step * (f.grad(x) + error[k]))
    small = forall(k, norm(error[k]) <= ε * norm(f.grad(x[k])))
    return gap(x[n]) <= inexact_rate(μ, ε) ** n * gap(x0), [*conditioned(μ), small]


def searched_along(line):
    """What an exact line search gives: the new gradient is normal to the line and to the move."""
    slope = f.grad(iterate[k + 1])
    return forall(k, (inner(slope, line) == 0) & (inner(slope, iterate[k + 1] - iterate[k]) == 0))


@example(
    f"{U}/gradient_exact_line_search",
    "de Klerk, Glineur and Taylor (2017), Theorem 1.2",
    fixed=at(n=2, μ=L / 10),
    general=whenever(μ < L),
)
def line_search(n=n, μ=μ):
    """Steepest descent with an exact line search"""
    falls = gap(iterate[n]) <= ((L - μ) / (L + μ)) ** (2 * n) * gap(iterate[0])
    return falls, [*conditioned(μ), searched_along(f.grad(iterate[k]))]


@example(
    f"{U}/inexact_gradient_exact_line_search",
    "de Klerk, Glineur and Taylor (2017), Theorem 5.1",
    fixed=at(n=2, μ=L / 10, ε=TENTH),
    general=whenever(μ < L, ε < 1),
)
def inexact_line_search(n=n, μ=μ, ε=ε):
    """An exact line search along an inexact gradient"""
    slope = f.grad(iterate[k])
    near = forall(k, norm(direction[k] - slope) <= ε * norm(slope))
    falls = gap(iterate[n]) <= inexact_rate(μ, ε) ** n * gap(iterate[0])
    return falls, [*conditioned(μ), near, searched_along(direction[k])]


@example(
    "adaptive_methods/polyak_steps_in_distance_to_optimum",
    "Barré, Taylor and d'Aspremont (2020), Proposition 1",
    fixed=at(μ=L / 10, γ=20 / (11 * L)),
    general=whenever(μ < L, γ >= 1 / L, γ <= 1 / μ),
)
def polyak_distance(μ=μ, γ=γ):
    """Polyak's step, in distance"""
    rate = (γ * L - 1) * (1 - γ * μ) / (γ * (L + μ) - 1)
    rule = γ * norm(f.grad(x0)) ** 2 == 2 * gap(x0)
    return norm(x0 - γ * f.grad(x0) - best) ** 2 <= rate * distance, [*conditioned(μ), rule]


@example(
    "adaptive_methods/polyak_steps_in_function_value",
    "Barré, Taylor and d'Aspremont (2020), Proposition 2",
    fixed=at(μ=L / 10, γ=20 / (11 * L)),
    general=whenever(μ < L, γ >= 1 / L, γ <= (2 * L - μ) / L**2),
)
def polyak_value(μ=μ, γ=γ):
    """A variant of Polyak's step, in value"""
    rate = (γ * L - 1) * (L * γ * (3 - γ * (L + μ)) - 1)
    rule = norm(f.grad(x0)) ** 2 == 2 * L * (2 - L * γ) * gap(x0)
    return gap(x0 - γ * f.grad(x0)) <= rate * gap(x0), [*conditioned(μ), rule]


@example(
    "potential_functions/gradient_descent_lyapunov_1",
    "Bansal and Gupta (2019), Theorem 3.3",
    fixed=at(n=10),
    general=whenever(),
)
def simple_potential(n=n):
    """A potential for gradient descent"""

    def potential(n, x):
        return n * gap(x) + L / 2 * norm(x - best) ** 2

    return potential(n + 1, after([1])) <= potential(n, x0), SMOOTH


@example(
    "potential_functions/gradient_descent_lyapunov_2",
    "Taylor and Bach (2019), Theorem 3",
    fixed=at(n=10),
    general=whenever(),
)
def sharper_potential(n=n):
    """A potential for gradient descent that also bounds the gradient"""

    def potential(n, x):
        slope = norm(f.grad(x)) ** 2
        return (2 * n + 1) * L * gap(x) + n * (n + 2) * slope + L**2 * norm(x - best) ** 2

    return potential(n + 1, after([1])) <= potential(n, x0), SMOOTH
