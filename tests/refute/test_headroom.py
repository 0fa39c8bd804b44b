"""How much tighter a bound the trials would have passed, on claims where that is known."""

import pytest

from verify import *
from verify.refute.findings import Findings, Headroom, Options, merge
from verify.refute.search import search

x, y = reals("x y")
t, a = index("t"), positives("a")
halving = recurrence("h", a, lambda t, h: h / 2)
FEW = Options(trials=30, screen=64)


@pytest.mark.parametrize(
    ("conclusion", "passed", "not_passed"),
    [
        (a <= 4 * a, 3, 5),
        (-4 * a <= -a, 3, 5),
        (12 * a - a >= 0, 10, 15),
        (a + 1 - 1 <= a, 1, 1.001),
        (-a <= a, 1e6, None),
        (forall(t <= 3, halving[t] <= 6 * a), 5, 7),
        (exists(t <= 2, halving[t] <= a), 3, 5),
        (implies(x >= 1, x <= 2.5 * x), 2, 3),
        (expectation(a * x**2, x, rademacher()) <= 4 * a, 3, 5),
        (probability(a * x <= 4 * a, x, rademacher()) >= 0.9, 3, 5),
    ],
    ids=str,
)
def test_the_factor_is_the_greatest_that_passes(conclusion, passed, not_passed):
    (room,) = search(claim(conclusion), FEW).headroom
    assert (room.passed, room.not_passed) == (passed, not_passed)


def test_only_a_bound_that_was_merely_tested_has_any():
    findings = search(claim(x + y == y + x, x**2 >= 0, a <= 4 * a), FEW)
    assert findings.headroom == (Headroom(2, 3, 5, 30),)
    assert search(claim(x <= 4 * x), FEW).headroom == ()
    assert search(claim(a <= 4 * a), Options(trials=5, screen=8, proved=True)).headroom == ()


def test_shards_keep_the_least():
    rooms = Headroom(0, 10, 15, 100), Headroom(0, 2, 3, 50, estimated=True)
    merged = merge([Findings(headroom=(room,)) for room in rooms])
    assert merged.headroom == (Headroom(0, 2, 3, 150, estimated=True),)
