"""What search finds without hints or with few, and that it finds nothing for near misses."""

from dataclasses import replace

import pytest

from verify import *
from verify.kernel.certificate import Combine
from verify.kernel.checker import all_steps, check
from verify.kernel.normal_form import Algebra
from verify.language.claims import Claim
from verify.language.reading import read_statement
from verify.prove.programme import solvers
from verify.prove.programme.solvers import solve
from verify.prove.residual import residual
from verify.prove.search import find_proof
from verify.prove.unused import unused_hypotheses

n, m = dimensions("n m")
η, L, μ, ρ, ε = positives("η L μ ρ ε")
c = reals("c")
t, k = index("t k")
Z, b = matrix("Z", n, m), vectors("b", n)
x, y, z, best = vectors("x y z x*", m)
f, ψ, N, A = function("f", m), function("ψ", m), any_norm(m), operator("A", m)
h, g = closed_convex("h", m, finite=True), sequence("g")
R = define("R", m, lambda a: norm(Z @ a - b) ** 2 / n)
change = f.grad(x) - f.grad(y)
steps = gradient_descent(f, step=η, start=x)
full_steps = gradient_descent(f, step=1 / L, start=x)
subgradient_steps = recurrence("w", x, lambda k, w: w - η * h.subgradient(w))
stationary = f.grad(best) == zeros(m)
smooth_convex = [smooth(f, L), convex(f), stationary]
well_conditioned = [smooth(f, L), strongly_convex(f, μ), stationary]


def theorem(stated):
    proof = find_proof(stated)
    return proof and check(stated.statement, proof)


# Each is tight: `smaller <= larger` holds, and fails once `smaller` grows by one per cent.
TIGHT = {
    "young": (inner(x, y), ε / 2 * norm(x) ** 2 + norm(y) ** 2 / (2 * ε), []),
    "young in a dual pair": (inner(x, y), ε / 2 * N(x) ** 2 + dual(N)(y) ** 2 / (2 * ε), []),
    "three squares": (norm(x + y + z) ** 2, 3 * (norm(x) ** 2 + norm(y) ** 2 + norm(z) ** 2), []),
    "cauchy schwarz": (abs(inner(x, y)), norm(x) * norm(y), []),
    "holder": (inner(Z @ x, b), norm(x, 1) * norm(Z.T @ b, inf), []),
    "holder at 3": (inner(x - z, y), norm(z - x, 3) * norm(y, 1.5), []),
    "triangle": (N(x - z), N(x - y) + N(y - z), []),
    "lipschitz gradient": (norm(change), L * norm(x - y), [smooth(f, L)]),
    "monotone gradient": (μ * norm(x - y) ** 2, inner(change, x - y), [strongly_convex(f, μ)]),
    "polyak": (f(x) - f(y), norm(f.grad(x)) ** 2 / (2 * μ), [strongly_convex(f, μ)]),
    "gradient bound": (
        norm(f.grad(x)) ** 2,
        2 * L * (f(x) - f(best)),
        [smooth(f, L), minimises(best, f)],
    ),
    "coercivity": (
        (μ * L * norm(x - y) ** 2 + norm(change) ** 2) / (μ + L),
        inner(change, x - y),
        [strongly_convex(f, μ), smooth(f, L)],
    ),
    "sufficient decrease": (
        η / 2 * norm(f.grad(steps[t])) ** 2,
        f(steps[t]) - f(steps[t + 1]),
        [smooth(f, L), η <= 1 / L],
    ),
    "one step": (f(full_steps[1]) - f(best), L * norm(x - best) ** 2 / 6, smooth_convex),
    "four steps": (f(full_steps[4]) - f(best), L * norm(x - best) ** 2 / 18, smooth_convex),
    "averaged map": (
        norm((x + A(x)) / 2 - y) ** 2 + norm(x - A(x)) ** 2 / 4,
        norm(x - y) ** 2,
        [nonexpansive(A), A(y) == y],
    ),
    "sum by induction": (summation(k, 1, t, k), t * (t + 1) / 2, []),
    "sum over coordinates": (m + total(x), total(exp(x)), []),
}


@pytest.mark.parametrize("name", TIGHT)
def test_a_tight_inequality_is_proved_and_its_near_miss_is_not(name, tell_apart):
    smaller, larger, given = TIGHT[name]
    tell_apart(claim(smaller <= larger, given=given), claim(1.01 * smaller <= larger, given=given))


