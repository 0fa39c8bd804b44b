"""The arithmetic that certifies: exact rationals, and Arb's balls where they end. Trusted."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

import numpy as np

from verify.enclosure import real
from verify.refute.evaluate.arithmetic import Arithmetic, Array, MatrixFunction, entrywise
from verify.refute.evaluate.elementary import FUNCTIONS

_rational = entrywise(lambda x: real.rational(x if type(x) is Fraction else Fraction(x)))
_function = entrywise(lambda f, x, symbolic: x if type(x) is real.Missing else f(x, symbolic), 3)
_divide, _larger = entrywise(real.divide, 2), entrywise(real.larger, 2)
_signs, _approximate = entrywise(real.signs), entrywise(real.approximate)
_bounded, _nonnegative = entrywise(real.bounded), entrywise(real.nonnegative)
_is_rational, _power = entrywise(real.is_rational), entrywise(real.power, 3)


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

    def constant(self, value: Fraction | int) -> Array:
        return np.array([real.rational(value)], object)

    def pi(self) -> Array:
        return self._noted(np.array([real.pi()], object))

    def function(self, name: str, x: Array) -> Array:
        return self._noted(_function(FUNCTIONS[name].exact, self._noted(x), self._symbolic))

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

    def sole_integer(self, x: Array) -> float:
        known = x.size == 1 and real.is_rational(value := x.item()) and value.height_bits() <= 52
        return int(value) if known else np.nan

    def nonnegative(self, x: Array) -> Array:
        return _nonnegative(x)

    def rounded(self, x: Array, whole: bool = False) -> Array:
        return x if real.are_short(x.flat) else self._noted(_bounded(x))

    def short(self, x: Array, side: int = 0) -> Array:
        return entrywise(real.short, 2)(x, side)

    def of_matrices(self, function: MatrixFunction, *arrays: Array) -> Array:
        results = [
            function.exact(*(array[..., point % array.shape[-1]].tolist() for array in arrays))
            for point in range(max(array.shape[-1] for array in arrays))
        ]
        return self._noted(np.moveaxis(np.array(results, object), 0, -1))

    def _noted(self, x: Array) -> Array:
        self.used_balls = self.used_balls or any(map(real.is_enclosed, x.flat))
        return x
