"""Keeps account of how far search gets with each hint and conclusion, for its author."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from verify.language.claims import Claim
from verify.language.syntax.node import Node
from verify.language.syntax.record import Sort
from verify.prove.core.budget import Budget
from verify.refute.findings import Formula
from verify.results.diagnosis import PARTS, Diagnosis, Goal, Part


@dataclass
class Trail:
    """What the attempts at one proposition have left behind."""

    is_proved: bool = False
    undefined_unless: Node | None = None
    failed_parts: list[Part] = field(default_factory=list)
    # The budgets of its full attempts. A first look is meant to run out.
    budgets: list[Budget] = field(default_factory=list)
    was_stopped: bool = False

    def goal(self) -> Goal:
        if self.is_proved:
            return Goal("proved")
        condition = self.undefined_unless
        return Goal(
            "open",
            undefined_unless=Formula.of(condition) if condition else None,
            failed_part=None
            if condition
            else max(self.failed_parts, key=PARTS.index, default=None),
            out_of_budget=self.was_stopped or any(budget.work <= 0 for budget in self.budgets),
        )


class Progress:
    def __init__(self, claim: Claim, budget: Budget) -> None:
        self._hints = [hint for hint in claim.hints if hint.sort is Sort.TRUTH]
        self._conclusions = claim.statement.conclusions
        self._budget, self._work = budget, budget.work
        self._trails: dict[Node, Trail] = {}
        self.trail = Trail()

    def attempt(self, proposition: Node, establish: Callable[[Node], bool]) -> bool:
        self.trail = self._trails[proposition] = Trail(budgets=[self._budget])
        self.trail.is_proved = establish(proposition)
        return self.trail.is_proved

    def diagnosis(self, was_stopped: bool) -> Diagnosis | None:
        """None if all that was tried is proved. `was_stopped` says that the meter ended search."""
        self.trail.was_stopped = was_stopped
        hints = [replace(self._goal(hint), hint=Formula.of(hint)) for hint in self._hints]
        if not was_stopped and all(trail.is_proved for trail in self._trails.values()):
            return None
        conclusions = [self._after_hints(self._goal(part), hints) for part in self._conclusions]
        spent = 1 if was_stopped else min(1, 1 - self._budget.work / self._work)
        return Diagnosis(tuple(hints), tuple(conclusions), round(100 * spent))

    def _goal(self, proposition: Node) -> Goal:
        return self._trails[proposition].goal() if proposition in self._trails else Goal()

    def _after_hints(self, conclusion: Goal, hints: list[Goal]) -> Goal:
        """Where a hint is the induction, one on the conclusion itself is beside the point."""
        pairs = zip(self._hints, hints, strict=True)
        inductive = [g for h, g in pairs if h.op == "forall" and h.args[0].domain == "index"]
        if conclusion.status != "open" or conclusion.undefined_unless or not inductive:
            return conclusion
        is_done = all(goal.status == "proved" for goal in inductive)
        return replace(conclusion, failed_part="implication" if is_done else None)
