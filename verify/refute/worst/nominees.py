"""The witnesses that a worst case suggests: in few dimensions and with short numbers first."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from verify.enclosure import real
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.work import Meter
from verify.refute.lower.instance import Instance
from verify.refute.worst.flattening import flattened
from verify.refute.worst.forms import UnsupportedError
from verify.refute.worst.interior import Solution
from verify.refute.worst.programme import Programme, Worst
from verify.refute.worst.rounding import placements
from verify.refute.worst.writing import Writer

_BITS, _MANY_DIGITS, _FLAT, _GAP, _NOISE = 256, 50, 3, 1e-3, 1e-13
_PULLS, _LOSS, _FEW_VECTORS = 3, 1e-2, 24
# For each try, how many inequalities a solution may take.
_MOST_ROWS = (450, 900, 1800)


def nominees(instance: Instance, worst: Worst, meter: Meter) -> Iterator[dict[str, Any]]:
    programme, run = worst.programme, worst.programme.failure.run
    for vectors, values in _points(worst, meter):
        with real.precision(_BITS):
            placed = next(placements(programme, vectors, values), None)
        if placed is None:
            continue
        for digits in (placed.places + 6, _MANY_DIGITS):
            writer = Writer(run, placed, digits)
            try:
                with real.precision(_BITS):
                    witness = writer.witness(instance)
            except UnsupportedError:
                break
            yield witness
            if writer.is_exact:
                break


def _points(worst: Worst, meter: Meter) -> Iterator[tuple[Array, Array]]:
    """Each solution is drawn towards the largest axes of the one before, which lowers its rank."""
    programme, solution = worst
    rows, is_signed = programme.rows, ~programme.is_equation
    for most_rows in _MOST_ROWS:
        if is_signed.all():
            for _ in range(_PULLS):
                solution = programme.solve(meter, _GAP, most_rows, sharp=True, towards=solution)
                if not solution.is_positive:
                    return
                if starts := _flat_starts(programme, solution):
                    break
            for vectors in starts:
                if flat := flattened(rows, programme.shares, vectors, solution.values, meter):
                    yield flat
        solution = programme.solve(meter, _GAP, most_rows, towards=solution)
        for own in (solution, worst.solution):
            for vectors in _truncations(programme, own) if own.is_positive else ():
                meter.spend(rows.left.size * vectors.shape[1] / 2000)
                if (rows.at(vectors, own.values)[is_signed] > 0).all():
                    yield vectors, own.values
        if not solution.is_positive:
            return


def _flat_starts(programme: Programme, solution: Solution) -> list[Array]:
    """On a long run, only those that lose little are worth the time."""
    least = np.trace(solution.gram) * (1 - _LOSS) * (len(solution.gram) > _FEW_VECTORS)
    flat = itertools.islice(_truncations(programme, solution), _FLAT)
    return [vectors for vectors in flat if np.sum(vectors**2) >= least]


def _truncations(programme: Programme, solution: Solution) -> Iterator[Array]:
    """Coordinates for the unknown vectors along ever more of their largest axes."""
    own = len(solution.gram) - (not programme.is_cone)
    sizes, axes = np.linalg.eigh(solution.gram[:own, :own])
    coordinates = (axes * np.sqrt(np.maximum(sizes, 0)))[:, ::-1]
    for rank in range(1, max(int(np.sum(sizes > _NOISE)), min(own, 1)) + 1):
        vectors = np.zeros((len(solution.gram), rank))
        vectors[:own], vectors[own:, 0] = coordinates[:, :rank], np.sqrt(solution.gram[-1, -1])
        yield vectors
