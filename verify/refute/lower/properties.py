"""For each class hypothesis, a condition on a member's parameters that is enough for it. Trusted.

None means that the member is not known to be in the class.
"""

from collections.abc import Callable, Sequence

from verify.language.analysis.signs import NONNEGATIVE, signs_of
from verify.language.operators.leaves import TRUE, ZERO
from verify.language.syntax.node import Node, equal, fold, make, zero
from verify.refute.families.members import Function, Law, Norm, Operator
from verify.refute.families.norms import squared_ratios


def _all(parts: Sequence[Node]) -> Node:
    return fold("and", parts, TRUE)


def convex(function: Function) -> Node | None:
    return None if function.least is None else _all([bound >= 0 for bound in function.least])


def mirror_map(function: Function) -> Node | None:
    return None if function.inverse_gradient is None else _all(function.bijective)


def smooth(function: Function, constant: Node, norm: Norm) -> Node | None:
    if function.greatest is None or function.least is None:
        return None
    low, _ = squared_ratios(norm)
    concave = [-bound for bound in function.least if not signs_of(bound) <= NONNEGATIVE]
    return _all([bound <= constant * low for bound in (*function.greatest, *concave)])


def strongly_convex(function: Function, modulus: Node, norm: Norm) -> Node | None:
    if function.least is None:
        return None
    low, high = squared_ratios(norm, function.reciprocal_order)
    # A negative modulus is hardest to meet where the norm is smallest.
    ratios = [high] if signs_of(modulus) <= NONNEGATIVE else [high, low]
    return _all([modulus * ratio <= bound for bound in function.least for ratio in ratios])


def lipschitz(subject: Function | Operator, constant: Node, norm: Norm) -> Node | None:
    low, high = squared_ratios(norm)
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


def in_domain(function: Function | Norm, point: Node) -> Node:
    """This one is necessary too."""
    finite = function.finite if isinstance(function, Function) else None
    return finite(point) if finite else abs(point) >= 0


def sub_gaussian(law: Law, deviation: Node) -> Node | None:
    if law.shift is not None or law.deviation is None:
        return None
    return abs(deviation) >= 0 if law.deviation is ZERO else law.deviation <= abs(deviation)


# By property and kind of member. A rule takes the member and the property's other subjects.
SUFFICIENT: dict[tuple[str, type], Callable[..., Node | None]] = {
    ("convex", Function): convex,
    ("convex", Norm): lambda _: TRUE,
    ("quadratic", Function): lambda function: TRUE if function.quadratic else None,
    ("smooth", Function): smooth,
    ("strongly_convex", Function): strongly_convex,
    ("lipschitz", Function): lipschitz,
    ("lipschitz", Operator): lipschitz,
    ("monotone", Operator): monotone,
    ("subgradient", Function): subgradient,
    ("in_domain", Function): in_domain,
    ("mirror_map", Function): mirror_map,
    # A formula is described only if it is affine, and a linear equation never blows up.
    ("solvable", Operator): lambda _, start: abs(start) >= 0,
    ("sub_gaussian", Law): sub_gaussian,
}
