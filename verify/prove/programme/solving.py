"""Solves a programme: a certificate if one is found, and otherwise the worst case."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from verify.kernel.ratios import Monomial
from verify.language.analysis.signs import NOUGHT
from verify.language.syntax.node import Node
from verify.prove.programme import solvers
from verify.prove.programme.building import STRICT, Programme, Summand
from verify.prove.programme.rows import UNIT, Premise, as_ratio


class Certificate(NamedTuple):
    """Terms that add up to 0, of which some are strictly positive."""

    summands: list[Summand]


class Gram(NamedTuple):
    """`matrix[i][j]` is the value of weight × <basis[i], basis[j]>. It is semidefinite."""

    weight: Node
    basis: tuple[Node, ...]
    matrix: list[list[float]]


@dataclass(frozen=True)
class WorstCase:
    """Values for a programme's monomials at which all of its terms have their signs.

    They are floats, and only nominate a counterexample. Facts are linear in inner products and
    function values, so if the constants are numbers, or one that scales away, the values of those
    are a point. In general a product's value need not be the product of its factors' values.
    """

    programme: Programme

    @cached_property
    def values(self) -> dict[Monomial, float]:
        """Empty if the solver finds none either. Most callers do not ask, so it is done late."""
        found = solvers.separate(self.programme.problem())
        found.pop(STRICT, None)
        unit = found[()] if found.get((), 0) > 0 else 1
        return {monomial: value / unit for monomial, value in found.items()}

    def value(self, term: Node) -> float | None:
        """The value of a scalar, if the programme has all of its monomials."""
        rows = self.programme.rows
        row = rows.of(Premise(rows.algebra.form(term), NOUGHT))
        if row.scales[0].constant != 1 or not self.values.keys() >= row.polynomial.keys():
            return None
        return sum(float(c) * self.values[monomial] for monomial, c in row.polynomial.items())

    def grams(self) -> list[Gram]:
        rows, found = self.programme.rows, []
        node = rows.algebra.node
        for family in self.programme.squares if self.values else ():
            if family.row is UNIT:
                places = range(len(family.basis))
                basis = tuple(node(as_ratio(scale)) * vector for scale, vector in family.basis)
                matrix = [
                    [self.values[family.monomial(rows, i, j)] for j in places] for i in places
                ]
                found.append(Gram(node(as_ratio(family.weight)), basis, matrix))
        return found


def solve(programme: Programme, deadline: float | None = None) -> Certificate | WorstCase:
    solution = solvers.solve(programme.problem(), deadline)
    return WorstCase(programme) if solution is None else Certificate(programme.summands(solution))
