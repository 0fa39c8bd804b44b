"""Exact numbers beyond the rationals: rational functions of parameters, and towers of square roots.

Each generator also has a real value, which orders the field. So a programme over the field is an
ordinary one to the floating-point solver, while its equations hold for all parameters at once.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from math import prod
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq, fmpq_mpoly_ctx
from gmpy2 import mpq, mpz

from verify.prove.core.budget import charge

_MOST_BITS, _SAMPLE_BITS = 1 << 15, 256
_FEW_PARAMETERS = 2


class _Root(NamedTuple):
    """x² = slope × x + constant, where both are polynomials in the earlier generators."""

    slope: Any
    constant: Any
    is_larger: bool


class Field:
    """Generators are added in turn, up to `size`. With none, it is the rationals."""

    def __init__(self, size: int = 0) -> None:
        self.ring = fmpq_mpoly_ctx.get(("t", max(size, 1)), "lex")
        # By place in the ring. Later generators come first, so each root leads its own equation.
        self.roots: dict[int, _Root] = {}
        self.parameters: dict[int, Callable[[], arb]] = {}
        # Other values of the parameters that can vary, at which a solution should hold too.
        self.samples: list[dict[int, float]] = []
        self._relations: list[Any] = []
        self._values: dict[tuple[int, int | None], dict[int, arb]] = {}

    @property
    def is_rational(self) -> bool:
        return not self.roots and not self.parameters

    @property
    def is_crowded(self) -> bool:
        """Whether its parameters are fixed numbers, and too many to be worth dividing by."""
        return not self.samples and len(self.parameters) > _FEW_PARAMETERS

    def add_parameter(self, value: Callable[[], arb]) -> int:
        """Returns its place. `value` works at the current precision, and must be generic."""
        self.parameters[place := self._next_place()] = value
        return place

    def add_root(self, slope: Any, constant: Any, *, is_larger: bool) -> int:
        (above, _), (rest, _) = self.parts(slope), self.parts(constant)
        self.roots[place := self._next_place()] = _Root(above, rest, is_larger)
        root = self.ring.gen(place)
        self._relations.insert(0, root * root - above * root - rest)
        return place

    def _next_place(self) -> int:
        self._values.clear()
        return int(self.ring.nvars()) - 1 - len(self.roots) - len(self.parameters)

    def generator(self, place: int) -> Any:
        return self.number(self.ring.gen(place))

    def parts(self, value: Any) -> tuple[Any, Any]:
        """A numerator, and a denominator that has no roots."""
        if isinstance(value, Element):
            return value.above, value.below
        constant = fmpq(int(value.numerator), int(value.denominator))
        return self.ring.constant(constant), self.ring.constant(1)

    def number(self, above: Any, below: Any = None) -> Any:
        """In lowest terms. One that is rational comes as a rational."""
        if below is None or below.is_one():
            below = self.ring.constant(1)
        else:
            charge(10 + 2 * (len(above) + len(below)))
            common = above.gcd(below)
            common *= (below / common).leading_coefficient()
            above, below = above / common, below / common
        if above.is_constant() and below.is_one():
            return as_rational(above.leading_coefficient()) if above else mpq(0)
        return Element(self, above, below)

    def product(self, left: Any, right: Any) -> Any:
        """Of two polynomials, with no root left squared."""
        if not left or not right:
            return left * right
        words = 1 + (_length(left) + _length(right)) / 500
        charge(5 + len(left) * len(right) * words**1.5 / 8)
        result = left * right
        for relation in self._relations:
            result %= relation
        return result

    def inverse(self, polynomial: Any) -> tuple[Any, Any]:
        """Each conjugate rids the denominator of one root."""
        above = self.ring.constant(1)
        for place in sorted(self.roots):
            if polynomial.degrees()[place] > 0:
                linear, root = polynomial.derivative(place), self.ring.gen(place)
                conjugate = polynomial + self.product(linear, self.roots[place].slope - 2 * root)
                above = self.product(above, conjugate)
                polynomial = self.product(polynomial, conjugate)
        if not polynomial:
            raise ZeroDivisionError("the roots are not independent")
        return above, polynomial

    def evaluate(self, polynomial: Any, sample: int | None = None) -> arb:
        """At the current precision."""
        if (key := (ctx.prec, sample)) not in self._values:
            values = self._values[key] = {p: value() for p, value in self.parameters.items()}
            if sample is not None:
                values.update({p: arb(value) for p, value in self.samples[sample].items()})
            for place, root in self.roots.items():
                half = _evaluate(root.slope, values) / 2
                offset = (half * half + _evaluate(root.constant, values)).sqrt()
                values[place] = half + offset if root.is_larger else half - offset
        return _evaluate(polynomial, self._values[key])

    def at_sample(self, value: Any, sample: int) -> Any:
        """A rational that is near its value there, or 0 if that may be 0 or undefined."""
        if not isinstance(value, Element):
            return value
        with ctx.workprec(_SAMPLE_BITS):
            ball = self.evaluate(value.above, sample) / self.evaluate(value.below, sample)
        return mpq(float(ball)) if ball.is_finite() and ball != 0 else mpq(0)

    def common_denominator(self, values: Sequence[Any]) -> Any:
        common = self.ring.constant(1)
        for below in (value.below for value in values if isinstance(value, Element)):
            common *= below / common.gcd(below)
        return self.number(common)


RATIONALS = Field()


class Element:
    """A number of the field that is not rational, and so not 0. It mixes with GMP's rationals."""

    def __init__(self, field: Field, above: Any, below: Any) -> None:
        self.field, self.above, self.below = field, above, below

    def __add__(self, other: Any) -> Any:
        above, below = self.field.parts(other)
        charge(5 + (len(self.above) + len(above)) / 4)
        if below == self.below:
            return self.field.number(self.above + above, below)
        return self.field.number(self.above * below + above * self.below, below * self.below)

    def __mul__(self, other: Any) -> Any:
        above, below = self.field.parts(other)
        return self.field.number(self.field.product(self.above, above), self.below * below)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Element:
        return Element(self.field, -self.above, self.below)

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, other: Any) -> Any:
        return self * (mpq(1) / other)

    def __rtruediv__(self, other: Any) -> Any:
        return self._inverse * other

    def __pow__(self, power: int) -> Any:
        return prod([self if power > 0 else self._inverse] * abs(power), start=mpq(1))

    @cached_property
    def _inverse(self) -> Any:
        above, below = self.field.inverse(self.above)
        return self.field.number(above * self.below, below)

    def __lt__(self, other: Any) -> bool:
        return bool(approximately(self - other if other else self) < 0)

    def __gt__(self, other: Any) -> bool:
        return bool(approximately(self - other if other else self) > 0)

    @cached_property
    def estimate(self) -> Any:
        return self.within(64)

    def within(self, bits: int) -> Any:
        """A rational that agrees with its value in this many leading bits."""
        precision = 1 << (bits + 32).bit_length()
        while precision <= _MOST_BITS:
            with ctx.workprec(precision):
                value = self.field.evaluate(self.above) / self.field.evaluate(self.below)
            if value.is_finite() and value.rel_accuracy_bits() >= bits and value != 0:
                return midpoint(value)
            precision *= 2
        raise ZeroDivisionError("the generators' values are not independent")


def approximately(value: Any) -> Any:
    """A rational as it is, and any other number to 64 bits."""
    return value.estimate if isinstance(value, Element) else value


def fixed_point(value: Any, bits: int) -> Any:
    """The integer part of value × 2 ** bits, for a product that is not far above 2 ** `bits`."""
    near = value.within(abs(bits) + 128) if isinstance(value, Element) else value
    return mpz(near * mpq(2) ** bits)


def midpoint(value: arb) -> Any:
    mantissa, exponent = value.mid().man_exp()
    return int(mantissa) * mpq(2) ** int(exponent)


def as_rational(value: fmpq | int) -> Any:
    return mpq(int(value.numerator), int(value.denominator))


def _length(polynomial: Any) -> int:
    return int(polynomial.leading_coefficient().height_bits())


def _evaluate(polynomial: Any, values: dict[int, arb]) -> arb:
    charge(len(polynomial) * (3 + ctx.prec / 500))
    total = arb(0)
    for powers, coefficient in polynomial.terms():
        term = arb(coefficient)
        for place, power in enumerate(powers):
            if power:
                term *= values[place] ** int(power)
        total += term
    return total
