"""Kinds of claim about runs that need more than the terms they mention, each beside a false one."""

import pytest

from verify import *
from verify.kernel.checker import check as kernel_check
from verify.prove.search import find_proof

d, m = dimensions("d m")
L, γ, σ, D = positives("L γ σ D")
n, k = index("n k")
start, best, u = vectors("a b u", d)
f, g = function("f g", d)
x, K = sequence("x", d), convex_set("K", d)
distance, ξ = norm(start - best) ** 2, noise("ξ", d, variance=σ**2)
SMOOTH = [convex(f), smooth(f, L), minimises(best, f)]


def steps_as_hypotheses(c):
    steps = forall(k, x[k + 1] == x[k] - f.grad(x[k]) / L)
    return claim(f(x[3]) - f(best) <= c * L * norm(x[0] - best) ** 2 / 14, given=[*SMOOTH, steps])


def best_step_beats_the_average(c):
    y = gradient_descent(f, step=1 / L, start=start)
    small = norm(f.grad(y[k])) ** 2 <= c * 2 * L * (f(start) - f(y[2])) / 3
    return claim(exists(k <= 2, small), given=smooth(f, L))


def slopes_only_in_a_subgradient(c):
    h = closed_convex("h", d)
    steps = forall(k, is_subgradient(g.grad(x[k]) - g.grad(x[k + 1]), h, x[k + 1]))
    falls = h(x[2]) - h(best) <= c * bregman(g)(best, x[0]) / 2
    return claim(falls, given=[convex(g), minimises(best, h), steps])


def nested_minimisers(c):
    y = recurrence("y", start, lambda k, y: (y + argmin(u, inner(f.grad(y), u), on=K)) / 2)
    given = [convex(f), smooth(f, L), diameter(K) <= D, member(start, K), minimises(best, f, on=K)]
    first = f(start) - f(best)
    return claim(f(y[2]) - f(best) <= c * first / 4 + 3 * L * D**2 / 16, given=given)


def difference_of_functions(c):
    F = define("F", d, lambda x: f(x) - g(x))
    given = [smooth(f, 3), strongly_convex(g, 1), minimises(best, F)]
    return claim(norm(F.grad(start)) ** 2 <= c * 4 * (F(start) - F(best)), given=given)


def transcendental_constant(c):
    after = start - f.grad(start) / L
    return claim(
        f(after) - f(best) <= c * L * distance / (2 * exp(rational(109, 100))), given=SMOOTH
    )


def many_contractions(c):
    y = gradient_descent(f, step=rational(1, 2), start=start)
    given = [strongly_convex(f, 1), smooth(f, 3), minimises(best, f)]
    return claim(norm(y[100] - best) ** 2 <= (c * rational(1, 2)) ** 200 * distance, given=given)


def last_iterate_with_noise(c):
    y = recurrence("y", start, lambda k, y: y - (f.grad(y) + ξ[k]) / L)
    bound = L * distance / (2 * n) + c**8 * (n + 3) * σ**2 / (4 * L)
    return claim(expectation(f(y[n]) - f(best)) <= bound, given=[*SMOOTH, n >= 1])


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind",
    [
        steps_as_hypotheses,
        best_step_beats_the_average,
        slopes_only_in_a_subgradient,
        nested_minimisers,
        difference_of_functions,
        transcendental_constant,
        many_contractions,
        last_iterate_with_noise,
    ],
)
def test_a_bound_is_proved_but_not_a_better_one(kind, tell_apart):
    tell_apart(kind(1), kind(rational(-1 if kind is nested_minimisers else 9, 10)))


def through_a_matrix():
    A, outer_part = matrix("A", m, d), function("φ", m)
    F = define("F", d, lambda x: outer_part(A @ x))
    given = [convex(outer_part), smooth(outer_part, 1), norm(A) <= 1, minimises(best, F)]
    return claim(F(start - F.grad(start)) - F(best) <= distance / 6, given=given)


def contraction_in_two_regimes():
    y = gradient_descent(f, step=γ, start=start)
    rate = maximum((1 - 3 * γ) ** 2, (1 - γ) ** 2)
    given = [strongly_convex(f, 1), smooth(f, 3), minimises(best, f)]
    return claim(norm(y[n] - best) ** 2 <= rate**n * distance, given=given)


def averaging_with_noise():
    def step(k, y, z):
        z = z - (f.grad(y) + ξ[k]) / (4 * L)
        return [y + (z - y) / (k + 2), z]

    y, _ = recurrence("y z", [start, start], step)
    bound = (f(start) - f(best) + 2 * L * distance) / (n + 1) + σ**2 / (2 * L)
    return claim(expectation(f(y[n]) - f(best)) <= bound, given=SMOOTH)


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind", [through_a_matrix, contraction_in_two_regimes, averaging_with_noise]
)
def test_a_bound_is_proved(kind):
    stated = kind()
    assert not kernel_check(stated.statement, find_proof(stated)).vacuous
