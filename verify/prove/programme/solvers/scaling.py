"""The equations in floating point, scaled by powers of two so that their entries are near 1."""

from collections.abc import Container
from dataclasses import dataclass
from time import monotonic
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify.prove.core.budget import charge
from verify.prove.programme.solvers.exact import magnitude
from verify.prove.programme.solvers.system import System

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]

# Data that spans fewer binary orders than this is left to the solver's own equilibration.
_HARMLESS_SPREAD = 10
_SWEEPS = 60


@dataclass(frozen=True)
class Scaled:
    """Sparse equations. An unknown of the system is the one here times 2 ** its `shifts` entry."""

    rows: Integers
    columns: Integers
    values: Floats
    target: Floats
    shifts: Integers
    row_shifts: Floats  # an equation here is the system's over 2 ** this
    # The values and the target again, each as an exact number and the power of two that scales it.
    exact_values: list[tuple[Any, int]]
    exact_target: list[tuple[Any, int]]


def scaled(system: System, equations: Container[int] | None = None) -> Scaled:
    every = [*system.columns, system.target]
    if equations is not None:
        every = [{key: v for key, v in column.items() if key in equations} for column in every]
    entries = [value for column in every for value in column.values()]
    charge(300 + len(entries))
    keys, rows = np.unique([key for column in every for key in column], return_inverse=True)
    columns = np.repeat(np.arange(len(every)), [len(column) for column in every])
    sizes = np.array([magnitude(value) for value in entries])
    shifts = np.zeros(len(every), dtype=np.int64)
    if system.problem.is_balanced and len(sizes) and np.abs(sizes).max() > _HARMLESS_SPREAD:
        shifts = _balance(system, rows, columns, sizes)
    sizes = sizes + shifts[columns]
    largest = np.full(len(keys), -np.inf)
    np.maximum.at(largest, rows, sizes)
    values = np.exp2(sizes - np.round(largest)[rows]) * [
        1 if value > 0 else -1 for value in entries
    ]
    left = columns < len(every) - 1
    target = np.zeros(len(keys))
    target[rows[~left]] = values[~left]
    powers = (shifts[columns] - np.round(largest)[rows]).astype(np.int64).tolist()
    exact, count = list(zip(entries, powers, strict=True)), int(left.sum())
    sides = dict(zip(rows[count:].tolist(), exact[count:], strict=True))
    return Scaled(
        *(rows[left], columns[left], values[left], target, shifts[:-1], np.round(largest)),
        exact_values=exact[:count],
        exact_target=[sides.get(row, (0, 0)) for row in range(len(keys))],
    )


def seconds_until(deadline: float | None) -> float:
    return np.inf if deadline is None else max(deadline - monotonic(), 0.0)


def _balance(system: System, rows: Integers, columns: Integers, sizes: Floats) -> Integers:
    """Least squares on the logarithms. A block is scaled as D X D, which keeps it semidefinite."""
    count = len(system.nonnegative) + len(system.free)
    owners = [(i, i) for i in range(count)]
    for face in system.blocks:
        owners += [(count + i, count + j) for i, j in face.products]
        count += len(face)
    first, second = np.array([*owners, (count, count)]).T
    halves = np.zeros(count + 1)
    both = np.concatenate([first[columns], second[columns]])
    uses = np.maximum(np.bincount(both, minlength=count + 1), 1)
    for _ in range(_SWEEPS):
        error = sizes + (halves[first] + halves[second])[columns]
        error -= (np.bincount(rows, error) / np.bincount(rows))[rows]
        halves -= np.bincount(both, np.tile(error, 2), count + 1) / (2 * uses)
    whole = np.round(halves - halves[-1]).astype(np.int64)
    return np.asarray(whole[first] + whole[second])
