"""The certifier's decisions as the records that a search keeps and a replay compares."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from verify.language.errors import StatementError
from verify.language.operators.leaves import TRUE
from verify.language.statement import Statement
from verify.language.syntax.node import Node
from verify.language.user_family import UserFamily
from verify.refute.certify import decision
from verify.refute.certify import witness as witnesses
from verify.refute.certify.decision import WORK, load
from verify.refute.certify.entries import UnwritableError
from verify.refute.certify.obligation import granted, obligation
from verify.refute.certify.witness import MalformedError, Point
from verify.refute.evaluate.scope import Scope
from verify.refute.evaluate.work import Meter
from verify.refute.explain.violation import explain
from verify.refute.findings import Certification, ClosedForm, Obligation, Witness

__all__ = ["WORK", "certify", "certify_by_proof", "decide", "decide_granting", "load"]

_REPEATS = "Its terms repeat exactly from some index on, so finitely many of them decide it."


def certify(
    statement: Statement,
    witness: Witness,
    families: Sequence[UserFamily] = (),
    closed_forms: Mapping[str, ClosedForm] | None = None,
    meter: Meter | None = None,
    work: float = WORK,
) -> Certification:
    """Check a stored witness, with no search. Work is bounded, and bad data never raises."""
    try:
        trees = {name: form.tree() for name, form in (closed_forms or {}).items()}
        point = witnesses.read(witnesses.narrowed(statement, trees), witness, families)
        result = decide(point, meter or Meter(), work)
        forms = {name: ClosedForm.of(tree) for name, tree in trees.items()}
        violation = result.violation and replace(result.violation, closed_forms=forms)
        return replace(result, violation=violation)
    except MalformedError as error:
        return Certification("malformed", reason=str(error))
    except (StatementError, RecursionError) as error:
        return Certification("undecided", reason=f"the statement cannot be evaluated: {error}")


def certify_by_proof(
    statement: Statement,
    witness: Witness,
    families: Sequence[UserFamily],
    failing: int | None,
    prove: Callable[[Statement], Any],
) -> Certification:
    """Likewise, with `prove` for what evaluation cannot decide, and with nothing taken on trust.

    It gives a certificate that the kernel has accepted, or None. `failing` is the place of the
    conclusion, if the proof must show that to be false.
    """
    unpromising = [replace(family, ensures=()) for family in families]
    try:
        point, meter = witnesses.read(statement, witness, unpromising), Meter()
        if failing is not None and failing not in range(len(point.instance.goals)):
            return Certification("malformed", reason=f"there is no conclusion {failing}")
        result = decide_granting(point, meter, WORK, failing)
        if result.violation is None:
            return result
        stated = obligation(point, granted(point.instance, failing), meter)
    except MalformedError as error:
        return Certification("malformed", reason=str(error))
    except UnwritableError as error:
        return Certification("undecided", reason=f"the kernel cannot be asked about {error}")
    except (StatementError, RecursionError) as error:
        return Certification("undecided", reason=f"the statement cannot be evaluated: {error}")
    if (certificate := prove(stated)) is None:
        return Certification("undecided", reason=f"no proof was found that {stated!s:.300}")
    is_plain = all(part is TRUE for part in stated.conclusions)
    proved = Obligation("" if is_plain else str(stated), certificate, failing is not None)
    detail = _REPEATS if is_plain and failing is not None else result.violation.detail
    return replace(result, violation=replace(result.violation, obligation=proved, detail=detail))


def decide_granting(point: Point, meter: Meter, work: float, failing: int | None) -> Certification:
    """What would follow if the point's obligation were proved. The one given has no certificate."""
    result = decide(point, meter, work, False, granted(point.instance, failing))
    pending = Obligation(covers_conclusion=failing is not None)
    violation = result.violation and replace(result.violation, obligation=pending)
    return replace(result, violation=violation, admissible=False)


def decide(
    point: Point,
    meter: Meter,
    work: float = WORK,
    statistical: bool = True,
    states: Mapping[Node, int] | None = None,
) -> Certification:
    status, reason, admissible, scope = decision.decide(point, meter, work, statistical, states)
    if status == "holds" or status == "inadmissible" or status == "undecided":
        return Certification(status, reason=reason, admissible=admissible)
    violation = explain(status, cast(Scope, scope), point, states or ())
    violation = replace(violation, detail=reason) if reason else violation
    return Certification("violated", violation, admissible=True)
