"""Reads a goal about runs as a claim about every value of a counter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from verify.kernel.logic import is_comparison
from verify.language.operators.leaves import TRUE
from verify.language.syntax.node import Node, fold, fresh, variable, walk
from verify.language.syntax.substitution import substitute
from verify.prove.core.branch import Branch
from verify.prove.core.terms import Terms
from verify.prove.structure.induction import least_index


class Horizon(NamedTuple):
    """The goal is the claim at `end`, which is at least `start`."""

    counter: Node
    claim: Node
    end: Node
    start: int = 0
    guard: Node = TRUE  # holds at the end and at all steps before it
    premise: Node = TRUE  # holds at the end

    def at(self, node: Node, step: Node) -> Node:
        return substitute(node, {self.counter: step})

    def ahead(self, node: Node, lead: int) -> Node:
        return self.at(node, self.counter + lead) if lead else node


def of_comparison(
    branch: Branch, goal: Node, last: Node | None = None, limits: Sequence[Node] = ()
) -> Horizon | None:
    """For a goal whose iterates and sums all run to one index variable, or to a shift of it."""
    if goal.args[0].shape or goal.args[1].shape:
        return None
    terms = Terms(branch.algebra, [goal]).all
    places = [node.args[1] for node in terms if _is_iterate(node)]
    places += [n.args[2] for n in terms if n.op == "sum" and any(map(_is_iterate, walk(n)))]
    ends = list(dict.fromkeys(free for place in places for free in place.free))
    if len(ends) != 1 or not ends[0].whole:
        return None
    (end,), counter = ends, fresh(variable("k", "index"), branch.context.variables)
    if any(end in node.free for node in walk(goal) if node.op == "state"):
        return None
    shift = branch.algebra.form(end - (last or end)).constant
    if shift is None or shift.denominator != 1:
        return None
    stated = [fact for fact in branch.facts if is_comparison(fact) and end in fact.free]
    starts = [least.data - shift for fact in stated if (least := least_index(end, fact))]
    starts += [limit.args[1].data for limit in limits]
    start = max(0, int(end.domain == "dimension") - int(shift), *map(int, starts))
    general = {end: counter + shift, last or end: counter}
    uppers = [substitute(fact, general) for fact in stated if _is_upper_limit(end, fact)]
    guard = fold("and", uppers, TRUE)
    return Horizon(counter, substitute(goal, general), last or end, start, guard)


def _is_iterate(node: Node) -> bool:
    return node.op == "at" and len(node.shape) == 1 and not node.inputs


def _is_upper_limit(index: Node, limit: Node) -> bool:
    smaller, larger = limit.args if limit.op in {"le", "lt"} else limit.args[::-1]
    return limit.op not in {"eq", "ne"} and smaller is index and index not in larger.free
