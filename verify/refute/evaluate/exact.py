"""The arithmetic that certifies: exact rationals, and Arb's balls where they end. Trusted."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction

import numpy as np

from verify.enclosure import matrices, real
from verify.enclosure.real import Real
from verify.refute.evaluate.arithmetic import Arithmetic, Array, entrywise

_rational = entrywise(lambda value: real.rational(Fraction(value)))
_elementary, _power = entrywise(real.elementary, 3), entrywise(real.power, 3)
_divide, _larger = entrywise(real.divide, 2), entrywise(real.larger, 2)
_signs, _approximate = entrywise(real.signs), entrywise(real.approximate)
_bounded, _nonnegative = entrywise(real.bounded), entrywise(real.nonnegative)
_is_rational = entrywise(real.is_rational)


class Exact(Arithmetic):
    rigorous = True
    unknown, undefined = real.UNKNOWN, real.UNDEFINED

    def __init__(self, bits: int, symbolic: bool = False) -> None:
        """With `symbolic`, irrational constants keep their formulas, which is slower."""
        self.bits, self._symbolic = bits, symbolic
        self.cost = (1.5 + (bits / 512) ** 1.6) * (4 if symbolic else 1)
        # Whether any value so far has been a ball, so that more precision could help.
        self.used_balls = False

    @contextmanager
    def active(self) -> Iterator[None]:
        with real.precision(self.bits), np.errstate(all="ignore"):
            yield

    def array(self, values: Array) -> Array:
        return _rational(values.astype(object))

    def pi(self) -> Array:
        return np.array([real.pi()], object)

    def function(self, name: str, x: Array) -> Array:
        return self._noted(_elementary(name, self._noted(x), self._symbolic))

    def divide(self, numerator: Array, denominator: Array) -> Array:
        return _divide(numerator, denominator)

    def power(self, base: Array, exponent: Array) -> Array:
        return _power(base, exponent, self._symbolic)

    def larger(self, x: Array, y: Array) -> Array:
        return _larger(x, y)

    def largest(self, vector: Array) -> Array:
        return _larger.reduce(vector)

    def signs(self, x: Array) -> Array:
        return _signs(self._noted(x)).astype(np.uint8)

    def floats(self, x: Array) -> Array:
        return _approximate(x).astype(float)

    def integers(self, x: Array) -> Array:
        return np.where(_is_rational(x).astype(bool), super().integers(x), np.nan)

    def nonnegative(self, x: Array) -> Array:
        return _nonnegative(x)

    def rounded(self, x: Array) -> Array:
        return self._noted(_bounded(x))

    def short(self, x: Array, side: int = 0) -> Array:
        return entrywise(real.short, 2)(x, side)

    def top_eigenvalue(self, symmetric: Array) -> Array:
        return self._noted(_each_point(matrices.top_eigenvalue, symmetric))

    def solve(self, matrix: Array, vector: Array) -> Array:
        return _each_point(matrices.solve, matrix, vector)

    def _noted(self, x: Array) -> Array:
        self.used_balls = self.used_balls or any(map(real.is_enclosed, x.flat))
        return x


class Lenient(Exact):
    """Reads a tiny ball round 0 as 0. It tells a tie from a blow-up, and certifies nothing."""

    rigorous = False

    def signs(self, x: Array) -> Array:
        possible = super().signs(x)
        tiny = real.rational(Fraction(1, 2 ** (self.bits // 2)))
        close = super().signs(self.function("abs", x) - tiny) == real.BELOW
        return np.where(close & (possible & real.AT_ZERO > 0), real.AT_ZERO, possible)


def _each_point(compute: Callable[..., Real], *arrays: Array) -> Array:
    count = max(array.shape[-1] for array in arrays)
    results = [
        compute(*(array[..., point % array.shape[-1]].tolist() for array in arrays))
        for point in range(count)
    ]
    return np.array(results, object).T
