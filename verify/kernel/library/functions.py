"""Facts about classes of functions that follow from their definitions at well-chosen points."""

from functools import partial

from verify.kernel.library.fact import Fact, Stage, fact
from verify.language.operators.properties import has_property
from verify.language.syntax.node import Node, equal, make, p_norm, variable

_INTERPOLATION = (
    "Taylor, Hendrickx and Glineur, Smooth strongly convex interpolation and exact worst-case "
    "performance of first-order methods (2017)"
)
_NONCONVEX = (
    "Taylor, Hendrickx and Glineur, Exact worst-case performance of first-order methods for "
    "composite convex optimization (2017)"
)
_PROX = "the optimality condition that defines the proximal point"

upper, lower, step = map(variable, "Lμs")
grad, subgradient = partial(make, "grad"), partial(has_property, "subgradient")
meaning = Stage.MEANING.on


def _facts(*shape: Node) -> dict[str, Fact]:
    """The facts for functions of a vector of this length, or of a scalar."""
    x, y, g = (variable(letter, "real", *shape) for letter in "xyg")
    f, norm = variable("f", "differentiable", *shape), p_norm(shape)
    finite, extended = (variable("h", domain, *shape) for domain in ("convex", "closed_convex"))
    convex, smooth = has_property("convex", f), has_property("smooth", f, upper, norm)
    strongly_convex = has_property("strongly_convex", f, lower, norm)
    divergence, change = make("bregman", f, x, y), grad(f, x) - grad(f, y)
    inverse = make("inverse_gradient", f, g)

    def interpolation(inequality: Node, *classes: Node, source: str = _INTERPOLATION) -> Fact:
        use = Stage.INTERPOLATION.on(*classes, *((f(at), grad(f, at), at) for at in (x, y)))
        return fact(inequality, given=(*classes, upper > 0), source=source, use=use)

    def proximal(h: Node, *classes: Node) -> Fact:
        point = make("prox", h, step, x)
        optimal = subgradient(h, point, (x - point) / step)
        return fact(optimal, given=(step > 0, *classes), source=_PROX, use=meaning(*classes, point))

    return {
        # The strongest class first.
        "smooth_strongly_convex_interpolation": interpolation(
            2 * (upper - lower) * (divergence - lower / 2 * norm(x - y) ** 2)
            >= norm(change - lower * (x - y)) ** 2,
            strongly_convex,
            smooth,
        ),
        "smooth_convex_interpolation": interpolation(
            divergence >= norm(change) ** 2 / (2 * upper), convex, smooth
        ),
        "smooth_interpolation": interpolation(
            divergence + upper / 2 * norm(x - y) ** 2
            >= norm(change + upper * (x - y)) ** 2 / (4 * upper),
            smooth,
            source=_NONCONVEX,
        ),
        "strongly_convex_is_convex": fact(
            convex,
            given=(strongly_convex, lower >= 0),
            source="the definitions",
            use=Stage.WEAKENING.on(strongly_convex),
        ),
        "prox_of_differentiable": proximal(f, convex),
        "prox_of_convex": proximal(finite),
        "prox_of_closed_convex": proximal(extended),
        "chosen_subgradient": fact(
            subgradient(finite, x, grad(finite, x)),
            source="the definition",
            use=meaning(grad(finite, x)),
        ),
        # After the facts that give subgradients, so that it sees them.
        "tangent_is_only_subgradient": fact(
            equal(grad(f, x), g),
            given=subgradient(f, x, g),
            source="Fermat's rule for f - <g, ·>",
            use=meaning(subgradient(f, x, g)),
        ),
        "mirror_inverse": fact(
            equal(inverse, x),
            given=(has_property("mirror_map", f), equal(grad(f, x), g)),
            source="a mirror map's gradient is one to one",
            use=meaning(inverse, equal(grad(f, x), g)),
        ),
    }


FACTS = _facts(variable("m", "dimension")) | {
    f"{name}_on_the_line": entry for name, entry in _facts().items()
}
