"""The arithmetic of screens and descents."""

from contextlib import AbstractContextManager
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from verify.enclosure.real import ABOVE, ANYTHING, AT_ZERO, BELOW
from verify.refute.evaluate.arithmetic import Arithmetic, Array, MatrixFunction, entrywise, some
from verify.refute.evaluate.elementary import FUNCTIONS

# The last float that is negative, zero and positive. NumPy sorts nan after them all.
_LAST_OF_SIGN = np.array([np.nextafter(0, -1), 0, np.inf])
_SIGNS = np.array([BELOW, AT_ZERO, ABOVE, ANYTHING], np.uint8)
# Many times a real rounding error, so that its effect is seldom hidden by luck.
_JITTER, _PATTERNS = 2.0**-48, 7


class Floats(Arithmetic):
    """float64, with nan for every missing value.

    With `steady` set, points from that position on get exaggerated rounding errors. Comparing
    them with steady copies shows how much of a result is noise (Vignes' stochastic arithmetic).
    """

    bits, cost = 53, 0.003
    unknown = undefined = np.nan

    def __init__(self, steady: int = 0, points: int = 0) -> None:
        self._turn, self._steady, self._points = 0, steady, points
        self._factors = _jitter(steady, points) if steady else None

    def active(self) -> AbstractContextManager[Any]:
        return np.errstate(all="ignore")

    def array(self, values: Array) -> Array:
        if values.dtype == object:
            values = entrywise(_to_float)(values)
        return values.astype(float, copy=False)

    def constant(self, value: Fraction | int) -> Array:
        return np.array([_to_float(value)])

    def pi(self) -> Array:
        return np.array([np.pi])

    def function(self, name: str, x: Array) -> Array:
        return FUNCTIONS[name].float64(x)

    def divide(self, numerator: Array, denominator: Array) -> Array:
        if some(denominator) < denominator.size:
            denominator = np.where(denominator == 0, np.nan, denominator)
        return numerator / denominator

    def power(self, base: Array, exponent: Array) -> Array:
        if exponent.size == 1 and exponent.item() > 0:
            return base ** exponent.item()
        # NumPy gives 1 for nan ** 0 and 1 ** nan, and infinity for 0 ** -1.
        missing = np.isnan(base) | np.isnan(exponent) | ((base == 0) & (exponent < 0))
        return np.where(missing, np.nan, base**exponent)

    def larger(self, x: Array, y: Array) -> Array:
        return np.maximum(x, y)

    def largest(self, vector: Array) -> Array:
        return np.maximum.reduce(vector)

    def signs(self, x: Array) -> Array:
        return _SIGNS.take(_LAST_OF_SIGN.searchsorted(x))

    def has_gaps(self, x: Array) -> bool:
        return bool(some(np.isnan(x)))

    def is_zero(self, x: Array) -> Array:
        return x == 0

    def floats(self, x: Array) -> Array:
        return x

    def sole_integer(self, x: Array) -> float:
        return x.item() if x.size == 1 and abs(x.item()) < 2**52 else np.nan

    def ratio(self, x: Array, y: Array) -> Array:
        return x / y

    def steadied(self, x: Array) -> Array:
        """The steady points' values in place of those of their disturbed copies."""
        if self._factors is None or x.shape[-1] != self._points:
            return x
        return np.concatenate([x[..., : self._steady]] * (self._points // self._steady), -1)

    def dot(self, x: Array, y: Array) -> Array:
        return np.einsum("i...,i...->...", x, y)

    def of_matrices(self, function: MatrixFunction, *arrays: Array) -> Array:
        # LAPACK fails for a whole stack when one matrix holds a nan.
        finite = [np.isfinite(x).all(axis=tuple(range(x.ndim - 1))) for x in arrays]
        cleaned = (np.where(fine, x, 0) for fine, x in zip(finite, arrays, strict=True))
        stacks = (np.moveaxis(x, -1, 0) for x in cleaned)
        result = np.moveaxis(function.float64(*stacks), 0, -1)
        return np.where(reduce(np.logical_and, finite), result, np.nan)

    def rounded(self, x: Array, whole: bool = False) -> Array:
        # Subscripts must survive the jitter.
        if self._factors is None or whole or (length := x.shape[-1]) % self._points:
            return x
        self._turn += 1
        factors = self._factors[self._turn % _PATTERNS]
        if length == self._points:
            return np.multiply(x, factors, x)
        # A mean or an integral repeats the whole batch for each of its outcomes or nodes.
        return (x.reshape(-1, self._points) * factors).reshape(x.shape)


@lru_cache(maxsize=32)
def _jitter(steady: int, points: int) -> tuple[Array, ...]:
    factors = np.ones((_PATTERNS, points))
    errors = np.random.default_rng(points).uniform(-1, 1, (_PATTERNS, points - steady))
    factors[:, steady:] += _JITTER * (errors + np.sign(errors))
    return tuple(factors)


def _to_float(value: Fraction | int) -> float:
    try:
        return value.numerator / value.denominator
    except OverflowError:
        return np.nan
