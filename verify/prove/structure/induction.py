"""Proofs by induction on an index."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from verify.kernel.certificate import Combine, Contradiction, Describe, Induction, Proof, Term
from verify.kernel.logic import head, negate
from verify.kernel.rules import defined, induction_cases
from verify.language.operators.leaves import ONE, TRUE, ZERO
from verify.language.syntax.node import Node, conjuncts, fold, fresh, make, number, variable, walk
from verify.language.syntax.substitution import substitute
from verify.prove.core.branch import Branch, Refuter, no_search
from verify.prove.core.terms import Terms
from verify.prove.instances.indices import instantiate_past_guards, take_apart
from verify.prove.structure.strengthening import (
    add_exponential_step,
    by_contraction,
    with_potential,
)
from verify.results.diagnosis import PARTS, Part

# The argument of each that counts steps or terms.
_COUNTED = {"at": 1, "pow": 1, "sum": 2, "product": 2, "factorial": 0, "binomial": 0}


class General(NamedTuple):
    """For all values of an index within some limits, a body."""

    index_variable: Node
    limits: list[Node]
    body: Node
    # Where the goal needs it: the index, and then a point if the body is about all points.
    values: tuple[Node, ...] = ()
    aim: Node = TRUE  # the goal, if the body says more


def induct(
    branch: Branch,
    general: General,
    refute: Refuter,
    settle: Refuter,
    failed_parts: list[Part] | None = None,
) -> bool:
    """Add the general proposition as a fact, by induction from the least index it allows."""
    failed_parts = [] if failed_parts is None else failed_parts
    index, limits, body, values, aim = general
    starts = {limit: start for limit in limits if (start := least_index(index, limit)) is not None}
    start = max(starts.values(), key=lambda node: node.data, default=ZERO)
    guard = fold("and", [limit for limit in limits if limit not in starts], TRUE)
    proposition = body if guard is TRUE else make("implies", guard, body)
    add_exponential_step(branch, body, index, refute)
    settle = partial(as_shown_before, settle=settle)
    _add_conditions_for_all_terms(branch, body, index, settle)
    at_leaders: Refuter = partial(_at_leaders, refute=refute, settle=settle)
    plain = (refute, by_contraction(proposition, index, refute))
    ways = (at_leaders, at_leaders) if _is_about_points(body) else plain
    for case, way, part in zip(
        induction_cases(index, proposition, start), ways, PARTS, strict=False
    ):
        if not branch.have(case, way, settle):
            failed_parts.append(part)
            return False
        branch.retire(head(case))
    if not branch.apply(Induction(index, proposition, start)):
        return False
    fact: Node | None = make("forall", index, index >= start, proposition)
    for value in values:
        fact = fact and instantiate_past_guards(branch, fact, value, settle, settle)
    is_reached = aim is TRUE or branch.have(aim, refute, settle)
    failed_parts += [] if is_reached else ["implication"]
    return is_reached


def generalisations(goal: Node, hypotheses: Sequence[Node]) -> Iterator[General]:
    """The ways to read a goal about sequences, sums or powers as one about every index."""
    if goal.op == "forall" and goal.args[0].domain == "index":
        yield General(goal.args[0], list(conjuncts(goal.args[1])), goal.args[2])
        return
    places = [node.args[_COUNTED[node.op]] for node in walk(goal) if node.op in _COUNTED]
    points = _comparators(goal, hypotheses)
    for rival in points:
        guard = fold("and", [fact for fact in hypotheses if rival in fact.free], TRUE)
        goal, hypotheses = (
            make("forall", rival, guard, goal),
            [h for h in hypotheses if rival not in h.free],
        )
    for count in dict.fromkeys(v for place in places for v in place.free if v in goal.free):
        if count.domain in {"index", "integer"}:
            limits = [fact for fact in hypotheses if count in fact.free]
            taken = [v for node in (goal, *limits) for v in node.free if v is not count]
            renamed = {count: fresh(variable(count.name, "index"), taken)}
            general = [substitute(node, renamed) for node in (goal, *limits)]
            for stronger in with_potential(general[0], renamed[count]):
                yield General(renamed[count], [], stronger, (count,), goal)
            yield General(renamed[count], general[1:], general[0], (count, *points))


def _add_conditions_for_all_terms(branch: Branch, body: Node, index: Node, settle: Refuter) -> None:
    """What makes each term of a sum defined is shown once, rather than for each case."""
    working = dict(branch.facts)
    for needed in defined(body.args[2] if _is_about_points(body) else body):
        is_ranged = needed.op == "forall" and index in needed.args[1].free
        if is_ranged and index not in needed.args[2].free and _has_sum(needed.args[2]):
            own, limits, condition = needed.args
            lower = [limit for limit in conjuncts(limits) if index not in limit.free]
            branch.have(make("forall", own, fold("and", lower, TRUE), condition), settle)
    branch.facts = working


def as_shown_before(denied: Branch, settle: Refuter, guard: Refuter | None = None) -> Proof | None:
    """Shows a condition as an instance of a fact about all indices, or else by `settle`."""
    work = denied.fork()
    take_apart(work)
    for denial in list(work.goal)[-1:]:
        ends = [node.args[2] for node in walk(denial) if node.op == "sum"]
        ends = [end for end in ends if set(end.free) <= set(denial.free)]
        steps = [*(free for free in denial.free if free.domain == "index"), *ends]
        for fact in list(work.context.facts):
            for step in steps if fact.op == "forall" and fact.args[0].domain == "index" else ():
                shown = substitute(fact.args[2], {fact.args[0]: step})
                if head(negate(shown)) is denial:
                    trial = work.fork()
                    if instantiate_past_guards(trial, fact, step, settle, guard or no_search):
                        return work.then(trial.close(Contradiction(shown)))
    return settle(denied)


def _comparators(goal: Node, hypotheses: Sequence[Node]) -> list[Node]:
    """The point in the goal's sums that leaders compete with, and that a step exchanges for one."""
    general = (node for fact in hypotheses for node in walk(fact) if node.op == "forall")
    leads = any(_has_sum(node) and _compares_points(node) for node in general)
    if not leads and not any(node.op == "argmin" and _has_sum(node) for node in walk(goal)):
        return []
    runs = {free for node in walk(goal) if node.op == "recurrence" for free in node.free}
    arguments = (node.args[-1] for node in walk(goal) if node.op in {"apply", "inner"})
    points = (free for argument in arguments for free in argument.free if free.domain == "real")
    return [p for p in points if p in goal.free and p not in runs and len(p.shape) < 2][:1]


