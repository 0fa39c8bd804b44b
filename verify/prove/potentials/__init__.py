"""Finds the potential for a claim about every step of a run, and proves the claim with it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from verify.kernel.certificate import InvalidCertificateError
from verify.kernel.rules import defined
from verify.language.errors import StatementError
from verify.language.operators.properties import all_of
from verify.language.syntax.node import Node, make, walk
from verify.prove.core.branch import Branch
from verify.prove.core.budget import at_most
from verify.prove.potentials.coordinates import UnsuitableError
from verify.prove.potentials.horizon import Horizon
from verify.prove.potentials.invariants import add_bounds, add_domains
from verify.prove.potentials.posing import Posed
from verify.prove.potentials.proving import Proving
from verify.prove.potentials.readings import Reading
from verify.prove.potentials.scene import add_stationarity
from verify.prove.potentials.windows import Window, windows
from verify.prove.theories.common import adopt

if TYPE_CHECKING:
    from verify.prove.prover import Prover

_DOMAIN_WORK = 300
UNFIT = (StatementError, InvalidCertificateError, UnsuitableError)


def applies(goal: Node) -> bool:
    """Whether it bounds iterates that are vectors, at a step that is not a fixed one."""
    while goal.op in {"forall", "exists"} and goal.args[0].domain == "index":
        goal = goal.args[2]
    return goal.op in {"le", "ge"} and _has_iterates(goal)


def is_a_rate(goal: Node) -> bool:
    """One with iterates on both sides more likely compares a step with the next."""
    while goal.op == "forall":
        goal = goal.args[2]
    return goal.op == "exists" or not all(map(_has_iterates, goal.args))


def _has_iterates(value: Node) -> bool:
    iterates = (node for node in walk(value) if node.op == "at" and len(node.shape) == 1)
    return any(node.args[1].free for node in iterates)


def establish(branch: Branch, goal: Node, prover: Prover) -> list[Node]:
    """Make the goal a fact, and return the potential with its bound, or one for each case.

    Where a step alone proves the goal, that is `TRUE`.

    The prover's budget is also a limit on operations, which are not counted against the claim's.
    """
    invariants: list[Node] = []

    def show(work: Branch, horizon: Horizon) -> bool:
        invariants.extend(found := list(islice(_proofs(work, horizon, prover), 1)))
        return bool(found)

    trial, budget = branch.fork(), prover.budget
    with at_most(budget.work, budget.deadline, extra=True), suppress(*UNFIT):
        if Reading(show, prover).establish(trial, goal) and invariants:
            adopt(branch, trial, [goal])
            return invariants
    return []


def _proofs(branch: Branch, horizon: Horizon, prover: Prover) -> Iterator[Node]:
    """Adds the claim at its end to the branch, and then yields the invariant."""
    # Clarabel brings in SciPy, which is slow to load.
    from verify.prove.potentials.finding import find

    add_stationarity(branch, prover)
    add_bounds(branch, horizon, prover)
    add_domains(branch, horizon, prover)
    functions = [v for v in branch.context.variables if v.domain == "differentiable"]
    for window in windows(branch.algebra, horizon, functions):
        if prover.budget.exhausted or not _is_defined(branch, horizon, window, prover):
            continue
        try:
            posed = Posed(branch, horizon, window, prover)
        except UnsuitableError:
            continue
        if (answer := find(posed.question, prover.budget)) is not None:
            proving, trial = Proving(posed, answer, prover), branch.fork()
            if shown := proving.add(trial):
                adopt(branch, trial, [shown])
                yield proving.invariant


def _is_defined(branch: Branch, horizon: Horizon, window: Window, prover: Prover) -> bool:
    counter = horizon.counter
    guard = all_of(counter >= window.first, horizon.ahead(horizon.guard, window.lead))
    always = [make("forall", counter, guard, needed) for needed in defined(*window.terms)]
    return branch.require(always, prover.limited(_DOMAIN_WORK).settle)
