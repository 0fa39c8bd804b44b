"""Proof search in continuous time and by long division: tight claims, and their false twins."""

import pytest

from verify import *
from verify.kernel.checker import check
from verify.kernel.storage import proof_from_json, proof_to_json
from verify.prove.search import find_proof

n, m = dimensions("n m")
s, t, stop = reals("s t τ")
T, η, ε = positives("T η ε")
k, i = index("k i")
u, v = vectors("u v", m)
f = function("f", m)
x = gradient_flow(f, start=u)
Z, y = matrix("Z", n, m), vectors("y", n)
g, labels = sequence("g", m), sequence("y")
w = recurrence("w", u, lambda k, w: w + η * (labels[k] - inner(g[k], w)) * g[k])


def reaches(before):
    earlier = forall([s, s >= 0, before(s, stop)], f(x(s)) > ε)
    return exists([stop, stop >= 0], (f(x(stop)) <= ε) & earlier)


def errors_are_summable(factor):
    fall = summation(i, 0, k - 1, η * (labels[i] - inner(g[i], w[i])) ** 2)
    given = [forall(i, labels[i] == inner(g[i], v)), forall(i, η * norm(g[i]) ** 2 <= factor)]
    return [norm(w[k] - v) ** 2 + fall <= norm(u - v) ** 2], given


def fit_beats(radius):
    return [norm(Z @ least_squares(Z, y, T) - y) ** 2 <= norm(Z @ v - y) ** 2], [
        norm(v) ** 2 <= radius**2
    ]


def in_ball(radius):
    convexity = convex(f, on=lambda point: norm(point) <= T)
    return [bregman(f)(u, v) >= 0], [convexity, norm(u) <= T, norm(v) <= radius]


TWINS = {
    "descent": (([f(x(T)) <= f(u)], []), ([f(x(T)) < f(u)], [])),
    "integral": (([integral(s, T, 2 * s) == T**2], []), ([integral(s, T, 2 * s) == T], [])),
    "first time": (
        ([reaches(lambda a, b: a < b)], [f(x(T)) <= ε]),
        ([reaches(lambda a, b: a <= b)], [f(x(T)) <= ε]),
    ),
    "long division": (errors_are_summable(1), errors_are_summable(1.01)),
    "least squares": (fit_beats(T), fit_beats(1.01 * T)),
    "domain": (in_ball(T), in_ball(1.01 * T)),
}


@pytest.mark.parametrize("name", TWINS)
def test_a_tight_claim_is_proved_and_its_false_twin_is_not(name, tell_apart):
    true, false = (claim(goals, given=given) for goals, given in TWINS[name])
    stored = proof_to_json(tell_apart(true, false))
    assert not check(true.statement, proof_from_json(stored)).vacuous


def test_effort_limits_the_search():
    goals, given = errors_are_summable(1)
    assert find_proof(claim(goals, given=given))
    assert find_proof(claim(goals, given=given, effort=1e-5)) is None


@pytest.mark.parametrize("effort", [0, -1, 101, "1", True, float("nan")])
def test_an_impossible_effort_is_refused(effort):
    with pytest.raises(StatementError, match="effort"):
        claim(T > 0, effort=effort)


def test_a_rate_along_the_flow_finds_its_potential(tell_apart):
    given = [convex(f), minimises(v, f)]
    rates = (claim(f(x(T)) - f(v) <= norm(u - v) ** 2 / (c * T), given=given) for c in (2, 5))
    tell_apart(*rates)
