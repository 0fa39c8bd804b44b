"""Gradients by the chain rule, in reverse mode. Trusted by both engines.

An operator's rule gives edges: the parts that it is computed from, each with the map that carries
adjoints back to it. An edge must be undefined wherever the operator has no derivative (`abs` at 0,
`max` at a tie). So where both an expression and its formula are defined, the formula is the
gradient. Nothing is cancelled here, since that could widen the formula's domain.

The mean value theorem also takes an operator that has a rule here to be continuous.
"""

from collections.abc import Callable, Iterable
from typing import TypeAlias

from verify.language.analysis.definitions import unfold
from verify.language.errors import NotDifferentiableError
from verify.language.syntax.node import Node, make, number, zero

Edge: TypeAlias = tuple[Node, Callable[[Node], Node]]


def gradient(body: Node, parameter: Node) -> Node:
    """The gradient of the scalar `body` in a vector variable, or its derivative in a scalar one."""
    order: dict[Node, list[Edge]] = {}

    def visit(node: Node) -> None:
        if node not in order:
            edges = () if node is parameter else _edges(node, parameter)
            moving = [(part, pull) for part, pull in edges if parameter in part.free]
            for part, _ in moving:
                visit(part)
            order[node] = moving

    if parameter in body.free:
        visit(body)
    adjoints = {body: number(1)}
    for node in reversed(order):
        for part, pull in order[node]:
            share = pull(adjoints[node])
            # A scalar that was repeated over a vector collects the shares of all its entries.
            share = make("total", share) if share.shape and not part.shape else share
            adjoints[part] = adjoints[part] + share if part in adjoints else share
    return adjoints.get(parameter, zero(parameter.shape))


def _edges(node: Node, parameter: Node) -> Iterable[Edge]:
    if (edges := node.operator.derivative(node, parameter)) is not None:
        return edges
    if (meaning := unfold(node)) is not None:
        return [passed(meaning)]
    raise NotDifferentiableError(f"cannot differentiate {node} with respect to {parameter}.")


def scaled(part: Node, slope: Node) -> Edge:
    one = number(1)
    return part, lambda back: slope if back is one else back if slope is one else back * slope


def passed(part: Node) -> Edge:
    return part, lambda adjoint: adjoint


def of_first_argument(node: Node, parameter: Node) -> list[Edge]:
    return [passed(node.args[0])]


def of_product(node: Node, parameter: Node) -> list[Edge]:
    return [scaled(*node.args), scaled(*reversed(node.args))]


def no_derivative(node: Node, parameter: Node) -> None:
    return None
