"""Meeting an equation that has no formula for any variable, by the secant method along a line."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from verify.enclosure import real
from verify.language.operators.leaves import ZERO
from verify.language.syntax.node import Node
from verify.refute.evaluate.arithmetic import Arithmetic, Array, entrywise
from verify.refute.evaluate.exact import Exact
from verify.refute.evaluate.scope import Scope
from verify.refute.sample.rationals import simplest_near

Anchor: TypeAlias = Mapping[Node, Array]

_MOST_STEPS, _MOST_SETBACKS, _WORK_PER_STEP = 28, 3, 60


def meet_equation(scope: Scope, equation: Node, variable: Node, anchor: Anchor | None) -> None:
    """Move the variable in the scope until the equation holds.

    With an `anchor`, a rational point where it holds, all its real variables move along the line
    from there. On a quadric that line's second crossing is rational too.
    """
    arithmetic, start = scope.arithmetic, scope[variable]
    if anchor is not None:
        moving = [v for v in equation.free if v.domain in {"real", "positive"}]
        directions = {v: scope[v] - arithmetic.array(anchor[v]) for v in moving}
    elif variable.shape and ZERO in equation.args:
        # Scaling would only shrink the vector to nothing.
        first = np.arange(start[..., 0].size).reshape(*start.shape[:-1], 1) == 0
        directions = {variable: np.where(first, _or_one(arithmetic, start), start * 0)}
    else:
        directions = {variable: start if variable.shape else _or_one(arithmetic, start)}

    def moved(distance: Array) -> dict[Node, Array]:
        return {v: scope[v] + distance * direction for v, direction in directions.items()}

    def residual(distance: Array) -> Array:
        scope.setting.meter.spend(_WORK_PER_STEP)
        there = scope.bind(moved(distance))
        return there[equation.args[0]] - there[equation.args[1]]

    distance = _secant(arithmetic, residual, 2**-20 if anchor else 1 / 8)
    values = moved(distance)
    if isinstance(arithmetic, Exact):
        values = moved(_exact_or_enclosed(arithmetic, residual, distance))
    stale = [node for node in scope if node.op != "variable" and set(node.free) & set(values)]
    for node in stale:
        del scope[node]
    scope.tables.clear()
    scope.update(values)


def _or_one(arithmetic: Arithmetic, value: Array) -> Array:
    return np.where(value == 0, arithmetic.constant(1), value)


def _secant(arithmetic: Arithmetic, residual: Callable[[Array], Array], first: float) -> Array:
    now: Array
    before, now = arithmetic.constant(Fraction(first)), arithmetic.constant(0)
    was, value = residual(before), residual(now)
    settled, tolerance = np.array([False]), _tolerance(arithmetic)
    setbacks: Array = np.zeros(1, int)
    for _ in range(_MOST_STEPS):
        move = arithmetic.divide(value * (now - before), value - was)
        # Where there is no root, the iterates wander and the residual keeps growing again.
        setbacks = np.add(setbacks, abs(arithmetic.ratio(value, was)) >= 1)
        lost = (arithmetic.signs(move) & real.NO_VALUE != 0) | (setbacks > _MOST_SETBACKS)
        before, was, settled = now, value, settled | lost
        now = np.where(settled, now, _cut(arithmetic, now - move))
        # The origin is at distance -1, so that sets the scale.
        settled = settled | (abs(arithmetic.ratio(move, now + 1)) < tolerance)
        if settled.all():
            break
        value = residual(now)
    return now


def _tolerance(arithmetic: Arithmetic) -> float:
    """The method gains digits faster than linearly, so a step this small is the last needed."""
    return 2.0 ** -min(arithmetic.bits * 3 // 4, 1000)


def _cut(arithmetic: Arithmetic, value: Array) -> Array:
    if not isinstance(arithmetic, Exact):
        return value
    return entrywise(lambda x: x if isinstance(x, real.Missing) else _middle(x))(value)


def _middle(value: real.Real) -> real.Real:
    near = real.nearby(real.ball(value))
    return real.UNKNOWN if near is None else real.rational(near)


def _exact_or_enclosed(
    arithmetic: Exact, residual: Callable[[Array], Array], distance: Array
) -> Array:
    """A rational root if one is at hand. Otherwise a small ball, which no witness can come from."""
    width = Fraction(1, 2 ** (arithmetic.bits * 6 // 10))
    guesses = [real.as_fraction(x) or Fraction(0) for x in distance]
    guesses = [simplest_near(x, width * max(abs(x), Fraction(1))) for x in guesses]
    rational = arithmetic.array(np.array(guesses, object))
    radius = real.rational(width)
    balls = [real.between(x - radius * abs(x + 1), x + radius * abs(x + 1)) for x in rational]
    exact = arithmetic.signs(residual(rational)) == real.AT_ZERO
    return np.where(exact, rational, np.array(balls, object))
