"""Irrational constants kept as formulas, so that equal ones cancel exactly. Trusted.

A closed form is a rational combination of products of atoms: primes (to fractional powers), e, π,
logarithms of primes, and anything else under the text of its formula. Only identities of real
arithmetic are used, and only the cancellation of every atom is ever relied on: a sign always comes
from the ball that is computed alongside. A form that grows too large gives way to that ball.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

from flint import arb, fmpq

Real: TypeAlias = Any
# Atoms in sorted order, each with its exponent. A prime's name is its digits.
Product: TypeAlias = tuple[tuple[str, Any], ...]
Terms: TypeAlias = dict[Product, Any]

_MOST_TERMS, _LONGEST_NAME, _MOST_BITS, _FACTORED_BITS, _LARGEST_EXPONENT = 24, 400, 2048, 64, 256
_HALF, _ONE, _LOG = fmpq(1, 2), fmpq(1), "log "
_PI: Product = (("pi", _ONE),)
# sin(qπ), by q, for the first quadrant.
_SINES: dict[Any, Terms] = {
    fmpq(0): {},
    fmpq(1, 6): {(): _HALF},
    fmpq(1, 4): {(("2", _HALF),): _HALF},
    fmpq(1, 3): {(("3", _HALF),): _HALF},
    _HALF: {(): _ONE},
}


@dataclass(frozen=True, eq=False)
class ClosedForm:
    terms: Terms
    ball: Any

    def __add__(self, other: Real) -> Real:
        if type(other) not in (fmpq, ClosedForm):
            return self.ball + other
        total = dict(self.terms)
        for product, weight in _terms(other).items():
            total[product] = total.get(product, 0) + weight
        return _build(total, self.ball + _ball(other))

    def __mul__(self, other: Real) -> Real:
        if type(other) not in (fmpq, ClosedForm):
            return self.ball * other
        return _build(_times(self.terms, _terms(other)), self.ball * _ball(other))

    def __neg__(self) -> ClosedForm:
        return ClosedForm({product: -weight for product, weight in self.terms.items()}, -self.ball)

    def __sub__(self, other: Real) -> Real:
        return self + -other

    def __rsub__(self, other: Real) -> Real:
        return -self + other

    __radd__, __rmul__ = __add__, __mul__


def pi() -> ClosedForm:
    return ClosedForm({_PI: _ONE}, arb.pi())


def power(base: Real, exponent: Real, enclosure: Real) -> Real:
    """`base ** exponent`, which `enclosure` holds. The base is positive or the exponent whole."""
    terms = _terms(base)
    if type(exponent) is fmpq and abs(exponent) <= _LARGEST_EXPONENT:
        if exponent.q == 1 and len(terms) == 1:
            ((product, weight),) = terms.items()
            raised = {atom: count * exponent for atom, count in product}
            return _build(_reduced(raised, weight ** int(exponent.p)), enclosure)
        if exponent in (1, 2, 3, 4):
            return math.prod([base] * (int(exponent.p) - 1), start=base)
        if (factors := _positive_factors(terms)) is not None:
            raised = {atom: count * exponent for atom, count in factors.items()}
            return _build(_reduced(raised, _ONE), enclosure)
    if type(exponent) is fmpq and exponent.q == 1:
        return _opaque(f"({_text(base)})", enclosure, exponent)
    return _opaque(f"pow({_text(base)}; {_text(exponent)})", enclosure)


def function(name: str, x: Real, enclosure: Real) -> Real:
    """The function's value at an exact point of its domain, which `enclosure` holds."""
    terms = _terms(x)
    known: Terms | None = None
    if name == "exp":
        known = _exponential(terms)
    elif name == "log":
        known = _logarithm(terms)
    elif name in {"sin", "cos"} and list(terms) == [_PI]:
        known = _sine(terms[_PI] + (_HALF if name == "cos" else 0))
    elif name == "atan" and type(x) is fmpq and abs(x) == 1:
        known = {_PI: x / 4}
    return _opaque(f"{name}({_text(x)})", enclosure) if known is None else _build(known, enclosure)


def _terms(x: Real) -> Terms:
    return x.terms if type(x) is ClosedForm else {(): x}


def _ball(x: Real) -> Real:
    return x.ball if type(x) is ClosedForm else arb(x)


def _text(x: Real) -> str:
    return repr(sorted(_terms(x).items()))


def _opaque(name: str, enclosure: Real, exponent: Real = _ONE) -> Real:
    short = len(name) <= _LONGEST_NAME
    return _build({((name, exponent),): _ONE} if short else None, enclosure)


def _build(terms: Terms | None, enclosure: Real) -> Real:
    if terms is None:
        return enclosure
    terms = {product: weight for product, weight in terms.items() if weight != 0}
    if not any(terms):
        return terms.get((), fmpq(0))
    numbers = [*terms.values(), *(count for product in terms for _, count in product)]
    small = len(terms) <= _MOST_TERMS and all(n.height_bits() <= _MOST_BITS for n in numbers)
    return ClosedForm(terms, enclosure) if small else enclosure


def _times(left: Terms, right: Terms) -> Terms | None:
    total: Terms = {}
    for first, weight in left.items():
        for second, other_weight in right.items():
            counts = dict(first)
            for atom, count in second:
                counts[atom] = counts.get(atom, 0) + count
            if (term := _reduced(counts, weight * other_weight)) is None:
                return None
            for product, share in term.items():
                total[product] = total.get(product, 0) + share
    return total


def _reduced(counts: dict[str, Any], weight: Real) -> Terms | None:
    """One term, with the whole part of each prime's exponent moved into the weight."""
    product = []
    for atom, count in sorted(counts.items()):
        if atom.isdigit():
            whole = count.floor()
            if abs(whole) > _MOST_BITS:
                return None
            weight, count = weight * fmpq(int(atom)) ** int(whole), count - whole
        if count != 0:
            product.append((atom, count))
    return {tuple(product): weight}


def _positive_factors(terms: Terms) -> dict[str, Any] | None:
    """The value as a product of powers of atoms that are all positive, if it is one."""
    if len(terms) != 1:
        return None
    ((product, weight),) = terms.items()
    counts = dict(product)
    positive = all(a.isdigit() or a in {"e", "pi"} or a.startswith(_LOG) for a in counts)
    if not positive or weight <= 0 or weight.height_bits() > _FACTORED_BITS:
        return None
    for whole, direction in ((weight.p, _ONE), (weight.q, -_ONE)):
        for prime, count in whole.factor():
            counts[str(prime)] = counts.get(str(prime), 0) + direction * count
    return counts


def _exponential(terms: Terms) -> Terms | None:
    counts = {}
    for product, weight in terms.items():
        if not product:
            counts["e"] = weight
        elif len(product) == 1 and product[0][0].startswith(_LOG) and product[0][1] == 1:
            counts[product[0][0].removeprefix(_LOG)] = weight
        else:
            return None
    return _reduced(counts, _ONE)


def _logarithm(terms: Terms) -> Terms | None:
    counts = _positive_factors(terms)
    if counts is None or not all(atom.isdigit() or atom == "e" for atom in counts):
        return None
    return {() if atom == "e" else ((_LOG + atom, _ONE),): n for atom, n in counts.items()}


def _sine(turns: Real) -> Terms | None:
    """sin(turns · π), where that is a rational or a simple surd."""
    whole = turns.floor()
    part = turns - whole
    terms = _SINES.get(min(part, 1 - part))
    direction = -1 if whole % 2 == 1 else 1
    return None if terms is None else {p: direction * weight for p, weight in terms.items()}
