"""Saying, in the author's terms, how a certified point breaks a conclusion."""

import math
from collections.abc import Container
from typing import Any, Literal

import numpy as np

from verify.enclosure import real
from verify.enclosure.digits import text as digits_of
from verify.language.analysis.conditions import conditions
from verify.language.operators import RELATIONS
from verify.language.operators.leaves import TRUE
from verify.language.operators.logic import stopping_time
from verify.language.syntax.node import Node, walk
from verify.refute.approximate.evaluator import new_scope
from verify.refute.certify import goals
from verify.refute.certify import witness as witnesses
from verify.refute.certify.witness import Point
from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.exact import Exact
from verify.refute.evaluate.ranges import range_of
from verify.refute.evaluate.scope import Scope
from verify.refute.explain.outcomes import failing_outcome
from verify.refute.findings import Violation
from verify.refute.lower.instance import Instance
from verify.refute.lower.matrices import as_comparisons, is_about_a_matrix

_DIGITS, _GAP_DIGITS, _MOST_DIGITS, _MOST_SHOWN = 12, 6, 100, 8
# Showing the sides is a courtesy, and must not cost much more than the certification did.
_WORK, _STEPS = 1e6, 2000


def explain(
    outcome: Literal["refuted", "rejected", "undefined"],
    scope: Scope,
    point: Point,
    granted: Container[Node] = (),
) -> Violation:
    """The scope is the one in which the certifier reached this outcome."""
    arithmetic = scope.arithmetic
    with arithmetic.active():
        place, part, at, shown = _describe(scope, point, granted)
    rational = isinstance(arithmetic, Exact) and not arithmetic.used_balls
    trusted = tuple(family.name for family in point.instance.trusted)
    shown |= {"bits": 0 if rational else arithmetic.bits, "trusted": trusted}
    return Violation(outcome, witnesses.write(point), place, str(part), at, **shown)


def _describe(
    scope: Scope, point: Point, granted: Container[Node]
) -> tuple[int, Node, dict[str, Any], dict[str, Any]]:
    instance = point.instance
    state = goals.verdict(scope, instance).state.item()
    place = [one.state.item() for one in goals.goal_truths(scope, instance)].index(state)
    part = instance.conclusions[place]
    shown: dict[str, Any] = {}
    is_granted = instance.goals[place] in granted
    omitted = [v for v in instance.variables if v not in point.values and v not in point.sizes]
    at = {
        v.name: value_text(scope[v], _DIGITS) for v in (*instance.drawn, *omitted) if v in part.free
    }
    if is_granted:
        return place, part, at, shown
    with scope.setting.meter.allowance(_WORK):
        scope, part = _narrow(scope, instance, part, state, at)
        while part.op == "surely" and (found := failing_outcome(scope, instance, part, state)):
            scope, odds = found
            scope, part = _narrow(scope, instance, part.args[2], state, at)
            where = ", and the sides are those at one such outcome" * (part.op in RELATIONS)
            if odds is not None:
                shown["detail"] = (
                    f"It fails with probability {value_text(odds, _GAP_DIGITS)}{where}."
                )
        if state == truth.UNDEFINED:
            shown["detail"] = _why_undefined(scope, instance, part)
        elif part.op == "exists" and (nearest := _nearest_miss(scope, instance, part)):
            at[part.args[0].name], body = str(nearest[0]), part.args[2]
            shown["detail"] = "No allowed value meets it; the one shown comes closest."
            shown |= _sides(nearest[1], instance, body) if body.op in RELATIONS else {}
        elif part.op in RELATIONS:
            shown |= _sides(scope, instance, part)
    return place, part, at, shown


def _state(scope: Scope, instance: Instance, proposition: Node) -> int:
    return int(scope[instance.lowerer.lower(proposition)].state.item())


