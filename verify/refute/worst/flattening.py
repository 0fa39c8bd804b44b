"""Finding room in every inequality while staying in few dimensions, by a barrier method.

It makes a witness small. On a long run it also meets the many inequalities that the semidefinite
programme was spared. The problem is not convex, so it needs a start that nearly meets them all.
"""

import numpy as np

from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.work import Meter
from verify.refute.worst.interior import Rows

_STEPS, _HALVINGS, _FLOPS_PER_WORK = 40, 20, 2e4
# On a small problem, room is worth a few more steps, since it shortens the witness's numbers.
_SMALL = 400


def flattened(
    rows: Rows, shares: Array, vectors: Array, values: Array, meter: Meter
) -> tuple[Array, Array] | None:
    """It raises a level t, of which each row is to exceed its share."""
    lowest = float((rows.at(vectors, values) / shares).min())
    point = np.concatenate([vectors.ravel(), values, [lowest - abs(lowest) / 2 - 1e-13]])
    weight = len(rows) / abs(point[-1] - lowest) / 2

    def parts(point: Array) -> tuple[Array, Array]:
        return point[: vectors.size].reshape(vectors.shape), point[vectors.size : -1]

    def room(point: Array) -> Array:
        meter.spend(50 + rows.left.size * vectors.shape[1] / 1000)
        return rows.at(*parts(point)) - point[-1] * shares

    def merit(point: Array) -> float:
        spare = room(point)
        return float(weight * point[-1] + np.log(spare).sum()) if spare.min() > 0 else -np.inf

    gain = np.inf
    for _ in range(_STEPS):
        is_strict = (room(point) + point[-1] * shares).min() > 0
        if is_strict and (len(rows) > _SMALL or (gain < 1 and weight * point[-1] > 4 * len(rows))):
            break
        weight = min(weight, 8 * len(rows) / point[-1]) if point[-1] > 0 else weight
        meter.spend(300 + len(rows) * len(point) * (len(point) + 300) / _FLOPS_PER_WORK)
        try:
            with np.errstate(all="raise", under="ignore"):
                move, gain = _newton(rows, shares, parts(point)[0], room(point), weight)
        except (np.linalg.LinAlgError, FloatingPointError):
            break
        before = merit(point)
        strides = (0.5**halvings for halvings in range(_HALVINGS))
        stride = next((s for s in strides if merit(point + s * move) > before + s * gain / 100), 0)
        if not stride:
            break
        point = point + stride * move
        weight *= 4 if stride == 1 or gain < len(rows) / 50 else 1
    return parts(point) if rows.at(*parts(point)).min() > 0 else None


def _newton(
    rows: Rows, shares: Array, vectors: Array, room: Array, weight: float
) -> tuple[Array, float]:
    """A step that keeps the trace, with each curvature made positive; and what it should gain."""
    by_left = rows.left[:, :, None] * (rows.right @ vectors)[:, None]
    by_right = rows.right[:, :, None] * (rows.left @ vectors)[:, None]
    by_vectors = rows.totals((by_left + by_right).reshape(len(by_left), -1))
    slopes = np.column_stack([by_vectors, rows.values, -shares]) / room[:, None]
    square, pull = slopes.T @ slopes, slopes.sum(axis=0)
    pull[-1] += weight
    sizes, axes = np.linalg.eigh(2 * rows.combined(1 / room))
    own = slice(vectors.size)
    square[own, own] += np.kron((axes * abs(sizes)) @ axes.T, np.eye(vectors.shape[1]))
    square += np.diag(square.diagonal() * 1e-14 + 1e-300)
    across = np.zeros((1, len(pull)))
    across[0, own] = vectors.ravel()
    system = np.block([[square, across.T], [across, np.zeros((1, 1))]])
    move = np.linalg.solve(system, np.append(pull, 0))[:-1]
    return move, float(move @ pull)
