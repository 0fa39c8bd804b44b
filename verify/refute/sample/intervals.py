"""The interval that its bounds leave a variable at each point, and the ways to pick a value in it.

A gene is any real number. With no bound it is the value. With bounds it is a distance from an
end, so that a gene of 0 lands exactly there, and the hypotheses survive any change of the genes.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from verify.enclosure.real import ABOVE, AT_ZERO, BELOW, NO_VALUE
from verify.refute.evaluate.arithmetic import Arithmetic, Array

# How far inside an open end a gene of 0 lands.
_NUDGE = Fraction(1, 10**9)
# Unless it is to be snug, a clamped value keeps further away, where it has a short form.
_CLEARANCE = Fraction(1, 4)


class End(NamedTuple):
    value: Array
    present: Array
    strict: Array


class Gene(NamedTuple):
    size: Array
    # Kept apart from the size, as 0 can stand for either end.
    negative: Array


@dataclass
class Interval:
    arithmetic: Arithmetic
    whole: bool
    low: End | None = None
    high: End | None = None

    def tighten(self, direction: int, value: Array, applies: Array, strict: bool) -> None:
        """Add a lower (1) or an upper (-1) bound at the points where it applies and has a value."""
        arithmetic = self.arithmetic
        if self.whole:
            inward = ("floor", "ceil") if direction > 0 else ("ceil", "floor")
            value = arithmetic.function(inward[not strict], value) + direction * int(strict)
        value = arithmetic.short(value, direction)
        new = End(
            value,
            applies & (arithmetic.signs(value) & NO_VALUE == 0),
            np.array([strict and not self.whole]),
        )
        if (old := self.low if direction > 0 else self.high) is not None:
            gain = arithmetic.signs(value - old.value if direction > 0 else old.value - value)
            better = new.present & (
                ~old.present | (gain == ABOVE) | (new.strict & (gain == AT_ZERO))
            )
            new = End(*(np.where(better, *pair) for pair in zip(new, old, strict=True)))
        self.low, self.high = (new, self.high) if direction > 0 else (self.low, new)

    def decode(self, gene: Gene) -> Array:
        low, high = self.low, self.high
        gene = self._rounded(gene)
        if low is not None and high is not None and (low.present & high.present).all():
            return self._between(gene, low, high)
        value = None
        for end, direction in ((low, 1), (high, -1)):
            if end is not None and end.present.all():
                value = self._beyond(gene, end, direction)
            elif end is not None:
                rest = signed(gene) if value is None else value
                value = np.where(end.present, self._beyond(gene, end, direction), rest)
        if low is not None and high is not None:
            both = low.present & high.present
            value = np.where(low.present & ~both, self._beyond(gene, low, 1), value)
            value = np.where(both, self._between(gene, low, high), value)
        return signed(gene) if value is None else value

    def clamp(self, gene: Gene, snug: bool) -> Array:
        """The gene as a value itself, moved to the nearer end if it lies outside."""
        value = signed(self._rounded(gene))
        for end, outside in ((self.low, BELOW), (self.high, ABOVE)):
            if end is not None:
                side = self.arithmetic.signs(value - end.value)
                beyond = end.present & ((side == outside) | (end.strict & (side == AT_ZERO)))
                if beyond.any():
                    size = np.where(
                        end.strict & (not snug), self.arithmetic.constant(_CLEARANCE), gene.size * 0
                    )
                    edge = Gene(size, np.array([outside == ABOVE]))
                    value = np.where(beyond, self.decode(edge), value)
        return value

    def _rounded(self, gene: Gene) -> Gene:
        if not self.whole:
            return gene
        half = self.arithmetic.constant(Fraction(1, 2))
        return Gene(self.arithmetic.function("floor", gene.size + half), gene.negative)

    def _off_open_end(self, size: Array, strict: Array) -> Array:
        if not strict.any():
            return size
        return np.where(
            strict & self.arithmetic.is_zero(size), self.arithmetic.constant(_NUDGE), size
        )

    def _beyond(self, gene: Gene, end: End, direction: int) -> Array:
        """A negative gene measures the distance in units of the end's own size."""
        distance = self._off_open_end(gene.size, end.strict)
        if (
            not self.whole
            and (relative := gene.negative & ~self.arithmetic.is_zero(end.value)).any()
        ):
            distance = np.where(
                relative, distance * self.arithmetic.function("abs", end.value), distance
            )
        return end.value + distance if direction > 0 else end.value - distance

    def _between(self, gene: Gene, low: End, high: End) -> Array:
        """A positive gene measures from the lower end and a negative one from the upper."""
        arithmetic, width = self.arithmetic, high.value - low.value
        if self.whole:
            distance = -arithmetic.larger(-gene.size, -width)
        else:
            size = self._off_open_end(gene.size, np.where(gene.negative, high.strict, low.strict))
            distance = width * (size / (size + arithmetic.constant(1)))
        return np.where(gene.negative, high.value - distance, low.value + distance)


def signed(gene: Gene) -> Array:
    return np.where(gene.negative, -gene.size, gene.size)
