"""Smooth functions that need not be convex."""

from verify import *

from .setting import *

N = "nonconvex_optimization"
AKZ = "Abbaszadehpeivasti, de Klerk and Zamani"


@example(
    f"{N}/gradient_descent low_dimensional_worst_cases_scenarios/gradient_descent",
    f"Taylor (2017), page 190; {AKZ} (2021)",
    fixed=at(n=4),
    general=whenever(n >= 1),
    as_printed=misprint(
        "The documentation allows any step up to 1/L; the constant 4/3 is for 1/L alone.",
        n=2,
        γ=1 / (2 * L),
    ),
)
def stationarity(n=n, γ=1 / L):
    """Gradient descent without convexity"""
    x = gradient_descent(f, step=γ, start=x0)
    small = norm(f.grad(x[k])) ** 2 <= 4 * L * (f(x0) - f(x[n])) / (3 * n)
    return exists(k <= n, small), [smooth(f, L)]


@example(
    " ".join(
        f"{N}/gradient_descent_quadratic_lojasiewicz_{kind}"
        for kind in ("naive", "intermediate", "expensive")
    ),
    f"{AKZ} (2023), Theorem 3",
    fixed=at(L=L, μ=L / 5, γ=1 / L),
    short_step=at(L=rational(1, 10), μ=rational(1, 50), γ=5),
    as_printed=misprint(
        "For steps below 1/L the code squares a root alone, and not the sum that holds it.",
        repair="short_step",
        L=rational(1, 10),
        μ=rational(1, 50),
        γ=5,
        is_misprinted=True,
    ),
)
def lojasiewicz(L, μ, γ, is_misprinted=False):
    """A gradient step under Łojasiewicz's inequality"""
    shortfall, square = μ * (1 - L * γ), 4 * L**2 - 2 * L * (L + μ) * (2 - L * γ) * μ * γ
    if is_misprinted:
        rate = shortfall + square / (2 * L + μ) ** 2
    else:
        rate = ((shortfall + sqrt(square)) / (2 * L + μ)) ** 2
    dominated = forall(u, norm(f.grad(u)) ** 2 >= 2 * μ * gap(u))
    return gap(x0 - γ * f.grad(x0)) <= rate * gap(x0), [smooth(f, L), minimises(best, f), dominated]


@example(
    f"{N}/difference_of_convex_algorithm",
    f"{AKZ} (2021), Theorem 3",
    fixed=at(n=3, L1=2, L2=5, μ1=rational(3, 20), μ2=rational(1, 10)),
)
def difference_of_convex(n, L1, L2, μ1, μ2):
    """The difference-of-convex algorithm"""
    g, x = function("g", d), sequence("x", d)
    F = define("F", d, lambda x: f(x) - g(x))
    # These are the constants for L2 > L1.
    top, each = L1 * (L2 - μ2), L1 + L2 + μ2 * (rational(L2, L1) - 3)
    bound = 2 * top / (each * n + top / (L1 - μ2)) * (F(x[0]) - F(best))
    given = [strongly_convex(f, μ1), smooth(f, L1), strongly_convex(g, μ2), smooth(g, L2)]
    given += [minimises(best, F), forall(k, f.grad(x[k + 1]) == g.grad(x[k]))]
    return exists(k <= n, norm(F.grad(x[k])) ** 2 <= bound), given
