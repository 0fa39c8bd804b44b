"""Names a number of a field from its digits, by lattice reduction.

The generators' values are generic, so a short integer relation among the number and their
monomials is an identity. One point is then enough to give a rational function of the parameters.
"""

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement, count
from math import prod
from typing import Any

from flint import fmpz_mat
from gmpy2 import mpq

from verify.prove.core.budget import charge
from verify.prove.programme.solvers.fields import Field, fixed_point

_MOST_DIMENSIONS = 72
# A relation is believed if it explains this many more bits than it takes to write down.
_SURPRISE = 12
_BITS_FOR_EACH_MONOMIAL = 12
_FEW_ROOTS, _SHORT_DEGREES = 4, ((1, 0), (1, 1), (2, 1), (1, 2))


class Recogniser:
    """For numbers of about 1 or less that are known to `bits` binary places."""

    def __init__(self, field: Field, bits: int) -> None:
        self.field, self.bits = field, bits
        self._digits: dict[tuple[int, ...], tuple[Any, Any]] = {}

    def name(self, value: Any, shift: int = 0) -> Any | None:
        """The number that is near value × 2 ** shift."""
        found = self.fraction(value, shift)
        return None if found is None else found[0] / found[1]

    def fraction(self, value: Any, shift: int = 0) -> tuple[Any, Any] | None:
        """That number as a short numerator and denominator."""
        if abs(value) < mpq(2) ** -self.bits:
            return mpq(0), mpq(1)
        value, bits = value * mpq(2) ** shift, self.bits - max(shift, 0)
        for above, below in self._monomials():
            size = len(above) + len(below)
            if size > 2 and (size > _MOST_DIMENSIONS or size * _BITS_FOR_EACH_MONOMIAL > bits):
                break
            # With parameters a relation is long, but its integers are short.
            used = min(bits, 64 + 32 * size) if self.field.parameters else bits
            if (found := self._relation(value, above, below, used)) is not None:
                return found
        return None

    def _monomials(self) -> Iterator[tuple[list[tuple[int, ...]], list[tuple[int, ...]]]]:
        """Those of a numerator and of a denominator, by degree."""
        roots, below = list(self.field.roots), list[tuple[int, ...]]()
        products = [c for size in range(len(roots) + 1) for c in combinations(roots, size)]
        if roots:
            yield [()], [()]
        if len(roots) > _FEW_ROOTS and not self.field.parameters:
            # A tower has too many products, but formulas for its numbers use only the short ones.
            short = [[c for c in products if len(c) <= degree] for degree in range(3)]
            yield from ((short[top], short[bottom]) for top, bottom in _SHORT_DEGREES)
        for degree in count() if self.field.parameters and not self.field.is_crowded else [0]:
            below += combinations_with_replacement(self.field.parameters, degree)
            yield [part + product for part in below for product in products], list(below)

    def _relation(
        self, value: Any, above: list[tuple[int, ...]], below: list[tuple[int, ...]], bits: int
    ) -> tuple[Any, Any] | None:
        numbers, digits = zip(*map(self._monomial, above + below), strict=True)
        column = [*digits[: len(above)], *(-value * digit for digit in digits[len(above) :])]
        size, scale = len(column), mpq(2) ** (bits - self.bits)
        charge(20 + size**3 * bits / 400)
        lattice = [
            [int(i == j) for j in range(size)] + [int(entry * scale)]
            for i, entry in enumerate(column)
        ]
        shortest = [int(entry) for entry in fmpz_mat(lattice).lll().tolist()[0]]
        length = max(map(abs, shortest)).bit_length()
        if size * (length + 1) + _SURPRISE > bits:
            return None
        terms = [mpq(weight) * number for weight, number in zip(shortest, numbers, strict=False)]
        denominator = sum(terms[len(above) :], mpq(0))
        return (sum(terms[: len(above)], mpq(0)), denominator) if denominator else None

    def _monomial(self, places: tuple[int, ...]) -> tuple[Any, Any]:
        if places not in self._digits:
            number = prod(map(self.field.generator, places), start=mpq(1))
            self._digits[places] = number, fixed_point(number, self.bits)
        return self._digits[places]
