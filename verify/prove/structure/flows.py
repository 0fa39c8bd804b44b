"""Proof search in continuous time: the mean value theorem along a flow, and first hitting times."""

from collections.abc import Iterable, Sequence

from verify.kernel.certificate import (
    Combine,
    FirstTime,
    InvalidCertificateError,
    MeanValue,
    Proof,
    Step,
    Term,
)
from verify.kernel.logic import gap, has_entries, head
from verify.kernel.rules import infer
from verify.language.analysis.conditions import expand
from verify.language.errors import StatementError
from verify.language.operators.leaves import ONE, ZERO
from verify.language.syntax.node import Node, equal, variable, walk
from verify.language.syntax.substitution import substitute
from verify.prove.core.branch import Branch, Refuter
from verify.prove.core.terms import Terms
from verify.prove.instances.indices import instantiate_past_guards, take_apart
from verify.prove.instances.points import instantiate

_TIMED = {"flow", "integral"}


def _times(nodes: Iterable[Node]) -> list[Node]:
    return list(dict.fromkeys(node.args[-1] for node in nodes if node.op in _TIMED))


def is_about_all_times(fact: Node) -> bool:
    return fact.op == "forall" and fact.args[0] in _times(walk(expand(fact.args[2])))


def instantiate_times(
    branch: Branch, terms: Terms, hinted: Sequence[Node], settle: Refuter, guard_search: Refuter
) -> None:
    """Use the facts about all times at the times in play, and at the hinted ones."""
    times = terms.distinct([*_times(terms.all), *(hint for hint in hinted if not hint.shape)])
    for fact in [f for f in branch.facts if f not in branch.goal and is_about_all_times(f)]:
        for time in times:
            instantiate_past_guards(branch, fact, time, settle, guard_search)


def _moving(branch: Branch, facts: Iterable[Node]) -> tuple[Node, Node, Node, Node] | None:
    """The latest inequality at a variable time: it, that time, a new clock, and its gap then."""
    for fact in reversed(list(facts)):
        if fact.op in {"lt", "le", "gt", "ge"} and not has_entries(fact):
            for time in _times(Terms(branch.algebra, [fact]).all):
                if time.domain in {"real", "positive"}:
                    clock = branch.fresh(variable("u"))
                    return fact, time, clock, substitute(gap(fact)[0], {time: clock})
    return None


def _apply(branch: Branch, step: Step, settle: Refuter) -> Node | None:
    """The one fact that the step gives, if it applies."""
    try:
        return head(infer(step).gives[0]) if branch.apply(step, settle) else None
    except (InvalidCertificateError, StatementError):
        return None


def by_mean_value(branch: Branch, refute: Refuter, settle: Refuter) -> Proof | None:
    """Compare the goal's inequality with itself at time 0."""
    work = branch.fork()
    found = _moving(work, work.goal)
    if found is None:
        return None
    _, time, clock, term = found
    theorem = _apply(work, MeanValue(clock, term, ZERO, time), settle)
    if theorem is None:
        return None

    def at_the_start(case: Branch) -> Proof | None:
        case = case.fork()
        case.goal = dict(branch.goal)
        if not case.have(equal(time, ZERO), settle):
            return None
        case.rewrite(equal(time, ZERO))
        return case.then(refute(case))

    if not work.resolve(theorem, at_the_start):
        return None
    # From here the theorem's equation is the goal, so this method is not tried again.
    work.goal = {head(theorem.args[1]): None}
    return work.then(refute(work))


def by_potential(branch: Branch, refute: Refuter, settle: Refuter) -> Proof | None:
    """gap(T) ≤ distance(start)/q(T), because q·gap + distance never rises along the flow."""
    denial = next(reversed(branch.goal), None)
    if denial is None or denial.op not in {"gt", "lt"} or has_entries(denial):
        return None
    error, bound = denial.args if denial.op == "gt" else denial.args[::-1]
    flow = next((node for node in Terms(branch.algebra, [error]).all if node.op == "flow"), None)
    if flow is None or _times(walk(expand(bound))):
        return None
    start, time = flow.args[1], flow.args[-1]
    if time not in bound.free or start not in bound.free:
        return None
    distance, work = substitute(bound, {time: ONE}), branch.fork()
    if not work.algebra.form(bound):
        return None
    pace = work.algebra.canonical(distance / bound)
    if start in pace.free:
        return None
    rest = substitute(distance, {start: flow})
    falls = pace * error + rest <= distance
    work.retire(denial)
    if not all(work.have(sign, settle) for sign in (pace > 0, rest >= 0)):
        return None
    if not work.have(falls, refute, settle):
        return None
    products = ((denial, pace > 0), (falls,), (rest >= 0,))
    return work.close(Combine(tuple(Term(ONE, facts) for facts in products)))


def by_first_time(branch: Branch, refute: Refuter, settle: Refuter) -> Proof | None:
    """For a goal that some time will do, try the first at which a known inequality holds."""
    work = branch.fork()
    wanted = next(filter(is_about_all_times, work.goal), None)
    if wanted is None:
        return None
    found = _moving(work, (fact for fact in work.facts if fact.op in {"le", "ge"}))
    if found is None:
        # Nothing is known at any time, so the denial is used like any other fact.
        work.goal.pop(wanted)
        return work.then(refute(work))
    reached, time, clock, term = found
    before = set(work.context.variables)
    if _apply(work, FirstTime(clock, term, ZERO, time), settle) is None:
        return None
    work.retire(reached)
    take_apart(work)
    (first,) = (v for v in work.context.variables if v not in before)
    instantiate(work, wanted, first, settle)
    work.retire(wanted)
    return work.then(refute(work))
