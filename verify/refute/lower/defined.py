"""What can be certified of a function or operator that the author gave by a formula. Trusted.

Curvature is known when the gradient is affine, and a mirror map is recognised when its gradient
is affine or can be inverted entry by entry.
"""

from collections.abc import Callable
from dataclasses import replace

from verify.language.analysis.conditions import conditions
from verify.language.errors import NotDifferentiableError
from verify.language.operators.leaves import ONE
from verify.language.syntax.node import Node, fresh, inner, make
from verify.language.syntax.substitution import substitute
from verify.refute.families.members import Function, Operator
from verify.refute.lower.inversion import invert
from verify.refute.lower.linear import coefficient, constant_part, linear_part, preimage, spread


def describe_function(definition: Node, lower: Callable[[Node], Node]) -> Function:
    point = definition.args[0]
    value = lower(definition(point))
    bare = Function(lambda x: substitute(value, {point: x}))
    try:
        gradient = lower(make("grad", definition, point))
    except NotDifferentiableError:
        return bare
    function = replace(bare, gradient=lambda x: substitute(gradient, {point: x}))
    affine = _affine(gradient, point)
    if affine is None:
        return _with_inverse(function, gradient, point)
    slopes, level = coefficient(gradient, point), constant_part(gradient, point)
    hessian = affine.value(point)

    def solve(image: Node, identity: int, step: Node) -> Node:
        """The x with identity * x + step * Hx = image."""
        if slopes is not None:
            return image / (identity + step * slopes)
        unknown = fresh(point, (*step.free, *hessian.free))
        mapped = identity * unknown + step * affine.value(unknown)
        return preimage(make("lambda", unknown, mapped, data=""), image)

    (least,) = affine.least
    return replace(
        function,
        constraints=affine.constraints,
        least=affine.least,
        greatest=(slopes or _of_map("top_curvature", point, hessian),),
        steepness=make("sqrt", inner(level, level)) if point not in gradient.free else None,
        quadratic=True,
        inverse_gradient=lambda y: solve(y - level, 0, ONE),
        bijective=(least > 0,),
        prox=lambda step, x: solve(x - step * level, 1, step),
    )


def describe_operator(definition: Node, lower: Callable[[Node], Node]) -> Operator | None:
    point = definition.args[0]
    return _affine(lower(definition(point)), point)


def _of_map(op: str, point: Node, linear: Node) -> Node:
    return make(op, make("lambda", point, linear, data=""))


def _domain_free_of(formula: Node, point: Node) -> tuple[Node, ...] | None:
    """What makes the formula defined at every point, if that does not depend on the point."""
    needs = tuple(condition.proposition for condition in conditions(formula))
    return None if any(point in need.free for need in needs) else needs


def _affine(formula: Node, point: Node) -> Operator | None:
    """The linear part of an affine map, with its constants."""
    linear, needs = linear_part(formula, point), _domain_free_of(formula, point)
    if linear is None or needs is None:
        return None
    slopes = coefficient(formula, point)

    def value(x: Node) -> Node:
        return substitute(linear, {point: x})

    if slopes is not None:
        return Operator(value, (slopes,), (slopes, -slopes), needs, entrywise=True)
    least = -_of_map("top_curvature", point, -linear)
    greatest = _of_map("stretch", point, linear)
    return Operator(value, (least,), (greatest,), needs)


def _with_inverse(function: Function, gradient: Node, point: Node) -> Function:
    """The gradient is a bijection if the one candidate for each image lies in its domain."""
    image = fresh(point, (*gradient.free, point))
    inverse = invert(gradient, point, image)
    if inverse is None:
        return function
    candidate = spread(inverse.point, point.shape)
    needs = _domain_free_of(substitute(gradient, {point: candidate}), image)
    if needs is None:
        return function
    return replace(
        function,
        inverse_gradient=lambda y: substitute(candidate, {image: y}),
        bijective=(*needs, *(factor > 0 for factor in inverse.factors)),
    )
