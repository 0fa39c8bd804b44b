"""The form of a library entry."""

from typing import NamedTuple

from verify.language.authoring.assertions import Propositions, claim
from verify.language.statement import Statement


class Fact(NamedTuple):
    statement: Statement
    source: str


def fact(*conclusions: Propositions, given: Propositions = (), source: str) -> Fact:
    """Wherever `given` holds, the conclusions must be defined as well as true."""
    return Fact(claim(*conclusions, given=given).statement, source)
