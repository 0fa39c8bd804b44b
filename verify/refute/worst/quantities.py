"""Arithmetic on numbers that depend on the unknowns, and comparisons of them as linear conditions.

What would not be linear is pinned: the number is held at a level, which the search then varies.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import product as choices
from typing import Literal, NamedTuple, TypeAlias, TypeGuard

from verify.enclosure import real
from verify.enclosure.real import Real
from verify.language.analysis.signs import RELATION_SIGNS
from verify.refute.worst.forms import ONE, ZERO, Form, UnsupportedError, is_zero

_UNIT = Form(ONE)
_MOST_CASES, _MOST_PARTS = 128, 512


class Curved(NamedTuple):
    """scale × top / bottom, or scale × the root of that quotient."""

    scale: Real
    top: Form
    bottom: Form = _UNIT
    is_root: bool = False


class Extreme(NamedTuple):
    is_greatest: bool
    parts: tuple[Number, ...]


Number: TypeAlias = Form | Curved | Extreme


class Condition(NamedTuple):
    form: Form
    # An inequality is met strictly, and a pin only in floats.
    relation: Literal["positive", "zero", "pinned"] = "positive"
    # Of an inequality, the side that its form subtracts.
    lesser: Form = Form()


# One of the lists holds, with all its conditions.
Cases: TypeAlias = list[list[Condition]]


def any_of(parts: Iterable[Cases]) -> Cases:
    cases = [case for part in parts for case in part]
    return [[]] if [] in cases else cases[-_MOST_CASES:]


def all_of(parts: Iterable[Cases]) -> Cases:
    cases: Cases = [[]]
    for part in parts:
        cases = [left + right for left, right in choices(cases, part)][-_MOST_CASES:]
        if not cases:
            break
    return cases


def as_constant(number: Number) -> Real | None:
    return number.constant if isinstance(number, Form) and number.is_constant else None


def checked(value: Real) -> Form:
    if isinstance(value, real.Missing):
        raise UnsupportedError("a constant has no value")
    return Form(real.bounded(value))


class Numbers:
    def __init__(self, level: Callable[[int], Real]) -> None:
        self._level, self._levels = level, dict[int, tuple[Number, Real]]()
        self.pins: list[Condition] = []

    def constant(self, number: Number) -> Real:
        if (value := as_constant(number)) is not None:
            return value
        if isinstance(number, Extreme):
            raise UnsupportedError("a least or greatest value multiplies an unknown")
        if id(number) not in self._levels:
            level = self._level(len(self._levels))
            own = number if isinstance(number, Curved) else Curved(ONE, number)
            held = own.top - own.bottom * (level * level if own.is_root else level)
            self.pins.append(Condition(held, "pinned"))
            self.pins += [] if own.bottom.is_constant else [Condition(own.bottom)]
            self._levels[id(number)] = number, own.scale * level
        return self._levels[id(number)][1]

    def _linear(self, number: Number) -> Form:
        return number if isinstance(number, Form) else Form(self.constant(number))

    def add(self, left: Number, right: Number) -> Number:
        for one, other in ((left, right), (right, left)):
            if isinstance(one, Extreme):
                return extreme(one.is_greatest, [self.add(part, other) for part in one.parts])
            if (value := as_constant(other)) is not None and is_zero(value):
                return one
        return self._linear(left) + self._linear(right)

    def times(self, number: Number, factor: Real) -> Number:
        if isinstance(number, Extreme):
            parts = [self.times(part, factor) for part in number.parts]
            return extreme(number.is_greatest == bool(factor > 0), parts)
        if isinstance(number, Curved) and not is_zero(factor):
            return number._replace(scale=number.scale * factor)
        return number * factor if isinstance(number, Form) else Form()

    def multiply(self, left: Number, right: Number) -> Number:
        if left is right and isinstance(left, Curved) and left.is_root:
            return self.divide(left.top * (left.scale * left.scale), left.bottom)
        if as_constant(right) is not None or (isinstance(left, Form) and not left.is_constant):
            left, right = right, left
        return self.times(right, self.constant(left))

    def divide(self, top: Number, bottom: Number) -> Number:
        if isinstance(top, Form) and isinstance(bottom, Form) and not bottom.is_constant:
            return Curved(ONE, top, bottom)
        if _is_length(top) and _is_length(bottom):
            return Curved(top.scale / bottom.scale, top.top, bottom.top, is_root=True)
        return self.times(top, checked(real.divide(ONE, self.constant(bottom))).constant)

    def power(self, base: Number, exponent: Real) -> Number:
        if as_constant(base) is None and real.is_rational(exponent):
            if exponent in (1, 2):
                return base if exponent == 1 else self.multiply(base, base)
            if 2 * exponent == 1:
                return self.root(base)
        return checked(real.power(self.constant(base), exponent))

    def root(self, number: Number) -> Number:
        if isinstance(number, Form) and not number.is_constant:
            return Curved(ONE, number, is_root=True)
        return checked(real.sqrt(self.constant(number), False))

    def below(self, left: Number, right: Number, strictly: bool) -> Cases:
        if isinstance(left, Extreme):
            join = all_of if left.is_greatest else any_of
            return join(self.below(part, right, strictly) for part in left.parts)
        if isinstance(right, Extreme):
            join = any_of if right.is_greatest else all_of
            return join(self.below(left, part, strictly) for part in right.parts)
        return _cases(*self._sides(right, left), "gt" if strictly else "ge")

    def equal(self, left: Number, right: Number) -> Cases:
        return _cases(*self._sides(left, right), "eq")

    def _sides(self, left: Number, right: Number) -> tuple[Form, Form]:
        """Forms that compare as these do."""
        if any(isinstance(side, Curved) and side.is_root for side in (left, right)):
            squares = [self.multiply(side, side) for side in (left, right) if _is_size(side)]
            left, right = squares if len(squares) == 2 else (left, right)
        for one, other in ((left, right), (right, left)):
            level = as_constant(other)
            if isinstance(one, Curved) and not one.is_root and level is not None:
                self.pins.append(Condition(one.bottom))
                top, bottom = one.top * one.scale, one.bottom * level
                return (top, bottom) if one is left else (bottom, top)
        return self._linear(left), self._linear(right)


def extreme(is_greatest: bool, parts: list[Number]) -> Number:
    constants = [value for value in map(as_constant, parts) if value is not None]
    if len(constants) == len(parts):
        return Form((max if is_greatest else min)(constants, key=float))
    flat = [
        inner
        for part in parts
        for inner in (
            part.parts if isinstance(part, Extreme) and part.is_greatest == is_greatest else [part]
        )
    ]
    if sum(len(part.parts) if isinstance(part, Extreme) else 1 for part in flat) > _MOST_PARTS:
        raise UnsupportedError("it has too many cases")
    return Extreme(is_greatest, tuple(flat))


def _is_length(number: Number) -> TypeGuard[Curved]:
    return isinstance(number, Curved) and number.is_root and number.bottom is _UNIT


def _is_size(number: Number) -> bool:
    """Whether it is a root or a constant, and not negative."""
    value = number.scale if isinstance(number, Curved) and number.is_root else as_constant(number)
    return value is not None and bool(value >= ZERO)


def _cases(left: Form, right: Form, relation: str) -> Cases:
    form = left - right
    if not form.is_constant:
        return [[Condition(form, "zero" if relation == "eq" else "positive", right)]]
    sign = 0 if is_zero(form.constant) else 1 if form.constant > 0 else -1
    return [[]] if sign in RELATION_SIGNS[relation] else []
