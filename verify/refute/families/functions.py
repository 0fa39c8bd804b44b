"""Families of real functions. Trusted; the tests check every formula and constant numerically.

Most are written about the origin, where they are least, and `_placed` then moves them.
"""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from verify.language.operators.leaves import TRUE, ZERO
from verify.language.syntax.node import Node, equal, fold, inner, make, zero
from verify.refute.families.members import (
    Family,
    Function,
    Parameters,
    clamp,
    entries,
    nonzero,
    total,
    unless_negative,
)
from verify.refute.families.operators import reflection

# Nearer to 1, the conjugate exponent overflows every float.
_LEAST_ORDER = Fraction(9, 8)


def _placed(at_origin: Callable[[Parameters], Function]) -> Family:
    def family(parameters: Parameters) -> Function:
        base = at_origin(parameters)
        centre, offset = parameters.point("centre", True), parameters.real("offset", True)
        gradient, inverse, prox = base.gradient, base.inverse_gradient, base.prox
        subgradients, level = base.subgradients, base.stationary or (lambda _: TRUE)
        # Without a rule of its own, a function is least at its centre when it is convex.
        lowest = base.minimal or (lambda _: fold("and", [m >= 0 for m in base.least or ()], TRUE))
        return replace(
            base,
            value=lambda x: base.value(x - centre) + offset,
            gradient=gradient and (lambda x: gradient(x - centre)),
            inverse_gradient=inverse and (lambda y: inverse(y) + centre),
            prox=prox and (lambda step, x: prox(step, x - centre) + centre),
            subgradients=subgradients and (lambda x, slope: subgradients(x - centre, slope)),
            stationary=lambda x: make("and", equal(x, centre), level(x)),
            minimal=lambda x: fold("and", [equal(x, centre), level(x), lowest(x)], TRUE),
        )

    return family


def _diagonal(weights: Node) -> Function:
    return Function(
        value=lambda x: inner(weights * x, x) / 2,
        gradient=lambda x: weights * x,
        least=(weights,),
        greatest=(weights,),
        quadratic=True,
        inverse_gradient=lambda y: y / weights,
        bijective=(weights > 0,),
        prox=lambda step, x: x / (1 + step * weights),
    )


def _rotated_quadratic(parameters: Parameters) -> Function:
    """A diagonal quadratic seen in a mirror, which turns its axes, plus a linear term."""
    weights, axis = parameters.point("weights"), parameters.point("axis")
    slope, turn = parameters.point("slope", True), reflection(axis)
    return replace(
        _diagonal(weights),
        value=lambda x: inner(weights * turn(x), turn(x)) / 2 + inner(slope, x),
        gradient=lambda x: turn(weights * turn(x)) + slope,
        inverse_gradient=lambda y: turn(turn(y - slope) / weights),
        prox=lambda step, x: turn(turn(x - step * slope) / (1 + step * weights)),
        stationary=lambda _: equal(slope, zero(slope.shape)),
    )


def _linear(parameters: Parameters) -> Function:
    slope, offset = parameters.point("slope"), parameters.real("offset", True)
    return Function(
        value=lambda x: inner(slope, x) + offset,
        gradient=lambda _: slope,
        least=(ZERO,),
        greatest=(ZERO,),
        steepness=make("sqrt", inner(slope, slope)),
        quadratic=True,
        prox=lambda step, x: x - step * slope,
    )


def _piecewise(inside: Node, outside: Node, low: Node, high: Node) -> Function:
    """In each entry, curvature `inside` from `low` <= 0 to `high` >= 0, and `outside` beyond."""

    def value(x: Node) -> Node:
        kept = clamp(x, low, high)
        beyond = x - kept
        return total(inside * kept * (kept / 2 + beyond) + outside * beyond**2 / 2)

    def inverse(y: Node, near: Node, far: Node) -> Node:
        kept = clamp(y, near * low, near * high)
        return kept / near + (y - kept) / far

    return Function(
        value=value,
        gradient=lambda x: inside * clamp(x, low, high) + outside * (x - clamp(x, low, high)),
        least=(inside, outside),
        greatest=(inside, outside),
        inverse_gradient=lambda y: inverse(y, inside, outside),
        bijective=(inside > 0, outside > 0),
        prox=lambda step, x: inverse(x, 1 + step * inside, 1 + step * outside),
    )


def _two_slope(parameters: Parameters) -> Function:
    inside, outside = parameters.real("inside"), parameters.real("outside")
    low, high = parameters.real("low"), parameters.real("high")
    return replace(_piecewise(inside, outside, low, high), constraints=(low <= 0, high >= 0))


def _huber(parameters: Parameters) -> Function:
    curvature, width = parameters.positive("curvature"), parameters.positive("width")
    return replace(
        _piecewise(curvature, ZERO, -width, width),
        inverse_gradient=None,
        steepness=curvature * width * make("sqrt", entries(parameters.space)),
    )


def _hyperbolic_entropy(parameters: Parameters) -> Function:
    width = parameters.positive("width")
    return Function(
        value=lambda x: total(x * make("asinh", x / width) - make("sqrt", x**2 + width**2)),
        gradient=lambda x: make("asinh", x / width),
        least=(ZERO,),
        greatest=(1 / width,),
        inverse_gradient=lambda y: width * make("sinh", y),
    )


