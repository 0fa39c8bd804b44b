"""The rule for a look-up in a table. The batch runs along the table's rows. Trusted."""

import numpy as np

from verify.language.syntax.node import Node
from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.scope import Rule, Scope, unknown
from verify.refute.evaluate.values import needing


def _look_up(scope: Scope, node: Node) -> Array:
    """Floats only guess the row. Its result stands if it certainly fits beside every row."""
    row, other, *names = node.bound
    points, cost, fits, result, *inputs = node.args[len(node.bound) :]
    arithmetic, given = scope.arithmetic, [scope[part] for part in inputs]
    if scope[points].shape[-1] > 1:
        return unknown(scope, node)
    rows, found = arithmetic.array(np.arange(len(scope[points]), dtype=float)), []
    for column in range(max((value.shape[-1] for value in given), default=1)):
        own = {n: x[..., [column % x.shape[-1]]] for n, x in zip(names, given, strict=True)}
        costs = arithmetic.floats(scope.bind(own | {row: rows})[cost])
        chosen = scope.bind(own | {row: rows[[np.argmin(np.nan_to_num(costs, nan=np.inf))]]})
        is_right = (chosen.bind({other: rows})[fits].state == truth.TRUE).all()
        found.append(chosen[result] if is_right else unknown(scope, node))
    value = np.concatenate(found, axis=-1)
    for part in given:
        value = needing(scope, value, part)
    return value


RULES: dict[str, Rule] = {"look_up": _look_up}
