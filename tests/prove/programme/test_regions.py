"""Rates with irrational or symbolic constants are proved, and the same made too good are not."""

from dataclasses import replace

import pytest

import verify as v
from verify.kernel.checker import check
from verify.kernel.context import Context
from verify.prove.core.branch import Branch
from verify.prove.core.budget import Budget
from verify.prove.instances.library import add_sums
from verify.prove.search import find_proof

m = v.dimensions("m")
L, μ, s, θ, λ = v.positives("L μ s θ λ")
start, best, other = v.vectors("x b y", m)
f, h, k = v.function("f", m), v.closed_convex("h", m), v.closed_convex("k", m, finite=True)
CONVEX = [v.convex(f), v.smooth(f, L), v.minimises(best, f)]
STRONG = [v.strongly_convex(f, μ), v.smooth(f, L), v.minimises(best, f)]
radius = v.norm(start - best) ** 2


def gap(x):
    return f(x) - f(best)


def after(*steps, x=start):
    for step in steps:
        x = x - step * f.grad(x)
    return x


def composite():
    """Two proximal steps, with an irrational momentum between them and room to spare."""
    first = v.prox(h, after(1 / L), 1 / L)
    last = v.prox(h, after(1 / L, x=first + (first - start) / (1 + v.sqrt(7))), 1 / L)
    given = [*CONVEX[:2], v.is_subgradient(-f.grad(best), h, best)]
    return gap(last) + h(last) - h(best), L * radius / 5, given


def momentum():
    """No point of the parameters is tight, so the equations do not give the weights."""
    root, first = v.sqrt(μ / L), after(1 / L)
    last = after(1 / L, x=first + (1 - root) / (1 + root) * (first - start))
    return gap(last), (1 - root) ** 2 * (gap(start) + μ * radius / 2), [μ < L, *STRONG]


def potential():
    y = start + (other - start) / θ
    later = θ**2 * gap(after(1 / L, x=y)) + L / 2 * v.norm(other - θ / L * f.grad(y) - best) ** 2
    earlier = λ * gap(start) + L / 2 * v.norm(other - best) ** 2
    return later, earlier, [*CONVEX, θ**2 == θ + λ]


def least_slope():
    slopes = [v.norm(f.grad(after(*[1 / L] * count))) ** 2 for count in range(4)]
    least = v.minimum(v.minimum(*slopes[:2]), v.minimum(*slopes[2:]))
    return least, 4 * L * gap(start) / 11, CONVEX[1:]


two = v.sqrt(2)
growth = [v.minimises(best, k), v.forall(other, k(other) - k(best) <= v.norm(other - best) ** 2)]
RATES = {
    "a tight root": (gap(after(two / L)), L * radius / (4 * two + 2), CONVEX),
    "a root with slack": composite(),
    "any step": (gap(after(s, s, s)), L * radius / (12 * L * s + 2), [*CONVEX, s * L <= 1]),
    "a maximum": (
        gap(after(s)),
        L * radius / 2 * v.maximum(1 / (2 * L * s + 1), (1 - L * s) ** 2),
        [*CONVEX, s * L <= 2],
    ),
    "μ may be L": (gap(after(1 / L, 1 / L)), (1 - μ / L) ** 4 * gap(start), STRONG),
    "the root of a ratio": momentum(),
    "a quadratic equation": potential(),
    "a step to compare with the minimum": least_slope(),
    "quadratic growth": (k(start - k.subgradient(start) / 4) - k(best), radius / 2, growth),
    "growth bounds a subgradient": (v.norm(k.subgradient(start)) ** 2, 16 * radius, growth),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", RATES)
def test_a_rate_is_proved_and_a_better_one_is_not(name):
    value, bound, given = RATES[name]
    true = v.claim(value <= bound, given=given)
    proof = find_proof(true := replace(true, effort=0.3))
    assert proof and not check(true.statement, proof).vacuous
    assert find_proof(replace(v.claim(value <= bound / 2, given=given), effort=0.1)) is None


@pytest.mark.slow
def test_a_certificate_counts_only_in_its_region(tell_apart):
    rate = gap(after(s)) <= L * radius / (4 * L * s + 2)
    short, long = (v.claim(rate, given=[*CONVEX, 100 * s * L <= most]) for most in (150, 151))
    tell_apart(short, long)


def test_the_classes_order_their_constants(tell_apart):
    tell_apart(v.claim(μ <= L, given=STRONG[:2]), v.claim(μ < L, given=STRONG[:2]))


@pytest.mark.slow
def test_a_quadratic_is_flat_at_its_minimiser(tell_apart):
    given = [v.quadratic(f), v.convex(f), v.smooth(f, 1), v.minimises(best, f)]
    rates = (v.claim(gap(after(1)) <= 2 * radius / d, given=given) for d in (27, 28))
    tell_apart(*rates)


def test_a_proximal_step_contracts_even_if_the_two_constants_coincide(tell_apart):
    given = [*STRONG[:2], v.minimises(best, f + h)]
    moved = v.norm(v.prox(h, after(s), s) - best) ** 2
    short, long = (1 - s * μ) ** 2, (1 - s * L) ** 2
    tell_apart(v.claim(moved <= v.maximum(short, long) * radius, given=given))
    assert find_proof(v.claim(moved <= short * radius, given=given, effort=0.1)) is None


def test_tiny_coefficients_do_not_stall_the_solver():
    T = v.operator("T", m)
    x = v.recurrence("x", start, lambda _, x: (x + 19 * T(x)) / 20)
    given = [v.nonexpansive(T), T(best) == best]
    true = v.claim(v.norm(x[7] - T(x[7])) ** 2 <= 2 * radius, given=given, effort=0.3)
    assert not check(true.statement, find_proof(true)).vacuous


def test_every_equation_of_a_long_run_meets_every_vector():
    x, points = v.sequence("x", m), range(12)
    links = [x[i + 1] == f.grad(x[i]) for i in points]
    lengths = v.norm(sum(x[i] + f.grad(x[i]) for i in points)) ** 2 >= 0
    last = v.inner(x[12] - f.grad(x[11]), x[0]) == 0
    statement = v.claim(last, given=[*links, lengths]).statement
    branch = Branch(Context(statement.variables))
    for fact in statement.hypotheses:
        branch.learn(fact)
    add_sums(branch, Budget(1000))
    assert branch.context.is_evident(statement.conclusions[0])
