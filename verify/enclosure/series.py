"""Truncated Taylor series with ball coefficients. Trusted.

A series whose constant term is a wide ball encloses the Taylor coefficients at every point of that
ball. An operation succeeds only if it is analytic at all of those points.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb, arb_series, fmpq

from verify.enclosure.interval import Interval, around

Series: TypeAlias = Any

# python-flint keeps ten terms at most.
MAX_ORDER = 9
_MAX_WHOLE_EXPONENT = 2**20


class NotAnalyticError(ArithmeticError):
    """A pole, a kink or the edge of a domain could not be ruled out."""


def of_interval(x: Interval, slope: int, order: int) -> Series:
    """The series of x + slope × t."""
    return _finite(arb_series([x.low.union(x.high), slope], prec=order + 1))


def of_rational(value: Fraction) -> Series:
    return arb_series([fmpq(value.numerator, value.denominator)], prec=MAX_ORDER + 1)


def coefficient(series: Series, degree: int) -> Interval:
    if degree >= series.prec:
        raise NotAnalyticError
    return around(series[degree])


def apply(op: str, *arguments: Series) -> Series:
    """An operator, named as in the statement language."""
    if op not in OPERATIONS:
        raise NotAnalyticError
    return _finite(OPERATIONS[op](*arguments))


def _finite(series: Series) -> Series:
    # Checked at every step, since Arb takes zero times an unknown series to be zero.
    if not all(ball.is_finite() for ball in series.coeffs()):
        raise NotAnalyticError
    return series


def _positive(x: Series) -> Series:
    if not x[0] > 0:
        raise NotAnalyticError
    return x


def _absolute(x: Series) -> Series:
    return _positive(-x if x[0] < 0 else x)


def _divide(x: Series, y: Series) -> Series:
    _absolute(y)
    return x * _finite(y.inv())


def _power(x: Series, y: Series) -> Series:
    whole = y[0].unique_fmpz() if len(y) <= 1 and y[0].is_integer() and _is_small(y[0]) else None
    if whole is None:
        return _finite(y * _positive(x).log()).exp()
    result = one = of_rational(Fraction(1))
    for bit in f"{abs(int(whole)):b}":
        result = result * result * x if bit == "1" else result * result
    return result if whole >= 0 else _divide(one, _finite(result))


def _is_small(exponent: Any) -> bool:
    return bool(abs(exponent) < _MAX_WHOLE_EXPONENT)


OPERATIONS: dict[str, Callable[..., Series]] = {
    "pi": lambda: arb_series([arb.pi()], prec=MAX_ORDER + 1),
    "neg": operator.neg,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": _divide,
    "pow": _power,
    "abs": _absolute,
    "min": lambda x, y: (x + y - _absolute(x - y)) / 2,
    "max": lambda x, y: (x + y + _absolute(x - y)) / 2,
    "sqrt": lambda x: _positive(x).sqrt(),
    "exp": lambda x: x.exp(),
    "log": lambda x: _positive(x).log(),
    "sin": lambda x: x.sin(),
    "cos": lambda x: x.cos(),
    "tan": lambda x: _divide(x.sin(), x.cos()),
    "atan": lambda x: x.atan(),
    "sinh": lambda x: (x.exp() - (-x).exp()) / 2,
    "cosh": lambda x: (x.exp() + (-x).exp()) / 2,
    "tanh": lambda x: 1 - _divide(of_rational(Fraction(2)), (2 * x).exp() + 1),
    "asinh": lambda x: _positive(x + _positive(x * x + 1).sqrt()).log(),
}
