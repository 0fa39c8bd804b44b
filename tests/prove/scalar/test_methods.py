"""Each method proves claims of its own kind, and the kernel accepts what it finds."""

import pytest

from verify import *
from verify.kernel.certificate import MeanValue, Subdivide
from verify.kernel.checker import all_steps, check, run
from verify.kernel.context import Context
from verify.kernel.logic import negate
from verify.prove.core.branch import Branch
from verify.prove.core.budget import Budget
from verify.prove.scalar import refute
from verify.prove.search import find_proof

TRUE_CLAIMS = {
    "products": [
        "x^2 u < 2 y^2 v; 0 < x < y; 0 < u < v",
        "|f/g - 1| < 1/2; |f - g| < d; g > 2d",
        "1/y >= 1/x + c; c > 0; x > 0; 0 < y <= x - c x^2",
    ],
    "squares": [
        "a^4 + b^4 + c^4 + d^4 >= 4 a b c d",
        "a/(b+c) + b/(a+c) + c/(a+b) >= 3/2; a > 0; b > 0; c > 0",
        "x^2 + (x y - 1)^2 > 0",
        "a^2 + a b + b^2 > 0; a != b",
    ],
    "multipliers": [
        "x^4 y^2 + y^4 + x^2 >= 3 x^2 y^2",
        "a*(a-b)*(a-c) + b*(b-a)*(b-c) + c*(c-a)*(c-b) >= 0; a >= 0; b >= 0; c >= 0",
    ],
    "equations": [
        "(1+a)(1+b)(1+c) >= 8; a > 0; b > 0; c > 0; a b c = 1",
        "|a c + b d| <= 1; a^2 + b^2 = 1; c^2 + d^2 = 1",
        "x = 0; exp(x) = 1 + x",
        "x = 0; cosh(x) = 1",
        "exp(a x) = e; a x = 1",
    ],
    "roots": [
        "sqrt((a+c)^2 + (b+d)^2) <= sqrt(a^2 + b^2) + sqrt(c^2 + d^2)",
        "sqrt(a+b) + sqrt(b+c) + sqrt(c+a) <= sqrt(6(a+b+c)); a >= 0; b >= 0; c >= 0",
        "x^(1/3) <= (x+2)/3; x >= 0",
    ],
    "pieces": [
        "max(|1 - h m|, |1 - h L|) >= (L-m)/(L+m); 0 < m <= L",
        "|sign(x) max(|x| - t, 0) - x| <= t; t >= 0",
        "x - log(1 + x) >= min(x, x^2)/4; x >= 0",
        "exp(x) >= 1 + x + x^2/2; x*(x + 5) >= 0; x > -3",
        "x^x <= 1; 0 <= x <= 1",
    ],
    "integers": [
        "floor(x) + floor(x + 1/2) = floor(2x)",
        "n^2 >= n",
        "x^floor(e) >= 0",
        "2n + 1 != 2k",
        "3^n >= n^3; n >= 0",
    ],
    "logarithms and exponentials": [
        "cosh(x) <= exp(x^2/2)",
        "log(x y) = log(x) + log(y); x > 0; y > 0",
        "2 exp(-2 m t^2) <= d; t > 0; 0 < d < 1; m >= log(2/d)/(2 t^2)",
    ],
    "angles": [
        "sin(3x) = 3 sin(x) - 4 sin(x)^3",
        "a sin(x) + b cos(x) <= sqrt(a^2 + b^2)",
        "4 atan(1/5) - atan(1/239) = pi/4",
        "2 atan(1/3) + atan(1/7) = pi/4",
        "cos(pi/3) = 1/2",
    ],
    "library bounds": ["x >= a log(x) + b; a >= 1; b > 0; x >= 4 a log(2a) + 2b"],
    "branch and bound": [
        "2u/pi >= 0.878 (1 - cos(u)); 0 <= u <= pi",
        "sin(x) cos(y) + x y/10 < 1.3; |x| <= 2; |y| <= 1",
    ],
    "derivatives": [
        "sin(x) <= x - x^3/6 + x^5/120; x >= 0",
        "log(1 - p + p exp(h)) - p h <= h^2/8; 0 <= p <= 1",
        "p log(p/q) + (1-p) log((1-p)/(1-q)) >= 2(p-q)^2; 0 < p < 1; 0 < q < 1",
        "(1+x)^r <= 1 + r x; x >= -1; 0 <= r <= 1",
        "a b <= a^p/p + b^q/q; a > 0; b > 0; p > 1; 1/p + 1/q = 1",
        "x^2 exp(-x) <= 4/e^2; x >= 0",
        "atanh(x) >= x + x^3/3; 0 <= x < 1",
        "asin(x) >= x; 0 <= x <= 1",
    ],
    "convexity": [
        "sin(x) >= 2x/pi; 0 <= x <= pi/2",
        "exp(-h x) <= 1 - (1 - exp(-h)) x; 0 <= x <= 1; h > 0",
    ],
    "several contacts": [
        "sin(pi x) <= 4x*(1-x); 0 <= x <= 1",
        "1 - cos(x) >= 2x^2/pi^2; |x| <= pi",
    ],
    "changes of variable": [
        "log(1 + 1/x) > 1/(x + 1/2); x > 0",
        "log(1 + exp(-x)) <= exp(-x)",
        "a log(a/b) + c log(c/d) >= (a+c) log((a+c)/(b+d)); a > 0; b > 0; c > 0; d > 0",
    ],
    "hard hypotheses": ["x < 0.7; exp(x) <= 2", "t <= 2 a log(a); t > 0; a >= e; t <= a log(t)"],
}


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [pytest.param(text, id=f"{kind}: {text}") for kind, own in TRUE_CLAIMS.items() for text in own],
)
def test_true_claim_is_proved(theorem, text):
    proved = theorem(text)
    assert proved is not None and not proved.vacuous


