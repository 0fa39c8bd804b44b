"""Gradients by the chain rule, in reverse mode. Trusted by both engines.

The formula is undefined wherever a step of the chain rule fails (`abs` at 0, `max` at a tie). So
where both an expression and its formula are defined, the formula is the gradient. Nothing is
cancelled here, since that could widen the formula's domain.
"""

from collections.abc import Callable, Iterator

from verify.language.definitions import unfold
from verify.language.errors import NotDifferentiableError
from verify.language.node import ONE, ZERO, Node, fresh, make, number, variable, zero
from verify.language.substitution import substitute

# Each takes the argument and the function's value there.
_SLOPES: dict[str, Callable[[Node, Node], Node]] = {
    "abs": lambda x, value: x / value,
    "sqrt": lambda x, value: 1 / (2 * value),
    "exp": lambda x, value: value,
    "log": lambda x, value: 1 / x,
    "sin": lambda x, value: make("cos", x),
    "cos": lambda x, value: -make("sin", x),
    "tan": lambda x, value: 1 + value**2,
    "atan": lambda x, value: 1 / (1 + x**2),
    "sinh": lambda x, value: make("cosh", x),
    "cosh": lambda x, value: make("sinh", x),
    "tanh": lambda x, value: 1 - value**2,
    "asinh": lambda x, value: 1 / make("sqrt", 1 + x**2),
}


def gradient(body: Node, parameter: Node) -> Node:
    """The gradient of the scalar `body` in a vector variable, or its derivative in a scalar one."""
    order: dict[Node, list[tuple[Node, Callable[[Node], Node]]]] = {}

    def visit(node: Node) -> None:
        if node not in order:
            edges = [] if node is parameter else list(_edges(node, parameter))
            edges = [(part, pull) for part, pull in edges if parameter in part.free]
            for part, _ in edges:
                visit(part)
            order[node] = edges

    if parameter in body.free:
        visit(body)
    adjoints = {body: ONE}
    for node in reversed(order):
        for part, pull in order[node]:
            share = _fit(pull(adjoints[node]), part)
            adjoints[part] = adjoints[part] + share if part in adjoints else share
    return adjoints.get(parameter, zero(parameter.shape))


def _fit(share: Node, part: Node) -> Node:
    """A scalar that was repeated over a vector collects the shares of all its entries."""
    return make("total", share) if share.shape and not part.shape else share


def _times(left: Node, right: Node) -> Node:
    return right if left is ONE else left if right is ONE else left * right


def _scaled(part: Node, slope: Node) -> tuple[Node, Callable[[Node], Node]]:
    return part, lambda adjoint: _times(adjoint, slope)


def _edges(node: Node, parameter: Node) -> Iterator[tuple[Node, Callable[[Node], Node]]]:
    """The parts that `node` is computed from, each with the map that carries adjoints back."""
    op, args = node.op, node.args
    if op == "bregman" and (image := _dual_point(node, parameter)) is not None:
        # D(p, x) = ψ(p) + ψ*(θ) - <θ, p> for θ = ∇ψ(x), and a mirror map has ∇ψ*(θ) = x.
        yield _scaled(image, args[2] - args[1])
    elif (meaning := unfold(node)) is not None:
        yield _scaled(meaning, ONE)
    elif op in {"flow", "integral"} and all(parameter not in arg.free for arg in args[:-1]):
        # At time 0 this is the derivative from the right.
        yield _scaled(args[-1], args[0](node if op == "flow" else args[-1]))
    elif op in _SLOPES:
        yield _scaled(args[0], _SLOPES[op](args[0], node))
    elif op in {"add", "sub"}:
        yield _scaled(args[0], ONE)
        yield args[1], lambda adjoint: adjoint if op == "add" else -adjoint
    elif op == "neg":
        yield args[0], lambda adjoint: -adjoint
    elif op in {"guarded", "fill"}:
        yield _scaled(args[0], ONE)
    elif op in {"mul", "inner"}:
        yield _scaled(args[0], args[1])
        yield _scaled(args[1], args[0])
    elif op == "div":
        yield args[0], lambda adjoint: adjoint / args[1]
        yield _scaled(args[1], -(node / args[1]))
    elif op == "pow":
        yield from _power_edges(*args)
    elif op in {"min", "max"}:
        gap = args[0] - args[1] if op == "max" else args[1] - args[0]
        yield _scaled(args[0], (1 + gap / abs(gap)) / 2)
        yield _scaled(args[1], (1 - gap / abs(gap)) / 2)
    elif op == "total":
        yield args[0], lambda adjoint: make("fill", adjoint, *args[0].shape)
    elif op == "entry" and parameter not in args[1].free:
        yield _scaled(args[0], make("basis", args[1], *args[0].shape))
    elif op == "matmul" and len(node.shape) == 1 and parameter not in args[0].free:
        yield args[1], lambda adjoint: make("transpose", args[0]) @ adjoint
    elif op == "apply" and args[0].domain == "differentiable":
        yield _scaled(args[1], make("grad", *args))
    elif op == "sum" and parameter not in (args[1] + args[2]).free:
        yield parameter, lambda adjoint: _sum_gradient(node, adjoint, parameter)
    else:
        raise NotDifferentiableError(f"cannot differentiate {node} with respect to {parameter}.")


def _dual_point(divergence: Node, parameter: Node) -> Node | None:
    """The θ for which the divergence is D(p, (∇ψ)⁻¹(θ)), if only θ depends on the parameter."""
    potential, point, centre = divergence.args
    while (meaning := unfold(centre)) is not None:
        centre = meaning
    fits = centre.op == "inverse_gradient" and centre.args[0] is potential
    return centre.args[1] if fits and parameter not in potential.free + point.free else None


def _sum_gradient(node: Node, adjoint: Node, parameter: Node) -> Node:
    index, low, high, body = node.args
    # The adjoint is held constant while each term is differentiated.
    weight = fresh(variable("w", "real", *node.shape), (*node.free, index))
    term = make("inner", weight, body) if node.shape else weight * body
    return substitute(make("sum", index, low, high, gradient(term, parameter)), {weight: adjoint})


def _power_edges(base: Node, exponent: Node) -> Iterator[tuple[Node, Callable[[Node], Node]]]:
    if exponent.op != "number":
        yield _scaled(base, exponent * base ** (exponent - 1))
        yield _scaled(exponent, base**exponent * make("log", base))
        return
    p, primitive = exponent.data, base
    while (meaning := unfold(primitive)) is not None:
        primitive = meaning
    lowered = base if p == 2 else base ** number(p - 1)
    # A power above 1 smooths a kink, which the plain chain rule would stop at.
    if primitive.op == "sqrt" and p >= 2:
        radicand = primitive.args[0]
        yield _scaled(radicand, ONE if p == 2 else number(p / 2) * base ** number(p - 2))
    elif primitive.op == "abs" and p > 1:
        inside = primitive.args[0]
        yield _scaled(inside, exponent * (inside if p == 2 else make("sign", inside) * lowered))
    elif primitive.op == "max" and ZERO in primitive.args and p > 1:
        yield _scaled(primitive.args[primitive.args[0] is ZERO], exponent * lowered)
    else:
        yield _scaled(base, exponent * lowered)
