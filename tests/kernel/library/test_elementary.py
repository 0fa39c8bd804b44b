"""Every elementary fact is defined and true at sampled points that meet its hypotheses."""

import operator
import random

import mpmath
import pytest

from verify.kernel.library.elementary import FACTS

VALUES = [0, 1, -1, 2, -2, 3, 0.5, -0.5, 2**-20, -(2**-20), 7.25, -11.5, 40]
ARITHMETIC = {"div": operator.truediv, "min": min, "max": max, "pi": lambda: +mpmath.pi}


def value(node, point):
    if node.op == "variable":
        return point[node]
    if node.op == "number":
        return mpmath.mpf(node.data.numerator) / node.data.denominator
    function = ARITHMETIC.get(node.op) or getattr(operator, node.op, None)
    result = (function or getattr(mpmath, node.op))(*(value(arg, point) for arg in node.args))
    assert not isinstance(result, mpmath.mpc) and mpmath.isfinite(result), f"{node} is undefined"
    return result


def holds(relation, point):
    """Sides that agree to 100 of their 150 digits count as equal."""
    left, right = (value(side, point) for side in relation.args)
    tie = mpmath.almosteq(left, right, rel_eps=1e-100, abs_eps=1e-100)
    return getattr(operator, relation.op)(0 if tie else left - right, 0)


def draw(statement, generator):
    point = {}
    for variable in statement.variables:
        number = generator.choice([generator.choice(VALUES), generator.uniform(-4, 4)])
        point[variable] = mpmath.mpf(round(number) if variable.domain == "integer" else number)
    for hypothesis in statement.hypotheses:
        if hypothesis.op == "eq":
            point[hypothesis.args[0]] = value(hypothesis.args[1], point)
    return point


@pytest.mark.parametrize("name", FACTS)
def test_fact_holds_wherever_its_hypotheses_do(name):
    statement, generator, admissible = FACTS[name].statement, random.Random(name), 0
    with mpmath.workdps(150):
        for _ in range(400):
            point = draw(statement, generator)
            if all(holds(hypothesis, point) for hypothesis in statement.hypotheses):
                admissible += 1
                assert all(holds(c, point) for c in statement.conclusions), point
    assert admissible >= 25
