"""Vectors as combinations of unknown ones, and numbers that are linear in their inner products."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeAlias

from verify.enclosure import real
from verify.enclosure.real import Real

ZERO, ONE = real.rational(0), real.rational(1)
# The weight of each unknown, by its number.
Vector: TypeAlias = dict[int, Real]


class UnsupportedError(Exception):
    """The claim is no problem of performance estimation, at least at these constants."""


def is_zero(value: Real) -> bool:
    """As far as its ball can tell."""
    return bool(real.signs(value) & real.AT_ZERO)


def scaled(vector: Vector, factor: Real) -> Vector:
    return {} if is_zero(factor) else {key: factor * weight for key, weight in vector.items()}


def added(left: Vector, right: Vector, factor: Real = ONE) -> Vector:
    total = dict(left)
    for key, weight in scaled(right, factor).items():
        total[key] = total[key] + weight if key in total else weight
        if key in left and is_zero(total[key]):
            del total[key]
    return total


def identity(vector: Vector) -> tuple[tuple[int, str], ...]:
    """Equal for vectors that agree in floats."""
    return tuple(sorted((key, f"{float(weight):.13g}") for key, weight in vector.items()))


@dataclass(frozen=True)
class Form:
    """A constant, plus multiples of unknown values, plus inner products."""

    constant: Real = ZERO
    values: Vector = field(default_factory=dict)
    products: tuple[tuple[Vector, Vector], ...] = ()

    @property
    def is_constant(self) -> bool:
        return not (self.values or self.products)

    def __add__(self, other: Form) -> Form:
        values = added(self.values, other.values)
        return Form(self.constant + other.constant, values, self.products + other.products)

    def __sub__(self, other: Form) -> Form:
        return self + other.__mul__(-ONE)

    def __mul__(self, factor: Real) -> Form:
        products = () if is_zero(factor) else self.products
        return Form(
            self.constant * factor,
            scaled(self.values, factor),
            tuple((scaled(left, factor), right) for left, right in products),
        )


def product(left: Vector, right: Vector) -> Form:
    return Form(products=((left, right),) if left and right else ())


class Unknowns:
    """Numbered unknowns, of which linear equations give some by the others."""

    def __init__(self) -> None:
        # The size to expect of each.
        self.units: list[float] = []
        self._solved: dict[int, Vector] = {}

    def new(self, unit: float = 1.0) -> Vector:
        self.units.append(unit)
        return {len(self.units) - 1: ONE}

    def reduced(self, vector: Vector) -> Vector:
        total = {key: weight for key, weight in vector.items() if key not in self._solved}
        for key in sorted(vector.keys() & self._solved.keys()):
            self._solved[key] = self.reduced(self._solved[key])
            total = added(total, self._solved[key], vector[key])
        return total

    def equate(self, left: Vector, right: Vector) -> bool:
        """Solve for the latest unknown. Whether that told anything new."""
        rest = self.reduced(added(left, right, -ONE))
        if not rest:
            return False
        latest = max(rest)
        weight = rest.pop(latest)
        self._solved[latest] = scaled(rest, -1 / weight)
        return True
