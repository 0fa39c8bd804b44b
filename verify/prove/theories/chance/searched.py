"""Where no potential can be guessed for a run with noise, one is sought as for any other run."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from verify.language.operators.chance import OUTCOME
from verify.language.operators.leaves import ZERO
from verify.language.syntax.node import Node, equal, inner, walk
from verify.language.syntax.record import Sort
from verify.language.syntax.shapes import is_norm
from verify.language.syntax.substitution import substitute
from verify.prove.core.budget import Budget, at_most
from verify.prove.core.terms import Terms
from verify.prove.theories.chance.lifting import simplified, with_means
from verify.prove.theories.chance.plans import Plan
from verify.prove.theories.chance.potentials import Run, iterates, outside_runs, replaced
from verify.prove.theories.chance.space import Space, body_of

_WORK = 5000


def searched_plans(space: Space, slack: Node) -> Iterator[Plan]:
    # The search for potentials uses the theories, of which this is one.
    from verify.prove.potentials import UNFIT
    from verify.prove.potentials.proposing import propose

    stated = (fact for fact in space.branch.context.facts if fact.op == "property")
    variances = {fact.args[0]: fact.args[1] for fact in stated if fact.data == "noise_variance"}
    body = with_means(slack, body_of)
    late = [term for term in iterates(body) if term.args[0].op == "state" and term.args[1].free]
    if not variances or not late or any(node.op == "sum" for node in outside_runs(body)):
        return
    prover, found = space.prover.using(()), None
    prover.budget = Budget(min(_WORK, prover.budget.work), prover.budget.deadline)
    with at_most(prover.budget.work, prover.budget.deadline, extra=True), suppress(*UNFIT):
        found = next(propose(space.branch, body >= 0, partial(_of_noise, variances), prover), None)
    if found is None or OUTCOME in found.bound.free:
        return
    algebra, index, end = space.branch.algebra, found.counter, {found.counter: found.end}
    level = _level(space, found.potential)
    potential, bound = (v if level is ZERO else v - level for v in (found.potential, found.bound))
    scale, left = (substitute(part, end) for part in (found.scale, bound - potential))
    allowance = simplified(algebra, substitute(bound, {index: index + 1}) - found.rate * bound)
    run, surplus = Run(space, late[0].args[0], ZERO, index), body / scale - left
    yield Plan(run, found.end, potential, bound, scale, surplus, allowance, found.rate)


def _level(space: Space, potential: Node) -> Node:
    """What keeps its values from being gaps. To be integrable it must not be negative."""
    values = [n for n in outside_runs(potential) if n.op == "apply" and not is_norm(n.args[0])]
    least = {value.args[0]: value for value in values if OUTCOME not in value.free}
    at_rest = {value: least.get(value.args[0], ZERO) for value in values}
    without = replaced(potential, dict.fromkeys(values, ZERO))
    return space.branch.algebra.canonical(replaced(potential, at_rest) - without)


def _of_noise(variances: dict[Node, Node], terms: Terms) -> Iterator[Node]:
    """It has a bounded square, and is orthogonal to the vectors that were known before it."""
    named = (n for n in terms.all if n.op in {"at", "grad", "variable"} and n.sort is Sort.VALUE)
    vectors = terms.distinct(node for node in named if len(node.shape) == 1)
    for noise in (node for node in vectors if node.op == "at" and node.args[0].op != "state"):
        for process in (own for own in variances if set(own.free) <= set(noise.free)):
            yield inner(noise, noise) <= variances[process]
            for vector in vectors:
                if vector.shape == noise.shape and noise not in walk(terms.canonical(vector)):
                    yield equal(inner(noise, vector), 0)
