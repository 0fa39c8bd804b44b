"""How much tighter a bound the same trials would have passed. Nothing here decides a verdict.

Each trial that passes is judged again, with the conclusion's bound tightened by the greatest
factor that all earlier trials passed. If it fails that, the factor falls to one that it passes.
"""

from bisect import bisect_left
from fractions import Fraction
from functools import lru_cache, partial

import numpy as np

from verify.language.operators.extrema import extremum
from verify.language.operators.leaves import ZERO
from verify.language.operators.logic import stopping_time
from verify.language.statement import Statement
from verify.language.syntax.node import Node, make, number
from verify.refute.approximate import judging
from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.scope import Scope
from verify.refute.evaluate.work import Meter
from verify.refute.examine import in_floats
from verify.refute.findings import Headroom
from verify.refute.lower.instance import Instance
from verify.refute.lower.lowerer import Lowerer
from verify.refute.sample.cells import Cell

_RUNGS = "1 1.001 1.01 1.05 1.1 1.2 1.5 2 3 5 7 10 15 20 30 50 100 300 1000 10000 1000000"
FACTORS = tuple(map(Fraction, _RUNGS.split()))
_DRAWS, _BATCH_EFFORT, _TIE = 64, 500_000, 1e-4
# It may add this much work to the search's, and this share of that.
_LEAST_WORK, _SHARE_OF_WORK = 5e5, 0.5
_ORDERS = {"le": "min", "lt": "min", "ge": "max", "gt": "max"}


def tightened(goal: Node, factor: Fraction) -> Node:
    """With each bound moved inwards by this factor. An equation, or a sign, stays as it is."""
    if goal.op == "and":
        return goal.with_args(tightened(part, factor) for part in goal.args)
    if goal.op in {"implies", "forall", "exists", "surely"}:
        return goal.with_args([*goal.args[:-1], tightened(goal.args[-1], factor)])
    if goal.op == "named":
        return goal if (inside := tightened(goal.args[0], factor)) is goal.args[0] else inside
    if goal.op not in _ORDERS or any(side.shape for side in goal.args):
        return goal
    value, bound = goal.args
    if value.op == "probability" and _ORDERS[goal.op] == "max":
        # What holds with high probability has its bound inside the event.
        event = tightened(value.args[-1], factor)
        return goal.with_args([value.with_args([*value.args[:-1], event]), bound])
    if bound is ZERO and value.op == "sub":
        value, bound = value.args
    if ZERO in (value, bound) or stopping_time(bound) or extremum(bound):
        return goal
    scale = number(factor)
    return goal.with_args([value, make(_ORDERS[goal.op], bound / scale, bound * scale)])


@lru_cache(maxsize=1 << 9)
def _goal(instance: Instance, place: int, rung: int) -> Node:
    stronger = tightened(instance.conclusions[place], FACTORS[rung])
    return Lowerer(instance.members, instance.space).lower(stronger)


class Gauge:
    def __init__(self, statement: Statement, meter: Meter) -> None:
        goals = enumerate(statement.conclusions)
        places = [place for place, goal in goals if tightened(goal, FACTORS[-1]) is not goal]
        # For each conclusion that has a bound: the highest rung passed, and by how many trials.
        self._rungs = dict.fromkeys(places, len(FACTORS) - 1)
        self._counts = dict.fromkeys(places, 0)
        self._meter, self._spent, self._estimated = meter, 0.0, False

    def measure(self, cell: Cell, scope: Scope, genes: Array, passed: Array) -> None:
        """`scope` is where these trials were judged. The search is not charged for the work."""
        meter, before = self._meter, self._meter.spent
        budget = _LEAST_WORK + _SHARE_OF_WORK * before - self._spent
        if budget <= 0 or not passed.any() or not self._rungs:
            return
        self._estimated |= bool(cell.instance.chances) or cell.instance.is_approximate
        with meter.exemption(), meter.allowance(budget):
            if not cell.instance.chances:
                # Where only Arb could tell, this arithmetic says nothing, unless it saw a tie.
                with scope.arithmetic.active():
                    state, margin = judging.verdict(scope, cell.instance)
                is_seen = (state == truth.TRUE) | ((state == truth.FALSE) & (margin > -_TIE))
                self._lower(cell.instance, scope, passed & is_seen)
            else:
                self._lower_by_draws(cell, genes[:, passed], scope.setting.steps)
        self._spent += meter.spent - before
        meter.spent = before

    def _lower_by_draws(self, cell: Cell, genes: Array, steps: int) -> None:
        """A trial's own few draws are too rough for a mean."""
        size = max(1, _BATCH_EFFORT // (max(cell.effort, 1) * _DRAWS))
        for some in np.split(genes, range(size, genes.shape[1], size), axis=1):
            seen = in_floats.screen(cell, some, self._meter, steps=steps, draws=_DRAWS)
            self._lower(cell.instance, seen.scope, np.isin(seen.state, (truth.TRUE, truth.FALSE)))

    def _lower(self, instance: Instance, scope: Scope, counted: Array) -> None:
        def fails(place: int, rung: int) -> bool:
            with scope.arithmetic.active():
                state = scope[_goal(instance, place, rung)].state
            return bool(((state != truth.TRUE) & counted).any())

        for place, rung in self._rungs.items():
            goal = instance.conclusions[place]
            if tightened(goal, FACTORS[-1]) is goal:
                continue
            if rung and fails(place, rung):
                self._rungs[place] = bisect_left(range(1, rung), True, key=partial(fails, place))
            self._counts[place] += int(counted.sum())

    def report(self) -> tuple[Headroom, ...]:
        return tuple(
            Headroom(
                place,
                float(FACTORS[rung]),
                float(FACTORS[rung + 1]) if FACTORS[rung + 1 :] else None,
                self._counts[place],
                self._estimated,
            )
            for place, rung in self._rungs.items()
            if self._counts[place]
        )
