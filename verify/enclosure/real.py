"""Real numbers that are exact where possible and rigorously enclosed elsewhere. Trusted.

A `Real` is a rational (`fmpq`), a `ClosedForm`, a finite ball (`arb`), or `Missing`. All four
support `+`, `-` and `*` with one another; everything else goes through this module. A ball holds
the true value, which is certainly defined. Callers choose the precision with `precision`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum
from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq

from verify.enclosure import closed_form
from verify.enclosure.closed_form import ClosedForm

Real: TypeAlias = Any

# A set of possibilities for a value is the sum of these bits.
BELOW, AT_ZERO, ABOVE, NO_VALUE = 1, 2, 4, 8
ANYTHING = BELOW | AT_ZERO | ABOVE | NO_VALUE

precision, pi = ctx.workprec, closed_form.pi
_ZERO, _HALF, _ONE = fmpq(0), fmpq(1, 2), fmpq(1)
_LARGEST_ROOT = 1 << 10


class Missing(Enum):
    """No value is at hand: there certainly is none, or nothing is known."""

    UNDEFINED = NO_VALUE
    UNKNOWN = ANYTHING

    def __add__(self, other: Real) -> Missing:
        return other if other is Missing.UNDEFINED else self

    def __neg__(self) -> Missing:
        return self

    __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __add__


UNDEFINED, UNKNOWN = Missing.UNDEFINED, Missing.UNKNOWN


def rational(value: Fraction | int) -> Real:
    return fmpq(value.numerator, value.denominator)


def is_rational(x: Real) -> bool:
    return type(x) is fmpq


def is_enclosed(x: Real) -> bool:
    """Whether the value's sign would come from a ball."""
    return type(x) in (arb, ClosedForm)


def as_fraction(x: Real) -> Fraction | None:
    """The value, if it is known to be this rational."""
    return Fraction(int(x.p), int(x.q)) if type(x) is fmpq else None


def between(low: Real, high: Real) -> Real:
    """A ball that holds both."""
    return ball(low).union(ball(high))


def ball(x: Real) -> Real:
    return x if type(x) is arb else x.ball if type(x) is ClosedForm else arb(x)


def nearby(x: Real, side: int = 0) -> Fraction | None:
    """A rational at the value's lower end (-1), middle (0) or upper end (1), if one is short."""
    if type(x) in (fmpq, Missing):
        return as_fraction(x)
    x = ball(x)
    mantissa, exponent = (x.lower() if side < 0 else x.upper() if side else x.mid()).man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent) if abs(exponent) < _most_bits() else None


