"""Proof search about matrices.

Equations become rules of the normal form. Everything else that is known becomes a semidefinite
matrix or a comparison of scalars, which `closing.py` then combines.
"""

from __future__ import annotations

from copy import copy
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from verify.kernel.certificate import Proof
from verify.kernel.logic import head, is_comparison, is_matrix_equation
from verify.language.syntax.node import Node, walk, zero
from verify.prove.core.branch import Branch, no_search
from verify.prove.core.terms import Terms
from verify.prove.instances import library, points
from verify.prove.instances.indices import instantiate_indices, take_apart
from verify.prove.instances.locality import Locality, Reach
from verify.prove.programme.elimination import eliminate
from verify.prove.theories.common import aside
from verify.prove.theories.matrices import (
    determinants,
    equations,
    hessians,
    reading,
    sequences,
    spectra,
)
from verify.prove.theories.matrices.cases import by_cases, cases_of
from verify.prove.theories.matrices.citing import (
    counting,
    goal_unknowns,
    is_matrix,
    stated,
    written,
)
from verify.prove.theories.matrices.closing import refute_by_order
from verify.prove.theories.matrices.definiteness import Order
from verify.prove.theories.matrices.telescoping import by_the_remainder

if TYPE_CHECKING:
    from verify.prove.prover import Prover

_OPERATORS = {"identity", "outer", "diagonal", "inverse", "trace", "det", "hessian"}
_OPERATORS |= {"frobenius_norm", "least_eigenvalue", "greatest_eigenvalue"}
_WORK, _LEMMA_WORK, _GLANCE_WORK = 3000, 500, 300


@lru_cache(maxsize=1 << 12)
def _is_about_matrices(fact: Node) -> bool:
    """Products with vectors alone are the general search's."""
    return any(
        node.op in _OPERATORS
        or (node.op in {"eq", "ne", "property"} and is_matrix(node.args[0]))
        or (node.op in {"sum", "at"} and is_matrix(node))
        for node in walk(fact)
    )


def _may_help(branch: Branch) -> bool:
    """Whether it has a subject that the general search also knows something of."""
    subjects = (n for n in walk(*branch.goal) if n.op in {"operator_norm", "entry"})
    is_met = any(n.op != "entry" or n.args[0].op == "matmul" for n in subjects)
    return is_met or bool(stated(branch, "quadratic"))


def applies(branch: Branch) -> bool:
    if branch.goal and all(v.whole for fact in branch.goal for v in fact.free):
        return any(map(_is_about_matrices, branch.goal))  # such as the guard on an index
    return any(map(_is_about_matrices, branch.facts)) or _may_help(branch) or _has_a_map(branch)


def _has_a_map(branch: Branch) -> bool:
    """Whether the goal's functions are reached through a matrix whose norm a hypothesis bounds."""
    limits = (fact for fact in branch.facts if is_comparison(fact) and fact not in branch.goal)
    maps = {node.args[0] for node in walk(*limits) if node.op == "operator_norm"}
    goal = list(walk(*branch.goal)) if maps else []
    return not maps.isdisjoint(goal) and any(n.op == "variable" and n.inputs for n in goal)


def _with_oracles(branch: Branch, prover: Prover) -> Proof | None:
    """The general search has the norm's bound only at the vectors met, and this one at all."""
    work = branch.fork()
    take_apart(work)
    terms = Terms(work.algebra, [*work.facts, *points.subgradient_points(work)])
    locality, budget = Locality(terms, work.goal, Reach.ALL), prover.budget
    library.add_meanings(work, budget, terms, prover.quickly)
    library.add_interpolation(work, budget, locality, (), prover.quickly, strongest=True)
    points.add_point_instances(work, budget, locality, ())
    return work.then(_Search(work, prover.using(()), depth=0).run())


def refute(branch: Branch, prover: Prover) -> Proof | None:
    if any(map(_is_about_matrices, branch.facts)):
        return _Search(branch, prover, depth=2).run()
    if not _may_help(branch):
        return prover.refute(branch) or _with_oracles(branch, prover)
    return (
        prover.limited(_GLANCE_WORK).refute(branch)
        or _Search(branch, prover.limited(_WORK), depth=0).run()
        or prover.refute(branch)
    )


class _Nested(NamedTuple):
    """This search inside one of its own lemmas, with fewer levels of lemmas left."""

    depth: int

    def applies(self, branch: Branch) -> bool:
        return applies(branch)

    def refute(self, branch: Branch, prover: Prover) -> Proof | None:
        return _Search(branch, prover, self.depth).run()


