"""The main search: takes a branch apart, gathers instances, and tries each way of closing it."""

from collections.abc import Iterator, Sequence
from functools import partial

from verify.kernel.certificate import Contradiction, Obtain, Proof, Stop
from verify.kernel.logic import head, is_comparison, universal
from verify.kernel.rules import defined
from verify.language.node import Node, make, walk
from verify.language.operators import INTEGER_DOMAINS, RELATIONS
from verify.language.shapes import is_integer
from verify.language.statement import Statement
from verify.language.substitution import substitute
from verify.tactics import instances, lifting, matching
from verify.tactics.branch import Branch
from verify.tactics.budget import Budget
from verify.tactics.combination import LINEAR, QUICK, SEMIDEFINITE, combine
from verify.tactics.pruning import prune
from verify.tactics.terms import Terms

# Definitions are tried before interpolation only at this few points, for a simpler certificate.
_FEW_INSTANCES = 20
_SIDE_CONDITION_WORK = 1500
_GUARD_DEPTH = 2
_MOST_SCALAR_FACTS = 40


def is_scalar_problem(facts: Sequence[Node]) -> bool:
    """Whether only real numbers and quantifier-free logic are involved."""
    return not any(n.shape or n.bound or n.inputs or n.op == "at" for n in walk(*facts))


