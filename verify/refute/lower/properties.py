"""For each class hypothesis, a condition on a member's parameters that is enough for it. Trusted.

None means that the member is not known to be in the class.
"""

from collections.abc import Callable, Sequence

from verify.language.analysis.signs import NONNEGATIVE, signs_of
from verify.language.operators.leaves import FALSE, ONE, TRUE, ZERO
from verify.language.syntax.node import Node, equal, fold, make, zero
from verify.refute.families.members import (
    Function,
    Law,
    Norm,
    Operator,
    Region,
    Relation,
    has_value,
    largest_entry,
    length,
)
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


def relatively_smooth(function: Function, constant: Node, potential: Function) -> Node | None:
    return _curves_less(function, ONE, potential, constant)


def relatively_convex(function: Function, modulus: Node, potential: Function) -> Node | None:
    return _curves_less(potential, modulus, function, ONE)


def _curves_less(lower: Function, weight: Node, upper: Function, other: Node) -> Node | None:
    """That `weight` times one divergence is at most `other` times another.

    No norm of an order up to 2 is below the Euclidean one.
    """
    if lower.greatest is None or upper.least is None:
        return None
    signs = [part >= 0 for part in (weight, other, *upper.least)]
    pairs = [(high, low) for high in lower.greatest for low in upper.least]
    return _all([*signs, *(weight * largest_entry(high) <= other * low for high, low in pairs)])


def cocoercive(operator: Operator, modulus: Node) -> Node:
    """An entry moves by a slope between the `least`, which s >= modulus·s² must hold of.

    The disc with two such slopes for its ends lies in the one from 0 to 1/modulus.
    """
    if operator.entrywise or operator.in_disc:
        within = [modulus * slope <= 1 for slope in operator.least]
    else:
        squares = [largest_entry(abs(bound)) ** 2 for bound in operator.greatest]
        within = [modulus * square <= low for square in squares for low in operator.least]
    return make("and", monotone(operator, ZERO), _all(within))


def lipschitz_within(function: Function, region: Region, constant: Node, norm: Norm) -> Node | None:
    """It bounds the gradient, which grows from `centre` by no more than the curvature allows."""
    least, greatest, centre = function.least, function.greatest, function.centre
    if region.within is None or least is None or greatest is None or centre is None:
        return None
    reach = length(region.within[0] - centre) + region.within[1]
    allowed = constant * make("sqrt", squared_ratios(norm)[0])
    concave = [-bound for bound in least if not signs_of(bound) <= NONNEGATIVE]
    return _all([bound * reach <= allowed for bound in (*greatest, *concave)])


def minimiser(function: Function, point: Node, region: Region) -> Node | None:
    """It is least everywhere, or it is convex and a projected step leaves the point alone."""
    ways = [function.minimal(point)] if function.minimal else []
    gradient, above_tangents = function.gradient, convex(function)
    if gradient and above_tangents and region.project:
        stays = equal(region.project(point - gradient(point)), point)
        ways.append(make("and", above_tangents, stays))
    return make("and", region.contains(point), fold("or", ways, FALSE)) if ways else None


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
    finite = function.finite if isinstance(function, Function) else None
    return finite(point) if finite else has_value(point)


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
    ("mirror_map", Function): mirror_map,
    # A formula is described only if it is affine, and a linear equation never blows up.
    ("solvable", Operator): lambda _, start: abs(start) >= 0,
    ("sub_gaussian", Law): sub_gaussian,
    ("relatively_smooth", Function): relatively_smooth,
    ("relatively_convex", Function): relatively_convex,
    ("twice_differentiable", Function): lambda one: TRUE if one.twice_differentiable else None,
    ("minimiser", Function): minimiser,
    ("cocoercive", Operator): cocoercive,
    ("strongly_monotone", Relation): lambda relation, modulus: modulus <= relation.modulus,
}
# Likewise, conditions that are necessary too.
EQUIVALENT: dict[tuple[str, type], Callable[..., Node]] = {
    ("in_domain", Function): in_domain,
    ("in_domain", Norm): in_domain,
    ("member", Region): lambda region, point: region.contains(point),
    ("in_image", Relation): lambda relation, point, image: relation.contains(point, image),
}
