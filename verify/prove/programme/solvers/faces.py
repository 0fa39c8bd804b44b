"""Guesses, from a numerical solution, the face of the cone that holds every exact one."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import compress
from math import log2
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq
from scipy import linalg

from verify.prove.core.budget import charge
from verify.prove.programme.solvers.exact import Sparse, rational, simplest_between
from verify.prove.programme.solvers.newton import Fixed, Newton, Split
from verify.prove.programme.solvers.recognition import Recogniser
from verify.prove.programme.solvers.scaling import Floats, Integers, Scaled
from verify.prove.programme.solvers.system import System

_NULL_VECTOR_ERRORS = (1e-5, 1e-4, 1e-3, 1e-2, 1e-6, 1e-8)
_LEAST_RAY = 1e-5
# How many times larger than the other the solution or the ray must be, to count as positive.
_MARGINS = (1e3, 1, 1e5)
_PRECISIONS, _FEWEST_BITS = (128, 512, 2048), 24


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


def splits(system: System, data: Scaled, point: Floats, ray: Floats) -> Iterator[Split]:
    """Guesses at where the solution is positive and where the dual ray is; none if that vanishes.

    In some directions both may vanish, and there the two have about the same size.
    """
    slack = np.bincount(data.columns, data.values * ray[data.rows], len(point))
    signed = len(system.nonnegative)
    primal = [np.linalg.eigh(matrix) for matrix in matrices(system, point)]
    duals = [(matrix + matrix.T) / 2 for matrix in matrices(system, slack)]
    sizes = np.concatenate([point[:signed], *(values for values, _ in primal)])
    opposite = [np.sum(v * (z @ v), axis=0) for (_, v), z in zip(primal, duals, strict=True)]
    slacks = np.concatenate([slack[:signed], *opposite])
    if slacks.max(initial=0) < _LEAST_RAY:
        return
    seen = []
    # A value that came out negative is as small as its error.
    ratios = np.abs(sizes) / np.maximum(np.abs(slacks), 1e-300) * slacks.max() / sizes.max()
    for margin in _MARGINS:
        is_primal, is_dual = (ratios > margin) & (sizes > 0), (ratios <= 1 / margin) & (slacks > 0)
        if is_dual.any() and (key := (is_primal.tolist(), is_dual.tolist())) not in seen:
            seen.append(key)
            ranges, nulls, start = [], [], signed
            for pair, dual in zip(primal, duals, strict=True):
                own, start = slice(start, start + len(dual)), start + len(dual)
                ranges.append(_leading(*pair, is_primal[own].sum()))
                nulls.append(_leading(*np.linalg.eigh(dual), is_dual[own].sum()))
            yield Split(is_primal[:signed], ranges, nulls)


def _leading(values: Floats, vectors: Floats, rank: int) -> Floats:
    start = len(values) - rank
    return np.asarray(vectors[:, start:] * np.sqrt(np.abs(values[start:])))


def refined_face(system: System, data: Scaled, newton: Newton, split: Split) -> System | None:
    """The face orthogonal to the dual ray, whose null vectors are named from their digits."""
    field = system.problem.field
    shifts = [matrix.diagonal().astype(np.int64) // 2 for matrix in matrices(system, data.shifts)]
    for wanted in _PRECISIONS[: 2 if field.is_rational or field.is_crowded else None]:
        if (bits := newton.refine(wanted)) < _FEWEST_BITS:
            break
        recogniser, blocks = Recogniser(field, bits), []
        for face, null, shift in zip(system.blocks, newton.nulls(), shifts, strict=True):
            if (basis := _named_complement(null, shift, recogniser)) is None:
                break
            blocks.append((face, basis))
        else:
            support = set(compress(system.nonnegative, split.positive))
            restricted = [face.restricted(basis) for face, basis in blocks]
            return replace(system.keeping(support), blocks=restricted)
        if bits < wanted:
            break
    return None


def _named_complement(null: Fixed, shifts: Integers, recogniser: Recogniser) -> list[Sparse] | None:
    pivots, rows = _echelon(null.astype(float))[0], null.T.copy()
    charge(rows.size * len(rows) * (1 + recogniser.bits / 50))
    for done, pivot in enumerate(pivots):
        best = done + int(np.abs(rows[done:, pivot]).argmax())
        rows[[done, best]] = rows[[best, done]]
        row = rows[done] / rows[done, pivot]
        rows -= np.outer(rows[:, pivot], row)
        rows[done] = row
    basis = []
    for position in (position for position in range(len(shifts)) if position not in pivots):
        basis.append({position: mpq(1)})
        for pivot, entry in zip(pivots, rows[:, position], strict=True):
            if (named := recogniser.name(-entry, int(shifts[pivot] - shifts[position]))) is None:
                return None
            if named:
                basis[-1][pivot] = named
    return basis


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