class Prover:
    def __init__(self, budget: Budget, cites: Sequence[Statement], hinted: Sequence[Node]) -> None:
        self.budget, self.cites, self.hinted = budget, cites, hinted
        self._settling = False

    def refute(self, branch: Branch) -> Proof | None:
        """Search with every method."""
        if self.budget.exhausted:
            return None
        if not self.cites and is_scalar_problem(list(branch.facts)):
            return self._scalar(branch)
        work = branch.fork()
        proof = self._by_logic(work, _GUARD_DEPTH, thorough=True)
        return proof and prune(branch.context, proof)

    def contradict(self, branch: Branch) -> Proof | None:
        """Search for a contradiction among the hypotheses. Their scalar part is where one hides."""
        scalars = branch.fork()
        for fact in branch.facts:
            if not is_comparison(fact) and not is_scalar_problem([fact]):
                scalars.retire(fact)
        return self._scalar(scalars) if scalars.facts else None

    def settle(self, branch: Branch) -> Proof | None:
        """Search for a side condition. Its own side conditions get only the quick search."""
        if self._settling:
            return self.quickly(branch)
        helper = Prover(self.budget.share(_SIDE_CONDITION_WORK), (), ())
        helper._settling = True
        return helper.refute(branch)

    def quickly(self, branch: Branch, depth: int = _GUARD_DEPTH) -> Proof | None:
        """Search with logic and linear arithmetic only."""
        if not self.budget.spend():
            return None
        proof = self._by_logic(branch.fork(), depth, thorough=False)
        return proof and prune(branch.context, proof)

    def _by_logic(self, work: Branch, depth: int, thorough: bool) -> Proof | None:
        again = self.refute if thorough else partial(self.quickly, depth=depth)
        self._take_apart(work)
        if proof := work.contradiction():
            return proof
        for fact in work.goal:
            if fact.op == "or":
                return work.then(again(work)) if work.resolve(fact, again) else None
            if fact.op == "ne":
                left, right = fact.args
                work.retire(fact)
                if work.have(left <= right, again) and work.have(left >= right, again):
                    return work.close(Contradiction(fact))
                return None
        if depth:
            self._instantiate_indices(work, depth, thorough)
            if proof := work.contradiction():
                return proof
        instances.add_bounds(work, Terms(work.algebra, work.facts if thorough else work.goal))
        if not thorough:
            return combine(work, self.budget, QUICK)
        return next(filter(None, self._attempts(work)), None)

    def _take_apart(self, work: Branch) -> None:
        """Name what exists, and write out the vectors that equations define."""
        done: set[Node] = set()
        while pending := [fact for fact in work.facts if fact not in done]:
            for fact in pending:
                done.add(fact)
                if fact.op == "exists":
                    work.apply(Obtain(fact, work.fresh(fact.args[0])))
                    work.retire(fact)
                elif fact.op == "eq" and fact in work.facts and _defines_a_vector(fact):
                    work.rewrite(fact)

    def _instantiate_indices(self, work: Branch, depth: int, thorough: bool) -> None:
        """Use the facts about all steps, or all coordinates, at the indices in play."""
        terms = Terms(work.algebra, work.facts if thorough else work.goal)
        for time in [node for node in terms.all if node.op == "first"]:
            if all(map(work.context.is_evident, defined(time))):
                work.apply(Stop(time))
        if thorough:
            lifting.bound_entries(work, terms)
        guard_search = partial(self.quickly, depth=depth - 1)
        entries = {node.args[1]: node.args[0].shape for node in terms.all if node.op == "entry"}
        subscripts = self._indices(work, terms)
        for fact in list(work.facts):
            general = universal(fact)
            if general.op == "forall" and general.args[0].domain in INTEGER_DOMAINS:
                for value in subscripts:
                    if general is fact or entries.get(value) == general.args[1].args[1:]:
                        instances.instantiate(work, fact, value, self.settle)
        for fact in [fact for fact in work.facts if fact.op == "or"]:
            work.resolve(fact, guard_search)
        self._take_apart(work)

    def _indices(self, work: Branch, terms: Terms) -> list[Node]:
        """Subscripts, index variables, and the ends of the ranges in the goal."""
        ranges = [fact.args for fact in work.goal if fact.op == "forall"]
        ends = [
            side
            for bound, condition, _ in ranges
            for relation in walk(condition)
            if relation.op in RELATIONS and head(relation) is relation
            for side in relation.args
            if is_integer(side) and bound not in side.free
        ]
        named = [node for node in terms.all if node.domain == "index"]
        return terms.distinct([*terms.subscripts(), *named, *ends])

    def _attempts(self, work: Branch) -> Iterator[Proof | None]:
        """Cheapest first. Each attempt may add facts to `work` for the later ones."""
        search = partial(combine, budget=self.budget, settle=self.settle)
        self._cite(work)
        terms = Terms(work.algebra, work.facts)
        hinted = self._hints_at(terms.subscripts())
        instances.add_subgradients(work, terms, self.quickly)
        terms = Terms(work.algebra, [*work.facts, *_subgradient_points(work)])

        def gathered(branch: Branch) -> Branch:
            instances.add_point_instances(branch, terms, hinted)
            instances.add_norm_facts(branch, terms, hinted)
            instances.add_vector_facts(branch, terms, hinted)
            return branch

        interpolated = work.fork()
        if instances.add_interpolation(interpolated, terms, hinted, self.quickly):
            if len(interpolated.steps) <= _FEW_INSTANCES:
                plain = gathered(work.fork())
                yield work.then(search(plain, attempts=LINEAR[:3]))
            full = gathered(interpolated)
        else:
            full = gathered(work.fork())
            yield work.then(search(full, attempts=LINEAR))
        squared = full.fork()
        instances.square_lengths(squared)
        yield work.then(full.then(search(squared, attempts=SEMIDEFINITE, squares=True)))
        if full is interpolated or squared.steps:
            yield work.then(full.then(search(squared, attempts=LINEAR)))
        if len(full.facts) <= _MOST_SCALAR_FACTS:
            yield work.then(full.then(self._scalar(full)))
        lifted = work.fork()
        if lifting.prove_entrywise(lifted, self.refute):
            yield work.then(search(gathered(lifted), attempts=LINEAR))
        for fact in work.facts:
            if fact.op == "or":
                cases = work.fork()
                cases.retire(fact)
                yield work.then(
                    cases.then(self.refute(cases)) if cases.resolve(fact, self.refute) else None
                )
                break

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
        terms = Terms(work.algebra, work.facts)
        known = [*terms.all, *work.context.facts, *(head(make("not", fact)) for fact in work.goal)]
        before = len(work.steps)
        for statement in self.cites:
            scope, subscripts = work.context.variables, terms.subscripts()
            for values in matching.instances(statement, dict.fromkeys(known), scope, subscripts):
                if not self.budget.spend():
                    return
                if lifting.is_lifted(statement, values):
                    lifting.cite_entrywise(work, statement, values, self.settle, self.quickly)
                else:
                    instances.cite(work, statement, values, self.settle)
        if any(not is_comparison(fact) for fact in work.facts) and len(work.steps) > before:
            self._instantiate_indices(work, _GUARD_DEPTH, thorough=True)


def _defines_a_vector(equation: Node) -> bool:
    name, value = equation.args
    return name.op == "variable" and name.shape == value.shape != () and name not in value.free


def _subgradient_points(branch: Branch) -> Iterator[Node]:
    for fact in branch.context.facts:
        if fact.op == "property" and fact.data == "subgradient":
            yield fact.args[0](fact.args[1])
