"""Newton's method: moves a point onto a zero or a minimum of a landmark, to a hundred digits."""

import itertools
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from verify.refute.approximate.multiprecision import multiprecision
from verify.refute.attacks.landmarks import Landmark
from verify.refute.evaluate.arithmetic import Array, entrywise
from verify.refute.evaluate.work import Meter
from verify.refute.sample.cells import Cell

_DIGITS, _DIFFERENCE, _ENOUGH, _MOST_STEPS = 200, 1e-60, 1e-110, 16


def polish(
    cell: Cell, landmark: Landmark, start: Array, rows: Sequence[int], meter: Meter
) -> Array:
    """The exact genes of a literal cell, of which only these rows move."""
    arithmetic = multiprecision(_DIGITS)
    context, size = arithmetic.context, len(rows)
    genes = arithmetic.array(start)
    scales = np.array([abs(genes[row, 0]) or context.one for row in rows])
    units, pairs = np.eye(size), list(itertools.combinations(range(size), 2))
    stencil = np.array([0 * units[0], *units, *-units, *(units[i] + units[j] for i, j in pairs)]).T

    def moved(moves: Array) -> Array:
        points = genes.repeat(moves.shape[1], axis=1)
        points[list(rows)] += moves * scales[:, None]
        return points

    def values(moves: Array) -> Array:
        scope = cell.scope(arithmetic, moved(moves), meter, cell.steps)
        return np.broadcast_to(scope[landmark.expression], moves.shape[1])

    def cost(value: Any) -> Any:
        return context.inf if context.isnan(value) else value if landmark.signed else abs(value)

    with arithmetic.active():
        width = context.mpf(_DIFFERENCE)
        for _ in range(_MOST_STEPS):
            seen = values(stencil * width)
            if not all(map(context.isfinite, seen)):
                break
            here, above, below = seen[0], seen[1 : size + 1], seen[size + 1 : 2 * size + 1]
            hessian = np.diag(above - 2 * here + below)
            for (i, j), corner in zip(pairs, seen[2 * size + 1 :], strict=True):
                hessian[i, j] = hessian[j, i] = corner - above[i] - above[j] + here
            moves = _steps(context, here, (above - below) / (2 * width), hessian / width**2)
            if not moves.size:
                break
            costs = list(map(cost, values(moves)))
            best = min(range(len(costs)), key=costs.__getitem__)
            if not costs[best] < cost(here):
                break
            genes = moved(moves[:, [best]])
            if max(abs(moves[:, best])) < _ENOUGH:
                break
    polished = arithmetic.fractions(genes)
    moving = np.isin(np.arange(len(genes)), rows)[:, None] & np.not_equal(polished, np.array(None))
    return np.where(moving, polished, entrywise(Fraction)(start))


def _steps(context: Any, value: Any, slope: Array, hessian: Array) -> Array:
    """Steps towards a simple zero, a double one, and a minimum of order two or four."""
    steepness = slope @ slope
    if not steepness:
        return np.zeros((len(slope), 0))
    to_zero = -value / steepness * slope
    steps = [to_zero, 2 * to_zero]
    # The ridge lets a valley, whose Hessian is singular, be entered from the side.
    ridge = max(abs(hessian).flat) * context.mpf(10) ** -45
    try:
        matrix = context.matrix((hessian + ridge * np.eye(len(slope))).tolist())
        to_minimum = -np.array(list(context.lu_solve(matrix, slope.tolist())))
        steps += [to_minimum, 3 * to_minimum, to_minimum / 4]
    except (ZeroDivisionError, TypeError):
        pass
    return np.array(steps).T
