"""Absorbs a polynomial's positive terms in its negative ones, by 2√(pq) <= p + q.

A term can lean on each pair of negative terms whose exponents have its own as their midpoint.
Floats share out the negative terms, and the squares are then rounded and added exactly.
"""

from collections.abc import Iterator
from fractions import Fraction
from math import floor, log2, prod
from typing import NamedTuple, TypeAlias

import numpy as np
from flint import fmpq, fmpq_mpoly

from verify.prove.core.budget import charge

Powers: TypeAlias = tuple[int, ...]

_ROUNDS = 40
_MOST_PAIRINGS = 60_000
# The room that rounding needs, and the digits that it keeps.
_ROOM, _BITS = 1.02, 8


class Square(NamedTuple):
    """weight × root², for a weight with no negative coefficient."""

    weight: fmpq_mpoly
    root: fmpq_mpoly


def absorptions(polynomial: fmpq_mpoly) -> Iterator[tuple[tuple[Square, ...], fmpq_mpoly]]:
    """Squares that may leave no positive coefficient when they are added, each with that sum."""
    yield _by_midpoints(polynomial)
    for square in _square_faces(polynomial):
        others, rest = _by_midpoints(polynomial + square.weight * square.root**2)
        yield (square, *others), rest


def _square_faces(polynomial: fmpq_mpoly) -> Iterator[Square]:
    """A double zero on a face may be irrational, and then no cut makes it a corner."""
    for place in range(polynomial.context().nvars()):
        face = polynomial.subs({place: 0})
        charge(10 * len(face))
        if any(value > 0 for value in face.coeffs()):
            halves = (f ** (int(power) // 2) for f, power in face.factor_squarefree()[1])
            root = prod(halves, start=face**0)
            weight = -face / root**2
            if all(value > 0 for value in weight.coeffs()):
                yield Square(weight, root)


def _by_midpoints(polynomial: fmpq_mpoly) -> tuple[tuple[Square, ...], fmpq_mpoly]:
    terms = {tuple(map(int, powers)): value for powers, value in polynomial.terms()}
    needy = [powers for powers, value in terms.items() if value > 0]
    spare = [powers for powers, value in terms.items() if value < 0]
    if not 0 < len(needy) * len(spare) <= _MOST_PAIRINGS:
        return (), polynomial
    charge(len(needy) * len(spare) + 50 * _ROUNDS)
    places = {powers: place for place, powers in enumerate(spare)}
    triples = [
        (k, i, j)
        for k, middle in enumerate(needy)
        for i, end in enumerate(spare)
        if (j := places.get(tuple([2 * m - e for m, e in zip(middle, end, strict=True)]), -1)) > i
    ]
    if len({k for k, _, _ in triples}) < len(needy):
        return (), polynomial
    sizes = {powers: log2(abs(int(v.p))) - log2(int(v.q)) for powers, v in terms.items()}
    logs = [1 + (sizes[spare[i]] + sizes[spare[j]]) / 2 - sizes[needy[k]] for k, i, j in triples]
    squares, covered = [], [0.0] * len(needy)
    for gain, (k, i, j), left, right in _shares(triples, logs):
        if covered[k] < _ROOM:
            covered[k] += gain
            ends = [(spare[n], sizes[spare[n]] + log2(x)) for n, x in ((i, left), (j, right))]
            squares.append(_square(polynomial, *ends))
    return tuple(squares), sum((weight * root**2 for weight, root in squares), polynomial)


def _shares(
    triples: list[tuple[int, int, int]], logs: list[float]
) -> list[tuple[float, tuple[int, int, int], float, float]]:
    """For each triple, the share of its middle that it covers and those of its ends that it takes.

    A middle that is short of cover bids more in the next round. The largest gains come first.
    """
    middle, first, second = np.array(triples).T
    worth, bids = np.exp2(np.clip(logs, -200, 200)), np.ones(middle.max() + 1)
    gains, count = worth, second.max() + 1
    for _ in range(_ROUNDS):
        offers = bids[middle] * gains + 1e-150
        totals = np.bincount(first, offers, count) + np.bincount(second, offers, count)
        left, right = offers / totals[first], offers / totals[second]
        gains = worth * np.sqrt(left) * np.sqrt(right)
        cover = np.bincount(middle, gains)
        if cover.min() > _ROOM:
            rows = zip(gains.tolist(), triples, left.tolist(), right.tolist(), strict=True)
            return sorted(rows, reverse=True)
        bids /= np.sqrt(cover)
        bids /= bids.max()
    return []


def _square(like: fmpq_mpoly, first: tuple[Powers, float], second: tuple[Powers, float]) -> Square:
    """The square that takes at most these amounts, given as logarithms, of the two ends."""
    (left, own), (right, other) = first, second
    shared = tuple(map(min, left, right))
    a, b = (tuple((p - s) // 2 for p, s in zip(e, shared, strict=True)) for e in (left, right))
    ring = like.context()
    root = ring.from_dict({a: 1, b: -_rounded_down((other - own) / 2)})
    return Square(ring.from_dict({shared: _rounded_down(own)}), root)


def _rounded_down(logarithm: float) -> fmpq:
    shift = floor(logarithm) - _BITS
    value = floor(2 ** (logarithm - shift)) * Fraction(2) ** shift
    return fmpq(value.numerator, value.denominator)
