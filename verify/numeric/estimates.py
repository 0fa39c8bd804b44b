"""Estimating a point's probabilities and means from float64 draws. It only nominates."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from verify.enclosure import real
from verify.language.node import Node
from verify.numeric import binomial, certify, judging
from verify.numeric.evaluation import chance, truth
from verify.numeric.evaluation.arithmetic import Array, Floats
from verify.numeric.evaluation.evaluator import new_scope
from verify.numeric.evaluation.exact import Exact
from verify.numeric.evaluation.work import Meter
from verify.numeric.witness import Point

_DRAWS, _DRAWS_IN_LOOPS = 4096, 128
# The half-width of an estimate's interval, in standard errors.
_SPREAD = 6


class Weighed(NamedTuple):
    # The goals' state if each estimate is right within its interval.
    state: int
    # How often the events occurred.
    successes: int = 0
    draws: int = 0


def weigh(point: Point, meter: Meter, steps: int) -> Weighed:
    instance, floats = point.instance, Floats()
    generator = np.random.default_rng(point.height())
    intervals: dict[Node, tuple[float, float]] = {}
    successes = total = 0
    with floats.active():
        scope = new_scope(floats, point.sizes, meter, steps)
        certify.load(scope, point)
        for node in binomial.closed_chances(point):
            law, entries = node.args[1].data, chance.entries_of(scope, node)
            most = _DRAWS_IN_LOOPS if instance.has_loops else _DRAWS
            draws = 1 if law == "zero" else max(min(most, 2**18 // entries), 2)
            values = chance.at_outcomes(scope, node, chance.draw(law, entries, draws, generator))
            intervals[node] = _of_event(values) if node.op == "probability" else _of_mean(values)
            if node.op == "probability":
                successes, total = successes + int(np.sum(values == truth.TRUE)), total + draws
    if not np.isfinite(list(intervals.values())).all():
        return Weighed(truth.UNKNOWN)
    exact = Exact(128)
    with exact.active():
        scope = new_scope(exact, point.sizes, meter, steps)
        certify.load(scope, point)
        ends = {
            n: (real.rational(Fraction(a)), real.rational(Fraction(b)))
            for n, (a, b) in intervals.items()
        }
        state = judging.verdict(binomial.assuming(scope, ends), instance).state.item()
    return Weighed(state, successes, total)


def _of_event(states: Array) -> tuple[float, float]:
    def at_least(share: float) -> float:
        """Wilson's lower bound."""
        weight = _SPREAD**2 / states.size
        error = np.sqrt(weight * share * (1 - share) + weight**2 / 4)
        return float((share + weight / 2 - error) / (1 + weight))

    if np.mean(states & truth.UNDEFINED != 0) > 0.5:
        return np.nan, np.nan
    return at_least(np.mean(states == truth.TRUE)), 1 - at_least(np.mean(states == truth.FALSE))


def _of_mean(values: Array) -> tuple[float, float]:
    mean = values.mean()
    error = 2 * _SPREAD * values.std() / np.sqrt(values.size) + 1e-6 * abs(values).max()
    return float(mean - error), float(mean + error)
