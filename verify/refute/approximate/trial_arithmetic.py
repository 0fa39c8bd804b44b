"""The arithmetic of the trials: mpmath's, without its overhead on the basic operations.

Sums, products, quotients and square roots go straight to gmpy2, which mpmath is built on. Both
round these correctly, so they give the same bits. Every other function and power is mpmath's own.
gmpy2's exponents end at about ±2^30, and a value beyond them is missing, which leaves it to Arb.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache
from typing import Any

import gmpy2
import numpy as np
from gmpy2 import mpfr
from mpmath import libmp

from verify.enclosure.real import ABOVE, ANYTHING, AT_ZERO, BELOW
from verify.refute.approximate.multiprecision import Multiprecision, multiprecision
from verify.refute.evaluate.arithmetic import Arithmetic, Array, MatrixFunction, entrywise
from verify.refute.evaluate.elementary import FUNCTIONS

_LARGEST_EXPONENT = 2**30 - 2
_NAN, _ZERO = mpfr("nan"), mpfr(0)
_number = entrywise(mpfr)
_divide = entrywise(lambda x, y: x / y if y and gmpy2.is_finite(y) else _NAN, 2)
_larger = entrywise(lambda x, y: x if x >= y else y if y > x else _NAN, 2)
_signs = entrywise(
    lambda x: (
        ANYTHING if not gmpy2.is_finite(x) else ABOVE if x > _ZERO else BELOW if x else AT_ZERO
    )
)


@lru_cache(maxsize=8)
def trial_arithmetic(digits: int) -> "TrialArithmetic":
    return TrialArithmetic(multiprecision(digits))


class TrialArithmetic(Arithmetic):
    unknown = undefined = _NAN

    def __init__(self, mpmath: Multiprecision) -> None:
        self._mpmath, self.bits, self.cost = mpmath, mpmath.bits, mpmath.cost
        self._functions = {name: self._by_mpmath(mpmath.on_its_domain(name)) for name in FUNCTIONS}
        self._functions |= {"abs": np.abs, "sqrt": entrywise(gmpy2.sqrt)}
        self._power = self._by_mpmath(mpmath.raised, 2)
        self._to_mpmath, self._from_mpmath = entrywise(self._as_mpf), entrywise(_as_mpfr)

    @contextmanager
    def active(self) -> Iterator[None]:
        with gmpy2.context(precision=self.bits), np.errstate(all="ignore"):
            yield

    def array(self, values: Array) -> Array:
        return _number(values.astype(object))

    def constant(self, value: Fraction | int) -> Array:
        return np.array([mpfr(value)], object)

    def pi(self) -> Array:
        return self._from_mpmath(self._mpmath.pi())

    def function(self, name: str, x: Array) -> Array:
        return self._functions[name](x)

    def divide(self, numerator: Array, denominator: Array) -> Array:
        return _divide(numerator, denominator)

    def power(self, base: Array, exponent: Array) -> Array:
        if exponent.size == 1 and exponent.item() == 2:
            return base * base
        return self._power(base, exponent)

    def larger(self, x: Array, y: Array) -> Array:
        return _larger(x, y)

    def largest(self, vector: Array) -> Array:
        return _larger.reduce(vector)

    def signs(self, x: Array) -> Array:
        if _is_out_of_range():
            return np.full(x.shape, ANYTHING, np.uint8)
        return _signs(x).astype(np.uint8)

    def floats(self, x: Array) -> Array:
        return x.astype(float)

    def sole_integer(self, x: Array) -> float:
        return whole if x.size == 1 and abs(whole := float(x.item())) < 2**52 else np.nan

    def total(self, vector: Array) -> Array:
        with self._unrounded():
            total = np.add.reduce(vector)
        return +total

    def dot(self, x: Array, y: Array) -> Array:
        with self._unrounded():
            total = np.add.reduce(x * y)
        return +total

    def of_matrices(self, function: MatrixFunction, *arrays: Array) -> Array:
        return self._from_mpmath(self._mpmath.of_matrices(function, *map(self._to_mpmath, arrays)))

    @contextmanager
    def _unrounded(self) -> Iterator[None]:
        """mpmath too keeps further digits through a sum, and rounds at its end."""
        context = gmpy2.get_context()
        context.precision = 3 * self.bits
        try:
            yield
        finally:
            context.precision = self.bits

    def _by_mpmath(self, function: Callable[..., Any], arguments: int = 1) -> Any:
        convert = self._as_mpf
        return entrywise(lambda *xs: _as_mpfr(function(*map(convert, xs))), arguments)

    def _as_mpf(self, x: Any) -> Any:
        context = self._mpmath.context
        if not gmpy2.is_finite(x):
            return context.nan
        mantissa, exponent = x.as_mantissa_exp()
        return context.make_mpf(libmp.from_man_exp(mantissa, int(exponent)))


def _as_mpfr(x: Any) -> Any:
    negative, mantissa, exponent, length = x._mpf_
    if not mantissa:
        return _NAN if exponent else _ZERO
    if abs(exponent + length) > _LARGEST_EXPONENT:
        return _NAN
    return gmpy2.set_exp(mpfr(-mantissa if negative else mantissa), int(exponent + length))


def _is_out_of_range() -> bool:
    """Whether a value has been flushed to 0 or infinity. Any later one may have come from it."""
    context = gmpy2.get_context()
    return bool(context.underflow or context.overflow)
