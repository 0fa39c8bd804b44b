"""Continuity that the form of a term shows. Trusted."""

from verify.language.definitions import unfold
from verify.language.node import Node
from verify.language.operators import ENTRYWISE
from verify.language.shapes import is_norm
from verify.language.signs import POSITIVE, signs_of

_JUMPING = {"sign", "floor", "ceil"}
_CONTINUOUS = (ENTRYWISE - _JUMPING) | {"fill", "matmul", "transpose", "inner", "total"}


def is_continuous(term: Node, variable: Node) -> bool:
    """Whether the term is continuous in the variable on the set where it is defined."""
    seen, pending = set(), [term]
    while pending:
        node = pending.pop()
        if node not in seen and node is not variable and variable in node.free:
            seen.add(node)
            parts = _continuous_in(node, variable)
            if parts is None:
                return False
            pending += parts
    return True


def _continuous_in(node: Node, variable: Node) -> tuple[Node, ...] | None:
    """The parts of which the node is a continuous function, if its other parts stay fixed."""
    op, args = node.op, node.args
    if (meaning := unfold(node)) is not None:
        return (meaning,)
    if op == "guarded":
        return args[:1]
    if op == "pow" and variable in args[1].free and signs_of(args[0]) != POSITIVE:
        return None  # x**y jumps at x = y = 0
    if op in _CONTINUOUS:
        return args
    if op == "entry":
        moving, fixed = args[:1], args[1:]
    elif op in {"flow", "integral", "inverse_gradient"} or (op == "apply" and _is_tame(args[0])):
        # A mirror map's inverse gradient is the gradient of its conjugate, which is convex and
        # differentiable, and therefore has a continuous gradient.
        moving, fixed = args[-1:], args[:-1]
    else:
        return None
    return None if any(variable in part.free for part in fixed) else moving


def _is_tame(function: Node) -> bool:
    return is_norm(function) or function.domain in {"differentiable", "convex"}
