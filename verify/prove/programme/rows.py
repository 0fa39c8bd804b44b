"""Facts as polynomials in which positive atoms may have negative powers."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple, TypeAlias

from verify.kernel.context import Context
from verify.kernel.logic import gap
from verify.kernel.ratios import Monomial, Ratio, multiply, single
from verify.language.node import Node
from verify.language.signs import (
    NEGATIVE,
    NONNEGATIVE,
    NOUGHT,
    POSITIVE,
    Signs,
    power_signs,
    product_signs,
    signs_of,
)

Laurent: TypeAlias = dict[Monomial, Fraction]

# Facts are linear in atoms of these kinds. All other atoms are parameters, which weights may use.
_GEOMETRIC = {"inner", "total", "apply", "sum"}


class Row(NamedTuple):
    """`polynomial` is `scale` times the product of the facts, and has these signs."""

    facts: tuple[Node, ...]
    scale: Ratio
    polynomial: Laurent
    signs: Signs

    def times(self, other: Row) -> Row:
        polynomial: Laurent = {}
        for monomial, coefficient in other.polynomial.items():
            for product, value in shifted(self.polynomial, monomial).items():
                polynomial[product] = polynomial.get(product, 0) + coefficient * value
        return Row(
            self.facts + other.facts,
            self.scale * other.scale,
            {monomial: value for monomial, value in polynomial.items() if value},
            product_signs([self.signs, other.signs]),
        )


UNIT = Row((), Ratio.of(1), {(): Fraction(1)}, POSITIVE)


def shifted(polynomial: Laurent, monomial: Monomial) -> Laurent:
    return {multiply(own, monomial): value for own, value in polynomial.items()}


def as_ratio(monomial: Monomial, coefficient: Fraction) -> Ratio:
    above = Ratio.polynomial([(tuple(item for item in monomial if item[1] > 0), coefficient)])
    below = Ratio.polynomial([(tuple((a, -p) for a, p in monomial if p < 0), Fraction(1))])
    return above / below


class Rows:
    """Reads the facts of one branch as rows, and knows the signs of its atoms."""

    def __init__(self, context: Context) -> None:
        self.context, self.algebra = context, context.algebra
        self._signs: dict[int, Signs] = {}

    def is_geometric(self, atom: int) -> bool:
        node = self.algebra.nodes[atom]
        if node.op == "sqrt" and atom in self.algebra.powers:  # a Euclidean norm
            return any(map(self.is_geometric, self.algebra.powers[atom][1].atoms))
        return node.op in _GEOMETRIC

    def geometric_part(self, monomial: Monomial) -> Monomial:
        return tuple(item for item in monomial if self.is_geometric(item[0]))

    def is_parametric(self, row: Row) -> bool:
        return not any(map(self.geometric_part, row.polynomial))

    def atom_signs(self, atom: int) -> Signs:
        if atom not in self._signs:
            node = self.algebra.nodes[atom]
            signs = signs_of(node)
            if signs != POSITIVE and node.op not in {"inner", "apply"}:
                signs = self.context.signs(Ratio.polynomial(single(atom)))
            self._signs[atom] = signs
        return self._signs[atom]

    def is_defined(self, monomial: Monomial) -> bool:
        return all(power > 0 or self.atom_signs(atom) == POSITIVE for atom, power in monomial)

    def signs(self, monomial: Monomial) -> Signs:
        return product_signs(power_signs(self.atom_signs(atom), p) for atom, p in monomial)

    def is_weight(self, monomial: Monomial) -> bool:
        return self.is_defined(monomial) and self.signs(monomial) <= NONNEGATIVE

    def of_fact(self, fact: Node) -> Row:
        difference, signs = gap(fact)
        return self._row((fact,), self.algebra.form(difference), signs)

    def of_power(self, atom: int) -> Row:
        """sqrt(p)² - p = 0, which the kernel knows without being told."""
        order, value = self.algebra.powers[atom]
        return self._row((), Ratio.polynomial(single(atom)) ** order - value, NOUGHT)

    def _row(self, facts: tuple[Node, ...], form: Ratio, signs: Signs) -> Row:
        scale = Ratio.of(1)
        for polynomial, power in form.denominator.items():
            factor = Ratio.polynomial(polynomial)
            if len(polynomial) == 1 and self.atom_signs(factor.atoms[0]) == POSITIVE:
                continue
            own = self.algebra.signs(factor)
            own = own if own == POSITIVE else self.context.signs(factor)
            if own in (POSITIVE, NEGATIVE):
                scale *= (factor if own == POSITIVE else -factor) ** power
            else:
                scale *= factor ** (power + power % 2)
        cleared = form if scale.constant == 1 else (form * scale).cancelled()
        below = sorted(
            (factor[0][0][0][0], -power) for factor, power in cleared.denominator.items()
        )
        return Row(facts, scale, shifted(dict(cleared.numerator), tuple(below)), signs)
