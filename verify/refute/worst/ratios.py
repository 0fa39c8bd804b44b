"""The greatest ratio of a failing comparison's sides, by Dinkelbach's iteration."""

import math
from fractions import Fraction

from verify.enclosure import real
from verify.refute.evaluate.work import Meter
from verify.refute.worst.programme import Programme
from verify.refute.worst.reading import Failure

_ROUNDS, _GAP = 6, 1e-4


def worst_ratio(failure: Failure, meter: Meter) -> float:
    """Of what is bounded to its bound. Not a number if the bound is not positive there.

    On a long run it may be too high, since samples that are far apart are not compared.
    """
    ratio = 0.0
    for _ in range(_ROUNDS):
        # Just short of the best ratio so far, the goals can still be met.
        spared = real.rational(Fraction(1 - ratio * (1 - 10 * _GAP)))
        goals = [goal._replace(form=goal.form + goal.lesser * spared) for goal in failure.goals]
        programme = Programme(failure._replace(goals=goals))
        found = programme.solve(meter, 100 * _GAP, most_rows=0, sharp=True)
        sides = [
            [programme.value(form, found) for form in (g.form, g.lesser)] for g in failure.goals
        ]
        if not (found.is_positive and sides) or min(bound for _, bound in sides) <= 0:
            return ratio or math.nan
        before, ratio = ratio, max(ratio, 1 + min(excess / bound for excess, bound in sides))
        if ratio < before * (1 + _GAP):
            break
    return ratio
