"""Exact rational functions in numbered atoms. Trusted.

Denominators are kept factored, so that adding needs no greatest common divisor.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping
from contextvars import ContextVar
from fractions import Fraction
from functools import cache, lru_cache
from math import inf
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx
from gmpy2 import gcd, lcm, mpq

from verify.kernel.certificate import InvalidCertificateError

Monomial: TypeAlias = tuple[tuple[int, int], ...]  # (atom, exponent), by atom
Polynomial: TypeAlias = tuple[tuple[Monomial, Fraction], ...]  # by monomial
# The form to compute in: GMP's rationals, none of them 0. Never changed once it is shared.
Terms: TypeAlias = dict[Monomial, Any]

MAX_PRODUCT_TERMS = 2_000_000
MAX_PRODUCT_BITS = 1 << 27
MAX_DEGREE = 4096

# Is told the cost of each operation beforehand, in products of two terms, and may raise to stop it.
meter: ContextVar[Callable[[float], None]] = ContextVar("meter", default=lambda cost: None)


class TooLargeError(InvalidCertificateError):
    """An expansion is beyond the kernel's limits."""


class _Sorted(tuple[tuple[Monomial, Fraction], ...]):
    """A `Polynomial` that keeps its terms and its hash, as a Fraction is slow to give either."""

    terms: Terms
    digest: int

    def __hash__(self) -> int:
        return self.digest


class Ratio:
    """A polynomial over a product of irreducible polynomials. Immutable."""

    __slots__ = ("_atoms", "_numerator", "denominator", "terms")

    def __init__(self, terms: Terms, denominator: Mapping[Polynomial, int] | None = None) -> None:
        self.terms = terms
        self.denominator: Mapping[Polynomial, int] = (denominator or {}) if terms else {}
        self._numerator: Polynomial | None = None
        self._atoms: tuple[int, ...] | None = None

    @staticmethod
    def of(value: int | Fraction) -> Ratio:
        return Ratio({(): mpq(value.numerator, value.denominator)} if value else {})

    @staticmethod
    def polynomial(terms: Iterable[tuple[Monomial, Fraction]]) -> Ratio:
        if isinstance(terms, _Sorted):
            result = Ratio(terms.terms)
            result._numerator = terms
            return result
        return Ratio(_collected([(m, mpq(c.numerator, c.denominator)) for m, c in terms]))

    @staticmethod
    def over(denominator: Mapping[Polynomial, int]) -> Ratio:
        """One over a product of irreducible polynomials."""
        return Ratio({(): mpq(1)}, denominator)

    @staticmethod
    def sum(parts: Iterable[Ratio]) -> Ratio:
        level = list(parts) or [Ratio({})]
        while len(level) > 1:
            pairs = [a + b for a, b in zip(level[::2], level[1::2], strict=False)]
            level = pairs + level[2 * len(pairs) :]
        return level[0]

    @property
    def numerator(self) -> Polynomial:
        if self._numerator is None:
            meter.get()(2 + 3 * len(self.terms))
            self._numerator = _sorted(self.terms)
        return self._numerator

    @property
    def atoms(self) -> tuple[int, ...]:
        if self._atoms is None:
            self._atoms = _atoms_in(self.terms, *map(_terms, self.denominator))
        return self._atoms

    @property
    def constant(self) -> Fraction | None:
        """The value, if no atom occurs."""
        return None if self.denominator or any(self.terms) else self.constant_term

    @property
    def constant_term(self) -> Fraction:
        """The constant term of a polynomial; 0 if there is a denominator."""
        return fraction(0 if self.denominator else self.terms.get((), 0))

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __neg__(self) -> Ratio:
        return Ratio({monomial: -value for monomial, value in self.terms.items()}, self.denominator)

    def __add__(self, other: Ratio) -> Ratio:
        common = dict(self.denominator)
        for factor, power in other.denominator.items():
            common[factor] = max(power, common.get(factor, 0))
        return Ratio(
            _collected([*self._over(common).items(), *other._over(common).items()]), common
        )

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio) -> Ratio:
        below = dict(self.denominator)
        for factor, power in other.denominator.items():
            below[factor] = power + below.get(factor, 0)
        return Ratio(product(self.terms, other.terms), below)

    def __truediv__(self, other: Ratio) -> Ratio:
        return self * other**-1

    def __pow__(self, exponent: int) -> Ratio:
        """A negative power needs a nonzero ratio."""
        if exponent >= 0:
            below = {f: power * exponent for f, power in self.denominator.items() if exponent}
            return Ratio(_power(self.terms, exponent), below)
        content, factors = factorise(self.numerator)
        above = Ratio.of(1 / content)._over(self.denominator)
        return Ratio(above, dict(factors)) ** -exponent

    def _over(self, denominator: Mapping[Polynomial, int]) -> Terms:
        """The numerator of this ratio when it is written over a multiple of its denominator."""
        terms = self.terms
        for factor, power in denominator.items():
            if missing := power - self.denominator.get(factor, 0):
                terms = product(terms, _power(_terms(factor), missing))
        return terms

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
        below = _terms(divisor)
        atoms = tuple(sorted(_atoms_in(self.terms, below), key=lambda a: a not in leading))
        quotient, remainder = divmod(_to_flint(self.terms, atoms), _to_flint(below, atoms))
        return Ratio(_from_flint(quotient, atoms)), Ratio(_from_flint(remainder, atoms))

    def cancelled(self) -> Ratio:
        """The same ratio in lowest terms."""
        terms, below = self.terms, dict(self.denominator)
        for factor in self.denominator:
            while below[factor] and (quotient := _exact_quotient(terms, _terms(factor))):
                terms, below[factor] = quotient, below[factor] - 1
        return self if terms is self.terms else Ratio(terms, {f: p for f, p in below.items() if p})


