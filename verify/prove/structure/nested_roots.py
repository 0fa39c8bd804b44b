"""A bound after steps that nest square roots, with a name for each irrational coefficient.

Multiplied out, the coefficients double in length with each step. In their names they stay short.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from verify.kernel.certificate import InvalidCertificateError, Rewrite
from verify.kernel.context import Context
from verify.language.errors import StatementError
from verify.language.syntax.node import Node, equal, number, walk
from verify.language.syntax.record import Sort
from verify.language.syntax.substitution import rewrite
from verify.prove.core.branch import Branch, no_search
from verify.prove.core.budget import Budget, at_most
from verify.prove.core.terms import outside_runs
from verify.prove.programme.names import have_by_rewriting, new_name
from verify.prove.prover import Prover
from verify.prove.theories.common import adopt

_FEWEST_NESTED = 4


def without_nested_roots(branch: Branch) -> Branch:
    """The branch, or a fork without the facts that are too long to multiply out."""
    numbers = _irrational_parts(list(filter(_has_vectors, branch.facts)))
    return _without(branch, numbers) if _nesting(numbers) >= _FEWEST_NESTED else branch


def by_naming_roots(branch: Branch, goal: Node, prover: Prover) -> bool:
    if not _has_vectors(goal):
        return False
    facts = [goal, *branch.facts]
    unrolled = list(_unrolled(branch, facts))
    numbers = _irrational_parts([_rewritten(fact, unrolled) for fact in facts])
    if _nesting(numbers) < _FEWEST_NESTED:
        return False
    # It has a budget of its own, so that the other methods lose nothing to it.
    budget = Budget(prover.budget.work, prover.budget.deadline)
    unfit = suppress(StatementError, InvalidCertificateError)
    with at_most(2 * budget.work, budget.deadline, extra=True), unfit:
        if _establish(trial := branch.fork(), goal, unrolled, numbers, Prover(budget)):
            adopt(branch, trial, [goal])
            return True
    return False


def _establish(
    branch: Branch, goal: Node, unrolled: list[Node], numbers: list[Node], prover: Prover
) -> bool:
    known, equations = list(branch.facts), list(unrolled)
    if not all(branch.have(equation, no_search, prover.settle) for equation in unrolled):
        return False
    # Outer terms first, since rewriting reaches inside them.
    for term in sorted(numbers, key=lambda term: -term.depth):
        value = branch.algebra.form(term).constant
        name = new_name(branch, term, prover.settle) if value is None else number(value)
        if name is None:
            return False
        equations.append(equal(term, name))
        if not have_by_rewriting(branch, equations[-1], [equal(name, term)] * (value is None)):
            return False
    branch.facts = dict.fromkeys(known)
    for fact in known:
        for equation in equations:
            if (changed := rewrite(fact, *equation.args)) is not fact:
                branch.apply(Rewrite(equation, fact))
                branch.retire(fact)
                fact = changed
    named, lean = _rewritten(goal, equations), _without(branch, numbers)
    if not lean.have(named, prover.refute, prover.settle):
        return False
    branch.steps += lean.steps
    branch.context.add(named)
    return have_by_rewriting(branch, goal, equations)


def _without(branch: Branch, numbers: list[Node]) -> Branch:
    """A fork with no fact on vectors that has these terms. Reading any sign would expand those."""
    lean, long = Branch(Context(branch.context.variables, branch.algebra)), set(numbers)
    for fact in branch.context.facts:
        if not _has_vectors(fact) or long.isdisjoint(walk(fact)):
            lean.context.add(fact)
    lean.facts = {fact: None for fact in branch.facts if fact in lean.context.facts}
    return lean


def _has_vectors(fact: Node) -> bool:
    return any(variable.shape for variable in fact.free)


def _rewritten(node: Node, equations: list[Node]) -> Node:
    for equation in equations:
        node = rewrite(node, *equation.args)
    return node


def _unrolled(branch: Branch, facts: list[Node]) -> Iterator[Node]:
    """Equations that write out the numbered terms of recurrences that take a root of a state."""

    @cache
    def written(node: Node) -> Node:
        if _is_numbered(node) and (earlier := branch.algebra.unrolled(node)) is not None:
            return written(earlier)
        if node.bound or node.op in {"variable", "state"} or not node.args:
            return node
        return node.with_args(map(written, node.args))

    for node in filter(_is_numbered, outside_runs(*facts)):
        roots = (part for part in walk(node) if part.op == "sqrt")
        if any(not set(root.free) <= set(node.free) for root in roots):
            yield equal(node, written(node))


def _is_numbered(node: Node) -> bool:
    return node.op == "at" and node.args[0].op == "state" and not node.args[1].free


def _irrational_parts(facts: list[Node]) -> list[Node]:
    """The largest terms that have a root and no variable."""
    open_terms = (node for node in outside_runs(*facts) if node.free and node.op != "state")
    closed = (part for node in open_terms for part in node.args if not part.free)
    return [
        part
        for part in dict.fromkeys(closed)
        if part.sort is Sort.VALUE and not part.shape and _nesting([part])
    ]


def _nesting(terms: list[Node]) -> int:
    depths: dict[Node, int] = {}
    for node in walk(*terms):
        depths[node] = (node.op == "sqrt") + max(map(depths.__getitem__, node.args), default=0)
    return max(depths.values(), default=0)
