"""Search stops when its counted work runs out, and says so."""

from dataclasses import replace
from fractions import Fraction

import pytest

from verify import *
from verify.kernel.ratios import Ratio, single
from verify.prove.core.budget import OutOfWorkError, metered
from verify.prove.programme.solvers import Block, Problem, solve
from verify.prove.search import search

m = dimensions("m")
L, μ = positives("L μ")
x, y = vectors("x y", m)
f = function("f", m)
a, b, c, d = reals("a b c d")


@pytest.mark.slow
def test_heavy_ball_with_symbolic_roots_stops_within_its_budget():
    step, momentum = 2 / (sqrt(L) + sqrt(μ)), (sqrt(L) - sqrt(μ)) / (sqrt(L) + sqrt(μ))
    ball, _ = recurrence(
        "x x^-", [x, y], lambda k, x, old: [x - step**2 * f.grad(x) + momentum**2 * (x - old), x]
    )
    given = [μ < L, strongly_convex(f, μ), smooth(f, L), ball[2] == y, ball[3] == x]
    outcome = search(erratum(x == y, given=given, effort=0.2))
    assert outcome.proof is None
    assert "more than 620,000 operations" in outcome.stopped
    assert outcome.operations <= 620_000


def test_effort_raises_the_limit(monkeypatch):
    monkeypatch.setattr("verify.prove.search._READING_WORK", 0)
    stated = claim((a + b + c + d) ** 8 == ((a + b) ** 2 + (c + d) * (2 * a + 2 * b + c + d)) ** 4)
    assert search(replace(stated, effort=0.0001)).stopped
    assert search(stated).proof


def test_a_size_beyond_the_kernel_is_named():
    outcome = search(claim((a**4000) ** 2 + a >= -1, given=a**3 >= 1))
    assert "degree above 4096" in outcome.stopped


def test_a_hypothesis_beyond_the_kernel_need_not_stop_the_search():
    assert search(claim(L > 0, given=1 / ((a**4000) ** 2 + a**2 + 1) <= 1)).proof


def test_a_search_that_merely_finds_nothing_gives_no_reason():
    assert search(claim(f(x) <= f(y), given=convex(f)))[:2] == (None, "")


def test_the_count_does_not_depend_on_earlier_searches():
    stated = claim(f(x - f.grad(x) / L) <= f(x), given=[smooth(f, L), μ < L])
    assert search(stated).operations == search(stated).operations > 0


WIDE = Ratio.sum(Ratio.polynomial(single(atom)) for atom in range(60))
SQUARE = WIDE * WIDE
PAIRS = [(i, j) for j in range(30) for i in range(j + 1)]
LARGE = {
    "product": lambda: SQUARE * WIDE,
    "factorisation": lambda: Ratio.polynomial(SQUARE.numerator).factors(),
    "linear programme": lambda: solve(
        Problem(
            {0: 1}, free=[{i: 1, (i * j) % 400: Fraction(j)} for i in range(400) for j in (2, 3, 5)]
        )
    ),
    "semidefinite programme": lambda: solve(
        Problem({0: 1, 58: 1}, blocks=[Block(30, {(i, j): {i + j: 1} for i, j in PAIRS})])
    ),
}


@pytest.mark.parametrize("name", LARGE)
def test_a_large_operation_is_refused_before_it_is_done(name):
    with metered(30) as meter, pytest.raises(OutOfWorkError):
        LARGE[name]()
    assert meter.used <= 30_000