def _p_norm(parameters: Parameters) -> Function:
    """Half a squared p-norm is (p - 1)-strongly convex in that norm (Ball, Carlen and Lieb)."""
    scale, order = parameters.positive("scale"), parameters.positive("p")

    def length(x: Node, p: Node) -> Node:
        return total(abs(x) ** p) ** (1 / p)

    def gradient(x: Node, p: Node) -> Node:
        return length(x, p) * make("sign", x) * (abs(x) / nonzero(length(x, p))) ** (p - 1)

    return Function(
        value=lambda x: scale * length(x, order) ** 2 / 2,
        gradient=lambda x: scale * gradient(x, order),
        constraints=(order >= _LEAST_ORDER, order <= 2),
        least=(scale * (order - 1),),
        reciprocal_order=1 / order,
        inverse_gradient=lambda y: gradient(y / scale, order / (order - 1)),
    )


def _stretched(
    parameters: Parameters, shape: Callable[[Node], Node], slope: str
) -> tuple[Function, Node, Node]:
    """A scalar function with unit curvature at 0, given a curvature and a width."""
    curvature, width = parameters.positive("curvature"), parameters.positive("width")
    function = Function(
        value=lambda x: curvature * width**2 * total(shape(x / width)),
        gradient=lambda x: curvature * width * make(slope, x / width),
        greatest=(curvature,),
        steepness=curvature * width * make("sqrt", entries(parameters.space)),
    )
    return function, curvature, width


def _cosh(parameters: Parameters) -> Function:
    function, curvature, width = _stretched(parameters, lambda x: make("cosh", x) - 1, "sinh")
    return replace(
        function,
        least=(curvature,),
        greatest=None,
        steepness=None,
        inverse_gradient=lambda y: width * make("asinh", y / (curvature * width)),
    )


def _log_cosh(parameters: Parameters) -> Function:
    function, _, _ = _stretched(parameters, lambda x: make("log", make("cosh", x)), "tanh")
    return replace(function, least=(ZERO,))


def _cosine(parameters: Parameters) -> Function:
    function, curvature, _ = _stretched(parameters, lambda x: 1 - make("cos", x), "sin")
    return replace(function, least=(-curvature,), minimal=lambda _: TRUE)


def _l1(parameters: Parameters) -> Function:
    weight = parameters.positive("weight")

    def subgradients(x: Node, slope: Node) -> Node:
        middle, spread = make("sign", x), 1 - abs(make("sign", x))
        return make("and", slope >= weight * (middle - spread), slope <= weight * (middle + spread))

    return Function(
        value=lambda x: weight * total(abs(x)),
        gradient=lambda x: weight * make("sign", x),
        least=(ZERO,),
        steepness=weight * make("sqrt", entries(parameters.space)),
        prox=lambda step, x: x - clamp(x, -step * weight, step * weight),
        subgradients=subgradients,
    )


def _distance(parameters: Parameters) -> Function:
    weight = parameters.positive("weight")

    def length(x: Node) -> Node:
        return make("sqrt", inner(x, x))

    return Function(
        value=lambda x: weight * length(x),
        gradient=lambda x: weight * x / nonzero(length(x)),
        least=(ZERO,),
        steepness=weight,
        prox=lambda step, x: x * (1 - step * weight / make("max", length(x), step * weight)),
    )


def _box(parameters: Parameters) -> Function:
    """`offset` on a box, and infinite outside it."""
    low, high = parameters.point("low"), parameters.point("high")
    offset = parameters.real("offset", True)

    def inside(x: Node) -> Node:
        return make("and", x >= low, x <= high)

    return Function(
        value=lambda x: unless_negative(offset, make("min", x - low, high - x)),
        constraints=(low <= high,),
        least=(ZERO,),
        prox=lambda _, x: clamp(x, low, high),
        minimal=inside,
        finite=inside,
        subgradients=lambda x, slope: fold(
            "and", [inside(x), slope * (high - x) <= 0, slope * (x - low) >= 0], TRUE
        ),
    )


# Simplest first: that is the order in which they are tried.
DIFFERENTIABLE: dict[str, Family] = {
    "euclidean": _placed(lambda parameters: _diagonal(parameters.positive("curvature"))),
    "weighted_quadratic": _placed(lambda parameters: _diagonal(parameters.point("weights"))),
    "linear": _linear,
    "huber": _placed(_huber),
    "two_slope": _placed(_two_slope),
    "rotated_quadratic": _placed(_rotated_quadratic),
    "hyperbolic_entropy": _placed(_hyperbolic_entropy),
    "p_norm": _placed(_p_norm),
    "cosh": _placed(_cosh),
    "log_cosh": _placed(_log_cosh),
    "cosine": _placed(_cosine),
}
# Where a variable is declared convex, its member's `least` is required to be at least 0.
CONVEX: dict[str, Family] = {"l1": _placed(_l1), "distance": _placed(_distance)} | {
    name: family for name, family in DIFFERENTIABLE.items() if name != "cosine"
}
CLOSED_CONVEX: dict[str, Family] = CONVEX | {"box": _box}
