"""The truth of an instance's hypotheses and goals in a scope. Trusted."""

from collections.abc import Iterable
from functools import reduce

import numpy as np

from verify.language.node import Node
from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.scope import Scope
from verify.refute.evaluate.truth import Truth
from verify.refute.lower.instance import Instance


def all_of(scope: Scope, propositions: Iterable[Node]) -> Truth:
    """Every proposition is defined and true; an undefined one counts as false, in any order."""
    result = truth.constant(truth.TRUE)
    for proposition in propositions:
        state, margin = scope[proposition]
        failing = np.where(state & ~np.uint8(truth.TRUE), truth.FALSE, 0).astype(np.uint8)
        result = truth.conjunction(result, Truth(state & truth.TRUE | failing, margin))
    return result


def admissibility(scope: Scope, instance: Instance) -> Truth:
    return all_of(scope, (hypothesis.check for hypothesis in instance.hypotheses))


def leeway(scope: Scope, hypotheses: Iterable[Node], tolerance: float) -> Array:
    """For search only: the hypotheses' margin plus the tolerance, or -1 where one has no value."""
    least = np.ones(1)
    for hypothesis in hypotheses:
        state, margin = scope[hypothesis]
        missing = (state & truth.UNDEFINED != 0) | np.isnan(margin)
        least = np.minimum(least, np.where(missing, -1, margin + tolerance))
    return least


def goal_truths(scope: Scope, instance: Instance) -> list[Truth]:
    truths = []
    for goal, strict in zip(instance.goals, instance.strict, strict=True):
        state, margin = scope[goal]
        doubted = np.where(state & truth.UNDEFINED, truth.UNKNOWN, state).astype(np.uint8)
        truths.append(Truth(state if strict else doubted, margin))
    return truths


def verdict(scope: Scope, instance: Instance) -> Truth:
    """All goals together. One that is certainly false outranks any that is undefined."""
    truths = goal_truths(scope, instance)
    state, margin = reduce(truth.conjunction, truths)
    for certain in (truth.UNDEFINED, truth.FALSE):
        for one in truths:
            state = np.where(one.state == certain, certain, state).astype(np.uint8)
    return Truth(state, margin)
