"""How a search reads hypotheses and goals, at a batch of points."""

from collections.abc import Iterable

import numpy as np

from verify.language.syntax.node import Node
from verify.refute.certify.goals import verdict
from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.scope import Scope
from verify.refute.evaluate.truth import Truth
from verify.refute.lower.instance import Instance

__all__ = ["admissibility", "all_of", "leeway", "verdict"]

_STATES = np.arange(truth.UNKNOWN + 1, dtype=np.uint8)
_UNDEFINED_AS_FALSE = (_STATES & truth.TRUE | truth.FALSE * (_STATES > truth.TRUE)).astype(np.uint8)


def all_of(scope: Scope, propositions: Iterable[Node]) -> Truth:
    """Every proposition is defined and true; an undefined one counts as false, in any order."""
    result = truth.constant(truth.TRUE)
    for proposition in propositions:
        state, margin = scope[proposition]
        result = truth.conjunction(result, Truth(_UNDEFINED_AS_FALSE.take(state), margin))
    return result


def admissibility(scope: Scope, instance: Instance) -> Truth:
    return all_of(scope, (hypothesis.check for hypothesis in instance.hypotheses))


def leeway(scope: Scope, hypotheses: Iterable[Node], tolerance: float) -> Array:
    """The hypotheses' margin plus the tolerance, or -1 where one has no value."""
    least = np.ones(1)
    for hypothesis in hypotheses:
        state, margin = scope[hypothesis]
        least = np.minimum(least, np.where(state < truth.UNDEFINED, margin + tolerance, np.nan))
    return np.where(np.isnan(least), -1, least)
