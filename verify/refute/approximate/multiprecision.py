"""mpmath, in a private context, with nan for every missing value."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from fractions import Fraction
from functools import lru_cache
from typing import Any

import mpmath
import numpy as np
from mpmath import libmp

from verify.enclosure import real
from verify.enclosure.real import ABOVE, ANYTHING, AT_ZERO, BELOW
from verify.refute.evaluate.arithmetic import Arithmetic, Array, MatrixFunction, entrywise
from verify.refute.evaluate.elementary import FUNCTIONS
from verify.refute.evaluate.exact import Exact


@lru_cache(maxsize=8)
def multiprecision(digits: int) -> "Multiprecision":
    """Making a context takes milliseconds, and none is ever changed."""
    return Multiprecision(digits)


class Multiprecision(Arithmetic):
    def __init__(self, digits: int) -> None:
        self.context = context = mpmath.MPContext()
        context.dps = digits
        self.bits, self.cost = context.prec, 2 + (digits / 100) ** 1.6
        self.unknown = self.undefined = context.nan
        self._exact = Exact(context.prec + 32)
        self._from_parts = entrywise(lambda m, e: context.make_mpf(libmp.from_man_exp(m, e)), 2)
        self._convert = entrywise(self.number)
        self._divide = entrywise(lambda x, y: x / y if y else context.nan, 2)
        self._larger = entrywise(lambda x, y: x if x >= y else y if y > x else x + y, 2)
        self._power = entrywise(self.raised, 2)
        self._functions = {name: entrywise(self.on_its_domain(name)) for name in FUNCTIONS}

    def active(self) -> AbstractContextManager[Any]:
        return np.errstate(all="ignore")

    def array(self, values: Array) -> Array:
        if values.dtype != float or not np.isfinite(values).all():
            return self._convert(values)
        mantissas, exponents = np.frexp(values)
        return self._from_parts(np.ldexp(mantissas, 53).astype(np.int64), exponents - 53)

    def pi(self) -> Array:
        return np.array([+self.context.pi], object)

    def function(self, name: str, x: Array) -> Array:
        return self._functions[name](x)

    def divide(self, numerator: Array, denominator: Array) -> Array:
        if denominator.size < numerator.size and denominator.all():
            return numerator / denominator
        return self._divide(numerator, denominator)

    def power(self, base: Array, exponent: Array) -> Array:
        if exponent.size == 1 and exponent.item() == 2:
            return base * base
        return self._power(base, exponent)

    def larger(self, x: Array, y: Array) -> Array:
        return self._larger(x, y)

    def largest(self, vector: Array) -> Array:
        return self._larger.reduce(vector)

    def signs(self, x: Array) -> Array:
        return _signs(x).astype(np.uint8)

    def floats(self, x: Array) -> Array:
        return _float(x).astype(float)

    def total(self, vector: Array) -> Array:
        context = self.context
        sums = (
            libmp.mpf_sum([x._mpf_ for x in column], context.prec, "n")
            for column in vector.T.tolist()
        )
        return np.array(list(map(context.make_mpf, sums)), object)

    def dot(self, x: Array, y: Array) -> Array:
        x, y = np.broadcast_arrays(x, y)
        columns = (array.reshape(len(array), -1).T.tolist() for array in (x, y))
        sums = [self.context.fdot(*pair) for pair in zip(*columns, strict=True)]
        return np.array(sums, object).reshape(x.shape[1:])

    def fractions(self, x: Array) -> Array:
        """The exact values, with None where there is none of a reasonable length."""
        return _fraction(x)

    def of_matrices(self, function: MatrixFunction, *arrays: Array) -> Array:
        # mpmath's own matrix routines are a hundred times slower than FLINT's.
        with self._exact.active():
            exact = (_to_real(self.fractions(array)) for array in arrays)
            return self._convert(entrywise(real.nearby)(self._exact.of_matrices(function, *exact)))

    def number(self, value: Any) -> Any:
        if isinstance(value, Fraction):
            return self.context.mpf(value.numerator) / value.denominator
        return self.context.nan if value is None else self.context.mpf(value)

    def raised(self, base: Any, exponent: Any) -> Any:
        context = self.context
        if context.isnan(base) or context.isnan(exponent):
            return context.nan
        if (base == 0 and exponent < 0) or (base < 0 and not context.isint(exponent)):
            return context.nan
        length = abs(context.mag(base)).bit_length() if base else 0
        return context.nan if length + context.mag(exponent) > 512 else base**exponent

    def on_its_domain(self, name: str) -> Callable[[Any], Any]:
        context, compute, reach = self.context, FUNCTIONS[name].mpmath, FUNCTIONS[name].reach
        real_type, missing = context.mpf, context.nan

        def apply(x: Any) -> Any:
            _, mantissa, exponent, length = x._mpf_
            if (exponent and not mantissa) or exponent + length > reach:
                return missing
            value = compute(context, x)
            return value if type(value) is real_type and _sign_bits(value) != ANYTHING else missing

        return apply


def _sign_bits(x: Any) -> int:
    negative, mantissa, exponent, _ = x._mpf_
    return (BELOW if negative else ABOVE) if mantissa else ANYTHING if exponent else AT_ZERO


def _exactly(x: Any) -> Fraction | None:
    negative, mantissa, exponent, _ = x._mpf_
    if _sign_bits(x) == ANYTHING or abs(exponent) > 1 << 14:
        return None
    return (-1 if negative else 1) * int(mantissa) * Fraction(2) ** int(exponent)


_signs, _fraction = entrywise(_sign_bits), entrywise(_exactly)
_float = entrywise(lambda x: libmp.to_float(x._mpf_))
_to_real = entrywise(lambda x: real.UNKNOWN if x is None else real.rational(x))
