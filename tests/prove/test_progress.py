"""Search says which part of a proof failed. The goals are false, so that it fails soon."""

import pytest

from verify import *
from verify.prove.search import search

x, t = reals("x"), index("t")


def run(start, step):
    return recurrence("a", start, lambda _, a: a + step)


up = run(1, x**2)


@pytest.mark.parametrize(
    ("stated", "part"),
    [
        (claim(run(-1, x**2)[t] > 0, effort=0.1), "base"),
        (claim(run(1, x)[t] > 0, effort=0.1), "step"),
        (claim(up[t] > 2, by=[forall(t, up[t] > 0)], effort=0.1), "implication"),
        (claim(up[t] > 2, by=[forall(t, up[t] > 2)], effort=0.1), None),
    ],
)
def test_the_part_of_an_induction_that_failed(stated, part):
    (conclusion,) = search(stated).diagnosis.conclusions
    assert (conclusion.status, conclusion.failed_part) == ("open", part)


def test_each_goal_has_its_own_outcome():
    hints = [x**2 >= 0, log(x) < x, forall(t, run(1, x)[t] > 0)]
    found = search(claim(x**4 >= 0, x > 0, x < 0, by=hints, effort=0.1)).diagnosis
    assert [goal.status for goal in found.hints] == ["proved", "open", "open"]
    assert [goal.status for goal in found.conclusions] == ["proved", "open", "untried"]
    assert found.hints[1].undefined_unless.text == "x > 0"
    assert [goal.failed_part for goal in found.hints] == [None, None, "step"]


def test_a_budget_that_ran_out_is_told_from_one_that_did_not():
    true = x * exp(-(x**2)) <= 1 / sqrt(2 * exp(1))
    assert search(claim(true, effort=0.0001)).diagnosis.conclusions[0].out_of_budget
    assert search(claim(true)).diagnosis is None
    false = search(claim(x > 0)).diagnosis
    assert not false.conclusions[0].out_of_budget and false.budget_spent < 5