@lru_cache(maxsize=1 << 16)
def multiply(left: Monomial, right: Monomial, power: int = 1) -> Monomial:
    """left × right ** power."""
    powers = dict(left)
    for atom, exponent in right:
        powers[atom] = powers.get(atom, 0) + power * exponent
    return tuple(sorted([item for item in powers.items() if item[1]]))


def product(left: Terms, right: Terms) -> Terms:
    admit_product(left, right)
    shorter = min(len(left), len(right))
    if shorter > 16 and shorter > 4 * len(atoms := _atoms_in(left, right)):
        # Most products of terms then coincide, which repays the conversion.
        return _from_flint(_to_flint(left, atoms, inf) * _to_flint(right, atoms, inf), atoms)
    pairs = right.items()
    return _collected((multiply(m, n), c * d) for m, c in left.items() for n, d in pairs)


def admit_product(left: Terms, right: Terms) -> None:
    if len(left) * len(right) > MAX_PRODUCT_TERMS:
        raise TooLargeError(f"a product has more than {MAX_PRODUCT_TERMS} terms")
    bits = _bits(left) * len(right) + _bits(right) * len(left)
    if bits > MAX_PRODUCT_BITS:
        raise TooLargeError(f"the terms of a product have more than {MAX_PRODUCT_BITS} bits")
    meter.get()(3 + len(left) * len(right) + bits / 100)


@cache
def single(atom: int) -> Polynomial:
    """The polynomial that is one atom."""
    return _sorted({((atom, 1),): mpq(1)})


@lru_cache(maxsize=1 << 14)
def factorise(polynomial: Polynomial) -> tuple[Fraction, tuple[tuple[Polynomial, int], ...]]:
    """A constant times powers of irreducible polynomials with coprime integer coefficients."""
    if len(polynomial) <= 1:
        monomial, content = polynomial[0] if polynomial else ((), Fraction(0))
        return content, tuple((single(atom), power) for atom, power in monomial)
    terms = _terms(polynomial)
    if _is_plainly_irreducible(terms):
        # Scaled as FLINT would: the term that is first in lexicographic order is positive.
        first = max(terms, key=lambda monomial: [(-atom, power) for atom, power in monomial])
        values = terms.values()
        size = mpq(gcd(*[c.numerator for c in values]), lcm(*[c.denominator for c in values]))
        scale = size if terms[first] > 0 else -size
        return fraction(scale), ((_sorted({m: c / scale for m, c in terms.items()}), 1),)
    element = _to_flint(terms, atoms := _atoms_in(terms))
    meter.get()(len(terms) * len(atoms) * int(element.total_degree()) * max(50, len(atoms)) / 100)
    content, factors = element.factor()
    found = [(_sorted(_from_flint(factor, atoms)), int(power)) for factor, power in factors]
    return fraction(content), tuple(sorted(found))


