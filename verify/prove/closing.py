"""The ways to close a branch whose logic has been taken apart, in the order they are tried."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from verify.kernel.certificate import Proof
from verify.kernel.logic import gap, is_comparison
from verify.language.node import Node, walk
from verify.language.operators import ENTRYWISE
from verify.prove.core.branch import Branch, Refuter
from verify.prove.core.budget import Budget
from verify.prove.core.terms import Terms
from verify.prove.instances import general as instances
from verify.prove.instances import norms
from verify.prove.programme.combination import DEEP, LINEAR, SQUARES, combine, nearby
from verify.prove.programme.elimination import eliminate
from verify.prove.structure import flows, lifting

# At this few points the definitions are tried before interpolation, for a simpler certificate.
_FEW_POINTS = 4
_MOST_SCALAR_FACTS = 40


def refute_scalars(branch: Branch, budget: Budget) -> Proof | None:
    from verify.prove.scalar import refute

    return refute(branch, budget)


class Closing:
    """Each attempt yields steps that close `work`, those that it has already taken included."""

    def __init__(
        self, work: Branch, hinted: Sequence[Node], budget: Budget, refuters: Sequence[Refuter]
    ) -> None:
        self.work, self.hinted, self.budget = work, hinted, budget
        self.refute, self.settle, self.quickly = refuters
        self.search = partial(combine, budget=budget, settle=self.settle)

    def attempts(self) -> Iterator[Proof | None]:
        work = self.work
        instances.add_subgradients(work, Terms(work.algebra, work.facts), self.quickly)
        yield work.contradiction()
        yield work.then(eliminate(work))
        groups = [self._by_inner_products, self._by_real_analysis]
        for group in groups if self._goal_is_geometric() else [self._by_weights, *groups[::-1]]:
            yield from map(work.then, group())
        for fact in [fact for fact in work.facts if fact.op == "or"][:1]:
            work.retire(fact)
            yield work.then(self.refute(work)) if work.resolve(fact, self.refute) else None

    def _goal_is_geometric(self) -> bool:
        """Whether it speaks of inner products or of abstract functions, beyond sums of entries."""
        algebra = self.work.algebra
        forms = [algebra.form(gap(fact)[0]) for fact in self.work.goal if is_comparison(fact)]
        return not forms or any(
            node.op == "apply" or (node.op == "inner" and not {a.op for a in node.args} & ENTRYWISE)
            for node in walk(*(algebra.nodes[atom] for form in forms for atom in form.atoms))
        )

    @cached_property
    def terms(self) -> Terms:
        return Terms(
            self.work.algebra, [*self.work.facts, *instances.subgradient_points(self.work)]
        )

    def _gathered(self, branch: Branch, points: Sequence[Node] = ()) -> Branch:
        for fact in list(filter(flows.is_about_all_times, branch.facts)):
            branch.retire(fact)
        instances.add_bounds(branch, self.terms)
        instances.add_point_instances(branch, self.terms, [*self.hinted, *points])
        norms.add_norm_facts(branch, self.terms, self.hinted)
        instances.add_vector_facts(branch, self.terms, self.hinted)
        return branch

    @cached_property
    def plain(self) -> Branch:
        """The branch with the instances of its facts, and of the definitions of its classes."""
        return self._gathered(self.work.fork())

    def _by_weights(self) -> Iterator[Proof | None]:
        yield self.search(self.plain, attempts=LINEAR)

    def _by_inner_products(self) -> Iterator[Proof | None]:
        work, search = self.work, self.search
        interpolate = partial(
            instances.add_interpolation, terms=self.terms, hinted=self.hinted, settle=self.quickly
        )
        full = work.fork()
        covered = interpolate(full, strongest=True)
        full = self._gathered(full) if covered else self.plain
        few_points = bool(covered) and len(self.terms.points(covered)) <= _FEW_POINTS
        if few_points:
            yield search(self.plain, attempts=LINEAR + SQUARES[:1])
        elif not covered and self._goal_is_geometric():
            yield from self._by_weights()
        yield flows.by_mean_value(work, self.refute, self.settle)
        squared = full.fork()
        norms.square_lengths(squared)
        yield full.then(search(squared, attempts=SQUARES[:2] if few_points else SQUARES))
        if few_points:
            wide = work.fork()
            interpolate(wide, strongest=False)
            norms.square_lengths(self._gathered(wide, instances.gradient_steps(work, self.terms)))
            yield search(wide, attempts=LINEAR + SQUARES[:2])
            yield full.then(search(squared, attempts=SQUARES[2:]))
        yield search(full, attempts=DEEP)

    def _by_real_analysis(self) -> Iterator[Proof | None]:
        """Sums and norms are unknown reals to the scalar search, so it gets few facts at first."""
        plain, near = self.plain, nearby(self.work)
        yield refute_scalars(near, self.budget)
        if len(near.facts) < len(plain.facts) <= _MOST_SCALAR_FACTS:
            yield plain.then(refute_scalars(plain, self.budget))
        lifted = self.work.fork()
        if lifting.prove_entrywise(lifted, self.refute):
            yield self.search(self._gathered(lifted), attempts=LINEAR)