def _narrow(
    scope: Scope, instance: Instance, part: Node, state: int, at: dict[str, Any]
) -> tuple[Scope, Node]:
    """The innermost part that fails in the same way, with its indices bound."""
    if part.op in {"named", "and", "implies"}:
        for arg in part.args[-1:] if state == truth.FALSE and part.op == "implies" else part.args:
            if _state(scope, instance, arg) == state:
                return _narrow(scope, instance, arg, state, at)
    if is_about_a_matrix(part) and state == truth.FALSE:
        return _narrow(scope, instance, as_comparisons(part), state, at)
    if part.op == "forall" and part.args[0].domain == "index":
        index, guard, body = part.args
        for position in range(_STEPS):
            step = scope.at_index(index, position)
            allowed = _state(step, instance, guard)
            if allowed == truth.TRUE and _state(step, instance, body) == state:
                at[index.name] = str(position)
                return _narrow(step, instance, body, state, at)
            if allowed == truth.UNDEFINED:
                break
    return scope, part


def _nearest_miss(scope: Scope, instance: Instance, part: Node) -> tuple[int, Scope] | None:
    index, guard, body = part.args
    closing = range_of(index, instance.lowerer.lower(guard), TRUE).closing
    scope, misses = _with_margins(scope, instance.lowerer.lower(part)), []
    for position in range(_STEPS) if index.domain == "index" else ():
        step = scope.at_index(index, position)
        if any(step[end].state == truth.FALSE for end in closing):
            break
        if _state(step, instance, guard) == truth.TRUE:
            misses.append((step[instance.lowerer.lower(body)].margin.item(), -position))
    best = -max(misses)[1] if misses else None
    return None if best is None else (best, scope.at_index(index, best))


def _with_margins(scope: Scope, tree: Node) -> Scope:
    """The certifier measures no margins. Its variables, runs and probabilities are taken over."""
    setting, free = scope.setting, set(tree.free)
    measuring = new_scope(scope.arithmetic, setting.sizes, setting.meter, setting.steps)
    for node in walk(tree):
        if node.op in {"variable", "recurrence", "probability"} and free.issuperset(node.free):
            measuring[node] = scope[node]
    return measuring


def _why_undefined(scope: Scope, instance: Instance, part: Node) -> str:
    for needed, _ in conditions(part):
        if _state(scope, instance, needed) == truth.FALSE:
            return f"It is defined only if {needed}, which is false here."
    return "A part of it has no value here."


def _sides(scope: Scope, instance: Instance, relation: Node) -> dict[str, Any]:
    scope.setting.steps = _STEPS
    left, right = (scope[instance.lowerer.lower(side)] for side in relation.args)
    arithmetic = scope.arithmetic
    gap = left - right if relation.op in {"lt", "le"} else right - left
    gap = arithmetic.function("abs", gap) if relation.op in {"eq", "ne"} else gap
    widest = arithmetic.largest(gap.reshape(-1, 1))
    # Enough digits to see that the sides differ.
    closeness = abs(arithmetic.ratio(widest, arithmetic.largest(left.reshape(-1, 1))).item())
    needed = 3 - math.floor(math.log10(closeness)) if 0 < closeness < 1 else 0
    digits = min(max(_DIGITS, needed), _MOST_DIGITS)
    texts = [
        "not reached"
        if stopping_time(side) and value.item(0) is real.UNKNOWN
        else value_text(value, digits)
        for side, value in zip(relation.args, (left, right), strict=True)
    ]
    known = not real.signs(widest.item()) & real.NO_VALUE
    bound = digits_of(widest.item(), _GAP_DIGITS, -1) if known else ""
    return {"left": texts[0], "right": texts[1], "gap": bound}


def value_text(value: Array, digits: int) -> str:
    if value.ndim == 1:
        return digits_of(value.item(), digits)
    rows = [value_text(np.asarray(row), digits) for row in value[:_MOST_SHOWN]]
    return f"[{', '.join(rows + ['…'] * (len(value) > _MOST_SHOWN))}]"
