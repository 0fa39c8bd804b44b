"""Guesses, from a numerical solution, the face of the cone that holds every exact one."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from math import log2
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq
from scipy import linalg

from verify.prove.programme.solvers.exact import Sparse, rational, simplest_between
from verify.prove.programme.solvers.scaling import Floats, Integers, Scaled
from verify.prove.programme.solvers.system import System

_NULL_VECTOR_ERRORS = (1e-5, 1e-4, 1e-3, 1e-2, 1e-6, 1e-8)


class _Span(NamedTuple):
    basis: list[Sparse]
    # log₂ of the chance that random floats would lie so near rationals so simple.
    coincidence: float


def matrices(system: System, values: Floats | Integers) -> Iterator[Floats]:
    """Each block's share of a value for every unknown, as the lower triangle of a matrix."""
    start = len(system.nonnegative) + len(system.free)
    for face in system.blocks:
        matrix, end = np.zeros((len(face), len(face))), start + len(face.products)
        matrix[np.tril_indices(len(face))] = values[start:end]
        yield matrix
        start = end


def faces(system: System, data: Scaled, point: Floats) -> Iterator[System]:
    """Guesses at the face that holds the point, the likeliest first."""
    spectra = [np.linalg.eigh(matrix) for matrix in matrices(system, point)]
    shifts = [matrix.diagonal().astype(np.int64) // 2 for matrix in matrices(system, data.shifts)]
    weights = point[: len(system.nonnegative)]
    for cut in _gaps(np.concatenate([weights, *(values for values, _ in spectra)])):
        support = {key for key, x in zip(system.nonnegative, weights, strict=True) if x > cut}
        nulls = [_echelon(vectors[:, values <= cut]) for values, vectors in spectra]
        guesses = [
            [_complement(*null, shift, error) for null, shift in zip(nulls, shifts, strict=True)]
            for error in _NULL_VECTOR_ERRORS
        ]
        seen = []
        for spans in sorted(guesses, key=lambda spans: sum(span.coincidence for span in spans)):
            if (bases := [span.basis for span in spans]) not in seen:
                seen.append(bases)
                pairs = zip(system.blocks, bases, strict=True)
                blocks = [face.restricted(basis) for face, basis in pairs]
                yield replace(system.keeping(support), blocks=blocks)


def _gaps(spectrum: Floats) -> list[float]:
    """Thresholds between the values that are noise and those that are not, widest gap first."""
    top = max(float(spectrum.max(initial=0.0)), 1e-3)
    levels = np.sort(np.append(np.maximum(spectrum, 1e-10 * top), top))
    ratios = np.where(levels[:-1] < 1e-3 * top, levels[1:] / levels[:-1], 0.0)
    widest = [i for i in np.argsort(-ratios, kind="stable")[:3] if ratios[i] > 8]
    return [float(np.sqrt(levels[i] * levels[i + 1])) for i in widest]


def _echelon(null: Floats) -> tuple[list[int], Floats]:
    """Pivots, and rows with the span of these columns that are the identity at the pivots."""
    rank = null.shape[1]
    if rank == 0:
        return [], null.T
    pivots = linalg.qr(null.T, mode="r", pivoting=True)[1][:rank].tolist()
    return pivots, np.linalg.solve(null[pivots].T, null.T)


def _complement(pivots: list[int], null: Floats, shifts: Integers, error: float) -> _Span:
    """A sparse rational basis of the vectors orthogonal to the rows of `null`, unscaled."""
    basis, coincidence = [], 0.0
    for position in (position for position in range(len(shifts)) if position not in pivots):
        vector = {position: mpq(1)}
        for pivot, entry in zip(pivots, null[:, position].tolist(), strict=True):
            chance = log2(2 * error)
            if abs(entry) > error:
                shift = int(shifts[pivot] - shifts[position])
                ends = (Fraction(-entry + side * error) * Fraction(2) ** shift for side in (-1, 1))
                vector[pivot] = rational(simplest := simplest_between(*ends))
                # Rationals with denominators up to q lie about 1/q² apart.
                chance += shift + 2 * log2(simplest.denominator)
            coincidence += min(chance, 0)
        basis.append(vector)
    return _Span(basis, coincidence)
