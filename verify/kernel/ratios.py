"""Exact rational functions in numbered atoms, on SymPy's polynomial rings. Trusted.

Denominators are kept factored, so that adding needs no greatest common divisor.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from itertools import compress
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx
from sympy.polys.domains import QQ
from sympy.polys.rings import PolyRing

from verify.kernel.certificate import InvalidCertificateError

Monomial: TypeAlias = tuple[tuple[int, int], ...]  # (atom, exponent), by atom
Polynomial: TypeAlias = tuple[tuple[Monomial, Fraction], ...]  # by monomial

MAX_PRODUCT_TERMS = 2_000_000
MAX_PRODUCT_BITS = 1 << 27
MAX_DEGREE = 4096


class TooLargeError(InvalidCertificateError):
    """An expansion is beyond the kernel's limits."""


class Ratio:
    """A polynomial over a product of irreducible polynomials. Immutable."""

    def __init__(self, element: Any, denominator: Mapping[Polynomial, int] | None = None) -> None:
        self._element = element
        self.denominator: Mapping[Polynomial, int] = (denominator or {}) if element else {}

    @staticmethod
    def of(value: int | Fraction) -> Ratio:
        return Ratio(_ring(0)(QQ(value.numerator, value.denominator)))

    @staticmethod
    def polynomial(terms: Iterable[tuple[Monomial, Fraction]]) -> Ratio:
        collected: dict[Monomial, Fraction] = {}
        for monomial, value in terms:
            collected[monomial] = collected[monomial] + value if monomial in collected else value
        frozen = tuple(sorted(term for term in collected.items() if term[1]))
        result = Ratio(_thaw(frozen))
        result.numerator = frozen
        return result

    @staticmethod
    def over(denominator: Mapping[Polynomial, int]) -> Ratio:
        """One over a product of irreducible polynomials."""
        return Ratio(_ring(0).one, denominator)

    @staticmethod
    def sum(parts: Iterable[Ratio]) -> Ratio:
        level = list(parts) or [Ratio.of(0)]
        while len(level) > 1:
            pairs = [a + b for a, b in zip(level[::2], level[1::2], strict=False)]
            level = pairs + level[2 * len(pairs) :]
        return level[0]

    @cached_property
    def numerator(self) -> Polynomial:
        return tuple(sorted((_sparse(m), _fraction(c)) for m, c in self._element.items()))

    @cached_property
    def atoms(self) -> tuple[int, ...]:
        return _atoms_in(self.numerator, *self.denominator)

    @property
    def constant(self) -> Fraction | None:
        """The value, if no atom occurs."""
        if self.denominator or not self._element.is_ground:
            return None
        return self.numerator[0][1] if self else Fraction(0)

    @property
    def constant_term(self) -> Fraction:
        """The constant term of a polynomial; 0 if there is a denominator."""
        return Fraction(0) if self.denominator else dict(self.numerator).get((), Fraction(0))

    def __bool__(self) -> bool:
        return bool(self._element)

    def __neg__(self) -> Ratio:
        return Ratio(-self._element, self.denominator)

    def __add__(self, other: Ratio) -> Ratio:
        if self.denominator == other.denominator:
            left, right = _align(self._element, other._element)
            return Ratio(left + right, self.denominator)
        common = dict(self.denominator)
        for factor, power in other.denominator.items():
            common[factor] = max(power, common.get(factor, 0))
        left, right = _align(self._over(common), other._over(common))
        return Ratio(left + right, common)

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio) -> Ratio:
        below = dict(self.denominator)
        for factor, power in other.denominator.items():
            below[factor] = power + below.get(factor, 0)
        return Ratio(_multiply(self._element, other._element), below)

    def __truediv__(self, other: Ratio) -> Ratio:
        return self * other**-1

    def __pow__(self, exponent: int) -> Ratio:
        """A negative power needs a nonzero ratio."""
        if exponent >= 0:
            below = {f: power * exponent for f, power in self.denominator.items() if exponent}
            return Ratio(_power(self._element, exponent), below)
        content, factors = factorise(self.numerator)
        above = Ratio.of(1 / content)._over(self.denominator)
        return Ratio(above, dict(factors)) ** -exponent

    def _over(self, denominator: Mapping[Polynomial, int]) -> Any:
        """The numerator of this ratio when it is written over a multiple of its denominator."""
        element = self._element
        for factor, power in denominator.items():
            if missing := power - self.denominator.get(factor, 0):
                element = _multiply(element, _power(_thaw(factor), missing))
        return element

    def over_denominator(self) -> Ratio:
        """One over the denominator."""
        return Ratio.over(self.denominator)

    def factors(self) -> tuple[Fraction, dict[Polynomial, int]]:
        """A constant and irreducible factors; those of the denominator have negative powers."""
        content, above = factorise(self.numerator)
        powers = dict(above)
        for factor, power in self.denominator.items():
            powers[factor] = powers.get(factor, 0) - power
        return content, {factor: power for factor, power in powers.items() if power}

    def divided_by(self, divisor: Polynomial, leading: Container[int]) -> tuple[Ratio, Ratio]:
        """Quotient and remainder of the numerator, removing the `leading` atoms first."""
        atoms = tuple(sorted(_atoms_in(self.numerator, divisor), key=lambda a: a not in leading))
        quotient, remainder = divmod(_to_flint(self.numerator, atoms), _to_flint(divisor, atoms))
        return Ratio(_thaw(_from_flint(quotient, atoms))), Ratio(
            _thaw(_from_flint(remainder, atoms))
        )

    def cancelled(self) -> Ratio:
        """The same ratio in lowest terms."""
        result = self
        for factor in self.denominator:
            while result.denominator.get(factor) and (quotient := result._divided(factor)):
                below = {f: p - (f == factor) for f, p in result.denominator.items()}
                result = Ratio(quotient, {f: p for f, p in below.items() if p})
        return result

    def _divided(self, factor: Polynomial) -> Any:
        """The numerator over `factor`, or None if that leaves a remainder."""
        if len(factor) == 1:
            atom, element = factor[0][0][0][0], self._element
            if atom >= element.ring.ngens or not all(monomial[atom] for monomial in element):
                return None
            return element.quo_term(element.ring.gens[atom].LT)
        quotient, remainder = self.divided_by(factor, ())
        return None if remainder else quotient._element