γ = positives("γ")
a, x, M = reals("a x M")


def divergence(point, centre, γ=γ):
    """One coordinate of the hyperbolic entropy's Bregman divergence."""
    slopes = asinh(point / γ) - asinh(centre / γ)
    return point * slopes - sqrt(point**2 + γ**2) + sqrt(centre**2 + γ**2)


@pytest.mark.slow
@pytest.mark.parametrize(
    "lemma",
    [
        claim(abs(x) <= 2 * divergence(a, x, 2) + 2 * abs(a) * log(2) + 2),
        claim(divergence(a, 0 * x) >= 2 * abs(a) - 3 * γ),
        claim(divergence(a, 0 * x) <= abs(a) * log(3 * M / γ), given=[abs(a) <= M, γ <= M]),
        claim(abs(x) <= 2 * divergence(a, x) + 2 * abs(a) * log(2) + γ),
    ],
)
def test_bounds_on_the_hyperbolic_entropy(lemma):
    assert not check(lemma.statement, find_proof(lemma)).vacuous


def denying(goal):
    return Branch(Context(goal.node.free)).fork(negate(goal.node))


def test_unknown_atoms_count_as_variables():
    m = dimensions("m")
    u, v = vectors("u v", m)
    size = any_norm(m)
    for goal in (
        exp(inner(u, v)) >= 1 + inner(u, v),
        log(1 + norm(u, size)) <= norm(u, size),
        abs(sin(u[0]) - sin(v[0])) <= abs(u[0] - v[0]),
    ):
        branch = denying(goal)
        assert run(branch.context.branch(), refute(branch, Budget(2000)))
        assert not branch.steps


def test_room_is_used_for_boxes_and_contact_for_derivatives():
    def rules(goal):
        return {type(step) for step in all_steps(refute(denying(goal), Budget(2000)))}

    roomy = rules(cos(x) + atan(x) < 3)
    assert Subdivide in roomy and MeanValue not in roomy
    assert MeanValue in rules(exp(x) >= 1 + x + x**2 / 2 + x**3 / 6)


def test_search_stops_at_its_budget_and_is_reproducible():
    goal = cosh(x) <= exp(x**2 / 2)
    first, second, small = Budget(2000), Budget(2000), Budget(10)
    assert refute(denying(goal), first) == refute(denying(goal), second) is not None
    assert first.work == second.work
    assert refute(denying(goal), small) is None
    assert refute(denying(goal), Budget(2000, deadline=0.0)) is None


def test_a_claim_that_fails_at_a_sample_is_given_up_at_once():
    assert refute(denying(exp(x) >= 1 + x), Budget(2000))
    budget = Budget(2000)
    assert refute(denying(exp(x) >= 1 + 2 * x), budget) is None
    assert budget.work > 1980
