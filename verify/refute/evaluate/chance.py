"""The rules for probabilities and means: by enumeration, or else from draws. Trusted.

An estimate from draws is never given in a rigorous arithmetic.
"""

import math
from typing import Any

import numpy as np

from verify.language.node import Node
from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.scope import Rule, Scope

_MOST_SIGNS_ENUMERATED = 10


def support(law: str, entries: int, most_signs: int = _MOST_SIGNS_ENUMERATED) -> Array | None:
    """The equally likely outcomes at scale 1, one a column, if they are few enough to list."""
    if law == "zero":
        return np.zeros((entries, 1))
    if law != "rademacher" or entries > most_signs:
        return None
    return 1.0 - 2 * (np.arange(2**entries) >> np.arange(entries)[:, None] & 1)


def draw(law: str, entries: int, draws: int, generator: np.random.Generator) -> Array:
    """Independent outcomes at scale 1, one a column."""
    if law == "gaussian":
        return generator.standard_normal((entries, draws))
    spread = generator.uniform(-1, 1, (entries, draws))
    return spread if law == "uniform" else np.where(spread < 0, -1.0, 1.0) * (law != "zero")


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


def _mean(scope: Scope, node: Node) -> Array:
    arithmetic, setting, law = scope.arithmetic, scope.setting, node.args[1]
    entries, sampling = entries_of(scope, node), setting.draws and not arithmetic.rigorous
    most_signs = setting.draws.bit_length() - 1 if sampling else _MOST_SIGNS_ENUMERATED
    outcomes = support(law.data, entries, most_signs)
    if outcomes is None and not sampling:
        return scope.filled(node, arithmetic.unknown)
    if outcomes is None:
        outcomes = draw(law.data, entries, setting.draws, np.random.default_rng(setting.seed))
    values = at_outcomes(scope, node, outcomes)
    if node.op == "probability":
        states = values.state
        values = arithmetic.array((states == truth.TRUE).astype(float))
        values = np.where(states == truth.UNDEFINED, arithmetic.undefined, values)
        values = np.where(states & (states - 1) != 0, arithmetic.unknown, values)
        values = values + arithmetic.constant(0) * scope[law.args[0]]
    return arithmetic.divide(np.add.reduce(values), arithmetic.constant(len(values)))


RULES: dict[str, Rule] = {"probability": _mean, "expectation": _mean}
