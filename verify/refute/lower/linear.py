"""The part of an expression that is linear in one variable. Trusted."""

from verify.language.operators.leaves import ONE, ZERO
from verify.language.syntax.node import Node, Shape, make, zero
from verify.language.syntax.substitution import substitute

_ACROSS_ENTRIES = {"matmul", "inner", "total", "entry", "sum"}


class _NotAffineError(Exception):
    pass


def spread(value: Node, shape: Shape) -> Node:
    """A scalar repeated to fit the shape; anything else as it is."""
    return make("fill", value, *shape) if shape and not value.shape else value


def linear_part(node: Node, variable: Node) -> Node | None:
    """If the node is affine in the variable, the node without its constant terms."""
    part = _extract(node, variable, variable)
    return part and spread(part, node.shape)


def coefficient(node: Node, variable: Node) -> Node | None:
    """The c with node = c * variable + constant, entry by entry, if there is one."""
    return _extract(node, variable, ONE) if len(variable.shape) < 2 else None


def preimage(linear_map: Node, image: Node) -> Node:
    return make("preimage", linear_map, image)


def constant_part(node: Node, variable: Node) -> Node:
    return substitute(node, {variable: zero(variable.shape)})


def _extract(root: Node, variable: Node, unit: Node) -> Node | None:
    done = {variable: unit}

    def visit(node: Node) -> Node:
        if node not in done:
            done[node] = step(node) if variable in node.free else ZERO
        return done[node]

    def step(node: Node) -> Node:
        op, args = node.op, node.args
        moving = [arg for arg in args if variable in arg.free]
        if len(node.shape) == 2 or any(len(arg.shape) == 2 for arg in moving):
            raise _NotAffineError
        if op in {"add", "sub"} and len(moving) == 1:
            return -visit(moving[0]) if op == "sub" and moving[0] is args[1] else visit(moving[0])
        if op in {"add", "sub", "neg"}:
            return make(op, *map(visit, args))
        if op in {"guarded", "fill"}:
            return visit(args[0])
        if op in _ACROSS_ENTRIES and unit.shape != variable.shape:
            raise _NotAffineError
        place = {"div": 0, "entry": 0, "sum": -1}.get(op)
        linear = op in _ACROSS_ENTRIES or op in {"mul", "div"}
        if not linear or len(moving) > 1 or (place is not None and moving[0] is not args[place]):
            raise _NotAffineError
        part = visit(moving[0])
        part = spread(part, moving[0].shape) if op in _ACROSS_ENTRIES else part
        return make(op, *(part if arg is moving[0] else arg for arg in args))

    try:
        return visit(root)
    except _NotAffineError:
        return None
