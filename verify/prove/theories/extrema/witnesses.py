"""Goals that ask for a point or a number. Denied, each is a fact about all of them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from verify.kernel.certificate import Proof
from verify.kernel.logic import gap, has_entries, head, is_comparison
from verify.language.operators import INTEGER_DOMAINS
from verify.language.operators.extrema import extremum
from verify.language.syntax.node import Node, number, zero
from verify.language.syntax.record import Sort
from verify.prove.core.branch import Branch
from verify.prove.core.terms import Terms
from verify.prove.instances.points import instantiate
from verify.prove.structure.flows import is_about_all_times
from verify.prove.theories.common import by_one_instance
from verify.prove.theories.extrema import minimising
from verify.prove.theories.extrema.minimising import Solution
from verify.prove.theories.extrema.problem import Problem

if TYPE_CHECKING:
    from verify.prove.prover import Prover

_WITNESS_WORK, _GENERAL_WORK, _GUESS_WORK, _MOST_GUESSES = 2000, 3000, 300, 10


def asks_for_a_point(node: Node) -> bool:
    """Whether this part of a denied goal may be about all points, or become so once unfolded."""
    if node.op in {"forall", "exists"} and node.args[0].domain not in INTEGER_DOMAINS:
        return not is_about_all_times(node)
    return extremum(node) is not None


def refute(branch: Branch, denied: Node, prover: Prover) -> Proof | None:
    for work, candidate in _solutions(branch, denied, prover):
        if proof := _at(work, denied, candidate, prover.leader.limited(_WITNESS_WORK)):
            return proof
    if proof := prover.limited(_GENERAL_WORK).refute(branch):
        return proof
    for candidate in _guesses(branch, denied.args[0], prover)[:_MOST_GUESSES]:
        if proof := _at(branch.fork(), denied, candidate, prover.leader.limited(_GUESS_WORK)):
            return proof
    return None


def _at(work: Branch, denied: Node, candidate: Node, prover: Prover) -> Proof | None:
    if candidate.shape != denied.args[0].shape:
        return None
    if instantiate(work, denied, candidate, prover.settle) is None:
        return None
    work.retire(denied)
    return work.then(by_one_instance(work) or prover.refute(work))


def _solutions(branch: Branch, denied: Node, prover: Prover) -> Iterator[Solution]:
    """The best points of the problem that the goal poses, or the values at them."""
    point, guard, body = denied.args
    body = head(body)
    if _is_inequality(body):
        problem = Problem.on(branch, point, guard, gap(body)[0])
        yield from minimising.by_formula(branch, problem, prover)
    elif body.op == "exists" and _is_inequality(better := head(body.args[2])):
        # Some other point beats it: so the goal is a minimiser, or else a bound on all values.
        larger, smaller = better.args if better.op in {"gt", "ge"} else better.args[::-1]
        is_below = point in larger.free
        problem = Problem.on(branch, body.args[0], body.args[1], smaller if is_below else -larger)
        if point in problem.value.free:
            return
        is_level = point in better.args
        yield from _preferring_existence(branch, problem, prover, is_level, is_below)


def _preferring_existence(
    branch: Branch, problem: Problem, prover: Prover, is_level: bool, is_below: bool
) -> Iterator[Solution]:
    for ways in (minimising.by_existence, minimising.by_formula):
        for work, best in ways(branch, problem, prover):
            level = problem.at(best) if is_below else -problem.at(best)
            yield work, level if is_level else best


def _is_inequality(proposition: Node) -> bool:
    is_ordering = is_comparison(proposition) and proposition.op not in {"eq", "ne"}
    return is_ordering and not has_entries(proposition)


def _guesses(branch: Branch, like: Node, prover: Prover) -> list[Node]:
    """The hinted values, then the branch's own terms."""
    terms = Terms(branch.algebra, branch.facts)
    known = branch.context.variables.keys()
    own = [
        node for node in (*known, *terms.all) if node.op in {"variable", "apply", "project", "prox"}
    ]
    plain = [zero(like.shape), *([] if like.shape else [number(1)])]
    values = (node for node in (*prover.hinted, *plain, *own) if node.sort is Sort.VALUE)
    return terms.distinct(node for node in values if node.shape == like.shape)
