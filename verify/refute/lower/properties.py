"""For each class hypothesis, a condition on a member's parameters that is enough for it. Trusted.

None means that the member is not known to be in the class.
"""

from collections.abc import Sequence

from verify.language.node import TRUE, ZERO, Node, Shape, equal, fold, make, zero
from verify.language.signs import NONNEGATIVE, signs_of
from verify.refute.families.members import Function, Law, Norm, Operator
from verify.refute.families.norms import squared_ratios


def _all(parts: Sequence[Node]) -> Node:
    return fold("and", parts, TRUE)


def convex(function: Function) -> Node | None:
    return None if function.least is None else _all([bound >= 0 for bound in function.least])


def mirror_map(function: Function) -> Node | None:
    return None if function.inverse_gradient is None else _all(function.bijective)


def smooth(function: Function, constant: Node, norm: Norm, space: Shape) -> Node | None:
    if function.greatest is None or function.least is None:
        return None
    low, _ = squared_ratios(norm, space)
    concave = [-bound for bound in function.least if not signs_of(bound) <= NONNEGATIVE]
    return _all([bound <= constant * low for bound in (*function.greatest, *concave)])


def strongly_convex(function: Function, modulus: Node, norm: Norm, space: Shape) -> Node | None:
    if function.least is None:
        return None
    low, high = squared_ratios(norm, space, function.reciprocal_order)
    # A negative modulus is hardest to meet where the norm is smallest.
    ratios = [high] if signs_of(modulus) <= NONNEGATIVE else [high, low]
    return _all([modulus * ratio <= bound for bound in function.least for ratio in ratios])


def lipschitz(
    subject: Function | Operator, constant: Node, norm: Norm, space: Shape
) -> Node | None:
    low, high = squared_ratios(norm, space)
    if isinstance(subject, Function):
        steepness = subject.steepness
        return None if steepness is None else steepness <= constant * make("sqrt", low)
    allowed = constant if subject.entrywise else constant * make("sqrt", low / high)
    return _all([bound <= allowed for bound in subject.greatest])


def monotone(operator: Operator, modulus: Node) -> Node:
    return _all([modulus <= bound for bound in operator.least])


def subgradient(function: Function, point: Node, slope: Node) -> Node | None:
    if slope is zero(slope.shape) and function.minimal is not None:
        return function.minimal(point)
    if (above_tangents := convex(function)) is None:
        return None
    if function.subgradients is not None:
        return make("and", above_tangents, function.subgradients(point, slope))
    gradient = function.gradient
    return gradient and make("and", above_tangents, equal(slope, gradient(point)))


def sub_gaussian(law: Law, deviation: Node) -> Node | None:
    if law.shift is not None:
        return None
    return abs(deviation) >= 0 if law.deviation is ZERO else law.deviation <= abs(deviation)
