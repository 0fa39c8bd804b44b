"""The main search: takes a branch apart, gathers instances, and tries each way of closing it."""

from collections.abc import Sequence
from copy import copy
from functools import partial

from verify.kernel.certificate import Cite, InvalidCertificateError, Proof
from verify.kernel.library.fact import Stage
from verify.kernel.logic import is_comparison
from verify.language.errors import StatementError
from verify.language.operators.leaves import TRUE
from verify.language.statement import Statement
from verify.language.syntax.node import Node, walk
from verify.language.syntax.substitution import substitute
from verify.prove.closing import Closing, refute_scalars
from verify.prove.core.branch import Branch
from verify.prove.core.budget import Budget
from verify.prove.core.digits import by_digits
from verify.prove.core.pruning import prune
from verify.prove.core.terms import Terms
from verify.prove.instances import matching
from verify.prove.instances.indices import instantiate_indices, take_apart
from verify.prove.instances.library import add_stage, cite
from verify.prove.programme.combination import Attempt, combine, nearby
from verify.prove.structure import flows, lifting, steps
from verify.prove.theories import THEORIES, Theory
from verify.results.diagnosis import Part

_SIDE_CONDITION_WORK = 3000
_LOGIC_WORK, _CITED_WORK = 100, 1500
_GUARD_DEPTH = 2
_GLANCE_BITS = (128,)


def is_scalar_problem(facts: Sequence[Node]) -> bool:
    """Whether only real numbers and quantifier-free logic are involved."""
    return not any(n.shape or n.bound or n.inputs or n.op == "at" for n in walk(*facts))


