"""Operations that lowering needs and the language lacks. Trusted.

Lowering unfolds every name that an author gave, so a `named` node in a lowered tree is free to
carry one of these. A map is passed as its application to a point.
"""

import numpy as np

from verify.enclosure.real import BELOW, NO_VALUE
from verify.language.node import ZERO, Node, make, zero
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.scope import Rule, Scope
from verify.refute.evaluate.values import operator_norm, top_eigenvalue


def largest_entry(value: Node) -> Node:
    # The total of one entry gives the node a scalar's type and the vector's signs.
    return make("named", make("total", value), data="largest") if value.shape else value


def unless_negative(value: Node, slack: Node) -> Node:
    """The value where no entry of `slack` is negative, and unknown elsewhere."""
    return make("guarded", value, make("named", slack, data="unless negative"))


def unknown(like: Node) -> Node:
    return unless_negative(zero(like.shape), ZERO - 1)


def top_curvature(linear_map: Node) -> Node:
    """The greatest <Mx, x> / <x, x> for a linear map M between vectors."""
    return _of_map(linear_map, "top curvature")


def stretch(linear_map: Node) -> Node:
    """The greatest |Mx| / |x| for a linear map M between vectors."""
    return _of_map(linear_map, "stretch")


def preimage(linear_map: Node, image: Node) -> Node:
    """The x with Mx = image, and unknown if the linear map M is singular."""
    return make("named", linear_map(image), data="preimage")


def _of_map(linear_map: Node, name: str) -> Node:
    return make("named", make("total", linear_map(zero(linear_map.shape))), data=name)


def _matrix(scope: Scope, linear_map: Node) -> Array:
    parameter, body = linear_map.args
    (length,) = scope.shape(parameter)
    scope.setting.reserve(length**2)
    units = scope.arithmetic.array(np.eye(length))
    columns = [scope.bind({parameter: unit[:, None]})[body] for unit in units]
    return np.stack(np.broadcast_arrays(*columns), axis=1)


def _extension(scope: Scope, node: Node) -> Array:
    (carrier,), arithmetic = node.args, scope.arithmetic
    if node.data == "unless negative":
        possible = arithmetic.signs(scope[carrier])
        doubtful = (possible & BELOW != 0) & (possible != NO_VALUE)
        return np.where(doubtful, arithmetic.unknown, scope[carrier])
    if node.data == "largest":
        return arithmetic.largest(scope[carrier.args[0]])
    if node.data == "preimage":
        linear_map, image = carrier.args
        home = scope.outermost(linear_map.free)
        if linear_map not in home.tables:
            home.tables[linear_map] = _matrix(home, linear_map)
        matrix = home.tables[linear_map]
        scope.setting.meter.spend(matrix.size * len(matrix) * arithmetic.cost)
        return arithmetic.solve(matrix, scope[image])
    matrix = _matrix(scope, carrier.args[0].args[0])
    if node.data == "stretch":
        return operator_norm(scope, matrix)
    doubled = top_eigenvalue(scope, matrix + matrix.swapaxes(0, 1))
    return arithmetic.divide(doubled, arithmetic.constant(2))


RULES: dict[str, Rule] = {"named": _extension}
