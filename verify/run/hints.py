"""Looks for a witness against each hint that was not proved, so its author knows to drop it."""

import time
from dataclasses import replace

from verify.language.claims import Claim
from verify.refute.findings import Options
from verify.refute.search import search
from verify.results.diagnosis import Diagnosis, Goal

# As a claim's `trials=`, which scales every part of the search.
_BREADTH = 50


def with_false_hints(diagnosis: Diagnosis, claim: Claim, deadline: float) -> Diagnosis:
    """Each search takes at most half of the time that is left, so the answer is never late."""

    def attacked(goal: Goal) -> Goal:
        now = time.monotonic()
        if goal.status == "proved" or now >= deadline:
            return goal
        try:
            alone = Claim(goal.as_claim(claim.statement), families=claim.families, trials=_BREADTH)
            violation = search(alone, Options(trials=0, deadline=(now + deadline) / 2)).violation
        except Exception:  # a hint need not be a statement that can be sampled, and decides nothing
            return goal
        if violation is None or violation.trusted:
            return goal
        return Goal("false", goal.hint, violation=violation)

    return replace(diagnosis, hints=tuple(map(attacked, diagnosis.hints)))
