"""The truth of an instance's goals in a scope. Trusted."""

from functools import reduce

import numpy as np

from verify.refute.evaluate import truth
from verify.refute.evaluate.scope import Scope
from verify.refute.evaluate.truth import Truth
from verify.refute.lower.instance import Instance


def goal_truths(scope: Scope, instance: Instance) -> list[Truth]:
    truths = []
    for goal, strict in zip(instance.goals, instance.strict, strict=True):
        state, margin = scope[goal]
        if not strict:
            state = np.where(state & truth.UNDEFINED, truth.UNKNOWN, state).astype(np.uint8)
        truths.append(Truth(state, margin))
    return truths


def verdict(scope: Scope, instance: Instance) -> Truth:
    """All goals together. One that is certainly false outranks any that is undefined."""
    truths = goal_truths(scope, instance)
    state, margin = reduce(truth.conjunction, truths)
    for certain in (truth.UNDEFINED, truth.FALSE) if len(truths) > 1 else ():
        for one in truths:
            state = np.where(one.state == certain, certain, state).astype(np.uint8)
    return Truth(state, margin)