def short(x: Real, side: int = 0) -> Real:
    """A rational as it is; for anything else, one that is clear of it on that side."""
    if not is_enclosed(x):
        return x
    with precision(ctx.prec * 3 // 4):
        near = nearby(+ball(x) * arb(1, 2.0 ** -min(ctx.prec, 1000)), side)
    return UNKNOWN if near is None else rational(near)


def approximate(x: Real) -> float:
    """For guidance only."""
    return float("nan") if type(x) is Missing else float(ball(x))


def signs(x: Real) -> int:
    """What is possible for the value."""
    if type(x) is Missing:
        return int(x.value)
    if type(x) is ClosedForm:
        x = x.ball
    if x > 0:
        return ABOVE
    if x < 0:
        return BELOW
    # A comparison of balls is true only when it is certain.
    return AT_ZERO | (0 if x >= 0 else BELOW) | (0 if x <= 0 else ABOVE)


def bounded(x: Real) -> Real:
    """The same value, as a ball if it has grown too long to be worth keeping exact."""
    if type(x) is fmpq:
        return arb(x) if x.height_bits() > _most_bits() else x
    return _ZERO if type(x) is arb and x.is_zero() else x


def are_short(values: Iterable[Real]) -> bool:
    """Whether all are rationals that `bounded` would leave alone."""
    most = _most_bits()
    return all(type(x) is fmpq and x.height_bits() <= most for x in values)


def nonnegative(x: Real) -> Real:
    """A value that is known not to be negative, with its ball cut at 0."""
    return ball(x).nonnegative_part() if signs(x) == BELOW | AT_ZERO | ABOVE else x


def divide(numerator: Real, denominator: Real) -> Real:
    possible = signs(denominator)
    if possible & (AT_ZERO | NO_VALUE):
        return numerator + (UNDEFINED if possible in (AT_ZERO, NO_VALUE) else UNKNOWN)
    if type(denominator) is ClosedForm:
        return numerator * closed_form.power(denominator, -_ONE, 1 / denominator.ball)
    return numerator * _finite(1 / denominator)


def larger(x: Real, y: Real) -> Real:
    difference = x - y
    if type(difference) is Missing:
        return difference
    possible = signs(difference)
    return x if not possible & BELOW else y if not possible & ABOVE else ball(x).max(ball(y))


def power(base: Real, exponent: Real, symbolic: bool = False) -> Real:
    """Defined for a positive base, for 0 with an exponent >= 0, and for a whole exponent."""
    if type(base) is Missing or type(exponent) is Missing:
        return base + exponent
    if type(exponent) is fmpq and exponent.q == 1:
        return _whole_power(base, exponent.p)
    possible, growth = signs(base), signs(exponent)
    if possible == ABOVE:
        return _positive_power(base, exponent, symbolic)
    if possible == BELOW:
        fractional = type(exponent) is fmpq or not ball(exponent).contains_integer()
        return UNDEFINED if fractional else UNKNOWN
    if possible == AT_ZERO and growth in (ABOVE, BELOW):
        return _ZERO if growth == ABOVE else UNDEFINED
    if not possible & BELOW and growth == ABOVE:
        return _from_zero_to(ball(base).upper() ** ball(exponent))
    return UNKNOWN


def entire(method: Callable[[Any], Any], at_zero: int) -> Callable[[Real, bool], Real]:
    """One of Arb's functions that is defined on the whole line, given its value at 0."""
    return lambda x, symbolic: fmpq(at_zero) if signs(x) == AT_ZERO else _apply(method, x, symbolic)


sin, cos = entire(arb.sin, at_zero=0), entire(arb.cos, at_zero=1)


def tan(x: Real, symbolic: bool) -> Real:
    return divide(sin(x, symbolic), cos(x, symbolic))


def sqrt(x: Real, symbolic: bool) -> Real:
    return power(x, _HALF, symbolic)


def log(x: Real, symbolic: bool) -> Real:
    if (possible := signs(x)) != ABOVE:
        return UNKNOWN if possible & ABOVE else UNDEFINED
    return _ZERO if type(x) is fmpq and x == 1 else _apply(arb.log, x, symbolic)


def absolute(x: Real, _: bool) -> Real:
    possible = signs(x)
    if possible & BELOW and possible & ABOVE:
        return _from_zero_to(ball(x).abs_upper())
    return -x if possible & BELOW else x


def sign(x: Real, _: bool) -> Real:
    return {BELOW: -_ONE, AT_ZERO: _ZERO, ABOVE: _ONE}.get(signs(x), arb(0, 1))


def floor(x: Real, _: bool) -> Real:
    if type(x) is fmpq:
        return fmpq(x.floor())
    x = ball(x)
    # The size is checked first, since an exact ball can stand for an integer too long to write.
    whole = x.floor().unique_fmpz() if abs(x) < arb(2) ** _most_bits() else None
    return between(x - 1, x) if whole is None else fmpq(whole)


def ceil(x: Real, symbolic: bool) -> Real:
    return -floor(-x, symbolic)


def _apply(method: Callable[[Any], Any], x: Real, symbolic: bool) -> Real:
    """At a point of its domain. With `symbolic`, a rational argument gives a closed form too."""
    value = _finite(method(ball(x)))
    if value is not UNKNOWN and (type(x) is ClosedForm or (symbolic and type(x) is fmpq)):
        return closed_form.function(method.__name__, x, value)
    return value


def _most_bits() -> int:
    return 16 * int(ctx.prec) + 4096


def _finite(x: Real) -> Real:
    return UNKNOWN if type(x) is arb and not x.is_finite() else x


def _from_zero_to(top: Real) -> Real:
    return top.union(arb(0)).nonnegative_part() if top.is_finite() else UNKNOWN


def _whole_power(base: Real, exponent: Real) -> Real:
    if exponent <= 0:
        return _ONE if exponent == 0 else divide(_ONE, _whole_power(base, -exponent))
    odd = exponent % 2 == 1
    if type(base) is fmpq and base.height_bits() <= 1:
        return base if odd else abs(base)
    if type(base) is fmpq and base.height_bits() * exponent <= _most_bits():
        return base ** int(exponent)
    possible, enclosure = signs(base), ball(base)
    if possible & AT_ZERO:
        even = _from_zero_to(enclosure.abs_upper() ** exponent)
        return between(-even, even) if odd and even is not UNKNOWN else even
    size = _finite(abs(enclosure) ** exponent)
    value = -size if odd and possible == BELOW else size
    if type(base) is ClosedForm and value is not UNKNOWN:
        return closed_form.power(base, fmpq(exponent), value)
    return value


def _positive_power(base: Real, exponent: Real, symbolic: bool) -> Real:
    if type(base) is fmpq and base == 1:
        return _ONE
    if type(base) is fmpq and type(exponent) is fmpq and exponent.q <= _LARGEST_ROOT:
        order = int(exponent.q)
        root = fmpq(base.p.root(order), base.q.root(order))
        if root**order == base:
            return _whole_power(root, exponent.p)
    halving = type(exponent) is fmpq and exponent == _HALF
    value = _finite(ball(base).sqrt() if halving else ball(base) ** ball(exponent))
    if symbolic and value is not UNKNOWN and arb not in (type(base), type(exponent)):
        return closed_form.power(base, exponent, value)
    return value
