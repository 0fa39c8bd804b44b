"""Exact arithmetic that takes a near tie for a tie."""

from fractions import Fraction

import numpy as np

from verify.enclosure import real
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.exact import Exact


class Lenient(Exact):
    """Reads a tiny ball round 0 as 0. It tells a tie from a blow-up, and certifies nothing."""

    rigorous = False

    def signs(self, x: Array) -> Array:
        possible = super().signs(x)
        tiny = real.rational(Fraction(1, 2 ** (self.bits // 2)))
        close = super().signs(self.function("abs", x) - tiny) == real.BELOW
        return np.where(close & (possible & real.AT_ZERO > 0), real.AT_ZERO, possible)