def multiply(left: Monomial, right: Monomial, power: int = 1) -> Monomial:
    """left × right ** power."""
    if not right:
        return left
    powers = dict(left)
    for atom, exponent in right:
        powers[atom] = powers.get(atom, 0) + power * exponent
    return tuple(sorted(item for item in powers.items() if item[1]))


def single(atom: int) -> Polynomial:
    """The polynomial that is one atom."""
    return ((((atom, 1),), Fraction(1)),)


@lru_cache(maxsize=1 << 14)
def factorise(polynomial: Polynomial) -> tuple[Fraction, tuple[tuple[Polynomial, int], ...]]:
    """A constant times powers of irreducible polynomials with coprime integer coefficients."""
    if len(polynomial) <= 1:
        monomial, content = polynomial[0] if polynomial else ((), Fraction(0))
        return content, tuple((single(atom), power) for atom, power in monomial)
    atoms = _atoms_in(polynomial)
    content, factors = _to_flint(polynomial, atoms).factor()
    return _fraction(content), tuple(sorted((_from_flint(f, atoms), int(p)) for f, p in factors))


@cache
def _ring(last_atom: int) -> Any:
    """Atoms are found as a proof goes on, so polynomials move to larger rings as needed."""
    size = max(16, 1 << last_atom.bit_length())
    return _ring(size - 1) if last_atom != size - 1 else PolyRing(f"a:{size}", QQ)


def _align(left: Any, right: Any) -> tuple[Any, Any]:
    if left.ring is right.ring:
        return left, right
    if left.ring.ngens > right.ring.ngens:
        return _align(right, left)[::-1]
    padding = (0,) * (right.ring.ngens - left.ring.ngens)
    return right.new({monomial + padding: c for monomial, c in left.items()}), right


def _multiply(left: Any, right: Any) -> Any:
    if len(left) * len(right) > MAX_PRODUCT_TERMS:
        raise TooLargeError(f"a product has more than {MAX_PRODUCT_TERMS} terms")
    if _bits(left) * len(right) + _bits(right) * len(left) > MAX_PRODUCT_BITS:
        raise TooLargeError(f"the terms of a product have more than {MAX_PRODUCT_BITS} bits")
    left, right = _align(left, right)
    return left * right


def _power(element: Any, exponent: int) -> Any:
    if exponent <= 1:
        return element if exponent else element.ring.one
    if len(element) > 1 and exponent > MAX_DEGREE:
        raise TooLargeError(f"a sum is raised to the power {exponent}")
    half = _power(element, exponent // 2)
    return _multiply(_multiply(half, half), element) if exponent % 2 else _multiply(half, half)


def _bits(element: Any) -> int:
    """The size of all the coefficients together."""
    return sum(c.numerator.bit_length() + c.denominator.bit_length() for c in element.values())


def _atoms_in(*polynomials: Polynomial) -> tuple[int, ...]:
    return tuple(sorted({a for p in polynomials for monomial, _ in p for a, _ in monomial}))


def _fraction(value: Any) -> Fraction:
    return Fraction(int(value.numerator), int(value.denominator))


def _sparse(exponents: tuple[int, ...]) -> Monomial:
    return tuple((atom, exponents[atom]) for atom in compress(range(len(exponents)), exponents))


def _thaw(polynomial: Polynomial) -> Any:
    ring = _ring(max((monomial[-1][0] for monomial, _ in polynomial if monomial), default=0))
    terms = {}
    for monomial, coefficient in polynomial:
        exponents = [0] * ring.ngens
        for atom, power in monomial:
            exponents[atom] = power
        terms[tuple(exponents)] = QQ(coefficient.numerator, coefficient.denominator)
    return ring.zero.new(terms)


def _to_flint(polynomial: Polynomial, atoms: tuple[int, ...]) -> Any:
    """FLINT factors and divides in many variables far faster than SymPy does."""
    terms = {}
    for monomial, value in polynomial:
        powers = dict(monomial)
        if max(powers.values(), default=0) > MAX_DEGREE:
            raise TooLargeError(f"a polynomial has a degree above {MAX_DEGREE}")
        terms[tuple(powers.get(a, 0) for a in atoms)] = fmpq(value.numerator, value.denominator)
    return fmpq_mpoly_ctx.get(("a", len(atoms))).from_dict(terms)


def _from_flint(element: Any, atoms: tuple[int, ...]) -> Polynomial:
    terms = [
        (tuple(sorted((a, int(p)) for a, p in zip(atoms, powers, strict=True) if p)), _fraction(c))
        for powers, c in element.to_dict().items()
    ]
    return tuple(sorted(terms))
