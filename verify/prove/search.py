"""Looks for a certificate of a claim. The entry point of proof search."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

from verify.kernel.certificate import Assume, InvalidCertificateError, Proof
from verify.kernel.context import Context
from verify.kernel.ratios import TooLargeError
from verify.kernel.rules import defined
from verify.kernel.runs import is_shown
from verify.language.claims import Claim
from verify.language.errors import StatementError
from verify.language.operators.leaves import TRUE
from verify.language.syntax.node import Node, walk
from verify.language.syntax.record import Sort
from verify.prove import potentials
from verify.prove.core.branch import Branch
from verify.prove.core.budget import (
    OPERATIONS_PER_UNIT,
    Budget,
    OutOfTimeError,
    OutOfWorkError,
    metered,
)
from verify.prove.progress import Progress
from verify.prove.prover import Prover, is_scalar_problem
from verify.prove.structure import constants
from verify.prove.structure.induction import generalisations, induct
from verify.prove.structure.moduli import add_order_of_constants
from verify.prove.structure.nested_roots import by_naming_roots, without_nested_roots
from verify.prove.structure.repeating import by_repeating_a_step
from verify.prove.structure.rounding import by_a_rational_constant
from verify.prove.theories import chance, entropy, runs, sums
from verify.prove.vacuity import has_plain_point
from verify.results.diagnosis import Diagnosis

# In units of about a millisecond: for one claim, and for one attempt at one of its propositions.
CLAIM_WORK = 20_000
ATTEMPT_WORK = 7_000
_FIRST_LOOK_WORK = 600
_VACUITY_WORK = 1_000
# Operations beyond the budget, so that however small that is, a statement can be expanded.
_READING_WORK = 500
_ALLOCATIONS_BETWEEN_COLLECTIONS = 500_000


class Outcome(NamedTuple):
    proof: Proof | None = None
    # If the search was cut short by a limit on size, what to tell the author.
    stopped: str = ""
    operations: float = 0
    # If the proof rests on one potential that search found, its bound at each step.
    potential: Node | None = None
    # How far it got, unless it proved all that it tried.
    diagnosis: Diagnosis | None = None


def search(claim: Claim, deadline: float | None = None) -> Outcome:
    """Look for steps that reach every conclusion, or that show the hypotheses contradictory."""
    # Hints promise that a longer search will pay; for an erratum none is expected to.
    share = 0.03 if claim.kind == "erratum" else 1 if claim.hints or claim.cites else 0.5
    work = share * claim.effort * CLAIM_WORK
    proof, reason, attempt = None, "", _Search(claim, Budget(work, deadline))
    is_out_of_work = False
    with metered(work + _READING_WORK, deadline) as meter, _seldom_collecting():
        try:
            proof = attempt.run()
        except OutOfWorkError:
            is_out_of_work = True
            limit = round((work + _READING_WORK) * OPERATIONS_PER_UNIT)
            reason = f"it needs more than {limit:,} operations. `effort=` raises that limit"
        except TooLargeError as error:
            reason = str(error)
        except RecursionError:
            reason = "its terms are nested too deeply"
        except (InvalidCertificateError, OutOfTimeError):
            pass
    stopped = reason and f"Proof search stopped early: {reason}."
    potential = attempt.potentials[0] if proof and len(attempt.potentials) == 1 else None
    return Outcome(
        proof, stopped, meter.used, potential, attempt.progress.diagnosis(is_out_of_work)
    )


def find_proof(claim: Claim, deadline: float | None = None) -> Proof | None:
    return search(claim, deadline).proof


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Search makes millions of small tuples and few cycles, which is the collector's worst case."""
    before = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*before)