def _is_plainly_irreducible(terms: Terms) -> bool:
    """If an atom occurs just once, a factor without it divides its term, and so is a monomial."""
    meter.get()(10 + 4 * len(terms))
    uses = Counter([atom for monomial in terms for atom, _ in monomial])
    lone = any(uses[atom] == power == 1 for monomial in terms for atom, power in monomial)
    return lone and len(terms) not in uses.values()


def fraction(value: Any) -> Fraction:
    return Fraction(int(value.numerator), int(value.denominator))


_shared_fraction = lru_cache(maxsize=1 << 12)(fraction)


def _sorted(terms: Terms) -> Polynomial:
    items = tuple(sorted(terms.items()))
    polynomial = _Sorted([(monomial, _shared_fraction(value)) for monomial, value in items])
    # Equal rationals have one hash whatever their type, so this is the hash of the plain tuple.
    polynomial.terms, polynomial.digest = terms, hash(items)
    return polynomial


def _terms(polynomial: Polynomial) -> Terms:
    return Ratio.polynomial(polynomial).terms


def _collected(terms: Iterable[tuple[Monomial, Any]]) -> Terms:
    total: Terms = {}
    for monomial, value in terms:
        total[monomial] = total[monomial] + value if monomial in total else value
    meter.get()(2 + len(total))
    return total if all(total.values()) else {m: value for m, value in total.items() if value}


def _power(terms: Terms, exponent: int) -> Terms:
    if exponent <= 1:
        return terms if exponent else {(): mpq(1)}
    if len(terms) > 1 and exponent > MAX_DEGREE:
        raise TooLargeError(f"a sum is raised to the power {exponent}")
    half = _power(terms, exponent // 2)
    return product(product(half, half), terms) if exponent % 2 else product(half, half)


def _exact_quotient(terms: Terms, factor: Terms) -> Terms | None:
    """The quotient by an irreducible polynomial, or None if that leaves a remainder."""
    if len(factor) == 1:
        (divisor,) = factor
        if not all(divisor[0][0] in dict(monomial) for monomial in terms):
            return None
        return {multiply(monomial, divisor, -1): value for monomial, value in terms.items()}
    atoms = _atoms_in(terms, factor)
    quotient, remainder = divmod(_to_flint(terms, atoms), _to_flint(factor, atoms))
    return None if remainder else _from_flint(quotient, atoms)


def _bits(terms: Terms) -> int:
    """The size of all the coefficients together."""
    return sum([c.numerator.bit_length() + c.denominator.bit_length() for c in terms.values()])


def _atoms_in(*polynomials: Terms) -> tuple[int, ...]:
    return tuple(sorted({a for terms in polynomials for monomial in terms for a, _ in monomial}))


def _to_flint(terms: Terms, atoms: tuple[int, ...], most: float = MAX_DEGREE) -> Any:
    meter.get()(10 + len(terms) * (5 + len(atoms) / 4))
    blank, dense = dict.fromkeys(atoms, 0), {}
    for monomial, value in terms.items():
        powers = tuple((blank | dict(monomial)).values())
        if max(powers, default=0) > most:
            raise TooLargeError(f"a polynomial has a degree above {most}")
        dense[powers] = fmpq(int(value.numerator), int(value.denominator))
    return fmpq_mpoly_ctx.get(("a", len(atoms))).from_dict(dense)


def _from_flint(element: Any, atoms: tuple[int, ...]) -> Terms:
    meter.get()(len(element) * (5 + len(atoms) / 4))
    return {
        tuple(sorted([(a, int(p)) for a, p in zip(atoms, powers, strict=True) if p])): mpq(
            int(value.numerator), int(value.denominator)
        )
        for powers, value in element.to_dict().items()
    }
