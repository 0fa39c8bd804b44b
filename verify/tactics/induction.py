"""Proofs by induction on an index."""

from collections.abc import Iterator

from verify.kernel.certificate import Induction
from verify.kernel.logic import head
from verify.kernel.rules import induction_cases
from verify.language.node import TRUE, ZERO, Node, fold, fresh, make, number, variable, walk
from verify.language.substitution import substitute
from verify.tactics.branch import Branch, Refuter


def induct(branch: Branch, goal: Node, refute: Refuter, settle: Refuter) -> bool:
    """Add by induction a universal fact from which `goal` follows at once."""
    for index, limits, body in _generalisations(branch, goal):
        starts = {limit: start for limit in limits if (start := _start(index, limit)) is not None}
        start = max(starts.values(), key=lambda node: node.data, default=ZERO)
        guard = fold("and", [limit for limit in limits if limit not in starts], TRUE)
        proposition = body if guard is TRUE else make("implies", guard, body)
        cases = induction_cases(index, proposition, start)
        if all(branch.have(case, refute, settle) for case in cases):
            branch.apply(Induction(index, proposition, start))
            for case in cases:
                branch.retire(head(case))
            return True
    return False


def _generalisations(branch: Branch, goal: Node) -> Iterator[tuple[Node, list[Node], Node]]:
    """Ways to read the goal as: for all values of an index within some limits, a body."""
    if goal.op == "forall" and goal.args[0].domain == "index":
        yield goal.args[0], list(_conjuncts(goal.args[1])), goal.args[2]
        return
    counted = [n for n in walk(goal) if n.op in {"at", "sum", "pow"}]
    places = [node.args[2 if node.op == "sum" else 1] for node in counted]
    for count in dict.fromkeys(v for place in places for v in place.free if v in goal.free):
        if count.domain in {"index", "integer"}:
            index = fresh(variable(count.name, "index"), (v for v in goal.free if v is not count))
            limits = [fact for fact in branch.facts if count in fact.free]
            yield (
                index,
                [substitute(f, {count: index}) for f in limits],
                substitute(goal, {count: index}),
            )


def _conjuncts(proposition: Node) -> Iterator[Node]:
    if proposition.op == "and":
        for part in proposition.args:
            yield from _conjuncts(part)
    elif proposition is not TRUE:
        yield proposition


def _start(index: Node, limit: Node) -> Node | None:
    """The least index that a limit such as `t >= 1` allows."""
    if limit.op not in {"ge", "gt", "le", "lt"}:
        return None
    larger, smaller = limit.args if limit.op in {"ge", "gt"} else limit.args[::-1]
    if larger is not index or smaller.op != "number" or smaller.data.denominator != 1:
        return None
    return number(max(0, smaller.data + (limit.op in {"gt", "lt"})))
