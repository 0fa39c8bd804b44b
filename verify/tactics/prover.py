"""The main search: takes a branch apart, gathers instances, and tries each way of closing it."""

from collections.abc import Iterator, Sequence
from functools import partial

from verify.kernel.certificate import Contradiction, Proof
from verify.kernel.logic import head, is_comparison, negate
from verify.language.node import Node, walk
from verify.language.statement import Statement
from verify.language.substitution import substitute
from verify.tactics import flows, instances, lifting, matching, norms
from verify.tactics.branch import Branch
from verify.tactics.budget import Budget
from verify.tactics.combination import DEEP, LINEAR, SQUARES, combine, combine_nearby
from verify.tactics.elimination import eliminate
from verify.tactics.indices import instantiate_indices, take_apart
from verify.tactics.pruning import prune
from verify.tactics.terms import Terms

# At this few points the definitions are tried before interpolation, for a simpler certificate.
_FEW_POINTS = 3
_SIDE_CONDITION_WORK = 1500
_GUARD_DEPTH = 2
_MOST_SCALAR_FACTS = 40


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
        for_side_condition: bool = False,
    ) -> None:
        self.budget, self.cites, self.hinted = budget, cites, hinted
        self._for_side_condition = for_side_condition

    def refute(self, branch: Branch) -> Proof | None:
        """Search with every method."""
        if self.budget.exhausted:
            return None
        if not self.cites and is_scalar_problem(list(branch.facts)):
            return self._scalar(branch)
        proof = self._by_logic(branch.fork(), _GUARD_DEPTH, thorough=True)
        return proof and prune(branch.context, proof)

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
        return self._scalar(plain) if plain.facts else None

    def _by_logic(self, work: Branch, depth: int, thorough: bool) -> Proof | None:
        again = self.refute if thorough else partial(self.quickly, depth=depth)
        take_apart(work)
        if proof := work.contradiction():
            return proof
        for fact in work.goal:
            if fact.op == "or":
                return work.then(again(work)) if work.resolve(fact, again) else None
        # A denied equation comes last; an earlier `ne` is the premise of an implication.
        for fact in list(work.goal)[-1:]:
            if fact.op == "ne":
                left, right = fact.args
                work.retire(fact)
                both = work.have(left <= right, again) and work.have(left >= right, again)
                return work.close(Contradiction(fact)) if both else None
        if thorough and any(map(flows.is_about_all_times, work.goal)):
            return work.then(flows.by_first_time(work, self.refute, self.settle))
        terms = Terms(work.algebra, work.facts if thorough else work.goal)
        if depth:
            guard_search = partial(self.quickly, depth=depth - 1)
            if thorough:
                lifting.bound_entries(work, terms)
                for fact in [fact for fact in work.facts if fact.op == "or"]:
                    work.resolve(fact, guard_search)
            instantiate_indices(work, work.facts, terms, self.settle, guard_search)
            hinted = self.hinted if thorough else ()
            flows.instantiate_times(work, terms, hinted, self.settle, guard_search)
            take_apart(work)
            if proof := work.contradiction():
                return proof
        if not thorough:
            instances.add_bounds(work, terms)
            return combine_nearby(work, self.budget)
        return next(filter(None, self._attempts(work)), None)

    def _attempts(self, work: Branch) -> Iterator[Proof | None]:
        """Cheapest first."""
        search = partial(combine, budget=self.budget, settle=self.settle)
        self._cite(work)
        terms = Terms(work.algebra, work.facts)
        hinted = self._hints_at(terms.subscripts())
        instances.add_bounds(work, terms)
        instances.add_subgradients(work, terms, self.quickly)
        yield work.contradiction()
        yield work.then(eliminate(work))
        terms = Terms(work.algebra, [*work.facts, *instances.subgradient_points(work)])

        def gathered(branch: Branch, points: Sequence[Node] = ()) -> Branch:
            for fact in list(filter(flows.is_about_all_times, branch.facts)):
                branch.retire(fact)
            instances.add_point_instances(branch, terms, [*hinted, *points])
            norms.add_norm_facts(branch, terms, hinted)
            instances.add_vector_facts(branch, terms, hinted)
            return branch

        full = work.fork()
        interpolate = partial(instances.add_interpolation, terms=terms, settle=self.quickly)
        covered = interpolate(full, hinted=hinted, strongest=True)
        few_points = bool(covered) and len(terms.points(covered)) <= _FEW_POINTS
        gathered(full)
        if few_points:
            yield work.then(search(gathered(work.fork()), attempts=LINEAR + SQUARES[:1]))
        elif not covered:
            yield work.then(search(full, attempts=LINEAR))
        yield work.then(flows.by_mean_value(work, self.refute, self.settle))
        squared = full.fork()
        norms.square_lengths(squared)
        yield work.then(full.then(search(squared, attempts=SQUARES[:2] if few_points else SQUARES)))
        if few_points:
            wide = work.fork()
            interpolate(wide, hinted=hinted, strongest=False)
            norms.square_lengths(gathered(wide, instances.gradient_steps(work, terms)))
            yield work.then(search(wide, attempts=LINEAR + SQUARES[:2]))
            yield work.then(full.then(search(squared, attempts=SQUARES[2:])))
        yield work.then(search(full, attempts=DEEP))
        lifted = work.fork()
        if lifting.prove_entrywise(lifted, self.refute):
            yield work.then(search(gathered(lifted), attempts=LINEAR))
        if len(full.facts) <= _MOST_SCALAR_FACTS:
            yield work.then(full.then(self._scalar(full)))
        for fact in [fact for fact in work.facts if fact.op == "or"][:1]:
            work.retire(fact)
            yield work.then(self.refute(work)) if work.resolve(fact, self.refute) else None

    def _scalar(self, branch: Branch) -> Proof | None:
        from verify.tactics.scalar import refute

        return refute(branch, self.budget)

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
        known = dict.fromkeys(
            [*terms.all, *work.context.facts, *(head(negate(f)) for f in work.goal)]
        )
        for statement in self.cites:
            scope, subscripts = work.context.variables, terms.subscripts()
            for values in matching.instances(statement, known, scope, subscripts):
                if not self.budget.spend():
                    return
                if lifting.is_lifted(statement, values):
                    lifting.cite_entrywise(work, statement, values, self.settle, self.quickly)
                else:
                    instances.cite(work, statement, values, self.settle)
        take_apart(work)
        new = [fact for fact in work.facts if fact not in before]
        instantiate_indices(work, new, terms, self.settle, self.quickly)
