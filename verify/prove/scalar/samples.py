"""Sample points of a case's domain, which tell the search what is worth trying to prove.

Values are balls at a high precision, since the interesting terms nearly cancel.
"""

from __future__ import annotations

import operator
import random
from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from itertools import groupby
from typing import TypeAlias

from flint import arb, fmpq

from verify.enclosure.interval import Ball
from verify.kernel.certificate import InvalidCertificateError
from verify.kernel.normal_form import Algebra
from verify.kernel.ratios import Polynomial, Ratio
from verify.kernel.subdivision import evaluate
from verify.language.analysis.signs import NOUGHT
from verify.language.syntax.node import Node
from verify.language.syntax.shapes import is_integer
from verify.prove.scalar.constraint import Constraint
from verify.prove.scalar.forms import as_polynomial, unknowns, unknowns_of

Column: TypeAlias = list[Ball]

PRECISION = 320
_DRAWS, _KEPT = 160, 64
_NOISE = arb(2) ** -64
_SIZES = [2.0 ** (k / 2) for k in range(-8, 13)] + [
    2.0**k for k in (-20, -12, -8, -6, 7, 8, 10, 12, 16, 24, 32, 48, 64)
]


def sign_of(ball: Ball) -> int | None:
    """0 for a ball that is as good as zero, and None for one that says nothing."""
    return 1 if ball > 0 else -1 if ball < 0 else 0 if ball.rad() < _NOISE else None


def ball_of(value: Fraction) -> Ball:
    return arb(fmpq(value.numerator, value.denominator))


def fraction_of(ball: Ball) -> Fraction:
    mantissa, exponent = ball.mid().man_exp()
    return int(mantissa) * Fraction(2) ** max(min(int(exponent), 4096), -4096)


def _edge(ball: Ball) -> Ball:
    return arb(0) if sign_of(ball) == 0 else ball


def _power(base: Ball, exponent: Ball) -> Ball:
    if exponent.is_integer() and 0 <= exponent <= 4096:
        return base ** int(exponent.unique_fmpz()) if sign_of(base) else _edge(base) ** exponent
    return _edge(base) ** exponent


# A rule for each operator that a subdivision takes. Any other term is an unknown.
RULES: dict[str, Callable[..., Ball]] = {
    "pi": arb.pi,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "pow": _power,
    "min": arb.min,
    "max": arb.max,
    "abs": abs,
    "sign": lambda ball: _edge(ball).sgn(),
    "floor": arb.floor,
    "ceil": arb.ceil,
    "sqrt": lambda ball: _edge(ball).sqrt(),
    "exp": arb.exp,
    "log": arb.log,
    "sin": arb.sin,
    "cos": arb.cos,
    "tan": arb.tan,
    "atan": arb.atan,
    "sinh": arb.sinh,
    "cosh": arb.cosh,
    "tanh": arb.tanh,
    "asinh": arb.asinh,
}


class Samples:
    """Points, held as one column of values for each unknown."""

    def __init__(self, algebra: Algebra, columns: dict[Node, Column], size: int) -> None:
        self.algebra, self.columns, self.size = algebra, columns, size
        self._values: dict[Hashable, Column] = {}

    def moved(self, unknown: Node, column: Column) -> Samples:
        return Samples(self.algebra, {**self.columns, unknown: column}, self.size)

    def subset(self, positions: Sequence[int]) -> Samples:
        columns = {key: [column[i] for i in positions] for key, column in self.columns.items()}
        return Samples(self.algebra, columns, len(positions))

    def within(self, constraints: Iterable[Constraint]) -> Samples:
        """The points that break none of the inequalities, even if they lie on the edge of one."""
        broken = (self.signs(c.form) for c in constraints if c.is_inequality)
        outside = {i for signs in broken for i, sign in enumerate(signs) if sign == -1}
        return self.subset([i for i in range(self.size) if i not in outside])

    def of_node(self, term: Node) -> Column:
        if term not in self._values:
            given = {name: self.columns[name] for name in unknowns_of(term) if name in self.columns}
            self._values[term] = evaluate(term, given, self._constant, self._apply)
        return self._values[term]

    def _constant(self, value: Fraction) -> Column:
        if value not in self._values:
            self._values[value] = [ball_of(value)] * self.size
        return self._values[value]

    def _apply(self, op: str, *columns: Column) -> Column:
        if op not in RULES:
            raise InvalidCertificateError(f"there is no rule for {op} at a sample point")
        # Every column is kept, so its identity names it, and terms share their common parts.
        if (key := (op, *map(id, columns))) not in self._values:
            rule = RULES[op]
            self._values[key] = list(map(rule, *columns)) if columns else [rule()] * self.size
        return self._values[key]

    def of(self, form: Ratio) -> Column:
        result = self._of_polynomial(form.numerator)
        for factor, power in form.denominator.items():
            result = [
                a / b**power for a, b in zip(result, self._of_polynomial(factor), strict=True)
            ]
        return result

    def _of_polynomial(self, polynomial: Polynomial) -> Column:
        total = [arb(0)] * self.size
        for monomial, coefficient in polynomial:
            term = [ball_of(coefficient)] * self.size
            for atom, power in monomial:
                node = self.algebra.nodes[atom]
                term = list(
                    map(operator.mul, term, self.of_node(node**power if power > 1 else node))
                )
            total = list(map(operator.add, total, term))
        return total

    def signs(self, form: Ratio) -> list[int | None]:
        return list(map(sign_of, self.of(form)))

    def seen(self, form: Ratio) -> set[int]:
        """The signs that the form is seen to take."""
        return {sign for sign in self.signs(form) if sign is not None}

    def models(self, constraint: Constraint) -> list[int]:
        """The points at which a constraint is certainly true."""
        values = enumerate(self.of(constraint.form))
        return [i for i, x in values if sign_of(x) in constraint.signs and (sign_of(x) or x == 0)]


