"""A bound ρᴺ·C after a fixed number of steps, from the same bound after any number.

The programme for all N steps at once is large, and has no interior if each step's factor is tight.
"""

from contextlib import suppress

from verify.kernel.certificate import InvalidCertificateError
from verify.language.errors import StatementError
from verify.language.syntax.node import Node, number, variable
from verify.prove.core.branch import Branch
from verify.prove.core.budget import Budget, at_most
from verify.prove.core.terms import outside_runs
from verify.prove.prover import Prover
from verify.prove.structure.induction import General, induct
from verify.prove.theories.chance.potentials import replaced
from verify.prove.theories.common import adopt

_FEWEST_STEPS, _WORK = 4, 2500


def by_repeating_a_step(branch: Branch, goal: Node, prover: Prover) -> bool:
    if (general := _at_any_horizon(branch, goal)) is None:
        return False
    # It has a budget of its own, so that the direct programme loses nothing to it.
    budget = Budget(min(_WORK, prover.budget.work), prover.budget.deadline)
    trial, prover = branch.fork(), Prover(budget)
    unfit = suppress(StatementError, InvalidCertificateError)
    with at_most(budget.work, budget.deadline, extra=True), unfit:
        if induct(trial, general, prover.refute, prover.settle) and trial.have(
            goal, prover.quickly
        ):
            adopt(branch, trial, [goal])
            return True
    return False


def _at_any_horizon(branch: Branch, goal: Node) -> General | None:
    if goal.op != "le" or goal.args[1].op != "mul":
        return None
    gap, bound = goal.args
    last = [node for node in outside_runs(gap) if node.op == "at" and len(node.shape) == 1]
    end, *others = dict.fromkeys(node.args[1] for node in last) or [goal]
    if others or end.op != "number" or end.data < _FEWEST_STEPS:
        return None
    index = branch.fresh(variable("k", "index"))
    for place, power in enumerate(bound.args):
        is_fixed = power.op == "pow" and power.args[1].op == "number"
        if is_fixed and power.args[1].data % end.data == 0:
            each = power.args[1].data / end.data
            if not any(own.shape for own in power.free):
                factors = list(bound.args)
                factors[place] = power.args[0] ** (index if each == 1 else number(each) * index)
                now = replaced(gap, {node: node.with_args([node.args[0], index]) for node in last})
                return General(index, [], now <= bound.with_args(factors), (end,))
    return None
