"""The laws, and the rules for probabilities and means, by enumeration. Trusted."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from verify.language.syntax.node import Node
from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.scope import Rule, Scope, unknown

_MOST_BITS_ENUMERATED = 10


class Law(NamedTuple):
    """At scale 1."""

    draw: Callable[[np.random.Generator, tuple[int, int]], Array]
    # Its equally likely values; None if it has a density.
    values: tuple[float, ...] | None


LAWS = {
    "zero": Law(lambda source, size: 0 * source.uniform(-1, 1, size), (0,)),
    "rademacher": Law(lambda source, size: np.copysign(1, source.uniform(-1, 1, size)), (1, -1)),
    "uniform": Law(lambda source, size: source.uniform(-1, 1, size), None),
    "gaussian": Law(lambda source, size: source.standard_normal(size), None),
}


def support(law: str, entries: int, most_bits: int = _MOST_BITS_ENUMERATED) -> Array | None:
    """The equally likely outcomes at scale 1, one a column, if they are few enough to list."""
    values = LAWS[law].values
    if values is None or entries * math.log2(count := len(values)) > most_bits:
        return None
    digits = np.arange(count**entries) // count ** np.arange(entries)[:, None] % count
    return np.array(values, float)[digits]


def draw(law: str, entries: int, draws: int, generator: np.random.Generator) -> Array:
    """Independent outcomes at scale 1, one a column."""
    return LAWS[law].draw(generator, (entries, draws))


def entries_of(scope: Scope, node: Node) -> int:
    """The number of entries of the noise that a probability or a mean binds."""
    entries = math.prod(scope.shape(node.args[0]))
    scope.setting.reserve(entries)
    return entries


def at_outcomes(scope: Scope, node: Node, outcomes: Array, fine: Array = 0) -> Any:
    """The event's truth, or the value, at each outcome for each point: these are the last axes.

    `fine` is added to the outcomes in the scope's own arithmetic.
    """
    noise, law, body = node.args
    given = {v: scope[v] for v in node.free if v not in scope.setting.sizes}
    scale = scope[law.args[0]]
    points, count = max(x.shape[-1] for x in [scale, *given.values()]), outcomes.shape[1]
    scope.setting.reserve(count * (points * len(outcomes) + sum(x.size for x in given.values())))
    values = {v: x if x.shape[-1] == 1 else np.tile(x, count) for v, x in given.items()}
    unscaled = scope.arithmetic.array(outcomes) + fine
    drawn = (unscaled[:, :, None] * scale).repeat(points // scale.size, -1)
    values[noise] = drawn.reshape(*scope.shape(noise), -1)
    setting = scope.setting.afresh()
    result = Scope(setting, values)[body]

    def unfolded(array: Array) -> Array:
        return np.broadcast_to(array, count * points).reshape(count, points)

    scope.setting.stops.extend(unfolded(stop).max(axis=0) for stop in setting.stops)
    scope.setting.exhausted.extend(unfolded(out).max(axis=0) for out in setting.exhausted)
    scope.setting.room.extend(unfolded(room).min(axis=0) for room in setting.room)
    return truth.Truth(*map(unfolded, result)) if node.op == "probability" else unfolded(result)


def mean_over(scope: Scope, node: Node, outcomes: Array) -> Array:
    arithmetic, law = scope.arithmetic, node.args[1]
    values = at_outcomes(scope, node, outcomes)
    if node.op == "probability":
        states = values.state
        values = arithmetic.array((states == truth.TRUE).astype(float))
        values = np.where(states == truth.UNDEFINED, arithmetic.undefined, values)
        values = np.where(states & (states - 1) != 0, arithmetic.unknown, values)
        values = values + arithmetic.constant(0) * scope[law.args[0]]
    return arithmetic.divide(np.add.reduce(values), arithmetic.constant(len(values)))


def _mean(scope: Scope, node: Node) -> Array:
    outcomes = support(node.args[1].data, entries_of(scope, node))
    return unknown(scope, node) if outcomes is None else mean_over(scope, node, outcomes)


RULES: dict[str, Rule] = {"probability": _mean, "expectation": _mean}
