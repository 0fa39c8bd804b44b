"""What the searches about sets and extrema do alike."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

from verify.kernel.certificate import Cite, Combine, Obtain, Proof, Term
from verify.kernel.library import LIBRARY
from verify.kernel.logic import head, is_comparison, negate
from verify.kernel.rules import infer
from verify.language.operators.leaves import ONE
from verify.language.syntax.node import Node
from verify.prove.core.branch import Branch, Refuter, no_search
from verify.prove.instances.indices import instantiate_past_guards, take_apart
from verify.prove.instances.library import cite

if TYPE_CHECKING:
    from verify.prove.prover import Prover


def cite_by_name(
    branch: Branch, name: str, shape: tuple[Node, ...], settle: Refuter = no_search, **values: Node
) -> tuple[Node, ...]:
    """Cite a fact for vectors of this shape, with values by name. Returns what it gives."""
    source = name if shape else f"{name}_on_the_line"
    known = values | dict(zip("m", shape, strict=False))
    citation = Cite(source, tuple(known[v.name] for v in LIBRARY[source].statement.variables))
    return infer(citation).gives if cite(branch, citation, settle) else ()


def obtain(branch: Branch, existence: Node) -> Node:
    """A new name for what the fact says there is."""
    name = branch.fresh(head(existence).args[0])
    branch.apply(Obtain(existence, name))
    branch.retire(head(existence))
    return name


def aside(branch: Branch, prover: Prover, work: float, whole: bool = True) -> Refuter:
    """A search for a lemma, without the goal. If `whole`, it has the calling theory too."""
    goal = list(branch.goal)

    def refute(denied: Branch) -> Proof | None:
        focused = denied.fork()
        for fact in goal:
            if fact not in denied.goal:
                focused.retire(fact)
        return (prover.leader if whole else prover).limited(work).refute(focused)

    return refute


def by_one_instance(denied: Branch) -> Proof | None:
    """For a goal about all points that a known fact about all points says in other words.

    It takes no notice of the other terms, which for a late step of a run are many.
    """
    work = denied.fork()
    for fact in [fact for fact in work.goal if fact.op == "or"]:
        work.resolve(fact, no_search)
    take_apart(work)
    points = [v for v in work.context.variables if v not in denied.context.variables]
    denial = next(reversed(work.goal), None)
    if not points or denial is None or denial.op not in {"lt", "gt"}:
        return None
    general = [f for f in work.facts if f.op == "forall" and f not in work.goal]
    for fact in reversed(general):
        trial, said = work.fork(), cast("Node | None", fact)
        for point in points:
            if said is not None and said.op == "forall" and not said.args[0].whole:
                said = instantiate_past_guards(trial, said, point, no_search, no_search)
        if said is None or not is_comparison(said):
            continue
        if proof := trial.close(Combine((Term(ONE, (denial,)), Term(ONE, (said,))))):
            return work.then(proof)
    return None


def adopt(branch: Branch, trial: Branch, kept: Iterable[Node]) -> None:
    """Take a fork's steps, and of what they gave, go on searching only with `kept`."""
    branch.steps += trial.steps
    branch.context = trial.context
    for fact in kept:
        branch.learn(fact)


def by_cases_of_the_goal(branch: Branch, prover: Prover) -> Proof | None:
    """Refute each side of the goal's first `or`, with the whole search."""
    again, fact = prover.leader.refute, next(fact for fact in branch.goal if fact.op == "or")
    rest = [other for other in branch.goal if other is not fact]

    def first_case(case: Branch) -> Proof | None:
        case = case.fork()
        case.retire(fact)
        case.goal = dict.fromkeys([*rest, *case.goal])
        return again(case)

    if not branch.resolve(fact, first_case):
        return None
    # What the first case proved is no part of the second's goal.
    branch.goal.pop(head(negate(fact.args[0])), None)
    return branch.then(again(branch))


def has_cases(branch: Branch) -> bool:
    return any(fact.op == "or" for fact in branch.goal)
