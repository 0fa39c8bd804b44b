"""Families of maps from a space to itself. Trusted; the tests check their constants numerically.

Each ends by adding `shift`, so a fixed point or a zero can be put anywhere.
"""

from verify.language.syntax.node import Node, inner, make
from verify.refute.families.members import Family, Map, Operator, Parameters, clamp, nonzero


def reflection(axis: Node) -> Map:
    """Householder's reflection, which needs no square root; for a zero axis, the identity."""
    return lambda x: x - 2 * inner(axis, x) / nonzero(inner(axis, axis)) * axis


def _scaling(factors: Node, parameters: Parameters) -> Operator:
    shift = parameters.point("shift", True)
    return Operator(lambda x: factors * x + shift, (factors,), (factors, -factors), entrywise=True)


def _rotation(parameters: Parameters) -> Operator:
    """Two reflections turn a plane through twice the angle between their axes."""
    scale, shift = parameters.positive("scale"), parameters.point("shift", True)
    first, second = parameters.point("first_axis"), parameters.point("second_axis")
    lengths = inner(first, first) * inner(second, second)
    cosine = 2 * inner(first, second) ** 2 / nonzero(lengths) - 1
    return Operator(
        lambda x: scale * reflection(second)(reflection(first)(x)) + shift,
        least=(scale * cosine,),
        greatest=(scale,),
    )


def _skew(parameters: Parameters) -> Operator:
    """A multiple of the identity plus a quarter turn of one plane."""
    diagonal, shift = parameters.real("diagonal"), parameters.point("shift", True)
    first, second = parameters.point("first_axis"), parameters.point("second_axis")
    area = inner(first, first) * inner(second, second) - inner(first, second) ** 2
    return Operator(
        lambda x: diagonal * x + inner(second, x) * first - inner(first, x) * second + shift,
        least=(diagonal,),
        greatest=(make("sqrt", diagonal**2 + abs(area)),),
    )


def _projection(parameters: Parameters) -> Operator:
    """`inside` times the projection onto a box, plus `outside` times what that leaves."""
    inside, outside = parameters.real("inside"), parameters.real("outside", True)
    low, high = parameters.point("low"), parameters.point("high")
    shift = parameters.point("shift", True)
    return Operator(
        lambda x: inside * clamp(x, low, high) + outside * (x - clamp(x, low, high)) + shift,
        least=(inside, outside),
        greatest=(inside, -inside, outside, -outside),
        constraints=(low <= high,),
        entrywise=True,
    )


OPERATORS: dict[str, Family] = {
    "scaling": lambda parameters: _scaling(parameters.real("factor"), parameters),
    "weighted_scaling": lambda parameters: _scaling(parameters.point("factors"), parameters),
    "rotation": _rotation,
    "skew": _skew,
    "projection": _projection,
}
