"""A long run is proved from instances at neighbouring points, and never gets all pairs."""

import pytest

from verify import *
from verify.kernel.checker import check
from verify.kernel.normal_form import Algebra
from verify.prove.core.terms import Terms
from verify.prove.instances.locality import localities
from verify.prove.search import find_proof

m = dimensions("m")
L, η = positives("L η")
start, best = vectors("x x*", m)
f, h = function("f", m), closed_convex("h", m)
x = gradient_descent(f, step=1 / L, start=start)
y = gradient_descent(f, step=η, start=start)
z = recurrence("z", start, lambda t, z: prox(h, z, η))


def by_a_loop(steps):
    point = start
    for _ in range(steps):
        point = point - f.grad(point) / L
    return point


LONG = {
    "descent": claim(f(x[60]) <= f(x[0]), given=smooth(f, L)),
    "any short step": claim(
        f(y[60]) <= f(y[0]), given=[smooth(f, L), convex(f), minimises(best, f), η <= 1 / L]
    ),
    "a loop": claim(f(by_a_loop(30)) <= f(start), given=smooth(f, L)),
    "proximal steps": claim(h(z[30]) <= h(z[1])),
    "a far pair": claim(
        bregman(f)(x[2], x[7]) + f(x[0]) >= f(x[8]), given=[convex(f), smooth(f, L)]
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", LONG)
def test_it_is_proved(name):
    assert not check(LONG[name].statement, find_proof(LONG[name])).vacuous


def test_a_step_that_is_too_long_is_not(tell_apart):
    true, false = (claim(f(y[6]) <= f(y[0]), given=[smooth(f, L), η <= c / L]) for c in (2, 2.01))
    tell_apart(true, false)


def pairs(goal, *others):
    terms = Terms(Algebra(), [part.node for part in (goal, *others)])
    return [locality.pairs(f.node) for locality in localities(terms, [goal.node])]


def test_pairs_widen_from_neighbours_to_all():
    assert pairs(f(x[3]) <= f(x[0])) == [12]
    assert pairs(f(x[10]) <= f(x[0])) == [2 * 10, 2 * (10 + 9 + 8), 11 * 10]


def test_a_minimiser_meets_every_point_at_once_if_the_goal_mentions_it():
    assert pairs(f(x[10]) >= f(best))[0] == 2 * (10 + 11)
    assert pairs(f(x[10]) <= f(x[0]), f(best))[0] == 2 * (10 + 2)


def test_all_pairs_are_not_started_past_26_points():
    assert pairs(f(x[25]) <= f(x[0]))[-1] == 26 * 25
    assert pairs(f(x[26]) <= f(x[0]))[-1] == 2 * (26 + 25 + 24)
