"""Looks for a certificate of a claim. The entry point of proof search."""

from verify.kernel.certificate import Assume, InvalidCertificateError, Proof
from verify.kernel.context import Context
from verify.kernel.rules import defined
from verify.language.claims import Claim
from verify.language.node import Node, walk
from verify.language.operators import Sort
from verify.prove.core.branch import Branch
from verify.prove.core.budget import Budget
from verify.prove.prover import Prover, is_scalar_problem
from verify.prove.structure.induction import generalisations, induct

# In units of about a millisecond: for one claim, and for one attempt at one of its propositions.
CLAIM_WORK = 20_000
ATTEMPT_WORK = 7_000
_FIRST_LOOK_WORK = 600
_VACUITY_WORK = 1_000


def find_proof(claim: Claim, deadline: float | None = None) -> Proof | None:
    """Steps that reach every conclusion, or that show the hypotheses to be contradictory."""
    if any(node.op == "probability" for node in walk(*claim.statement.conclusions)):
        return None  # the kernel has no rule for one
    # Hints promise that a longer search will pay; for an erratum none is expected to.
    share = 0.03 if claim.kind == "erratum" else 1 if claim.hints or claim.cites else 0.5
    try:
        return _Search(claim, Budget(share * claim.effort * CLAIM_WORK, deadline)).run()
    except (InvalidCertificateError, RecursionError):
        return None  # an expansion went past the kernel's limits


class _Search:
    def __init__(self, claim: Claim, budget: Budget) -> None:
        self.claim, self.budget = claim, budget
        self.branch = Branch(Context(claim.statement.variables))

    def prover(self, work: float = ATTEMPT_WORK) -> Prover:
        hinted = [hint for hint in self.claim.hints if hint.sort is Sort.VALUE]
        cites = [cited.statement for cited in self.claim.cites]
        return Prover(self.budget.share(work * max(1, self.claim.effort)), cites, hinted)

    def run(self) -> Proof | None:
        statement, branch = self.claim.statement, self.branch
        waiting = self.assume(statement.hypotheses)
        if branch.facts and (contradiction := self.prover(_VACUITY_WORK).contradict(branch)):
            return branch.then(contradiction)
        for hint in self.claim.hints:
            if hint.sort is Sort.TRUTH and self.establish(hint):
                waiting = self.assume(waiting)
        return tuple(branch.steps) if all(map(self.establish, statement.conclusions)) else None

    def assume(self, hypotheses: tuple[Node, ...]) -> tuple[Node, ...]:
        """Assume the hypotheses; return those that cannot yet be shown to be defined throughout."""
        plain = tuple(h for h in hypotheses if not self.branch.apply(Assume(h)))
        return tuple(h for h in plain if not self.branch.apply(Assume(h), self.prover().settle))

    def establish(self, proposition: Node) -> bool:
        branch = self.branch
        for condition in defined(proposition):
            if not branch.context.is_evident(condition) and not self.establish(condition):
                return False
        inductive = list(generalisations(proposition, self.claim.statement.hypotheses))
        # Induction is seldom the way for real numbers, and usually the way for sequences.
        look = ATTEMPT_WORK / 2 if is_scalar_problem([proposition]) else _FIRST_LOOK_WORK
        if inductive and branch.have(proposition, self.prover(look).refute):
            return True
        for general in inductive:
            prover, working = self.prover(2 * ATTEMPT_WORK), dict(branch.facts)
            shown = induct(branch, general, prover.refute, prover.settle)
            shown = shown and branch.have(proposition, self.prover().quickly)
            branch.facts = working  # the base and the step would only distract later searches
            if shown:
                branch.learn(proposition)
                return True
        return branch.have(proposition, self.prover().refute)
