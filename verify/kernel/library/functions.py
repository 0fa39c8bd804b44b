"""Facts about classes of functions that follow from their definitions at well-chosen points."""

from verify.kernel.library.fact import Fact, fact
from verify.language.authoring import declarations as declare
from verify.language.authoring.algorithms import prox
from verify.language.authoring.expressions import Expression, build
from verify.language.authoring.mathematics import bregman, norm
from verify.language.authoring.properties import (
    convex,
    is_subgradient,
    smooth,
    strongly_convex,
)

_INTERPOLATION = (
    "Taylor, Hendrickx and Glineur, Smooth strongly convex interpolation and exact worst-case "
    "performance of first-order methods (2017)"
)
_NONCONVEX = (
    "Taylor, Hendrickx and Glineur, Exact worst-case performance of first-order methods for "
    "composite convex optimization (2017)"
)
_PROX = "the optimality condition that defines the proximal point"


def _facts(size: Expression | None) -> dict[str, Fact]:
    """The facts for functions of a vector of this length, or of a scalar."""
    x, y, g = declare.reals("x y g") if size is None else declare.vectors("x y g", size)
    upper, lower, step = declare.reals("L μ s")
    f = declare.function("f", size)
    finite = declare.closed_convex("h", size, finite=True)
    extended = declare.closed_convex("h", size)
    divergence, change = bregman(f)(x, y), f.grad(x) - f.grad(y)
    facts = {
        "smooth_convex_interpolation": fact(
            divergence >= norm(change) ** 2 / (2 * upper),
            given=[convex(f), smooth(f, upper), upper > 0],
            source=_INTERPOLATION,
        ),
        "smooth_strongly_convex_interpolation": fact(
            2 * (upper - lower) * (divergence - lower / 2 * norm(x - y) ** 2)
            >= norm(change - lower * (x - y)) ** 2,
            given=[strongly_convex(f, lower), smooth(f, upper), upper > 0],
            source=_INTERPOLATION,
        ),
        "smooth_interpolation": fact(
            divergence + upper / 2 * norm(x - y) ** 2
            >= norm(change + upper * (x - y)) ** 2 / (4 * upper),
            given=[smooth(f, upper), upper > 0],
            source=_NONCONVEX,
        ),
        "strongly_convex_is_convex": fact(
            convex(f), given=[strongly_convex(f, lower), lower >= 0], source="the definitions"
        ),
        "tangent_is_only_subgradient": fact(
            f.grad(x) == g, given=is_subgradient(g, f, x), source="Fermat's rule for f - <g, ·>"
        ),
        "chosen_subgradient": fact(
            is_subgradient(finite.subgradient(x), finite, x), source="the definition"
        ),
        "mirror_inverse": fact(
            build("inverse_gradient", f, g) == x,
            given=f.grad(x) == g,
            source="a mirror map's gradient is one to one",
        ),
    }
    for kind, h in {"differentiable": f, "convex": finite, "closed_convex": extended}.items():
        point = prox(h, x, step)
        facts[f"prox_of_{kind}"] = fact(
            is_subgradient((x - point) / step, h, point), given=[step > 0, convex(h)], source=_PROX
        )
    return facts


FACTS = _facts(declare.dimensions("m")) | {
    f"{name}_on_the_line": entry for name, entry in _facts(None).items()
}
