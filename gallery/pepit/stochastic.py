"""One step of a randomised method. A mean over three terms is written out."""

from verify import *

from .setting import *

S = "stochastic_and_randomized_convex_minimization"
PESTO = "PESTO, by Taylor, Hendrickx and Glineur (2017)"
terms, table = function("f_1 f_2 f_3", d), vectors("φ_1 φ_2 φ_3", d)


def mean(values):
    return sum(values) / len(terms)


F = define("F", d, lambda x: mean(term(x) for term in terms))


def each_conditioned(μ, L=L):
    return [part for term in terms for part in (strongly_convex(term, μ), smooth(term, L))]


def replacing(place, value):
    return [value if other == place else row for other, row in enumerate(table)]


def after_sgd(γ):
    return mean(norm(x0 - γ * term.grad(x0) - best) ** 2 for term in terms)


@example(f"{S}/sgd", PESTO, fixed=at(L=1, μ=rational(1, 10), γ=rational(7, 10), R=2, v=1))
def sgd(L, μ, γ, R, v):
    """A step of SGD"""
    bound = (γ * (L - μ) * R / 2 + sqrt((1 - γ * (L + μ) / 2) ** 2 * R**2 + γ**2 * v**2)) ** 2
    noisy = mean(norm(term.grad(best)) ** 2 for term in terms) <= v**2
    given = [*each_conditioned(μ, L), minimises(best, F), noisy, norm(x0 - best) <= R]
    return after_sgd(γ) <= bound, given


@example(f"{S}/sgd_overparametrized", PESTO, fixed=at(μ=L / 10, γ=23 / (10 * L)))
def sgd_interpolating(μ, γ):
    """A step of SGD when every term has the same minimiser"""
    closer = after_sgd(γ) <= maximum(1 - γ * μ, L * γ - 1) ** 2 * distance
    return closer, [*each_conditioned(μ), *(minimises(best, term) for term in terms)]


@example(f"{S}/saga", "Defazio, Bach and Lacoste-Julien (2014), Theorem 1", fixed=at(μ=L / 10))
def saga(μ):
    """A step of SAGA"""
    γ = 1 / (2 * (μ * len(terms) + L))

    def potential(x, rows):
        stale = mean(bregman(term)(row, best) for term, row in zip(terms, rows, strict=True))
        return stale + norm(x - best) ** 2 / (2 * γ * (1 - μ * γ) * len(terms))

    stored = [term.grad(row) for term, row in zip(terms, table, strict=True)]
    later = mean(
        potential(prox(h, x0 - γ * (term.grad(x0) - stored[i] + mean(stored)), γ), replacing(i, x0))
        for i, term in enumerate(terms)
    )
    given = [*each_conditioned(μ), minimises(best, F + h)]
    return later <= (1 - γ * μ) * potential(x0, table), given


@example(f"{S}/point_saga", "Defazio (2016), Theorem 5", fixed=at(κ=8))
def point_saga(κ):
    """A step of Point-SAGA"""
    μ, count = L / κ, len(terms)
    γ = (sqrt((count - 1) ** 2 + 4 * count * κ) - (count - 1)) / (2 * L * count)

    def potential(x, rows):
        errors = (row - term.grad(best) for term, row in zip(terms, rows, strict=True))
        return norm(x - best) ** 2 + mean(norm(error) ** 2 for error in errors) / (μ * L)

    points = [prox(term, x0 + γ * (table[i] - mean(table)), γ) for i, term in enumerate(terms)]
    later = mean(potential(x, replacing(i, terms[i].grad(x))) for i, x in enumerate(points))
    return later <= potential(x0, table) / (1 + μ * γ), [*each_conditioned(μ), minimises(best, F)]


def coordinate_step(γ):
    j = draws("j", choice(d))[0]
    return x0 - γ * f.grad(x0)[j] * basis(j, d)


@example(
    f"{S}/randomized_coordinate_descent_smooth_convex",
    "Taylor and Bach (2019), Theorem 16",
    fixed=at(n=3, γ=1 / L),
    general=whenever(γ <= 1 / L),
)
def random_coordinate(n=n, γ=γ):
    """A potential for random coordinate descent"""

    def potential(n, x):
        return (n * γ * L / d + 1) * gap(x) + L / 2 * norm(x - best) ** 2

    return expectation(potential(n + 1, coordinate_step(γ))) <= potential(n, x0), SMOOTH


@example(
    f"{S}/randomized_coordinate_descent_smooth_strongly_convex",
    "Taylor and Bach (2019), Theorem 17",
    fixed=at(μ=L / 10, γ=20 / (11 * L)),
    general=whenever(γ <= 1 / L),
)
def random_coordinate_strongly_convex(μ=μ, γ=γ):
    """A random coordinate step under strong convexity"""
    rate = (maximum((γ * μ - 1) ** 2, (γ * L - 1) ** 2) + d - 1) / d
    return expectation(norm(coordinate_step(γ) - best) ** 2) <= rate * distance, conditioned(μ)