def constant_value(algebra: Algebra, term: Node) -> Ball:
    return Samples(algebra, {}, 1).of_node(term)[0]


class Domain(Samples):
    """Points that meet some constraints: a sorted grid for one unknown, and else random draws.

    Unknowns are drawn in turn, each within the bounds that are linear in it. An integer unknown is
    rounded at some points only, since most methods treat it as real.
    """

    def __init__(self, algebra: Algebra, constraints: Sequence[Constraint], names: Sequence[Node]):
        # The constraints that rejected a point. If no point is left, the last one took the last.
        self.binding: list[Constraint] = []
        generator, points = random.Random(0), Samples(algebra, {}, _DRAWS if names[1:] else 1)
        mentions = {c: unknowns(algebra, c.form) for c in constraints}

        def freedom(name: Node) -> tuple[bool, int]:
            """Those that equations determine come last, and those that are hard to bound, first."""
            own = [c for c in constraints if name in mentions[c]]
            degrees = {c: len(as_polynomial(algebra, c.form, name) or [0] * 9) for c in own}
            solved = any(c.signs == NOUGHT and size <= 3 for c, size in degrees.items())
            return solved, -sum(size > 2 for size in degrees.values())

        waiting = list(constraints)
        for name in [None, *sorted(names, key=freedom)]:
            ready = [c for c in waiting if set(mentions[c]) <= {name, *points.columns}]
            waiting = [c for c in waiting if c not in ready]
            if name is not None:
                points = _extended(points, name, ready, generator if names[1:] else None)
            points = self._meeting(points, ready)
        points = points.subset(range(min(points.size, _KEPT))) if names[1:] else points
        super().__init__(algebra, points.columns, points.size)

    def _meeting(self, points: Samples, constraints: Iterable[Constraint]) -> Samples:
        for constraint in constraints:
            signs = points.signs(constraint.form)
            kept = [i for i, sign in enumerate(signs) if sign in constraint.signs]
            if len(kept) < points.size:
                self.binding.append(constraint)
                points = points.subset(kept)
        return points


def _extended(
    points: Samples, name: Node, constraints: list[Constraint], generator: random.Random | None
) -> Samples:
    lows: list[Ball | None] = [None] * points.size
    highs = list(lows)
    for constraint in constraints:
        parts = as_polynomial(points.algebra, constraint.form, name) or []
        if constraint.signs == NOUGHT and len(parts) in (2, 3):
            roots = [_roots(*row) for row in zip(*map(points.of, parts), strict=True)]
            pairs = [(i, root) for i, found in enumerate(roots) for root in found]
            break
        if constraint.is_inequality and len(parts) == 2:
            for i, (offset, slope) in enumerate(zip(*map(points.of, parts), strict=True)):
                bound, low, high = -offset / slope, lows[i], highs[i]
                if slope > 0 and (low is None or bound > low):
                    lows[i] = bound
                elif slope < 0 and (high is None or bound < high):
                    highs[i] = bound
    else:
        ranges = enumerate(zip(lows, highs, strict=True))
        if generator is None:
            pairs = [(i, x) for i, ends in ranges for x in _grid(*ends, is_integer(name))]
        else:
            pairs = [(i, _draw(*ends, generator)) for i, ends in ranges]
            if is_integer(name):
                pairs = [(i, x.mid().floor() if i % 3 else x) for i, x in pairs]
    return points.subset([i for i, _ in pairs]).moved(name, [x for _, x in pairs])


def _roots(constant: Ball, linear: Ball, square: Ball | None = None) -> Column:
    if square is None:
        return [-constant / linear]
    spread = _edge(linear * linear - 4 * constant * square).sqrt()
    return [(side * spread - linear) / (2 * square) for side in (-1, 1)]


def _grid(low: Ball | None, high: Ball | None, whole: bool) -> Column:
    inside = [arb(side * size) for size in [0.0, *_SIZES] for side in (-1, 1)]
    inside += [arb(k) for k in range(-12, 13) if whole]
    if low is not None and high is not None:
        inside += [low + (high - low) * k / 24 for k in range(1, 24)]
        inside += [
            a + (b - a) / 2**k for a, b in ((low, high), (high, low)) for k in (6, 8, 12, 20)
        ]
    for end, side in ((low, 1), (high, -1)):
        inside += [] if end is None else [end + side * size for size in _SIZES[::2]]
    ordered = sorted(x.mid() for x in inside if x.is_finite())
    kept = [
        x for x, _ in groupby(ordered) if (low is None or x > low) and (high is None or x < high)
    ]
    return [x for x in (low, *kept, high) if x is not None]


def _draw(low: Ball | None, high: Ball | None, generator: random.Random) -> Ball:
    style = generator.random()
    size = 2.0 ** generator.gauss(0, 1.5 if generator.random() < 0.7 else 4)
    free = arb(generator.choice((-1, 1)) * size)
    if style > 0.7 and (low is None or free > low) and (high is None or free < high):
        return free
    ends = [(end, side) for end, side in ((low, 1), (high, -1)) if end is not None]
    if not ends:
        return free
    end, side = generator.choice(ends)
    if low is not None and high is not None:
        size = (high - low) * generator.random() ** (1 if style > 0.25 else 5)
    return end if style < 0.04 else (end + side * size).mid()
