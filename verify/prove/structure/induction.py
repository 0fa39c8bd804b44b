"""Proofs by induction on an index."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from verify.kernel.certificate import Induction
from verify.kernel.logic import head
from verify.kernel.rules import induction_cases
from verify.language.operators.leaves import TRUE, ZERO
from verify.language.syntax.node import Node, conjuncts, fold, fresh, make, number, variable, walk
from verify.language.syntax.substitution import substitute
from verify.prove.core.branch import Branch, Refuter


class General(NamedTuple):
    """For all values of an index within some limits, a body."""

    index_variable: Node
    limits: list[Node]
    body: Node


def induct(branch: Branch, general: General, refute: Refuter, settle: Refuter) -> bool:
    """Add the general proposition as a fact, by induction from the least index it allows."""
    index, limits, body = general
    starts = {limit: start for limit in limits if (start := _start(index, limit)) is not None}
    start = max(starts.values(), key=lambda node: node.data, default=ZERO)
    guard = fold("and", [limit for limit in limits if limit not in starts], TRUE)
    proposition = body if guard is TRUE else make("implies", guard, body)
    for case in induction_cases(index, proposition, start):
        if not branch.have(case, refute, settle):
            return False
        branch.retire(head(case))
    return branch.apply(Induction(index, proposition, start))


def generalisations(goal: Node, hypotheses: Sequence[Node]) -> Iterator[General]:
    """The ways to read a goal about sequences, sums or powers as one about every index."""
    if goal.op == "forall" and goal.args[0].domain == "index":
        yield General(goal.args[0], list(conjuncts(goal.args[1])), goal.args[2])
        return
    counted = [node for node in walk(goal) if node.op in {"at", "sum", "pow"}]
    places = [node.args[2 if node.op == "sum" else 1] for node in counted]
    for count in dict.fromkeys(v for place in places for v in place.free if v in goal.free):
        if count.domain in {"index", "integer"}:
            limits = [fact for fact in hypotheses if count in fact.free]
            taken = [v for node in (goal, *limits) for v in node.free if v is not count]
            renamed = {count: fresh(variable(count.name, "index"), taken)}
            general = [substitute(node, renamed) for node in (goal, *limits)]
            yield General(renamed[count], general[1:], general[0])


def _start(index: Node, limit: Node) -> Node | None:
    """The least index that a limit such as `t >= 1` allows."""
    if limit.op not in {"ge", "gt", "le", "lt"}:
        return None
    larger, smaller = limit.args if limit.op in {"ge", "gt"} else limit.args[::-1]
    if larger is not index or smaller.op != "number" or smaller.data.denominator != 1:
        return None
    return number(max(0, smaller.data + (limit.op in {"gt", "lt"})))
