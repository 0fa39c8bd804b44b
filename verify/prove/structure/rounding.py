"""A bound on vectors whose constant is transcendental, from the same bound with a rational one.

The programme would carry such a constant as a parameter, at great cost. Yet if nothing else
mentions it, it can hardly be the best constant, and so there is room to round.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from verify.kernel.certificate import Combine, Term
from verify.kernel.logic import negate
from verify.language.operators.leaves import ONE
from verify.language.syntax.node import Node, number, walk
from verify.language.syntax.record import Sort
from verify.language.syntax.substitution import substitute
from verify.prove.core.branch import Branch, Refuter
from verify.prove.core.digits import by_digits
from verify.prove.core.terms import outside_runs
from verify.prove.programme.parameters import closed_value
from verify.prove.programme.solvers.exact import simplest_between
from verify.prove.theories.common import adopt

_LEAST_ROOM, _MOST_ROOM = Fraction(1, 10**5), Fraction(1, 10**4)


def by_a_rational_constant(
    branch: Branch, goal: Node, establish: Callable[[Node, Branch], bool], settle: Refuter
) -> bool:
    if goal.op not in {"le", "ge"} or not any(variable.shape for variable in goal.free):
        return False
    smaller, larger = goal.args if goal.op == "le" else goal.args[::-1]
    elsewhere = set(walk(smaller, *branch.facts))
    for constant in outside_runs(larger):
        if constant not in elsewhere and _is_transcendental(branch, constant):
            for rounded in _neighbours(constant):
                bound = substitute(larger, {constant: rounded})
                if (factor := _factor(branch, larger, bound, constant, rounded)) is None:
                    continue
                trial, stronger = branch.fork(), smaller <= bound
                products = ((negate(goal),), (stronger,), (factor >= 1, bound >= 0))
                ending = Combine(tuple(Term(ONE, facts) for facts in products))
                if trial.have(factor >= 1, by_digits, settle):
                    is_shown = trial.have(bound >= 0, settle) and establish(stronger, trial)
                    if is_shown and trial.have(goal, partial(Branch.close, step=ending)):
                        adopt(branch, trial, [goal])
                        return True
                    return False
    return False


def _is_transcendental(branch: Branch, node: Node) -> bool:
    """As far as its normal form shows: one number that is no root, such as π or exp(−1)."""
    if node.free or node.shape or node.sort is not Sort.VALUE or node.op == "number":
        return False
    if node.op in {"add", "sub", "mul", "div", "neg", "named"}:
        return False
    algebra = branch.algebra
    return any(algebra.nodes[atom].op != "sqrt" for atom in algebra.form(node).atoms)


def _neighbours(constant: Node) -> list[Node]:
    try:
        value = Fraction(float(closed_value(constant)))
    except (ValueError, OverflowError):
        return []
    ends = (sorted(value * (1 + way * r) for r in (_LEAST_ROOM, _MOST_ROOM)) for way in (-1, 1))
    return [number(simplest_between(*pair)) for pair in ends] if value else []


def _factor(branch: Branch, larger: Node, bound: Node, constant: Node, near: Node) -> Node | None:
    """By which the true bound differs from the rounded one, if the constant is a factor of it."""
    ways = (constant / near, near / constant)
    return next((way for way in ways if not branch.algebra.form(larger - way * bound)), None)