class _Search:
    """At depth 1 it proves invariants as lemmas, and at depth 2 those that need invariants."""

    def __init__(self, branch: Branch, prover: Prover, depth: int) -> None:
        self.work, self.rest, self.depth = branch.fork(), prover, depth
        self.prover = prover.limited(min(_WORK, prover.budget.work * 0.7))
        self.plain, self.nested = (self.prover.using([_Nested(level)]) for level in (0, 1))
        # The hypotheses about eigenvalues and norms that are now semidefinite matrices.
        self.restated: list[Node] = []

    def run(self) -> Proof | None:
        work = self.work
        self._read()
        if proof := work.contradiction():
            return proof
        if self.depth:
            sequences.add_invariants(work, self.plain)
            sequences.add_sum_facts(work, self.plain)
        if self.depth > 1:
            sequences.compare_terms(work, self.nested)
        if any(fact.op == "or" for fact in work.goal):
            return work.then(by_cases(work, self._again))
        hessians.expand_quadratics(work)
        guards = partial(counting, prover=self.prover)
        instantiate_indices(work, work.facts, Terms(work.algebra, work.facts), guards, guards)
        order, facts = self._prepare(work)
        determinants.add_laws(order)
        # Sherman and Morrison's formula would split what the remainder needs as one unknown.
        if proof := work.contradiction() or work.then(by_the_remainder(work, self.prover.budget)):
            return proof
        equations.expand_updates(work, facts, order.settle)
        equations.complete(work, facts)
        if proof := work.then(self._by_order(work)):
            return proof
        if self.depth > 1:
            sequences.add_linearity(work, goal_unknowns(work), self.plain)
            for proposition in dict.fromkeys(hessians.classes(work)):
                hessians.add_class(work, proposition, self.plain.limited(_LEMMA_WORK))
        return work.then(self._hand_back())

    def _again(self, branch: Branch) -> Proof | None:
        return _Search(branch, self.rest, self.depth).run()

    def _read(self) -> None:
        work = self.work
        for fact in [fact for fact in work.context.facts if fact.op == "named"]:
            work.have(fact.args[0], no_search)
        reading.name_what_exists(work)
        equations.rewrite_by_equations(work)
        reading.write_out_hessians(work)
        take_apart(work)

    def _prepare(self, work: Branch) -> tuple[Order, list[Node]]:
        """Add the facts that are worth having whatever the goal, and return the given ones."""
        hessians.add_bounds(work, aside(work, self.prover, _GLANCE_WORK, whole=False))
        equations.rewrite_by_equations(work)
        order = Order(work, self.prover.budget)
        order.weaken()
        reading.read_quadratics(work, order.invert)
        facts = list(work.facts)
        order.add_plain_facts(facts)
        self.restated += spectra.add_assumed_bounds(order, facts)
        spectra.add_bounds(
            order, [fact for fact in facts if fact not in work.goal and fact not in self.restated]
        )
        order.compare_levels()
        for term in written(work, facts, "inverse"):
            parts = equations.rank_one_update(work, term.args[0])
            for matrix in [parts["A"], *term.args] if parts else term.args:
                order.invert(matrix)
        equations.relate_entries(work)
        spectra.add_norm_laws(work)
        return order, facts

    def _by_order(self, branch: Branch) -> Proof | None:
        """With the further facts that each case of the goal calls for."""
        trial, budget = branch.fork(), self.prover.budget
        if proof := trial.contradiction() or eliminate(trial):
            return proof
        if cases_of(trial):
            return by_cases(trial, self._by_order)
        if proof := by_the_remainder(trial, budget):
            return proof
        determinants.add_null_vectors(trial)
        order = Order(trial, budget)
        spectra.add_bounds(order, list(trial.goal))
        has_means = determinants.add_means(order, partial(self._by_induction, trial))
        if has_means and (proof := refute_by_order(trial, budget.share(_GLANCE_WORK))):
            return trial.then(proof)
        determinants.add_inequalities(order)
        determinants.add_rarer_inequalities(order)
        for proposition in spectra.sufficient_orders(order):
            trial.have(proposition, aside(trial, self.plain, _LEMMA_WORK, whole=False))
        spectra.add_extreme_vectors(order)
        if hessians.add_taylor(trial, aside(trial, self.rest.using(()), _GLANCE_WORK, whole=False)):
            self._prepare(trial)
        return trial.then(refute_by_order(trial, budget.share(budget.work * 0.7), thorough=True))

    def _by_induction(self, branch: Branch, proposition: Node) -> bool:
        return self.depth > 1 and sequences.add_growing_bound(branch, proposition, self.plain)

    def _hand_back(self) -> Proof | None:
        """To the other searches, without the facts that only this one can use."""
        rest, prover = self.work.fork(), copy(self.rest)
        for fact in self.work.facts:
            is_form = fact.op == "forall" and fact in self._forms
            if (is_matrix_equation(fact) or is_form) and fact not in rest.goal:
                rest.retire(fact)
        vectors = [
            v for fact in rest.goal for v in fact.free if v.domain == "real" and len(v.shape) == 1
        ]
        if any(node.op == "lambda" for node in walk(*(f for f in rest.facts if f.op == "forall"))):
            prover.hinted = [*prover.hinted, *vectors, *(zero(v.shape) for v in vectors)]
        return prover.refute(rest)

    @property
    def _forms(self) -> set[Node]:
        return {head(fact).args[1] for fact in stated(self.work, "positive_definite")}
