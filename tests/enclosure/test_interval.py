"""Intervals enclose every defined value, and stay sharp at infinite ends and domain edges."""

import random
from fractions import Fraction

import mpmath
import pytest
from flint import arb

from verify.enclosure.interval import OPERATIONS, Interval, apply, of_rational

INF = float("inf")
ENDS = [-INF, -1e6, -7, -2, -1, -0.5, -(2**-30), 0, 2**-30, 0.5, 1, 1.5, 2, 3, 4.75, 1e6, INF]
BINARY = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "div": lambda a, b: a / b,
    "pow": lambda a, b: a**b,
    "min": min,
    "max": max,
}
UNARY = {"neg": lambda a: -a, "abs": abs}


def interval(low, high):
    return Interval(arb(low), arb(high))


def exact(end):
    if not end.is_finite():
        return mpmath.inf if end > 0 else -mpmath.inf
    return mpmath.ldexp(*map(int, end.man_exp()))


def draw(generator):
    """An interval and a member of it, often an end."""
    low, high = sorted(generator.choices(ENDS, k=2))
    low, high = min(low, 1e6), max(high, -1e6)
    start, stop = max(low, -1e7), min(high, 1e7)
    members = [start, stop, generator.uniform(start, stop), *(e for e in ENDS if start < e < stop)]
    return interval(low, high), mpmath.mpf(generator.choice(members))


@pytest.mark.parametrize("op", [op for op in OPERATIONS if op != "pi"])
def test_every_defined_value_is_enclosed(op):
    generator, defined = random.Random(op), 0
    function = BINARY.get(op) or UNARY.get(op) or getattr(mpmath, op)
    with mpmath.workprec(300):
        for _ in range(600):
            boxes, points = zip(*(draw(generator) for _ in range(1 + (op in BINARY))), strict=True)
            low, high = apply(op, *boxes)
            assert low.is_exact() and high.is_exact() and low <= high
            try:
                value = function(*points)
            except ZeroDivisionError:
                continue
            if isinstance(value, mpmath.mpf) and mpmath.isfinite(value):
                defined += 1
                assert exact(low) <= value <= exact(high), (boxes, points)
    assert defined > 200


@pytest.mark.parametrize(
    ("op", "arguments", "expected"),
    [
        ("sqrt", [(-1, 4)], (0, 2)),
        ("log", [(0, 1)], (-INF, 0)),
        ("exp", [(-INF, 0)], (0, 1)),
        ("div", [(1, 1), (0, 2)], (0.5, INF)),
        ("div", [(1, 1), (-INF, -2)], (-0.5, 0)),
        ("div", [(1, 1), (-1, 1)], (-INF, INF)),
        ("mul", [(0, 1), (2, INF)], (0, INF)),
        ("pow", [(-1, 2), (2, 2)], (0, 4)),
        ("pow", [(0, 0), (0, 0)], (1, 1)),
        ("abs", [(-1, 1)], (0, 1)),
        ("max", [(0, 2), (0.5, 2.5)], (0.5, 2.5)),
        ("sin", [(7, 12)], (-1, 1)),
        ("tan", [(1, 2)], (-INF, INF)),
        ("floor", [(1.25, 1.75)], (1, 1)),
    ],
)
def test_sharp_cases(op, arguments, expected):
    assert apply(op, *(interval(*ends) for ends in arguments)) == interval(*expected)


def test_a_rounded_rational_leaves_equality_undecided():
    third = of_rational(Fraction(1, 3))
    assert apply("sub", apply("mul", third, interval(3, 3)), interval(1, 1)).signs == {-1, 0, 1}
