"""Exact numbers that an estimate may stand for, and short ones beside it."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from operator import add, mul, neg, sub, truediv
from typing import NamedTuple

from verify.language.syntax.node import Node, make, number
from verify.refute.sample.rationals import decade

# The chance that is allowed of a formula fitting by accident.
_COINCIDENCE, _LARGEST_COEFFICIENT = 0.1, 200
_OPERATIONS: dict[str, Callable[..., float]] = {"add": add, "sub": sub, "mul": mul, "neg": neg}
_OPERATIONS |= {"div": truediv, "sqrt": math.sqrt}


class Exactly(NamedTuple):
    formula: Node

    @classmethod
    def of(cls, value: Fraction) -> "Exactly":
        return cls(number(value))

    @property
    def value(self) -> float:
        return approximately(self.formula)


def approximately(formula: Node) -> float:
    """Of a formula that this module writes."""
    if formula.op == "number":
        return float(formula.data)
    if formula.op not in _OPERATIONS:
        raise ValueError(f"{formula} is no number of a quadratic field")
    return float(_OPERATIONS[formula.op](*map(approximately, formula.args)))


def simplest_between(one: float | Fraction, other: float | Fraction) -> Fraction:
    low, high = sorted([Fraction(one), Fraction(other)])
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest_between(-high, -low)
    whole = math.floor(low)
    if math.ceil(low) <= high:
        return Fraction(math.ceil(low))
    return whole + 1 / simplest_between(1 / (high - whole), 1 / (low - whole))


def rounded(value: float, digits: int, side: int) -> Fraction:
    """To this many significant digits: up if the side is 1, and down if it is -1."""
    step = Fraction(10) ** (decade(Fraction(abs(value) or 1)) + 1 - digits)
    return side * math.ceil(side * Fraction(value) / step) * step


def recognised(value: float, error: float) -> Iterator[Exactly]:
    """A fraction, or else a root of a quadratic, that is too simple to be this near by chance."""
    near = simplest_between(value - error, value + error)
    if near.denominator**2 * error < _COINCIDENCE:
        yield Exactly.of(near)
        return
    if abs(value) <= error:
        return
    most = min(int((_COINCIDENCE * abs(value) / error) ** (1 / 3)), _LARGEST_COEFFICIENT)
    pairs = ((a, b) for a in range(1, most + 1) for b in range(-most, most + 1))
    # Of a small number, the reciprocal has the shorter search.
    x = value if abs(value) >= 1 else 1 / value
    for a, b in sorted(pairs, key=lambda pair: pair[0] * (abs(pair[1]) + 1)):
        c = -round(a * x * x + b * x)
        if abs(a * x * x + b * x + c) < abs((2 * a * x + b) * x) * error / abs(value):
            chance = a * (abs(b) + 1) * abs((2 * a * x + b) * x) * error / abs(value)
            if c and b * b > 4 * a * c and chance < _COINCIDENCE:
                yield _root(*((a, b, c) if x == value else (c, b, a)), value)
            return


def _root(a: int, b: int, c: int, near: float) -> Exactly:
    square = b * b - 4 * a * c
    outside = max(k for k in range(1, math.isqrt(square) + 1) if square % (k * k) == 0)
    middle, inside = Fraction(-b, 2 * a), square // outside**2
    weight = Fraction(outside, 2 * abs(a))
    side = 1 if near > middle else -1
    if inside == 1:
        return Exactly.of(middle + side * weight)
    below = math.lcm(middle.denominator, weight.denominator)
    top = make("sqrt", inside)
    top = top if weight * below == 1 else weight * below * top
    if middle:
        top = make("add" if side > 0 else "sub", middle * below, top)
    elif side < 0:
        top = -top
    return Exactly(top if below == 1 else top / below)
