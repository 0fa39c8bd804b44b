"""A trial counts only at a point that meets the hypotheses, and reports a margin that it has."""

import pytest

from verify import *
from verify.refute.certify.witness import read
from verify.refute.evaluate import truth
from verify.refute.evaluate.work import Meter
from verify.refute.examine.monte_carlo import weigh
from verify.refute.findings import Options
from verify.refute.search import search

n, d = dimensions("n d")
μ, L, ε = positives("μ L ε")
x, y = reals("x y")
t = index("t")
u, v = vectors("u v", d)
f, F, g = function("f"), function("F", d), sequence("g")


@pytest.mark.slow
def test_a_function_with_a_flat_part_is_never_counted_as_strongly_convex():
    stated = claim(bregman(F)(u, v) >= 0, given=strongly_convex(F, μ))
    findings = search(stated, Options())
    assert findings.trials == 200
    assert {"euclidean", "cosh"} <= set(findings.families["F"])
    assert not {"linear", "huber", "log_cosh", "hyperbolic_entropy"} & set(findings.families["F"])
    assert findings.ranges["μ"][0] > 0


@pytest.mark.parametrize("given", [y > x**2, ~(y <= x**2), (y != x**2) & (y >= x**2)])
def test_a_tie_does_not_meet_a_strict_hypothesis(given):
    # Where y <= 0 is allowed as well, only the tie x = y = 0 comes near to being admissible.
    findings = search(claim(y >= 0, given=[given, y <= maximum(x, 0)]), Options(trials=50))
    assert findings.trials == 50
    assert findings.ranges["y"][0] > 0 and findings.ranges["x"][0] > 0


@pytest.mark.slow
def test_trials_that_pass_in_floats_show_no_violation_among_their_margins():
    Z, labels = matrix("Z", n, d), vectors("y", n)
    length = norm(least_squares(Z, labels, L))
    halving = recurrence("h", length, lambda t, h: h / 2)
    findings = search(claim(first(t, halving[t] <= ε) <= 1 + L / ε), Options(trials=20))
    assert (findings.trials, findings.margins[0]) == (20, 0)
    assert findings.closest_margin >= 0


@pytest.mark.parametrize(
    ("stated", "outcome"),
    [
        (claim(t >= 1, given=g[t] <= g[t - 1]), "none"),
        (claim(t >= 2, given=g[t] <= g[t - 1]), "refuted"),
        (claim(g[t] ** 2 + g[t + 1] ** 2 >= 2 * g[t] * g[t + 1]), "none"),
    ],
)
@pytest.mark.slow
def test_sequences_of_several_lengths_are_searched_together(stated, outcome):
    assert search(stated, Options(trials=20)).outcome == outcome


def test_trials_say_when_they_assume_a_convexity_that_is_not_stated():
    firm = abs(prox(f, x) - prox(f, y)) <= abs(x - y)
    (warning,) = search(claim(firm, trials=5), Options()).warnings
    assert "convex(f)" in warning
    assert search(claim(firm, given=convex(f), trials=5), Options()).warnings == ()


def test_an_event_that_fails_only_by_cancellation_in_floats_raises_no_doubt():
    def weighed(shift, odds):
        # Near 2^53 floats are 2 apart, so any y above 1 is rounded up to 2.
        event = (x + y) - x <= 1.9
        stated = claim(probability(event, y, gaussian()) >= odds)
        return weigh(read(stated.statement, {"x": str(shift)}), Meter(), 0).state

    assert weighed(0, 0.999) == truth.FALSE
    assert weighed(2**53, 0.95) != truth.FALSE
