"""A problem restricted to a face of its cone, with the way back to the original."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import Any

from gmpy2 import mpq

from verify.kernel.ratios import fraction
from verify.prove.core.budget import charge
from verify.prove.programme.solvers.exact import (
    Sparse,
    add_multiple,
    factor,
    factor_definite,
    rational,
)
from verify.prove.programme.solvers.fields import Element
from verify.prove.programme.solvers.problem import Column, Problem, Solution, Square

_FEW_PIVOTS = 2


def triangle_of(size: int) -> list[tuple[int, int]]:
    """The upper triangle by columns, which is the order that Clarabel expects."""
    return [(row, column) for column in range(size) for row in range(column + 1)]


@dataclass(frozen=True)
class Face:
    """The matrices W Y Wᵀ of one block, for semidefinite Y; `basis` holds the columns of W."""

    basis: Sequence[Sparse]
    products: Mapping[tuple[int, int], Column]

    def __len__(self) -> int:
        return len(self.basis)

    def restricted(self, vectors: Sequence[Sparse]) -> Face:
        """The smaller face spanned by these combinations of the basis."""
        basis: list[Sparse] = [{} for _ in vectors]
        for combined, vector in zip(basis, vectors, strict=True):
            for position, share in vector.items():
                add_multiple(combined, share, self.basis[position])
        products: dict[tuple[int, int], Sparse] = {}
        charge(sum(map(len, vectors)) ** 2 * (1 + _mean_length(self.products.values())) / 2)
        for row, column in triangle_of(len(vectors)):
            product = products[row, column] = {}
            for i, left in vectors[row].items():
                for j, right in vectors[column].items():
                    add_multiple(product, left * right, self.products[min(i, j), max(i, j)])
        return Face(basis, products)

    def keeping(self, places: Sequence[int]) -> Face:
        """The smaller face spanned by these elements of the basis."""
        pairs = triangle_of(len(places))
        products = {(i, j): self.products[places[i], places[j]] for i, j in pairs}
        return Face([self.basis[place] for place in places], products)


@dataclass(frozen=True)
class System:
    """The unknowns are ordered: nonnegative, free, then the triangle of each block."""

    problem: Problem
    target: Column
    nonnegative: Mapping[int, Column]  # those not fixed at zero, by position in the problem
    free: Sequence[Column]
    blocks: Sequence[Face]

    @classmethod
    def of(cls, problem: Problem) -> System:
        """It has the problem's own keys and numbers until it is `numbered`."""
        blocks = [
            Face(
                [{position: mpq(1)} for position in range(size)],
                {pair: products.get(pair, {}) for pair in triangle_of(size)},
            )
            for size, products in problem.blocks
        ]
        return cls(
            problem, problem.target, dict(enumerate(problem.nonnegative)), problem.free, blocks
        )

    def numbered(self, rows: dict[Any, int]) -> System:
        """With equations numbered from 0, as noted in `rows`, and GMP's rationals throughout."""

        def convert(column: Column) -> Sparse:
            charge(1 + len(column) / 2)
            return {rows.setdefault(key, len(rows)): rational(v) for key, v in column.items()}

        blocks = [
            Face(face.basis, {pair: convert(column) for pair, column in face.products.items()})
            for face in self.blocks
        ]
        nonnegative = {position: convert(column) for position, column in self.nonnegative.items()}
        free = list(map(convert, self.free))
        return System(self.problem, convert(self.target), nonnegative, free, blocks)

    @cached_property
    def columns(self) -> list[Column]:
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
        charge(sum(map(len, self.nonnegative.values())) / 2)
        kept = {key: _by_sign(column) for key, column in self.nonnegative.items()}
        alive = [
            {i: _by_sign(face.products[i, i]) for i in range(len(face))} for face in self.blocks
        ]
        free = set().union(*self.free)
        while True:
            signed, unsigned = list(kept.values()), []
            for face, places in zip(self.blocks, alive, strict=True):
                signed += places.values()
                unsigned += [face.products[pair] for pair in combinations(places, 2)]
            charge(10 + len(signed) + len(unsigned) + len(free) / 10)
            either = free.union(*unsigned)
            up = either.union(*[above for above, _ in signed])
            down = either.union(*[below for _, below in signed])
            if any(key not in (up if value > 0 else down) for key, value in self.target.items()):
                return None
            forced = (up ^ down).difference(self.target)
            if not forced:
                break
            kept, *alive = (
                {
                    k: s
                    for k, s in each.items()
                    if forced.isdisjoint(s[0]) and forced.isdisjoint(s[1])
                }
                for each in (kept, *alive)
            )
        blocks = [face.keeping([*places]) for face, places in zip(self.blocks, alive, strict=True)]
        return replace(self.keeping(kept), blocks=blocks)

    def solution(self, values: Sequence[Any]) -> Solution | None:
        """The answer to the original problem, if these exact values lie in the cone."""
        rest = iter(values)
        weights = {position: _plain(next(rest)) for position in self.nonnegative}
        if any(weight < 0 for weight in weights.values()):
            return None
        free = tuple(_plain(next(rest)) for _ in self.free)
        blocks = []
        for face, block in zip(self.blocks, self.problem.blocks, strict=True):
            matrix = [[mpq(0)] * len(face) for _ in face.basis]
            for row, column in face.products:
                matrix[row][column] = matrix[column][row] = next(rest)
            if (squares := self._factor(matrix)) is None:
                return None
            blocks.append(tuple(_lifted(face, block.size, *square) for square in squares))
        positions = range(len(self.problem.nonnegative))
        return Solution(tuple(weights.get(i, Fraction(0)) for i in positions), free, tuple(blocks))

    def _factor(self, matrix: list[list[Any]]) -> list[tuple[Any, list[Any]]] | None:
        """With irrational numbers, the pivots of a large matrix would be very long."""
        is_irrational = any(type(entry) is Element for row in matrix for entry in row)
        field = self.problem.field
        if (
            is_irrational
            and len(matrix) > _FEW_PIVOTS
            and (field.is_crowded or not field.parameters)
        ):
            return factor_definite(matrix)
        return factor(matrix)


def _plain(value: Any) -> Any:
    return value if type(value) is Element else fraction(value)


def _by_sign(column: Column) -> tuple[set[Any], set[Any]]:
    """The keys of the positive entries, and of the negative."""
    above = {key for key, value in column.items() if value > 0}
    return above, column.keys() - above


def _mean_length(columns: Collection[Column]) -> float:
    return sum(map(len, columns)) / max(len(columns), 1)


def _lifted(face: Face, size: int, weight: Any, vector: Sequence[Any]) -> Square:
    lifted: Sparse = {}
    for share, element in zip(vector, face.basis, strict=True):
        add_multiple(lifted, share, element)
    return Square(_plain(weight), tuple(_plain(lifted.get(i, 0)) for i in range(size)))
