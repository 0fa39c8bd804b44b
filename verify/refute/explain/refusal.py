"""The values that show why a point is no witness."""

from collections.abc import Iterator

from verify.language.operators import RELATIONS
from verify.language.syntax.node import Node, conjuncts
from verify.refute.approximate.evaluator import new_scope
from verify.refute.certify.decision import load
from verify.refute.certify.witness import Point
from verify.refute.evaluate import truth
from verify.refute.evaluate.exact import Exact
from verify.refute.evaluate.scope import Scope
from verify.refute.evaluate.work import Meter
from verify.refute.explain.violation import value_text

_BITS, _DIGITS, _WORK, _STEPS, _MOST_SHOWN = 256, 8, 1e6, 2000, 3


def sides_at(point: Point, meter: Meter) -> str:
    """The sides of the first hypothesis that fails or, if none does, of the conclusions."""
    arithmetic = Exact(_BITS)
    with meter.allowance(_WORK), arithmetic.active():
        scope = new_scope(arithmetic, point.sizes, meter, _STEPS)
        load(scope, point)
        return "; ".join(list(_remarks(scope, point))[:_MOST_SHOWN])
    return ""


def _remarks(scope: Scope, point: Point) -> Iterator[str]:
    instance = point.instance
    for hypothesis in instance.hypotheses:
        if not _may_hold(scope, hypothesis.check):
            failing = (part for part in conjuncts(hypothesis.check) if not _may_hold(scope, part))
            for part in (part for part in failing if part.op in RELATIONS):
                # A property is checked by a condition on the parameters of the witness's family.
                is_own = hypothesis.source.op in RELATIONS
                name = "its sides" if is_own else f"it is checked by {part!s:.200}, whose sides"
                yield f"{name} are {_sides(scope, part)}"
            return
    for place, goal in enumerate(instance.goals, start=1):
        if goal.op in RELATIONS:
            name = f"conclusion {place}" if instance.goals[1:] else "the conclusion"
            yield f"the sides of {name} are {_sides(scope, goal)}"


def _may_hold(scope: Scope, proposition: Node) -> bool:
    return bool(scope[proposition].state.item() & truth.TRUE)


def _sides(scope: Scope, relation: Node) -> str:
    return " and ".join(value_text(scope[side], _DIGITS) for side in relation.args)
