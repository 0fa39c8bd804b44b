"""Methods that measure their steps by a Bregman divergence.

A kernel that is only convex may leave a step with no minimiser, so those runs are hypotheses.
"""

from verify import *

from .setting import *

C = "composite_convex_minimization"
DRAGOMIR = "Dragomir, Taylor, d'Aspremont and Bolte (2021)"
x, divergence = sequence("x", d), bregman(ψ)


@example(f"{C}/bregman_proximal_point", "PEPit's own, from its numbers", fixed=at(n=4))
def bregman_proximal_point(n):
    """The Bregman proximal point method"""
    steps = forall(k, is_subgradient((ψ.grad(x[k]) - ψ.grad(x[k + 1])) / γ, h, x[k + 1]))
    falls = h(x[n]) - h(best) <= divergence(best, x[0]) / (γ * n)
    return falls, [convex(ψ), minimises(best, h), steps]


def no_lips(γ):
    model = define("m", d, lambda u: γ * inner(f.grad(x[k]), u) + divergence(u, x[k]))
    steps = forall(k, minimises(x[k + 1], model, on=K))
    return [convex(ψ), relatively_smooth(f, L, ψ), member(x[0], K), steps]


CONVEX = [convex(f), minimises(best, f, on=K)]


@example(
    f"{C}/no_lips_in_function_value",
    f"{DRAGOMIR}, Theorem 1",
    fixed=at(n=3, γ=1 / (2 * L)),
    general=whenever(n >= 1, γ <= 1 / L),
)
def no_lips_value(n=n, γ=γ):
    """NoLips, in value"""
    return gap(x[n]) <= divergence(best, x[0]) / (γ * n), [*CONVEX, *no_lips(γ)]


@example(
    f"{C}/no_lips_in_bregman_divergence",
    f"{DRAGOMIR}, Proposition 4",
    fixed=at(n=4, γ=1 / L),
    general=whenever(n >= 2, γ <= 1 / L),
)
def no_lips_divergence(n=n, γ=γ):
    """NoLips, in its shortest step"""
    short = divergence(x[k], x[k + 1]) <= 2 * divergence(best, x[0]) / (n * (n - 1))
    return exists(k < n, short), [*CONVEX, *no_lips(γ)]


WEAKLY_CONVEX = relatively_strongly_convex(f, -L, ψ)


@example(
    "nonconvex_optimization/no_lips_1",
    "Bolte, Sabach, Teboulle and Vaisbourd (2018), Proposition 4.1",
    fixed=at(n=4, γ=1 / (2 * L)),
    general=whenever(n >= 1, γ < 1 / L),
)
def no_lips_nonconvex(n=n, γ=γ):
    """NoLips without convexity"""
    short = divergence(x[k + 1], x[k]) <= γ * (f(x[0]) - f(x[n])) / (n * (1 - L * γ))
    return exists(k < n, short), [WEAKLY_CONVEX, *no_lips(γ)]


@example(
    "nonconvex_optimization/no_lips_2", "PEPit's own, from its numbers", fixed=at(n=3, γ=1 / L)
)
def no_lips_nonconvex_reversed(n, γ):
    """NoLips without convexity, in the reversed divergence"""
    short = divergence(x[k], x[k + 1]) <= γ * (f(x[0]) - f(x[n])) / n
    return exists(k < n, short), [WEAKLY_CONVEX, *no_lips(γ)]


@example(
    f"{C}/improved_interior_algorithm", "Auslender and Teboulle (2006), Theorem 5.2", fixed=at(n=3)
)
def interior_gradient(n):
    """The improved interior gradient method"""
    c, point, z = rational(1), x0, x0
    for _ in range(n):
        α = (sqrt(c**2 + 4 * c) - c) / 2
        c = (1 - α) * c
        z = mirror_step(ψ, z, α / c * f.grad(point + α * (z - point)), on=K)
        point = point + α * (z - point)
    given = [*CONVEX, smooth(f, 1), strongly_convex(ψ, 1), member(x0, K)]
    return gap(point) <= 4 * (divergence(best, x0) + gap(x0)) / n**2, given