class Prover:
    def __init__(
        self,
        budget: Budget,
        cites: Sequence[Statement] = (),
        hinted: Sequence[Node] = (),
        *,
        guided: bool = False,
        for_side_condition: bool = False,
        scalar_claim: bool = False,
        theories: Sequence[Theory] = THEORIES,
    ) -> None:
        self.budget, self.cites, self.hinted = budget, cites, hinted
        # Whether the author gave steps or claims, from which a goal may follow by arithmetic.
        self._is_guided = guided or bool(cites)
        self._for_side_condition, self.theories = for_side_condition, theories
        self._is_scalar = scalar_claim
        # Where inductions on the goal have failed. Its copies add to the same list.
        self.failed_parts: list[Part] = []

    @property
    def leader(self) -> "Prover":
        """The same search with every theory again."""
        return self.using(THEORIES)

    def limited(self, work: float) -> "Prover":
        """The same search, with at most this much of the budget."""
        twin = copy(self)
        twin.budget = self.budget.share(work)
        return twin

    def using(self, theories: Sequence[Theory]) -> "Prover":
        twin = copy(self)
        twin.theories = theories
        return twin

    def refute(self, branch: Branch) -> Proof | None:
        """Search with every method."""
        if self.budget.exhausted:
            return None
        # Beside vectors, a sign of a constant would otherwise wait for all of their methods.
        if not is_scalar_problem(list(branch.context.variables)) and (
            proof := by_digits(branch, _GLANCE_BITS)
        ):
            return proof
        for theory in self.theories:
            if theory.applies(branch):
                if proof := self._without_theories(branch):
                    return proof
                others = [other for other in self.theories if other is not theory]
                try:
                    proof = theory.refute(branch, self.using(others))
                except (StatementError, InvalidCertificateError):
                    # It proposed a term or a step that does not fit, so the others go on alone.
                    return self.using(others).refute(branch)
                return proof and prune(branch.context, proof)
        if not self.cites and is_scalar_problem(list(branch.facts)):
            return self._from_steps(branch) or refute_scalars(
                branch, self.budget, whole=self._is_scalar
            )
        proof = self._by_logic(branch.fork(), _GUARD_DEPTH, thorough=True)
        return proof and prune(branch.context, proof)

    def _without_theories(self, branch: Branch) -> Proof | None:
        """Logic alone settles most side conditions, and a cited claim may know the subject."""
        if len(self.theories) < len(THEORIES):
            return None
        plain = self.using(()).limited(_CITED_WORK)
        return self.limited(_LOGIC_WORK).quickly(branch) or (
            plain.refute(branch) if self.cites else None
        )

    def quickly(self, branch: Branch, depth: int = _GUARD_DEPTH) -> Proof | None:
        """Search with logic and linear arithmetic only."""
        if not self.budget.spend():
            return None
        proof = self._by_logic(branch.fork(), depth, thorough=False)
        return proof and prune(branch.context, proof)

    def settle(self, branch: Branch) -> Proof | None:
        """Search for a side condition. Its own side conditions get only the quick search."""
        if self._for_side_condition:
            return self.quickly(branch)
        helper = Prover(self.budget.share(_SIDE_CONDITION_WORK), for_side_condition=True)
        return helper.refute(branch)

    def contradict(self, branch: Branch) -> Proof | None:
        """Search for a contradiction among those hypotheses that are plain comparisons."""
        plain = branch.fork()
        for fact in branch.facts:
            if not is_comparison(fact) and not is_scalar_problem([fact]):
                plain.retire(fact)
        return refute_scalars(plain, self.budget) if plain.facts else None

    def _by_logic(self, work: Branch, depth: int, thorough: bool) -> Proof | None:
        again = self.refute if thorough else partial(self.quickly, depth=depth)
        take_apart(work)
        if proof := work.contradiction():
            return proof
        for fact in work.goal:
            if fact.op == "or":
                return work.then(again(work)) if work.resolve(fact, again) else None
        if (denial := work.denied_equation()) is not None:
            return work.by_both_sides(denial, again)
        if thorough and any(map(flows.is_about_all_times, work.goal)):
            return work.then(flows.by_first_time(work, self.refute, self.settle))
        if thorough and (proof := work.then(self._from_steps(work))):
            return proof
        terms = Terms(work.algebra, work.facts if thorough else work.goal)
        if depth:
            guard_search = partial(self.quickly, depth=depth - 1)
            if thorough:
                if any(node.op == "entry" for node in walk(*work.goal)):
                    add_stage(work, Stage.ENTRY, self.budget, terms.all)
                for fact in [fact for fact in work.facts if fact.op == "or"]:
                    work.resolve(fact, guard_search)
            # Guards are costly to pass, and an invariant alone settles many side conditions.
            general = list(work.facts)
            unguarded = [
                f for f in general if not thorough and f.op == "forall" and f.args[1] is TRUE
            ]
            if unguarded:
                instantiate_indices(work, unguarded, terms, self.settle, guard_search)
                if proof := work.contradiction():
                    return proof
            guarded = [fact for fact in general if fact not in unguarded]
            instantiate_indices(work, guarded, terms, self.settle, guard_search)
            hinted = self.hinted if thorough else ()
            flows.instantiate_times(work, terms, hinted, self.settle, guard_search)
            take_apart(work)
            if proof := work.contradiction():
                return proof
        if not thorough:
            add_stage(work, Stage.BOUND, self.budget, terms.all)
            return work.then(combine(nearby(work), self.budget, [Attempt(0, 2)]))
        self._cite(work)
        hinted = self._hints_at(Terms(work.algebra, work.facts).subscripts())
        closing = Closing(work, hinted, self.budget, (self.refute, self.settle, self.quickly))
        return next(filter(None, closing.attempts()), None)

    def _from_steps(self, branch: Branch) -> Proof | None:
        if not self._is_guided or self.budget.exhausted:
            return None
        return steps.refute(branch, self.cites, self.budget, self.limited(_LOGIC_WORK).quickly)

    def _hints_at(self, subscripts: list[Node]) -> list[Node]:
        """The hinted points and squares; one that mentions an index is tried at each subscript."""
        found = []
        for hint in self.hinted:
            indices = [variable for variable in hint.free if variable.domain == "index"]
            found += [substitute(hint, {indices[0]: s}) for s in subscripts] if indices else [hint]
        return found

    def _cite(self, work: Branch) -> None:
        if not self.cites:
            return
        terms, before = Terms(work.algebra, work.facts), set(work.facts)
        known = {**dict.fromkeys([*work.context.facts, *steps.wanted(work)]), **terms.all}
        for statement in self.cites:
            scope, subscripts = work.context.variables, terms.subscripts()
            is_met = scope.keys() >= set(statement.variables) and all(
                hypothesis in work.context.facts for hypothesis in statement.hypotheses
            )
            for values in matching.instances(statement, known, scope, subscripts):
                # A claim that applies as it stands is seldom also meant with its vectors swapped.
                if is_met and matching.is_stray(statement, values, known):
                    continue
                if not self.budget.spend():
                    return
                if lifting.is_lifted(statement, values):
                    lifting.cite_entrywise(work, statement, values, self.settle, self.quickly)
                elif cite(work, Cite(statement, values), self.settle) and work.contradiction():
                    return
        take_apart(work)
        new = [fact for fact in work.facts if fact not in before]
        instantiate_indices(work, new, terms, self.settle, self.quickly)
