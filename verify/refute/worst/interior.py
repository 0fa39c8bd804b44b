"""An interior-point method for programmes whose constraints are sums of a few inner products.

A general solver's step costs the sixth power of the number of vectors. This one's costs the cube
of the number of constraints. It follows Helmberg, Rendl, Vanderbei and Wolkowicz's direction, with
Mehrotra's correction.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.work import Meter

_STEPS, _FLOPS_PER_WORK, _REGULARISATION = 60, 2e4, 1e-14
RESOLUTION = 1e-11


@dataclass(frozen=True)
class Rows:
    """Row k is the sum of left·G·right over its products, plus values[k]·F. Each has a product."""

    left: Array
    right: Array
    owners: Array
    values: Array

    def __len__(self) -> int:
        return len(self.values)

    def totals(self, of_products: Array, axis: int = 0) -> Array:
        starts = np.searchsorted(self.owners, np.arange(len(self)))
        return np.add.reduceat(of_products, starts, axis=axis)

    def of_gram(self, gram: Array) -> Array:
        return self.totals(np.einsum("ij,ij->i", self.left @ gram, self.right))

    def at(self, vectors: Array, values: Array) -> Array:
        products = np.einsum("ij,ij->i", self.left @ vectors, self.right @ vectors)
        return self.totals(products) + self.values @ values

    def combined(self, weights: Array) -> Array:
        return _symmetric(self.left.T @ (weights[self.owners, None] * self.right))

    def only(self, kept: Array) -> Rows:
        own, places = kept[self.owners], np.cumsum(kept) - 1
        return Rows(self.left[own], self.right[own], places[self.owners[own]], self.values[kept])

    @staticmethod
    def stacked(parts: list[Rows]) -> Rows:
        offsets = np.cumsum([0, *map(len, parts)])
        return Rows(
            np.vstack([part.left for part in parts]),
            np.vstack([part.right for part in parts]),
            np.concatenate([part.owners + at for part, at in zip(parts, offsets, strict=False)]),
            np.vstack([part.values for part in parts]),
        )


class Solution(NamedTuple):
    gram: Array
    values: Array
    # What was maximised, or -∞ if no point was found.
    level: float

    @property
    def is_positive(self) -> bool:
        return self.level > 10 * RESOLUTION


def maximise(rows: Rows, shares: Array, is_equation: Array, meter: Meter, gap: float) -> Solution:
    """The greatest t for which each row is at least its share of t, with G ⪰ 0 of trace 1.

    It stops at this relative gap, or once t is known to be about 0.
    """
    size, count = rows.left.shape[1], rows.values.shape[1]
    trace = Rows(np.eye(size), np.eye(size), np.zeros(size, int), np.zeros((1, count)))
    # The first row is the trace, and the second keeps t below it.
    rows = Rows.stacked([trace, trace, rows])
    free = np.column_stack([rows.values, -np.concatenate([[0, 1], shares])])
    method = _Method(rows, free, ~np.concatenate([[True, False], is_equation]))
    products = len(rows.owners)
    flops = 12 * products**2 * (size + 25) + 2 * (len(rows) + count) ** 3 + 60 * size**3
    best = Solution(method.gram, method.free[:-1], -np.inf)
    for _ in range(_STEPS):
        meter.spend(600 + flops / _FLOPS_PER_WORK)
        try:
            with np.errstate(all="raise", under="ignore"):
                method.step()
        except (np.linalg.LinAlgError, FloatingPointError):
            break
        level, (error, distance) = float(method.free[-1]), method.errors()
        if error < max(abs(level) * gap * shares[shares > 0].min(initial=1), 100 * RESOLUTION):
            best = Solution(method.gram, method.free[:-1], level)
            if distance < max(gap * abs(level), RESOLUTION):
                break
        elif not error < 1e6 or distance < RESOLUTION / 100:
            break
    return best


def _symmetric(matrix: Array) -> Array:
    return (matrix + matrix.T) / 2


class _Method:
    """A(G) + E·free - slack = e₀. The dual's matrix is -Aᵀ(y) throughout."""

    def __init__(self, rows: Rows, columns: Array, signed: Array) -> None:
        self._rows, self._columns, self._signed = rows, columns, signed
        size = rows.left.shape[1]
        self.gram, self.free = np.eye(size) / size, np.zeros(columns.shape[1])
        self._slack, self._dual = signed * 1.0, signed * 1.0
        self._dual[0] = -1 - 2 * np.abs(np.linalg.eigvalsh(rows.combined(self._dual))).max()
        self._order = size + signed.sum()

    def _residuals(self) -> tuple[Array, Array]:
        primal = self._slack - self._rows.of_gram(self.gram) - self._columns @ self.free
        dual = -self._columns.T @ self._dual
        primal[0] += 1
        dual[-1] -= 1
        return primal, dual

    def errors(self) -> tuple[float, float]:
        """In the equations, and in the objective."""
        primal, dual = self._residuals()
        gap = self._slack @ self._dual - np.sum(self.gram * self._rows.combined(self._dual))
        return float(np.abs(primal).max()), float(gap + np.abs(dual).max())

    def _system(self, inverse: Array, ratios: Array) -> Array:
        rows, left, right = self._rows, self._rows.left, self._rows.right
        ours, theirs = left @ self.gram, left @ inverse
        crossed = (ours @ right.T).T * (theirs @ right.T)
        crossed += crossed.T
        crossed += (right @ self.gram @ right.T) * (theirs @ left.T)
        crossed += (ours @ left.T) * (right @ inverse @ right.T)
        schur = rows.totals(rows.totals(crossed, axis=1).T.copy(), axis=1) / 4
        schur[np.diag_indices(len(rows))] += ratios + _REGULARISATION * schur.diagonal()
        corner = -_REGULARISATION * np.eye(len(self.free))
        return np.block([[schur, self._columns], [self._columns.T, corner]])

    def step(self) -> None:
        rows, gram, slack, signed = self._rows, self.gram, self._slack, self._signed
        other, weights = -rows.combined(self._dual), np.where(signed, self._dual, 1)
        roots = [np.linalg.inv(np.linalg.cholesky(matrix)) for matrix in (gram, other)]
        inverse = roots[1].T @ roots[1]
        system, (primal, dual) = self._system(inverse, slack / weights), self._residuals()
        gap = np.sum(gram * other) + slack @ weights
        aim, aims = -gram, -slack
        for share in (1.0, 0.95):
            sides = np.concatenate([primal - rows.of_gram(_symmetric(aim)) + aims, dual])
            by_dual, by_free = np.split(np.linalg.solve(system, sides), [len(rows)])
            by_other = -rows.combined(by_dual)
            by_gram = _symmetric(aim - gram @ by_other @ inverse)
            by_slack = aims - slack / weights * by_dual
            ours = _reach(roots[0], by_gram, by_slack[signed] / slack[signed], share)
            theirs = _reach(roots[1], by_other, by_dual[signed] / weights[signed], share)
            left = np.sum((gram + ours * by_gram) * (other + theirs * by_other))
            left += (slack + ours * by_slack) @ (weights + theirs * by_dual)
            centre = min(1, (left / gap) ** 2) * gap / self._order
            aim = centre * inverse - gram - by_gram @ by_other @ inverse
            aims = signed * (centre - by_slack * by_dual) / weights - slack
        self.gram, self._slack = gram + ours * by_gram, slack + ours * by_slack
        self.free, self._dual = self.free + ours * by_free, self._dual + theirs * by_dual


def _reach(root: Array, move: Array, rates: Array, share: float) -> float:
    """How much of the move keeps to this share of the way to the cone's boundary."""
    fastest = -min(np.linalg.eigvalsh(root @ move @ root.T)[0], rates.min(initial=0))
    return float(share / max(share, fastest))
