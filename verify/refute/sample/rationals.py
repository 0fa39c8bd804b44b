"""Short rationals near a given number."""

import math
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

_SMALL_DENOMINATOR = 1000


def convergents(value: Fraction) -> Iterator[Fraction]:
    """The best approximations by continued fractions. They fall on alternate sides of the value."""
    return (Fraction(*pair) for pair in _convergents(value.numerator, value.denominator))


def _convergents(top: int, bottom: int) -> Iterator[tuple[int, int]]:
    before, now = (0, 1), (1, 0)
    while bottom:
        whole, (top, bottom) = top // bottom, (bottom, top % bottom)
        before, now = now, (whole * now[0] + before[0], whole * now[1] + before[1])
        yield now


def simplest_near(value: Fraction, distance: Fraction) -> Fraction:
    sign = -1 if value < 0 else 1
    return next(sign * x for x in convergents(abs(value)) if abs(x - abs(value)) <= distance)


def decade(value: Fraction) -> int:
    """The exponent of the leading decimal digit of a nonzero number, or within one of it."""
    return math.floor(math.log10(abs(value.numerator)) - math.log10(value.denominator))


def to_digits(value: Fraction, digits: int) -> Fraction:
    return round(value, digits - 1 - decade(value)) if value else value


def meant_by(value: float) -> Fraction:
    """The number that a float most likely stands for: 0.1 is 1/10, and 0.333… is 1/3."""
    if not math.isfinite(value):
        return Fraction(0)
    if len(text := repr(value)) > 15 and abs(value) < 1e6:
        for top, bottom in _convergents(*value.as_integer_ratio()):
            if bottom > _SMALL_DENOMINATOR:
                break
            if top / bottom == value:
                return Fraction(top, bottom)
    return Fraction(Decimal(text))
