"""The certificate programme: multiples of rows and of squares that are to add up to 0.

The weights of the strictly positive terms add up to 1, so a solution is a contradiction. This file
writes the programme as a plain problem and reads a solution back; it calls no solver. Which terms
are offered is chosen by `cancelling.py` or by `grading.py`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import NamedTuple

from verify.kernel.ratios import Monomial, Ratio, multiply
from verify.language.analysis.signs import NOUGHT, POSITIVE
from verify.language.operators.leaves import ONE
from verify.language.syntax.node import Node, fold, inner
from verify.prove.programme.rows import UNIT, Laurent, Premise, Row, Rows, as_ratio, shifted
from verify.prove.programme.solvers import Block, Problem, Solution, Square

STRICT = "the weights that must not all vanish"


class Multiple(NamedTuple):
    """row × weight × an unknown number, which is nonnegative unless the row is an equation."""

    row: Row
    weight: Monomial
    polynomial: Laurent  # row × weight

    @staticmethod
    def of(row: Row, weight: Monomial = ()) -> "Multiple":
        return Multiple(row, weight, shifted(row.polynomial, weight))


class Squares(NamedTuple):
    """row × weight × |any combination of the basis|²; each element is a monomial times a vector."""

    row: Row
    weight: Monomial
    basis: tuple[tuple[Monomial, Node], ...]
    # Counts these squares among the terms that must not all vanish.
    counted: bool = False

    def monomial(self, rows: Rows, i: int, j: int) -> Monomial:
        """The weight times the inner product of two elements."""
        (left_scale, left), (right_scale, right) = self.basis[i], self.basis[j]
        scale = multiply(multiply(left_scale, right_scale), self.weight)
        if left is ONE:
            return scale
        return multiply(scale, next(iter(rows.algebra.form(inner(left, right)).terms)))

    def block(self, rows: Rows) -> Block:
        products = {}
        for j in range(len(self.basis)):
            for i in range(j + 1):
                column = shifted(self.row.polynomial, self.monomial(rows, i, j))
                products[i, j] = _counted(column) if self.counted and i == j else column
        return Block(len(self.basis), products)

    def root(self, rows: Rows, vector: Sequence[Fraction]) -> Node:
        """The combination of the basis with these coefficients."""
        algebra, shape = rows.algebra, self.basis[0][1].shape
        parts = [
            as_ratio(scale, value) * algebra.form(element)
            for value, (scale, element) in zip(vector, self.basis, strict=True)
            if value
        ]
        if any(part.denominator for part in parts):
            return fold("add", [algebra.node(part, shape) for part in parts], ONE)
        return algebra.node(Ratio.sum(parts), shape)


class Summand(NamedTuple):
    """weight × the premises' forms × |square|²."""

    weight: Ratio
    premises: tuple[Premise, ...]
    square: Node = ONE


@dataclass(frozen=True)
class Programme:
    rows: Rows
    multiples: Sequence[Multiple]
    squares: Sequence[Squares] = ()
    # Whether to prefer few and short products. With squares, that costs one more solver call.
    simplest: bool = True

    def problem(self) -> Problem:
        """One equation for each monomial, and one for `STRICT`."""
        signed, free = self._by_sign()
        costs = [1 + len(row.premises) ** 2 + len(weight) / 4 for row, weight, _ in signed]
        return Problem(
            target=_counted({}),
            nonnegative=[
                _counted(column) if row.signs == POSITIVE == self.rows.signs(weight) else column
                for row, weight, column in signed
            ],
            free=[column for _, _, column in free],
            blocks=[family.block(self.rows) for family in self.squares],
            costs=costs if self.simplest else None,
        )

    def summands(self, solution: Solution) -> list[Summand]:
        """One for each product of premises and each square, scaled to start with a weight of 1."""
        signed, free = self._by_sign()
        values = solution.nonnegative + solution.free
        unit = next((abs(value) for value in values if value), Fraction(1))
        weights: dict[tuple[Premise, ...], list[Ratio]] = {}
        for (row, weight, _), value in zip(signed + free, values, strict=True):
            if value and (row.premises or row is UNIT):
                weights.setdefault(row.premises, []).append(_scaled(row, weight, value / unit))
        found = [Summand(Ratio.sum(parts).cancelled(), key) for key, parts in weights.items()]
        for family, squares in zip(self.squares, solution.blocks, strict=True):
            found += [self._summand(family, square, unit) for square in squares]
        return found

    def _summand(self, family: Squares, square: Square, unit: Fraction) -> Summand:
        weight = _scaled(family.row, family.weight, square.weight / unit)
        return Summand(weight, family.row.premises, family.root(self.rows, square.vector))

    def _by_sign(self) -> tuple[list[Multiple], list[Multiple]]:
        signed = [multiple for multiple in self.multiples if multiple.row.signs != NOUGHT]
        return signed, [multiple for multiple in self.multiples if multiple.row.signs == NOUGHT]


def _counted(column: Laurent) -> dict[Monomial | str, object]:
    counted: dict[Monomial | str, object] = {STRICT: 1}
    counted.update(column.items())
    return counted


def _scaled(row: Row, weight: Monomial, value: Fraction) -> Ratio:
    return prod(row.scales, start=as_ratio(weight, value))