class _Search:
    def __init__(self, claim: Claim, budget: Budget) -> None:
        self.claim, self.budget = claim, budget
        self.branch = Branch(Context(claim.statement.variables))
        self.potentials: list[Node] = []
        self.progress = Progress(claim, budget)
        self._for_potentials = Budget(budget.work, budget.deadline)

        self._is_guided = any(hint.sort is Sort.TRUTH for hint in claim.hints)
        self._is_scalar = is_scalar_problem(claim.statement.parts)

    def prover(self, work: float = ATTEMPT_WORK) -> Prover:
        hinted = [hint for hint in self.claim.hints if hint.sort is Sort.VALUE]
        cites = [cited.statement for cited in self.claim.cites]
        budget = self.budget.share(work * max(1, self.claim.effort))
        prover = Prover(budget, cites, hinted, guided=self._is_guided, scalar_claim=self._is_scalar)
        prover.failed_parts = self.progress.trail.failed_parts
        self.progress.trail.budgets += [budget] if work >= ATTEMPT_WORK else []
        return prover

    def run(self) -> Proof | None:
        statement, branch = self.claim.statement, self.branch
        waiting = self.assume(statement.hypotheses + statement.finite_means)
        chance.shelve(branch)
        doubtful = not has_plain_point(short := without_nested_roots(branch))
        if doubtful and (contradiction := self.prover(_VACUITY_WORK).contradict(short)):
            return branch.then(contradiction)
        add_order_of_constants(branch, statement.conclusions, self.prover())
        settled = entropy.add_invariants(branch, statement.parts, self.prover())
        systems = (node for node in walk(*statement.parts) if node.op == "recurrence")
        runs.add_invariants(branch, [s for s in systems if s not in settled], self.prover())
        reach = partial(self.progress.attempt, establish=self.establish)
        for hint in self.claim.hints:
            if hint.sort is Sort.TRUTH and reach(hint):
                waiting = self.assume(waiting)
        # Not `map`, which would take a stray StopIteration for the end of the conclusions.
        is_reached = all(reach(conclusion) for conclusion in statement.conclusions)
        return tuple(branch.steps) if is_reached else None

    def assume(self, hypotheses: tuple[Node, ...]) -> tuple[Node, ...]:
        """Assume the hypotheses; return those that cannot yet be shown to be defined throughout."""
        plain = tuple(h for h in hypotheses if not self.branch.apply(Assume(h)))
        chance.add_ranges(self.branch, self.prover())
        return tuple(h for h in plain if not self.branch.apply(Assume(h), self.prover().settle))

    def establish(self, proposition: Node, branch: Branch | None = None) -> bool:
        branch = branch or self.branch
        if constants.by_bounding_an_extremum(branch, proposition, self.establish, self.prover):
            return True
        for condition in defined(proposition):
            if not is_shown(branch.context, condition) and not self.establish(condition, branch):
                self.progress.trail.undefined_unless = condition
                return False
        if constants.by_choosing_a_constant(branch, proposition, self.establish, self.claim.hints):
            return True
        if constants.for_any_point(branch, proposition, self.establish):
            return True
        if by_a_rational_constant(branch, proposition, self.establish, self.prover().settle):
            return True
        if chance.is_random(proposition):
            return branch.have(proposition, self.prover(2 * ATTEMPT_WORK).refute)
        if not self._is_guided and by_naming_roots(branch, proposition, self.prover()):
            return True
        if not self._is_guided and by_repeating_a_step(branch, proposition, self.prover()):
            return True
        is_rate = potentials.applies(proposition) and potentials.is_a_rate(proposition)
        # An author who gives the steps has chosen the way.
        for theory in () if self._is_guided else (entropy, sums):
            if theory is sums and is_rate and self.by_potential(proposition, branch):
                return True
            with suppress(StatementError, InvalidCertificateError):  # as in `Prover.refute`
                if branch.have(proposition, partial(theory.first, prover=self.prover())):
                    return True
        inductive = list(generalisations(proposition, self.claim.statement.hypotheses))
        # Induction is seldom the way for real numbers, and usually the way for sequences.
        is_direct = is_scalar_problem([proposition]) or entropy.is_about_weights(proposition)
        look = ATTEMPT_WORK / 2 if is_direct else _FIRST_LOOK_WORK
        if inductive and branch.have(proposition, self.prover(look).refute):
            return True
        for general in inductive:
            prover, working = self.prover(2 * ATTEMPT_WORK), dict(branch.facts)
            shown = induct(branch, general, prover.refute, prover.settle, prover.failed_parts)
            if shown and not (shown := branch.have(proposition, self.prover().quickly)):
                prover.failed_parts.append("implication")
            branch.facts = working  # the base and the step would only distract later searches
            if shown:
                branch.learn(proposition)
                return True
        if branch.have(proposition, self.prover().refute):
            return True
        return (self._is_guided or not is_rate) and self.by_potential(proposition, branch)

    def by_potential(self, proposition: Node, branch: Branch) -> bool:
        """It has a budget of its own, so that the other methods lose nothing to it."""
        if not potentials.applies(proposition):
            return False
        found = potentials.establish(branch, proposition, Prover(self._for_potentials))
        self.potentials += [bound for bound in found if bound is not TRUE]
        return bool(found)