OTHERS = {
    "a definition is convex": claim(convex(R)),
    "a definition is smooth": claim(smooth(R, 2 * norm(Z) ** 2 / n)),
    "jensen": claim(
        f(c * x + (1 - c) * y) <= c * f(x) + (1 - c) * f(y), given=[convex(f), c >= 0, c <= 1]
    ),
    "a vector equation": claim(x == y, given=[strongly_convex(f, μ), f.grad(x) == f.grad(y)]),
    "telescoping": claim(summation(k, 0, t, g[k + 1] - g[k]) == g[t + 1] - g[0]),
    "linear rate at every step": claim(
        norm(full_steps[t] - best) ** 2 <= (1 - μ / L) ** t * norm(x - best) ** 2,
        given=[well_conditioned, μ < L],
    ),
    "regret of the subgradient method": claim(
        2 * η * summation(k, 0, t, h(subgradient_steps[k]) - h(y))
        <= norm(x - y) ** 2
        - norm(subgradient_steps[t + 1] - y) ** 2
        + η**2 * summation(k, 0, t, norm(h.subgradient(subgradient_steps[k])) ** 2)
    ),
    "steps that vary": claim(
        f(gradient_descent(f, step=g, start=x)[t]) <= f(x),
        given=[smooth(f, L), forall(k, (g[k] >= 0) & (g[k] <= 1 / L))],
    ),
    "a class of the author's own": claim(
        f(full_steps[1]) - c <= (1 - μ / L) * (f(x) - c),
        given=[smooth(f, L), named("PL", forall(y, norm(f.grad(y)) ** 2 >= 2 * μ * (f(y) - c)))],
    ),
    "a hinted point": claim(
        norm(f.grad(x)) ** 2 <= 2 * L * (f(x) - c),
        given=[smooth(f, L, 2), forall(y, f(y) >= c)],
        by=[x - f.grad(x) / L],
    ),
}


@pytest.mark.parametrize("name", OTHERS)
def test_it_is_proved(name):
    assert not theorem(OTHERS[name]).vacuous


@pytest.mark.parametrize("horizon", range(1, 11))
def test_gradient_descent_has_its_tight_rate(horizon):
    bound = L * norm(x - best) ** 2 / (4 * horizon + 2)
    assert theorem(claim(f(full_steps[horizon]) - f(best) <= bound, given=smooth_convex))


@pytest.mark.parametrize("last_bits", range(1, 13))
def test_a_tight_rate_does_not_depend_on_rounding(last_bits, monkeypatch):
    # Stands in for another processor, whose linear algebra rounds differently.
    def nudged(problem, deadline):
        costs = [cost * (1 + last_bits * 2**-50) for cost in problem.costs]
        return solve(replace(problem, costs=costs), deadline)

    monkeypatch.setattr(solvers, "solve", nudged)
    bound = L * norm(x - best) ** 2 / 10
    assert theorem(claim(f(full_steps[2]) - f(best) <= bound, given=smooth_convex))


def test_the_mirror_descent_step_has_the_textbook_certificate():
    a, D = mirror_descent(ψ, f, step=η, start=x), bregman(ψ)
    stated = claim(
        D(y, a[t]) - D(y, a[t + 1]) >= η * (f(a[t + 1]) - f(y) + bregman(f)(y, a[t])),
        given=[smooth(f, L, N), strongly_convex(ψ, ρ, N), η <= ρ / L, convex(f)],
    )
    proof, algebra = find_proof(stated), Algebra()
    (combination,) = (step for step in all_steps(proof) if isinstance(step, Combine))
    expected = [rational(1), rational(1), η, L / 2 * N(a[t + 1] - a[t]) ** 2]
    found = sorted(str(algebra.canonical(term.weight)) for term in combination.terms)
    assert found == sorted(str(algebra.canonical(weight.node)) for weight in expected)
    assert unused_hypotheses(stated.statement, proof) == (convex(f).node,)


@pytest.mark.parametrize(
    ("given", "vacuous"),
    [
        ([μ < L, η <= 1 / L], False),
        ([μ < L, L <= μ], True),
        ([1 / (c - 1) > 0, c <= 1], True),
        ([1 / (c - 3) > 0, c < 3], True),
        ([c <= 1, (c > 1) | (c > 2)], True),
        ([exp(c) <= 1, c >= 1], True),
    ],
)
def test_contradictory_hypotheses_are_noticed_even_if_the_goal_is_plain(given, vacuous):
    assert theorem(claim(L > 0, given=given)).vacuous == vacuous


def test_a_false_hint_is_not_believed(tell_apart):
    hints = [inner(x, y) >= 1, forall(z, inner(x, z) >= 0)]
    goal = inner(x, y) >= 0
    tell_apart(claim(goal, given=inner(x, y) >= 2, by=hints), claim(goal, by=hints))


def test_a_proof_names_what_it_cites_and_nothing_else():
    used, idle = axiom(f(x) >= 0), axiom(norm(Z @ x) >= 1)
    assert theorem(claim(f(y) + f(z) >= 0, by=[used, idle])).cited == (used.statement,)


def test_a_failed_identity_has_a_residual():
    left_over = residual(claim(norm(x + y) ** 2 == norm(x) ** 2 + norm(y) ** 2).statement)
    assert not Algebra().form(left_over - (2 * inner(x, y)).node)
    assert residual(claim(inner(x, y) == inner(y, x)).statement) is None


@pytest.mark.parametrize("digits", [6, 20])
def test_a_power_too_long_to_write_out_is_bounded_instead(digits):
    compound = f"(1 + 1/10^{digits})^(10^{digits})"
    assert theorem(Claim(read_statement(f"{compound} < e", [], [])))
    assert find_proof(Claim(read_statement(f"{compound} > e", [], []))) is None
