"""At a fixed horizon, facts about every step are written out for each step up to it.

The general search takes such facts only at the subscripts that it meets. A run that hypotheses
describe step by step, or a goal about its best step, mentions none of those in between.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from verify.kernel.certificate import Proof
from verify.language.syntax.node import Node, number
from verify.prove.core.branch import Branch
from verify.prove.core.terms import Terms, outside_runs
from verify.prove.instances.indices import instantiate_past_guards
from verify.prove.theories.sums.best_term import span_of

if TYPE_CHECKING:
    from verify.prove.prover import Prover

_MOST_STEPS = 64


def applies(branch: Branch) -> bool:
    if any(variable.domain == "index" for fact in branch.goal for variable in fact.free):
        return False
    return any(_own_steps(branch, fact) for fact in branch.goal) or (
        any(map(_links_steps, branch.facts)) and bool(_numbered(outside_runs(*branch.goal)))
    )


def refute(branch: Branch, prover: Prover) -> Proof | None:
    work = branch.fork()

    def write_out(fact: Node, steps: range) -> None:
        for step in steps:
            instantiate_past_guards(work, fact, number(step), prover.settle, prover.quickly)
        work.retire(fact)

    for fact in list(work.goal):
        if steps := _own_steps(work, fact):
            write_out(fact, steps)
    met = _numbered(Terms(work.algebra, work.facts).all)
    steps = range(min(met) if len(met) > 1 else 0, max(met, default=-1) + 1)
    for fact in list(filter(_links_steps, work.facts)) if len(steps) <= _MOST_STEPS + 1 else ():
        write_out(fact, steps)
    return work.contradiction() or work.then(prover.refute(work))


def _subscripts(fact: Node) -> set[Node]:
    """Those that move with the index of a fact about every step."""
    if fact.op != "forall" or fact.args[0].domain != "index":
        return set()
    index, _, body = fact.args
    return {n.args[1] for n in outside_runs(body) if n.op == "at" and index in n.args[1].free}


def _links_steps(fact: Node) -> bool:
    return len(_subscripts(fact)) > 1


def _own_steps(branch: Branch, fact: Node) -> range:
    """The range of a fact about a few steps; empty for any other fact."""
    span = span_of(branch.algebra, *fact.args[:2]) if _subscripts(fact) else None
    if span is None or span.low.op != "number" or span.high.op != "number":
        return range(0)
    steps = range(int(span.low.data), int(span.high.data) + 1)
    return steps if steps.stop - steps.start <= _MOST_STEPS + 1 else range(0)


def _numbered(terms: Iterable[Node]) -> set[int]:
    places = (node.args[1] for node in terms if node.op == "at")
    return {int(place.data) for place in places if place.op == "number"}
