"""Why a claim is not proved, in the same words for the terminal and the page."""

from collections.abc import Iterator
from typing import NamedTuple

from verify.language.syntax.node import Node
from verify.refute.findings import Violation
from verify.results import ClaimResult
from verify.results.diagnosis import Goal

_PARTS = {
    "base": "the base of its induction was not proved",
    "step": "the step of its induction was not proved",
    "implication": "the induction was proved, but not the last implication, from it to this",
}
_FALSE = {"refuted": "is false", "rejected": "is rejected by a test", "undefined": "is undefined"}


class Finding(NamedTuple):
    """`name` and `outcome` make a sentence, which the condition or the witness goes on with."""

    name: str
    status: str
    outcome: str
    proposition: Node | None
    condition: Node | None
    violation: Violation | None


def findings(result: ClaimResult) -> list[Finding]:
    """One for each hint, and for each conclusion unless the claim is proved."""
    if (diagnosis := result.diagnosis) is None:
        return []
    found = [
        _finding(f"hint {place}", goal, goal.hint.tree() if goal.hint else None)
        for place, goal in enumerate(diagnosis.hints, start=1)
    ]
    conclusions = () if result.certificate else diagnosis.conclusions
    for place, goal in enumerate(conclusions, start=1):
        name = f"conclusion {place}" if conclusions[1:] else "the conclusion"
        found.append(_finding(name, goal, None))
    return found


def trees(found: list[Finding]) -> list[Node]:
    """The formulas that they show, which need names that agree with the statement's."""
    return [tree for each in found for tree in (each.proposition, each.condition) if tree]


def _finding(name: str, goal: Goal, proposition: Node | None) -> Finding:
    condition = goal.undefined_unless.tree() if goal.undefined_unless else None
    if goal.violation:
        outcome = _FALSE[goal.violation.outcome]
    elif goal.status == "open":
        outcome = ": ".join(filter(None, ["stayed open", "; ".join(_reasons(goal))]))
    else:
        outcome = "was proved" if goal.status == "proved" else "was not tried"
    return Finding(name, goal.status, outcome, proposition, condition, goal.violation)


def _reasons(goal: Goal) -> Iterator[str]:
    if goal.failed_part:
        yield _PARTS[goal.failed_part]
    if goal.out_of_budget:
        yield "it used up its share of the work"
    if goal.undefined_unless:
        yield "it was not shown to be defined, which needs"


def budget(result: ClaimResult) -> str:
    """Whether a longer search may help, as a sentence without its capital and stop."""
    if result.diagnosis is None or result.certificate or "proof" in result.timed_out:
        return ""
    spent = result.diagnosis.budget_spent
    if spent >= 100 or any(goal.out_of_budget for goal in result.diagnosis.goals):
        return "the budget ran out, and `effort=` raises it"
    return f"the budget did not run out: search used {spent}% of it"
