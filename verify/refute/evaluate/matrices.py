"""The rules for matrices, and for linear maps, which are first written out as such. Trusted.

A new function of matrices is one `MatrixFunction`, which serves every arithmetic, and one rule.
"""

import numpy as np

from verify.enclosure import matrices
from verify.language.syntax.node import Node
from verify.refute.evaluate.arithmetic import Array, MatrixFunction
from verify.refute.evaluate.scope import Rule, Scope

_TOP_EIGENVALUE = MatrixFunction(matrices.top_eigenvalue, lambda a: np.linalg.eigvalsh(a)[:, -1])
_SOLVE = MatrixFunction(matrices.solve, lambda a, b: (np.linalg.pinv(a) @ b[:, :, None])[:, :, 0])


def _compute(scope: Scope, function: MatrixFunction, matrix: Array, *others: Array) -> Array:
    work = matrix.shape[-1] * (200 + len(matrix) ** 3)
    scope.setting.meter.spend(work * scope.arithmetic.cost)
    return scope.arithmetic.of_matrices(function, matrix, *others)


def _product(scope: Scope, left: Array, right: Array) -> Array:
    """The product of a matrix with a vector or a matrix."""
    columns = left.swapaxes(0, 1)
    pair = (columns, right[:, None]) if right.ndim == 2 else (columns[:, :, None], right[:, None])
    entries = len(left) * right.size // right.shape[-1] * max(left.shape[-1], right.shape[-1])
    scope.setting.meter.spend(entries * scope.arithmetic.cost)
    return scope.arithmetic.rounded(scope.arithmetic.dot(*pair))


def _operator_norm(scope: Scope, matrix: Array) -> Array:
    arithmetic, wide = scope.arithmetic, matrix.shape[0] < matrix.shape[1]
    pair = (matrix, matrix.swapaxes(0, 1)) if wide else (matrix.swapaxes(0, 1), matrix)
    square = _compute(scope, _TOP_EIGENVALUE, _product(scope, *pair))
    return arithmetic.function("sqrt", arithmetic.nonnegative(square))


def _column_norms(scope: Scope, node: Node) -> Array:
    arithmetic, matrix = scope.arithmetic, scope[node.args[0]]
    return arithmetic.function("sqrt", arithmetic.nonnegative(arithmetic.dot(matrix, matrix)))


def _matrix(scope: Scope, linear_map: Node) -> Array:
    home = scope.outermost(linear_map.free)
    if linear_map not in home.tables:
        parameter, body = linear_map.args
        (length,) = scope.shape(parameter)
        scope.setting.reserve(length**2)
        units = scope.arithmetic.array(np.eye(length))
        columns = [home.bind({parameter: unit[:, None]})[body] for unit in units]
        home.tables[linear_map] = np.stack(np.broadcast_arrays(*columns), axis=1)
    return home.tables[linear_map]


def _top_curvature(scope: Scope, node: Node) -> Array:
    matrix = _matrix(scope, node.args[0])
    doubled = _compute(scope, _TOP_EIGENVALUE, matrix + matrix.swapaxes(0, 1))
    return scope.arithmetic.divide(doubled, scope.arithmetic.constant(2))


def _preimage(scope: Scope, node: Node) -> Array:
    return _compute(scope, _SOLVE, _matrix(scope, node.args[0]), scope[node.args[1]])


RULES: dict[str, Rule] = {
    "matmul": lambda scope, node: _product(scope, scope[node.args[0]], scope[node.args[1]]),
    "transpose": lambda scope, node: scope[node.args[0]].swapaxes(0, 1),
    "column_norms": _column_norms,
    "operator_norm": lambda scope, node: _operator_norm(scope, scope[node.args[0]]),
    "stretch": lambda scope, node: _operator_norm(scope, _matrix(scope, node.args[0])),
    "top_curvature": _top_curvature,
    "preimage": _preimage,
}
