"""The certifier's decisions as the records that a search keeps and a replay compares."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from verify.language.errors import StatementError
from verify.language.statement import Statement
from verify.language.user_family import UserFamily
from verify.refute.certify import decision
from verify.refute.certify import witness as witnesses
from verify.refute.certify.decision import WORK, load
from verify.refute.certify.witness import MalformedError, Point
from verify.refute.evaluate.scope import Scope
from verify.refute.evaluate.work import Meter
from verify.refute.explain.violation import explain
from verify.refute.findings import Certification, Witness

__all__ = ["WORK", "certify", "decide", "load"]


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
    point: Point, meter: Meter, work: float = WORK, statistical: bool = True
) -> Certification:
    status, reason, admissible, scope = decision.decide(point, meter, work, statistical)
    if status == "holds" or status == "inadmissible" or status == "undecided":
        return Certification(status, reason=reason, admissible=admissible)
    violation = explain(status, cast(Scope, scope), point)
    violation = replace(violation, detail=reason) if reason else violation
    return Certification("violated", violation, admissible=True)
