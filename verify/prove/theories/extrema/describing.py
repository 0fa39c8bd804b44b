"""What a branch learns from the minimisers and the finite extrema that it mentions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from verify.kernel.certificate import Describe, Proof
from verify.kernel.rules import infer
from verify.language.analysis.convexity import is_affine
from verify.language.operators.extrema import EXTREMA
from verify.language.operators.gradients import has_gradient
from verify.language.operators.leaves import TRUE
from verify.language.operators.properties import has_property, member
from verify.language.syntax.node import Node, inner, variable, walk, zero
from verify.prove.core.branch import Branch, no_search
from verify.prove.core.terms import Terms
from verify.prove.instances.indices import instantiate_past_guards
from verify.prove.theories.common import adopt, aside, by_one_instance, cite_by_name
from verify.prove.theories.extrema import levels, minimising
from verify.prove.theories.extrema.problem import Problem

if TYPE_CHECKING:
    from verify.prove.prover import Prover

_LEMMA_WORK, _EXISTENCE_WORK = 600, 3000


def is_described(node: Node) -> bool:
    """A mirror step counts only if its potential has a domain to stay in."""
    if node.op == "inverse_gradient":
        return node.args[0].op == "lambda" and not has_gradient(node.args[0])
    return node.op in EXTREMA or node.op == "argmin"


def is_a_compared_fit(branch: Branch) -> bool:
    """Away from sets, the library's inequality is all that a least-squares fit needs."""
    written = list(walk(*branch.context.facts))
    return any(n.op == "least_squares" for n in written) and any(n.op == "ball" for n in written)


def is_composite_minimum(fact: Node) -> bool:
    """Whether it is about the minimiser of a sum of a part with a gradient and one without."""
    if fact.op != "property" or fact.data not in {"subgradient", "minimiser"}:
        return False
    function = fact.args[0]
    if function.op != "lambda" or has_gradient(function):
        return False
    problem = Problem(function.args[0], TRUE, function.args[1])
    return not is_affine(problem.parts[0](problem.point), problem.point)


def describe(branch: Branch, prover: Prover) -> None:
    settle = aside(branch, prover, _EXISTENCE_WORK)
    terms, in_goal = _terms(branch, branch.facts), _terms(branch, branch.goal).all
    for fact in list(filter(is_composite_minimum, branch.context.facts)):
        function, point, last = fact.args
        other = branch.fresh(variable("y", "real", *point.shape))
        tilt = inner(last, other) if fact.data == "subgradient" else 0
        guard = TRUE if fact.data == "subgradient" else member(last, other)
        value = function(other) if last is zero(point.shape) else function(other) - tilt
        add_optimality(branch, Problem(other, guard, value), point, prover)
    for fit in (node for node in terms.all if node.op == "least_squares"):
        if branch.apply(Describe(fit)):
            for fact in [fact for fact in branch.context.facts if fact.data == "minimiser"]:
                _compare_fits(branch, fit, fact.args[1], prover)
    found = []
    for term in terms.distinct(filter(is_described, terms.all)):
        trial, gives = branch.fork(), infer(Describe(term)).gives
        search = settle if term in in_goal else no_search
        if term.op in EXTREMA:
            found.append(levels.named(branch, term, search, prover))
        elif gives[-1] not in branch.context.facts and trial.apply(Describe(term), search):
            adopt(branch, trial, gives)
            if term.op == "argmin":
                problem = Problem.on(branch, *term.args)
                add_optimality(branch, problem, term, prover)
                _compare_with_corners(branch, problem, gives[1], prover)
    for level in found:
        if level and level.term in in_goal and not levels.approach(branch, level, prover):
            levels.reach(branch, level, prover)


def _compare_fits(branch: Branch, fit: Node, other: Node, prover: Prover) -> None:
    if other is not fit and other.shape == fit.shape:
        settle = aside(branch, prover.using(()), _LEMMA_WORK, whole=False)
        instantiate_past_guards(branch, infer(Describe(fit)).gives[1], other, settle, settle)


def _terms(branch: Branch, facts: Iterable[Node]) -> Terms:
    """An extremum within a connective may yet be compared directly, and so need not be finite."""
    return Terms(branch.algebra, (fact for fact in facts if fact.op != "or"))


def _compare_with_corners(branch: Branch, problem: Problem, least: Node, prover: Prover) -> None:
    if problem.region is None or problem.region.op not in {"ball", "box", "simplex"}:
        return
    for trial, corner in minimising.by_formula(branch, problem, prover):
        settle = aside(trial, prover.using(()), _LEMMA_WORK, whole=False)
        if instantiate_past_guards(trial, least, corner, settle, settle) is not None:
            adopt(branch, trial, [fact for fact in trial.facts if fact not in branch.facts])
            return


def add_optimality(branch: Branch, problem: Problem, point: Node, prover: Prover) -> None:
    """The first-order condition at a point that is known to solve the problem."""
    (smooth, rest), region = problem.parts, problem.region
    if region is None or is_affine(smooth(problem.point), problem.point):
        return
    trial, search = branch.fork(), aside(branch, prover.using(()), _LEMMA_WORK, whole=False)

    def settle(denied: Branch) -> Proof | None:
        return by_one_instance(denied) or search(denied)

    if problem.is_smooth and region.op == "space":
        level = has_property("subgradient", smooth, point, zero(point.shape))
        gives: tuple[Node, ...] = (level,) if trial.have(level, settle) else ()
    else:
        values = {"f": smooth, "h": rest, "K": region, "x": point}
        gives = cite_by_name(trial, "composite_optimality", point.shape, settle, **values)
    if gives:
        adopt(branch, trial, gives)
