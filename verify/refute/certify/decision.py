"""Deciding a statement at one given point, in exact or Arb arithmetic. Trusted.

Every violation that the engine reports has passed through here, as the witness that it stores.
"""

from collections.abc import Sequence
from dataclasses import replace

from verify.language.claims import UserFamily
from verify.language.errors import StatementError
from verify.language.node import equal
from verify.language.operators import INTEGER_DOMAINS
from verify.language.statement import Statement
from verify.refute.certify import binomial, explaining, judging
from verify.refute.certify import witness as witnesses
from verify.refute.certify.witness import MalformedError, Point
from verify.refute.evaluate import truth
from verify.refute.evaluate.evaluator import new_scope
from verify.refute.evaluate.exact import Exact
from verify.refute.evaluate.scope import Scope
from verify.refute.evaluate.work import Meter
from verify.refute.findings import Certification, Witness

# Precision in bits, and whether irrational constants keep their formulas.
_LADDER = ((128, False), (256, True), (1024, False), (4096, False), (16384, False), (65536, False))
WORK, _STEPS = 30e6, 100_000


def certify(
    statement: Statement, witness: Witness, families: Sequence[UserFamily] = ()
) -> Certification:
    """Check a stored witness, with no search. Work is bounded, and bad data never raises."""
    try:
        return decide(witnesses.read(statement, witness, families), Meter())
    except MalformedError as error:
        return Certification("malformed", reason=str(error))
    except (StatementError, RecursionError) as error:
        return Certification("undecided", reason=f"the statement cannot be evaluated: {error}")


def decide(
    point: Point,
    meter: Meter,
    work: float = WORK,
    statistical: bool = True,
) -> Certification:
    """Raise the precision until the answer is certain, or the ladder or the work runs out."""
    instance = point.instance
    if instance.uncertified:
        return Certification("undecided", reason=f"{instance.uncertified[0]} cannot be certified")
    for variable, value in point.values.items():
        if variable.domain in INTEGER_DOMAINS and value.item().denominator != 1:
            return Certification("inadmissible", reason=f"{variable} is not a whole number")
    result = Certification("undecided", reason="deciding it takes more work than is allowed")
    with meter.allowance(work):
        for bits, symbolic in _LADDER:
            arithmetic = Exact(bits, symbolic)
            with arithmetic.active():
                scope = new_scope(arithmetic, point.sizes, meter, _STEPS)
                result = _decide_in(scope, point, bits, statistical)
            # The test runs once, at the first precision that confirms the hypotheses.
            statistical = statistical and not result.admissible
            if result.status != "undecided" or scope.setting.exhausted or not arithmetic.used_balls:
                break
    return result


def load(scope: Scope, point: Point) -> None:
    """Assign the point's values, and compute those of the variables that it leaves out."""
    scope.update({v: scope.arithmetic.array(value) for v, value in point.values.items()})
    known = {*point.values, *point.sizes}
    waiting = {v: way for v, way in witnesses.definitions(point.instance).items() if v not in known}
    while waiting:
        ready = [v for v, (_, formula) in waiting.items() if known.issuperset(formula.free)]
        if not ready:
            raise MalformedError(f"it gives no value for {next(iter(waiting))}")
        equation, formula = waiting.pop(ready[0])
        scope[ready[0]] = scope[formula]
        known.add(ready[0])
        # The equation holds by construction, wherever its formula has a value.
        scope[equation] = scope[equal(formula * 0, 0)]


def _decide_in(scope: Scope, point: Point, bits: int, statistical: bool) -> Certification:
    instance = point.instance
    load(scope, point)
    doubted = None
    for hypothesis in instance.hypotheses:
        state = scope[hypothesis.check].state.item()
        if not state & truth.TRUE and not hypothesis.sufficient:
            return Certification("inadmissible", reason=f"{hypothesis.source} does not hold there")
        doubted = doubted or (hypothesis.source if state != truth.TRUE else None)
    if doubted is not None:
        return Certification("undecided", reason=f"{doubted} cannot be certified there")
    state, test = judging.verdict(scope, instance).state.item(), None
    if state == truth.TRUE:
        return Certification("holds", reason="every conclusion holds there", admissible=True)
    if state not in (truth.FALSE, truth.UNDEFINED) and statistical:
        test = binomial.reject(scope, point)
    if state not in (truth.FALSE, truth.UNDEFINED) and test is None:
        reason = f"{bits} bits of precision do not decide it"
        return Certification("undecided", reason=reason, admissible=True)
    violation = explaining.explain(test.scope if test else scope, point)
    if test is not None:
        violation = replace(violation, outcome="rejected", detail=test.summary)
    exact = isinstance(scope.arithmetic, Exact) and not scope.arithmetic.used_balls
    return Certification("violated", replace(violation, bits=0 if exact else bits), admissible=True)
