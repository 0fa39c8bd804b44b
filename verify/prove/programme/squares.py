"""The sums of squares that a certificate may use, as blocks of a semidefinite programme."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from verify.kernel.certificate import Term
from verify.kernel.ratios import Monomial, multiply
from verify.language.node import ONE, Node, fold, inner
from verify.prove.programme.rows import Row, Rows, as_ratio, shifted
from verify.prove.programme.solvers import Block, Square


class Squares(NamedTuple):
    """row × weight × |any combination of the basis|²; each element is a monomial times a vector."""

    row: Row
    weight: Monomial
    basis: tuple[tuple[Monomial, Node], ...]

    def block(self, rows: Rows) -> Block:
        products = {}
        for j, (right_scale, right) in enumerate(self.basis):
            for i, (left_scale, left) in enumerate(self.basis[: j + 1]):
                atom = rows.algebra.form(inner(left, right)).numerator[0][0]
                scale = multiply(multiply(left_scale, right_scale), self.weight)
                products[i, j] = shifted(self.row.polynomial, multiply(scale, atom))
        return Block(len(self.basis), products)

    def term(self, rows: Rows, square: Square) -> Term:
        node = rows.algebra.node
        parts = [
            node(as_ratio(scale, value) * rows.algebra.form(vector), vector.shape)
            for value, (scale, vector) in zip(square.vector, self.basis, strict=True)
            if value
        ]
        weight = as_ratio(self.weight, square.weight) * self.row.scale
        return Term(node(weight), self.row.facts, fold("add", parts, ONE))


def square_families(
    rows: Rows, signs_seen: Mapping[Monomial, set[bool]], multipliers: Iterable[Row]
) -> list[Squares]:
    """An element joins a basis if its own square would cancel a monomial of the other terms."""
    bases: dict[tuple[int, Monomial, tuple[Node, ...]], dict[tuple[Monomial, Node], None]] = {}
    factors = list(multipliers)
    for place, row in enumerate(factors):
        for own, coefficient in row.polynomial.items():
            for monomial, seen in signs_seen.items():
                if (coefficient < 0) in seen:
                    for weight, half, vector in _as_square(rows, multiply(monomial, own, -1)):
                        bases.setdefault((place, weight, vector.shape), {})[half, vector] = None
    return [
        Squares(factors[place], weight, tuple(basis))
        for (place, weight, _), basis in bases.items()
        if len(basis) > 1
    ]


def _as_square(rows: Rows, monomial: Monomial) -> Iterator[tuple[Monomial, Monomial, Node]]:
    """The monomial as weight × |half × vector|², if it can be written so."""
    vector = ONE
    for atom, power in monomial:
        node = rows.algebra.nodes[atom]
        if node.op == "inner" and power == 1 and node.args[0] is node.args[1]:
            vector, monomial = node.args[0], multiply(monomial, ((atom, 1),), -1)
            break
    weight = tuple((atom, 1) for atom, power in monomial if power % 2)
    half = tuple((atom, power // 2) for atom, power in monomial if power // 2)
    if rows.is_weight(weight) and rows.is_defined(half):
        yield weight, half, vector
