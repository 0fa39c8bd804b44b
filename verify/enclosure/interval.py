"""Closed intervals with exact binary endpoints, either of which may be infinite. Trusted.

Each operation encloses every value that it takes on its arguments *where it is defined*, so
`sqrt` of [-1, 4] is [0, 2]. An interval says nothing about whether a term is defined. Arb is only
asked for values at endpoints, and whatever it cannot bound becomes an infinite end. Callers choose
the working precision with `flint.ctx.workprec`.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from flint import arb, fmpq

Ball: TypeAlias = Any

_INFINITY, _ZERO, _ONE = arb.pos_inf(), arb(0), arb(1)
# Beyond this size a whole exponent is treated like any other, which bounds the work.
_MAX_WHOLE_EXPONENT = 2**64


class Interval(NamedTuple):
    """Both ends have radius zero, so Arb compares them exactly."""

    low: Ball
    high: Ball

    @property
    def signs(self) -> frozenset[int]:
        """The signs that its members have."""
        possible = {-1: self.low < 0, 0: self.low <= 0 <= self.high, 1: self.high > 0}
        return frozenset(sign for sign, occurs in possible.items() if occurs)

    @property
    def is_bounded(self) -> bool:
        return bool(self.low.is_finite() and self.high.is_finite())

    def meet(self, other: Interval) -> Interval:
        """The common part. Its ends are out of order if there is none."""
        return Interval(max(self.low, other.low), min(self.high, other.high))


WHOLE = Interval(-_INFINITY, _INFINITY)
_NONNEGATIVE, _UNIT = Interval(_ZERO, _INFINITY), Interval(-_ONE, _ONE)


def around(ball: Ball) -> Interval:
    return Interval(ball.lower(), ball.upper()) if ball.is_finite() else WHOLE


def of_rational(value: Fraction) -> Interval:
    return around(arb(fmpq(value.numerator, value.denominator)))


def of_signs(signs: frozenset[int]) -> Interval:
    return Interval(-_INFINITY if -1 in signs else _ZERO, _INFINITY if 1 in signs else _ZERO)


def centre(x: Interval) -> Interval:
    """One member of a bounded interval, near its middle."""
    middle = min(max(((x.low + x.high) / 2).mid(), x.low), x.high)
    return Interval(middle, middle)


def apply(op: str, *arguments: Interval) -> Interval:
    """Enclose an operator of `OPERATIONS`, named as in the statement language."""
    return OPERATIONS[op](*arguments)


def _hull(*parts: Interval) -> Interval:
    return Interval(min(part.low for part in parts), max(part.high for part in parts))


def _negate(x: Interval) -> Interval:
    return Interval(x.high.neg(exact=True), x.low.neg(exact=True))


def _add(x: Interval, y: Interval) -> Interval:
    return Interval(around(x.low + y.low).low, around(x.high + y.high).high)


def _corner(a: Ball, b: Ball) -> Interval:
    if a.is_finite() and b.is_finite():
        return around(a * b)
    # An infinite end is never attained, so with zero it gives zero.
    end = _ZERO if a == 0 or b == 0 else _INFINITY if (a > 0) == (b > 0) else -_INFINITY
    return Interval(end, end)


def _multiply(x: Interval, y: Interval) -> Interval:
    return _hull(*(_corner(a, b) for a in x for b in y))


def _invert(x: Interval) -> Interval:
    if x.high <= 0 and x.low < 0:
        return _negate(_invert(_negate(x)))
    if x.low < 0:
        return WHOLE
    low = around(1 / x.high).low if x.high.is_finite() else _ZERO
    return Interval(low, around(1 / x.low).high)


def _absolute(x: Interval) -> Interval:
    mirrored = _negate(x)
    return Interval(max(x.low, mirrored.low, _ZERO), max(x.high, mirrored.high))


def _increasing(
    function: Callable[[Ball], Ball], domain: Interval = WHOLE, image: Interval = WHOLE
) -> Callable[[Interval], Interval]:
    def enclose(x: Interval) -> Interval:
        low, high = x.meet(domain)
        if low > high:
            return image
        at_low, at_high = (around(function(e)) if e.is_finite() else WHOLE for e in (low, high))
        return Interval(at_low.low, at_high.high).meet(image)

    return enclose


_exp = _increasing(arb.exp, image=_NONNEGATIVE)
_log = _increasing(arb.log, _NONNEGATIVE)


def _power(x: Interval, y: Interval) -> Interval:
    if y.low == y.high and y.low.is_integer() and abs(y.low) < _MAX_WHOLE_EXPONENT:
        exponent = int(y.low.unique_fmpz())
        if exponent <= 0:
            return _invert(_power(x, _negate(y))) if exponent else Interval(_ONE, _ONE)
        raised = _increasing(lambda end: end**exponent)
        return raised(x) if exponent % 2 else raised(_absolute(x)).meet(_NONNEGATIVE)
    # At a base of 0 the values 0 and 1 are limits of this formula, so they are enclosed too.
    size = _exp(_multiply(y, _log(_absolute(x))))
    return size if x.low >= 0 else _hull(size, _negate(size))


def _pi() -> Interval:
    return around(arb.pi())


def _sine(x: Interval) -> Interval:
    if not x.is_bounded:
        return _UNIT
    # Between its extremes, at (2k ± 1/2)π, the sine is monotone.
    parts, turns = [around(end.sin()) for end in x], _multiply(x, _invert(_pi()))
    for peak in (_ONE, -_ONE):
        first, last = (
            around((turns.low - peak / 2) / 2).low,
            around((turns.high - peak / 2) / 2).high,
        )
        if around(first.ceil()).low <= last:
            parts.append(Interval(peak, peak))
    return _hull(*parts).meet(_UNIT)


def _cosine(x: Interval) -> Interval:
    return _sine(_add(x, around(arb.pi() / 2)))


def _tangent(x: Interval) -> Interval:
    return WHOLE if 0 in _cosine(x).signs else _increasing(arb.tan)(x)


def _arctangent(x: Interval) -> Interval:
    limit = around(arb.pi() / 2).high
    return _increasing(arb.atan, image=Interval(limit.neg(exact=True), limit))(x)


OPERATIONS: dict[str, Callable[..., Interval]] = {
    "pi": _pi,
    "neg": _negate,
    "add": _add,
    "sub": lambda x, y: _add(x, _negate(y)),
    "mul": _multiply,
    "div": lambda x, y: _multiply(x, _invert(y)),
    "pow": _power,
    "min": lambda x, y: Interval(min(x.low, y.low), min(x.high, y.high)),
    "max": lambda x, y: Interval(max(x.low, y.low), max(x.high, y.high)),
    "abs": _absolute,
    "sign": lambda x: Interval(arb(min(x.signs)), arb(max(x.signs))),
    "floor": _increasing(arb.floor),
    "ceil": _increasing(arb.ceil),
    "sqrt": _increasing(arb.sqrt, _NONNEGATIVE, _NONNEGATIVE),
    "exp": _exp,
    "log": _log,
    "sin": _sine,
    "cos": _cosine,
    "tan": _tangent,
    "atan": _arctangent,
    "sinh": _increasing(arb.sinh),
    "cosh": lambda x: _increasing(arb.cosh, image=Interval(_ONE, _INFINITY))(_absolute(x)),
    "tanh": _increasing(arb.tanh, image=_UNIT),
    "asinh": _increasing(arb.asinh),
}
