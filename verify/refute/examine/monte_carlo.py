"""Estimating, in float64, the parts of a point that have no exact value. It only nominates."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from verify.enclosure import real
from verify.language.syntax.node import Node
from verify.refute.approximate import judging
from verify.refute.approximate import numerical as approximate
from verify.refute.approximate.evaluator import new_scope
from verify.refute.approximate.floats import Floats
from verify.refute.approximate.multiprecision import multiprecision
from verify.refute.certify import binomial
from verify.refute.certify.witness import Point
from verify.refute.evaluate import chance, truth
from verify.refute.evaluate.arithmetic import Arithmetic, Array, entrywise
from verify.refute.evaluate.exact import Exact
from verify.refute.evaluate.work import Meter
from verify.refute.explain import certification as certify
from verify.refute.findings import DEFAULT_DIGITS

_DRAWS, _DRAWS_IN_LOOPS = 4096, 128
# The half-width of an estimate's interval, in standard errors. A list of all outcomes needs none.
_SPREAD = 6
# What float64 may have lost of a value, as a share of its size.
_FLOAT_ERROR = 1e-6
_between = entrywise(real.between, 2)


class Weighed(NamedTuple):
    # The goals' state if each estimate is right within its interval.
    state: int
    # How often the events occurred.
    successes: int = 0
    draws: int = 0


def weigh(point: Point, meter: Meter, steps: int) -> Weighed:
    instance, floats = point.instance, Floats()
    generator = np.random.default_rng(point.height())
    intervals: dict[Node, tuple[Array, Array]] = {}
    successes = total = 0
    with floats.active():
        scope = new_scope(floats, point.sizes, meter, steps)
        certify.load(scope, point)
        for node in binomial.closed_chances(point):
            law, entries = node.args[1].data, chance.entries_of(scope, node)
            most = _DRAWS_IN_LOOPS if instance.has_loops else _DRAWS
            outcomes, spread = chance.support(law, entries, most.bit_length() - 1), 0
            if outcomes is None:
                draws = max(min(most, 2**18 // entries), 2)
                outcomes, spread = chance.draw(law, entries, draws, generator), _SPREAD
            values = chance.at_outcomes(scope, node, outcomes)
            if node.op == "probability":
                intervals[node] = _of_event(values.state, spread)
                successes += int(np.sum(values.state == truth.TRUE))
                total += values.state.size
            else:
                intervals[node] = _of_mean(values, spread)
        for node in instance.nodes:
            if node.op in approximate.RULES and set(instance.variables).issuperset(node.free):
                error = _FLOAT_ERROR * abs(scope[node]).max()
                intervals[node] = scope[node] - error, scope[node] + error
    if not all(np.isfinite(ends).all() for ends in intervals.values()):
        return Weighed(truth.UNKNOWN)
    exact = Exact(128)
    with exact.active():
        scope = new_scope(exact, point.sizes, meter, steps)
        certify.load(scope, point)
        for node, ends in intervals.items():
            scope[node] = _between(*(exact.array(np.atleast_1d(end)) for end in ends))
        state = judging.verdict(scope, instance).state.item()
    if state == truth.FALSE and not _floats_are_sound(point, meter, steps):
        return Weighed(truth.UNKNOWN)
    return Weighed(state, successes, total)


def _floats_are_sound(point: Point, meter: Meter, steps: int) -> bool:
    """Whether mpmath agrees with float64 at one outcome, as it does not after a cancellation."""

    def sampled(arithmetic: Arithmetic) -> Iterator[float]:
        with arithmetic.active():
            scope = new_scope(arithmetic, point.sizes, meter, steps)
            certify.load(scope, point)
            for node in binomial.closed_chances(point):
                law, entries = node.args[1].data, chance.entries_of(scope, node)
                outcome = chance.draw(law, entries, 1, np.random.default_rng(0))
                seen = chance.at_outcomes(scope, node, outcome)
                yield (seen.margin if node.op == "probability" else arithmetic.floats(seen)).item()

    rough, fine = (list(sampled(one)) for one in (Floats(), multiprecision(DEFAULT_DIGITS)))
    return bool(np.allclose(rough, fine, rtol=1e-3, atol=0, equal_nan=True))


def _of_event(states: Array, spread: int) -> tuple[float, float]:
    def at_least(share: float) -> float:
        """Wilson's lower bound."""
        weight = spread**2 / states.size
        error = np.sqrt(weight * share * (1 - share) + weight**2 / 4)
        return float((share + weight / 2 - error) / (1 + weight))

    if np.mean(states & truth.UNDEFINED != 0) > 0.5:
        return np.nan, np.nan
    return at_least(np.mean(states == truth.TRUE)), 1 - at_least(np.mean(states == truth.FALSE))


def _of_mean(values: Array, spread: int) -> tuple[float, float]:
    mean = values.mean()
    error = 2 * spread * values.std() / np.sqrt(values.size) + _FLOAT_ERROR * abs(values).max()
    return float(mean - error), float(mean + error)
