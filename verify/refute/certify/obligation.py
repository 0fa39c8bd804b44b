"""What is left to prove of a witness when some parts range over infinitely many values. Trusted.

Evaluation takes those parts as granted, and the obligation states them with the witness put in.
It has no hypotheses, so a proof of it cannot be vacuous.
"""

from verify.language.operators.leaves import TRUE
from verify.language.statement import Statement
from verify.language.syntax.node import Node, make
from verify.refute.certify import witness as witnesses
from verify.refute.certify.decision import STEPS, load
from verify.refute.certify.entries import UnwritableError
from verify.refute.certify.witness import Point
from verify.refute.certify.writing_out import Writer
from verify.refute.evaluate import truth
from verify.refute.evaluate.exact import Exact
from verify.refute.evaluate.ranges import has_endless_part
from verify.refute.evaluate.rules import RULES
from verify.refute.evaluate.scope import Scope, Setting
from verify.refute.evaluate.work import Meter
from verify.refute.lower.instance import Instance

_BITS, _WORK = 256, 4e6


def granted(instance: Instance, failing: int | None) -> dict[Node, int]:
    """The truth states to take on trust. `failing` is the place of a goal that is to be false."""
    ignored = (goal for goal in instance.goals if failing is not None or has_endless_part(goal))
    states = dict.fromkeys(ignored, truth.UNKNOWN)
    if failing is not None:
        states[instance.goals[failing]] = truth.FALSE
    checks = (hypothesis.check for hypothesis in instance.hypotheses)
    return states | {check: truth.TRUE for check in checks if has_endless_part(check)}


def obligation(point: Point, states: dict[Node, int], meter: Meter) -> Statement:
    """That each of these parts is defined at the point, and has the state that it is granted."""
    parts = [
        part if state == truth.TRUE else make("not", part)
        for part, state in states.items()
        if state != truth.UNKNOWN
    ]
    derived = witnesses.definitions(point.instance)
    formulas = {v: formula for v, (_, formula) in derived.items() if v not in point.values}
    arithmetic = Exact(_BITS)
    with meter.allowance(_WORK), arithmetic.active():
        scope = Scope(Setting(RULES, arithmetic, point.sizes, meter, STEPS), {})
        load(scope, point)
        return Statement((), tuple(map(Writer(scope, formulas), parts)) or (TRUE,))
    raise UnwritableError("all of it within the work that is allowed")
