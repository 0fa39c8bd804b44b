"""Deciding a statement at one given point, in exact or Arb arithmetic. Trusted."""

from verify.language.statement import Statement
from verify.numeric.findings import Certification, Witness


def certify(statement: Statement, witness: Witness) -> Certification:
    """Check a stored witness, with no search. Work is bounded, and bad data never raises."""
    return Certification("undecided", reason="the numeric engine is not built yet")