def _has_sum(node: Node) -> bool:
    return any(part.op == "sum" for part in walk(node))


def _compares_points(fact: Node) -> bool:
    return any(
        part.data in {"minimiser", "subgradient"}
        or (part.op == "forall" and not part.args[0].whole)
        for part in walk(fact)
    )


def _is_about_points(body: Node) -> bool:
    return body.op == "forall" and not body.args[0].whole and _has_sum(body)


def _at_leaders(denied: Branch, refute: Refuter, settle: Refuter) -> Proof | None:
    """The last leader beats the comparator, and takes its place in the hypothesis of the step."""
    work = denied.fork()
    take_apart(work)
    *earlier, denial = work.goal
    rival = next(reversed(work.context.variables))
    terms = Terms(work.algebra, [denial]).all
    ends = [node.args[2] for node in terms if node.op == "sum"][:1]
    # Facts that say only that the leaders exist are no bounds.
    work.facts = {f: None for f in work.facts if all(node.op != "exists" for node in walk(f))}
    before = dict(work.facts)
    for fact in before:
        if fact.op == "forall" and fact.args[0].whole and _has_sum(fact) and fact not in earlier:
            work.retire(fact)
            for step in (step for end in ends for step in (end, end + 1)):
                if work.have(step >= 0, settle):
                    instantiate_past_guards(work, fact, step, settle, settle)
    stated = walk(*(fact for fact in work.facts if fact not in before))
    named = [node for node in stated if set(node.free) <= work.context.variables.keys()]
    named = [node for node in named if node.op == "at"]
    chosen = [node for node in terms if node.op == "argmin"]
    named += [node for node in chosen[-1:] if work.apply(Describe(node), settle)]
    leaders = [node for node in named if node.shape == rival.shape and not node.inputs]
    found = []
    for fact in [fact for fact in work.facts if _is_about_points(fact)]:
        work.retire(fact)
        for point in leaders if fact in earlier else [rival]:
            found.append(instantiate_past_guards(work, fact, point, settle, settle))
    work.goal = {denial: None}
    plain = Combine(tuple(Term(ONE, (fact,)) for fact in (denial, *found) if fact))
    return work.then(work.fork().close(plain) or refute(work))


def least_index(index: Node, limit: Node) -> Node | None:
    """The least index that a limit such as `t >= 1` allows."""
    if limit.op not in {"ge", "gt", "le", "lt"}:
        return None
    larger, smaller = limit.args if limit.op in {"ge", "gt"} else limit.args[::-1]
    if larger is not index or smaller.op != "number" or smaller.data.denominator != 1:
        return None
    return number(max(0, smaller.data + (limit.op in {"gt", "lt"})))
