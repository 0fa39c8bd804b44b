"""A problem restricted to a face of its cone, with the way back to the original."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import log2
from typing import Any

from flint import fmpq

from verify.prove.programme.solvers.exact import Sparse, add_multiple, factor, fraction, rational
from verify.prove.programme.solvers.problem import Column, Problem, Solution, Square


def triangle_of(size: int) -> list[tuple[int, int]]:
    """The upper triangle by columns, which is the order that Clarabel expects."""
    return [(row, column) for column in range(size) for row in range(column + 1)]


def magnitude(value: Any) -> float:
    """log₂ of a nonzero rational's size, which may lie far outside the range of floats."""
    return log2(abs(int(value.numerator))) - log2(int(value.denominator))


@dataclass(frozen=True)
class Face:
    """The matrices W Y Wᵀ of one block, for semidefinite Y; `basis` holds the columns of W."""

    basis: Sequence[Sparse]
    products: dict[tuple[int, int], Sparse]

    def __len__(self) -> int:
        return len(self.basis)

    def restricted(self, vectors: Sequence[Sparse]) -> Face:
        """The smaller face spanned by these combinations of the basis."""
        basis: list[Sparse] = [{} for _ in vectors]
        for combined, vector in zip(basis, vectors, strict=True):
            for position, share in vector.items():
                add_multiple(combined, share, self.basis[position])
        products: dict[tuple[int, int], Sparse] = {}
        for row, column in triangle_of(len(vectors)):
            product = products[row, column] = {}
            for i, left in vectors[row].items():
                for j, right in vectors[column].items():
                    add_multiple(product, left * right, self.products[min(i, j), max(i, j)])
        return Face(basis, products)


@dataclass(frozen=True)
class System:
    """The unknowns are ordered: nonnegative, free, then the triangle of each block."""

    problem: Problem
    target: Sparse
    nonnegative: dict[int, Sparse]  # those not fixed at zero, by position in the problem
    free: Sequence[Sparse]
    blocks: Sequence[Face]

    @classmethod
    def of(cls, problem: Problem) -> System:
        rows: dict[Any, int] = {}

        def numbered(column: Column) -> Sparse:
            entries = ((key, value) for key, value in column.items() if value)
            return {rows.setdefault(key, len(rows)): rational(value) for key, value in entries}

        blocks = [
            Face(
                [{position: fmpq(1)} for position in range(size)],
                {pair: numbered(products.get(pair, {})) for pair in triangle_of(size)},
            )
            for size, products in problem.blocks
        ]
        nonnegative = dict(enumerate(map(numbered, problem.nonnegative)))
        free = list(map(numbered, problem.free))
        return cls(problem, numbered(problem.target), nonnegative, free, blocks)

    @cached_property
    def columns(self) -> list[Sparse]:
        entries = [
            product if row == column else {key: 2 * value for key, value in product.items()}
            for face in self.blocks
            for (row, column), product in face.products.items()
        ]
        return [*self.nonnegative.values(), *self.free, *entries]

    @property
    def costs(self) -> list[float]:
        costs = self.problem.costs
        return [1.0 if costs is None else costs[position] for position in self.nonnegative]

    def keeping(self, positions: Collection[int]) -> System:
        """The system with all other nonnegative unknowns fixed at zero."""
        kept = {key: column for key, column in self.nonnegative.items() if key in positions}
        return replace(self, nonnegative=kept)

    def without_forced_zeros(self) -> System | None:
        """Drop what an equation with terms of one sign forces to zero; None if one cannot hold."""
        kept = dict(self.nonnegative)
        alive = [list(range(len(face))) for face in self.blocks]
        while True:
            signed, unsigned = list(kept.values()), list(self.free)
            for face, positions in zip(self.blocks, alive, strict=True):
                signed += [face.products[i, i] for i in positions]
                unsigned += [face.products[i, j] for i in positions for j in positions if i < j]
            either = {key for column in unsigned for key in column}
            up = either | {key for column in signed for key in column if column[key] > 0}
            down = either | {key for column in signed for key in column if column[key] < 0}
            if any(key not in (up if value > 0 else down) for key, value in self.target.items()):
                return None
            forced = (up ^ down) - set(self.target)
            if not forced:
                break
            kept = {key: column for key, column in kept.items() if forced.isdisjoint(column)}
            alive = [
                [i for i in positions if forced.isdisjoint(face.products[i, i])]
                for face, positions in zip(self.blocks, alive, strict=True)
            ]
        blocks = [
            face if len(face) == len(positions) else face.restricted([{i: 1} for i in positions])
            for face, positions in zip(self.blocks, alive, strict=True)
        ]
        return replace(self, nonnegative=kept, blocks=blocks)

    def solution(self, values: Sequence[Any]) -> Solution | None:
        """The answer to the original problem, if these exact values lie in the cone."""
        rest = iter(values)
        weights = {position: fraction(next(rest)) for position in self.nonnegative}
        if any(weight < 0 for weight in weights.values()):
            return None
        free = tuple(fraction(next(rest)) for _ in self.free)
        blocks = []
        for face, block in zip(self.blocks, self.problem.blocks, strict=True):
            matrix = [[fmpq(0)] * len(face) for _ in face.basis]
            for row, column in face.products:
                matrix[row][column] = matrix[column][row] = next(rest)
            if (squares := factor(matrix)) is None:
                return None
            blocks.append(tuple(_lifted(face, block.size, *square) for square in squares))
        positions = range(len(self.problem.nonnegative))
        return Solution(tuple(weights.get(i, Fraction(0)) for i in positions), free, tuple(blocks))


def _lifted(face: Face, size: int, weight: Any, vector: Sequence[Any]) -> Square:
    lifted: Sparse = {}
    for share, element in zip(vector, face.basis, strict=True):
        add_multiple(lifted, share, element)
    return Square(fraction(weight), tuple(fraction(lifted.get(i, 0)) for i in range(size)))
