"""Rates that are not their own invariant: what to prove by induction in their place."""

from collections.abc import Iterator
from functools import partial

from verify.kernel.certificate import Combine, Proof, Term
from verify.language.operators.leaves import ONE, TRUE, ZERO
from verify.language.operators.sequences import recurrence_parts
from verify.language.syntax.node import Node, make, walk
from verify.language.syntax.substitution import substitute
from verify.prove.core.branch import Branch, Refuter
from verify.prove.instances.indices import take_apart


def with_potential(goal: Node, index: Node) -> Iterator[Node]:
    """For gap ≤ distance(start)/q(t): that q(t)·gap + distance(t) ≤ distance(start)."""
    if goal.op != "le" or goal.args[1].op != "div" or any(n.op == "sum" for n in walk(goal)):
        return
    gap, (above, below) = goal.args[0], goal.args[1].args
    iterates = [
        n for n in walk(gap) if n.op == "at" and n.args[0].op == "state" and n.args[1] is index
    ]
    if len(iterates) == 1 and index in below.free and index not in above.free:
        system = iterates[0].args[0].args[0]
        start = recurrence_parts(system)[2][iterates[0].args[0].data]
        if len(system.bound) == 2 and start.op == "variable" and start in above.free:
            yield below * gap + substitute(above, {start: iterates[0]}) <= above


def add_exponential_step(branch: Branch, goal: Node, index: Node, refute: Refuter) -> bool:
    """For gap ≤ exp(-ct)·C: a step multiplies the gap by 1 - c at most, and so by exp(-c)."""
    if goal.op != "le" or not any(node.op == "at" for node in walk(goal.args[0])):
        return False
    gap, bound = goal.args
    decays = [node.args[0] for node in walk(bound) if node.op == "exp" and index in node.free]
    if len(decays) != 1:
        return False
    later = {index: index + 1}
    rate = branch.algebra.canonical(decays[0] - substitute(decays[0], later))
    if index in rate.free or rate is ZERO:
        return False
    after, factor = substitute(gap, later), make("exp", -rate)
    parts = (factor >= 1 - rate, gap >= 0, after <= (1 - rate) * gap)
    step = make("forall", index, TRUE, after <= factor * gap)
    return branch.have(step, partial(_from_parts, index=index, parts=parts, refute=refute), refute)


def by_contraction(goal: Node, index: Node, refute: Refuter) -> Refuter:
    """For the step of gap ≤ ρᵗ·C along a run of vectors: it multiplies the gap by ρ at most.

    That is a claim for the programme that splits the parameters into regions, so it may have
    rates and limits that the search for a potential refuses.
    """
    if goal.op != "le" or not any(n.op == "at" and len(n.shape) == 1 for n in walk(goal.args[0])):
        return refute
    gap, bound = goal.args
    powers = [n for n in bound.args if n.op == "pow" and index in n.args[1].free]
    if bound.op != "mul" or len(powers) != 1 or index in powers[0].args[0].free:
        return refute
    (base, exponent), later = powers[0].args, {index: index + 1}

    def by_its_factor(denied: Branch) -> Proof | None:
        work = denied.fork()
        take_apart(work)
        named = {index: next(reversed(work.context.variables))}
        count = work.algebra.canonical(substitute(exponent, later) - exponent)
        if len(work.goal) != 2 or count.op != "number" or not named[index].whole:
            return None
        factor, (before, denial) = base if count is ONE else base**count, work.goal
        sign, shrinks = factor >= 0, substitute(substitute(gap, later) <= factor * gap, named)
        products = ((denial,), (shrinks,), (sign, before))
        for fact in (before, denial):
            work.retire(fact)
        if not (work.have(sign, refute) and work.have(shrinks, refute)):
            return None
        return work.close(Combine(tuple(Term(ONE, product) for product in products)))

    return lambda denied: by_its_factor(denied) or refute(denied)


def _from_parts(
    denied: Branch, index: Node, parts: tuple[Node, ...], refute: Refuter
) -> Proof | None:
    work = denied.fork()
    take_apart(work)
    denial, named = next(reversed(work.goal)), {index: next(reversed(work.context.variables))}
    work.retire(denial)
    tangent, sign, shrinks = facts = [substitute(part, named) for part in parts]
    for fact in facts:
        if not work.have(fact, refute):
            return None
        work.retire(fact)
    products = ((denial,), (shrinks,), (tangent, sign))
    return work.close(Combine(tuple(Term(ONE, product) for product in products)))
