"""The ways to close a branch whose logic has been taken apart, in the order they are tried."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from verify.kernel.certificate import Proof
from verify.kernel.library.fact import Stage
from verify.kernel.logic import gap, is_comparison
from verify.language.operators import ENTRYWISE
from verify.language.syntax.node import Node, walk
from verify.prove.core.branch import Branch, Refuter
from verify.prove.core.budget import Budget
from verify.prove.core.terms import Terms
from verify.prove.instances import library, norms, points
from verify.prove.instances.locality import Locality, Reach, localities
from verify.prove.programme.combination import DEEP, LINEAR, SMALL, SQUARES, combine, nearby
from verify.prove.programme.elimination import eliminate
from verify.prove.programme.gram import Gram
from verify.prove.programme.regions import Regions
from verify.prove.structure import curvature, flows, moduli, relevance, separable

# At this few points the definitions are tried before interpolation, for a simpler certificate.
_FEW_POINTS = 4
_MOST_SCALAR_FACTS = 40
_FEW_FACTS_WORK = 1000
_REGIONS_SHARE = 0.7


def refute_scalars(branch: Branch, budget: Budget, *, whole: bool = False) -> Proof | None:
    """With `whole`, the branch is a claim about numbers, and not a part of a larger search."""
    from verify.prove.scalar import refute, refute_claim

    return (refute_claim if whole else refute)(branch, budget)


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
        library.add_meanings(work, self.budget, Terms(work.algebra, work.facts), self.quickly)
        yield work.contradiction()
        yield work.then(eliminate(work))
        self._order_constants()
        yield from map(work.then, self._by_curvature())
        for locality in self.localities:
            if locality.reach is not Reach.ALL:
                yield from map(work.then, self._along_the_run(locality))
        groups = [self._by_inner_products, self._by_real_analysis]
        for group in groups if self._goal_is_geometric() else [self._by_weights, *groups[::-1]]:
            yield from map(work.then, group())
        yield from map(work.then, self._with_more_terms())
        for fact in [fact for fact in work.facts if fact.op == "or"][:1]:
            work.retire(fact)
            yield work.then(self.refute(work)) if work.resolve(fact, self.refute) else None

    def _order_constants(self) -> None:
        """Derive μ ≤ L, if some comparison mentions μ."""
        mentioned = {v for fact in filter(is_comparison, self.work.facts) for v in fact.free}
        for order, ends in moduli.open_orders(self.work):
            if not mentioned.isdisjoint(order.args[0].free or order.free):
                self.work.have(order, partial(self._at_points, ends), self.settle)

    def _at_points(self, ends: Sequence[Node], branch: Branch) -> Proof | None:
        bare, budget = branch.fork(), self.budget.share(moduli.ORDER_WORK)
        for fact in branch.facts:
            if fact.op != "forall" and fact not in branch.goal:
                bare.retire(fact)
        closing = Closing(bare, ends, budget, (self.refute, self.settle, self.quickly))
        return next(filter(None, closing._by_weights()), None)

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
        return Terms(self.work.algebra, [*self.work.facts, *points.subgradient_points(self.work)])

    @cached_property
    def localities(self) -> list[Locality]:
        return localities(self.terms, self.work.goal)

    @property
    def locality(self) -> Locality:
        """The widest that is worth trying."""
        return self.localities[-1]

    def _gathered(self, branch: Branch, locality: Locality, extra: Sequence[Node] = ()) -> Branch:
        for fact in list(filter(flows.is_about_all_times, branch.facts)):
            branch.retire(fact)
        library.add_stage(branch, Stage.BOUND, self.budget, self.terms.all)
        points.add_point_instances(branch, self.budget, locality, [*self.hinted, *extra])
        norms.add_norm_facts(branch, self.budget, self.terms, self.hinted)
        library.add_sums(branch, self.budget)
        return branch

    def _interpolate(self, branch: Branch, locality: Locality, *, strongest: bool) -> list[Node]:
        return library.add_interpolation(
            branch, self.budget, locality, self.hinted, self.quickly, strongest=strongest
        )

    @cached_property
    def plain(self) -> Branch:
        """The branch with the instances of its facts, and of the definitions of its classes."""
        return self._gathered(self.work.fork(), self.locality)

    def _along_the_run(self, locality: Locality) -> Iterator[Proof | None]:
        """The cheaper programmes, on the few instances that most proofs about a long run need."""

        def by_adding_up() -> Proof | None:
            chain = self._gathered(self.work.fork(), locality)
            # Weights grow from the goal, and would take a round to pass each step.
            chain.goal.update({fact: None for fact in chain.facts if fact not in self.work.facts})
            return self.search(chain, attempts=LINEAR)

        def by_squares() -> Proof | None:
            gram = Gram(full := self._quadratic(self.work, locality))
            if gram.has_roots:
                return self._by_regions(gram, locality)
            return self.search(full, attempts=SQUARES[:2]) or self._by_regions(gram, locality)

        ways = [by_squares, by_adding_up] if locality.has_hub() else [by_adding_up, by_squares]
        return (way() for way in ways)

    def _by_curvature(self) -> Iterator[Proof | None]:
        if not self.budget.exhausted and (divergence := curvature.separable_divergence(self.work)):
            yield from self._by_weights()
            yield self._through_a_bound()
            yield curvature.refute(self.work, divergence, self.budget)

    def _through_a_bound(self) -> Proof | None:
        return relevance.through_a_bound(self.work, self.budget.share(self.budget.work / 3))

    def _by_weights(self) -> Iterator[Proof | None]:
        yield self.search(self.plain, attempts=LINEAR)

    def _by_inner_products(self) -> Iterator[Proof | None]:
        work, search = self.work, self.search
        full = work.fork()
        covered = self._interpolate(full, self.locality, strongest=True)
        full = self._gathered(full, self.locality) if covered else self.plain
        few_points = bool(covered) and len(self.terms.points(covered)) <= _FEW_POINTS
        squared = full.fork()
        norms.square_lengths(squared)
        gram = Gram(squared, full.steps)
        if few_points or (not covered and self._goal_is_geometric()):
            yield from self._by_weights()
        if not gram.is_rational and not gram.has_roots:
            yield full.then(search(squared, attempts=SMALL))
        if not gram.is_rational:
            # Weights that grow from the goal would need a high degree in the roots and parameters.
            yield self._by_regions(gram, self.locality)
        is_costly = gram.has_roots and not few_points
        if is_costly:
            yield self._at_more_points(self.locality)
        if few_points:
            yield search(self.plain, attempts=SQUARES[:1])
        yield flows.by_potential(work, self.refute, self.settle)
        yield flows.by_mean_value(work, self.refute, self.settle)
        yield full.then(search(squared, attempts=SQUARES[:1]))
        if gram.is_rational:
            yield self._by_regions(gram, self.locality)
        if not is_costly:
            yield self._at_more_points(self.locality)
        if not gram.has_worst_case:
            yield full.then(search(squared, attempts=SQUARES[1:2] if few_points else SQUARES[1:]))
        if few_points:
            wide = work.fork()
            self._interpolate(wide, self.locality, strongest=False)
            steps = points.gradient_steps(work, self.terms)
            norms.square_lengths(self._gathered(wide, self.locality, steps))
            yield search(wide, attempts=LINEAR + SQUARES[:2])
        if not gram.has_worst_case:
            if few_points:
                yield full.then(search(squared, attempts=SQUARES[2:]))
            yield search(full, attempts=DEEP)

    def _quadratic(
        self, case: Branch, locality: Locality, *, strongest: bool = True, rich: bool = False
    ) -> Branch:
        """A fork with the facts that the semidefinite programmes combine."""
        full, extra = case.fork(), []
        if rich:
            points.add_subgradients(full, self.terms)
            library.add_meanings(full, self.budget, self.terms, self.quickly)
            extra = points.touching_points(full) + points.add_descents(full, self.terms)
        if not strongest:
            moduli.add_affine_gradients(full, self.terms, self.settle)
        self._interpolate(full, locality, strongest=strongest)
        norms.square_lengths(self._gathered(full, locality, extra))
        return full

    def _by_regions(self, gram: Gram, locality: Locality, *, rich: bool = False) -> Proof | None:
        def instances(case: Branch) -> Branch:
            # Where μ = L, interpolation says nothing of the function's values.
            return self._quadratic(case, locality, strongest=not moduli.coincide(case), rich=rich)

        budget = self.budget.share(self.budget.work * _REGIONS_SHARE)
        return Regions(instances, refute_scalars, self.settle, budget).refute(self.work, gram)

    def _at_more_points(self, locality: Locality) -> Proof | None:
        """With the subgradients and the points that tight proofs use, and no one mentions."""
        if not points.may_add_points(self.work, self.terms):
            return None
        gram = Gram(self._quadratic(self.work, locality, rich=True))
        return self._by_regions(gram, locality, rich=True)

    def _with_more_terms(self) -> Iterator[Proof | None]:
        """With subgradients that no one mentioned, and the lengths that only instances measure."""
        wider = self.work.fork()
        points.add_subgradients(wider, self.terms)
        library.add_meanings(wider, self.budget, self.terms, self.quickly)
        is_euclidean = all(norm.data == 2 for norm in self.terms.normed())
        if wider.facts.keys() == self.work.facts.keys() and is_euclidean:
            return
        self._gathered(wider, self.locality)
        library.add_stage(wider, Stage.LENGTH, self.budget, Terms(wider.algebra, wider.facts).all)
        yield self.search(wider, attempts=LINEAR + SQUARES[:2])

    def _by_real_analysis(self) -> Iterator[Proof | None]:
        """Sums and norms are unknown reals to the scalar search, so it gets few facts at first."""
        plain, near = self.plain, nearby(self.work)
        yield self._through_a_bound()
        yield relevance.without_outsiders(near, self.budget.share(_FEW_FACTS_WORK))
        yield refute_scalars(near, self.budget)
        if len(near.facts) < len(plain.facts) <= _MOST_SCALAR_FACTS:
            yield plain.then(refute_scalars(plain, self.budget))
        yield separable.refute(self.work, self.budget, self.refute)
