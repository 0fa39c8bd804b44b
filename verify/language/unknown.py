"""A claim's unknown constant: which claims may have one, and the claim at a value of it."""

from dataclasses import replace

from verify.language.analysis.monotony import Trend, trend_of_claim
from verify.language.claims import Claim
from verify.language.errors import StatementError
from verify.language.statement import Statement
from verify.language.syntax.node import Node
from verify.language.syntax.substitution import substitute


def trend(statement: Statement, unknown: Node) -> Trend:
    """Which way the unknown makes the claim easier. It raises unless one value can be best."""
    if unknown.domain not in {"real", "positive"} or unknown.shape:
        raise StatementError(f"find= takes one number from reals or positives, not {unknown}.")
    if unknown not in statement.variables:
        raise StatementError(f"find={unknown} names a number that the claim does not mention.")
    return trend_of_claim(statement.hypotheses, statement.conclusions, unknown)


def statement_at(statement: Statement, unknown: Node, value: Node) -> Statement:
    parts = statement.hypotheses, statement.conclusions
    return Statement(*(tuple(substitute(p, {unknown: value}) for p in group) for group in parts))


def claim_at(claim: Claim, value: Node) -> Claim:
    if (unknown := claim.unknown) is None:
        return claim
    hints = tuple(substitute(hint, {unknown: value}) for hint in claim.hints)
    statement = statement_at(claim.statement, unknown, value)
    return replace(claim, statement=statement, hints=hints, unknown=None)
