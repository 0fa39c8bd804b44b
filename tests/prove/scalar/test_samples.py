"""Sample values agree with the kernel's intervals, and an operator with no rule gets no proof."""

from fractions import Fraction

import pytest

from verify.enclosure import interval
from verify.kernel.normal_form import Algebra
from verify.kernel.subdivision import enclose
from verify.language.syntax.node import make
from verify.prove.scalar.samples import RULES, constant_value

ARGUMENTS = {"pi": 0} | dict.fromkeys(["add", "sub", "mul", "div", "pow", "min", "max"], 2)


def test_every_operator_of_a_subdivision_has_a_rule():
    assert set(RULES) == set(interval.OPERATIONS)


@pytest.mark.parametrize("op", RULES)
def test_a_rule_agrees_with_interval_arithmetic(op):
    term = make(op, *[Fraction(7, 5), Fraction(2, 3)][: ARGUMENTS.get(op, 1)])
    low, high = enclose(term, {})
    assert constant_value(Algebra(), term).overlaps(low.union(high))


def test_an_operator_with_no_rule_gets_no_proof(theorem, monkeypatch):
    assert theorem("exp(x) >= 1 + x; x < exp(y)")
    monkeypatch.delitem(RULES, "exp")
    assert theorem("exp(x) >= 1 + x; x < exp(y)") is None
