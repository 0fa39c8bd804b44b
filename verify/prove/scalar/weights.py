"""Proposes weights for Hölder's inequality, and keeps those that floats find strong enough.

Nothing is lost where the weights are proportional to the terms. So a weight is built from its
term's own factors, and in a cyclic sum also from a linear form that turns with the terms.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import permutations, product
from math import ceil, gcd, prod
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify.kernel.ratios import Polynomial, Ratio
from verify.language.operators.leaves import ONE
from verify.prove.programme.solvers.exact import simplest_between
from verify.prove.scalar.cloud import NOISE, Cloud, Floats
from verify.prove.scalar.forms import UNIT, by_degree, unknowns

Factored: TypeAlias = dict[Polynomial, Fraction]

# By the number of variables, the coefficients that a linear form may have.
_COEFFICIENTS = {2: range(7), 3: range(6), 4: range(4)}
_GLANCE = 60


class Sum(NamedTuple):
    """Nonnegative terms whose `order`th powers have no root, and a bound for their sum."""

    terms: Sequence[Ratio]
    order: int
    bound: Ratio
    is_upper: bool

    @property
    def power(self) -> int:
        """The exponent of the power mean."""
        return self.order if self.is_upper else self.order + 1


def weightings(cloud: Cloud, aim: Sum) -> Iterator[list[Ratio]]:
    """The simplest come first. Each family gives only its simplest member that serves."""
    return _Search(cloud, aim).run()


class _Search:
    def __init__(self, cloud: Cloud, aim: Sum) -> None:
        self.cloud, self.aim, self.algebra = cloud, aim, cloud.case.algebra
        self.values = np.array([cloud.of(term) for term in aim.terms])
        self.bound = cloud.of(aim.bound)
        self.powers = [self._factored(term**aim.order) for term in aim.terms]
        self.turns = self._turns()

    def run(self) -> Iterator[list[Ratio]]:
        families = [(base, sign) for base in self._bases() for sign in (0, 1, -1)]
        for base, sign in sorted(families, key=lambda family: self._cost(*family)):
            if sign and not self.turns:
                continue
            forms = [self._form(factors) for factors in base]
            floats = np.array([self.cloud.of(form) for form in forms])
            with np.errstate(all="ignore"):
                scales = self._linear(floats, sign) if sign else self._constants(floats)
            if scales:
                yield [self.algebra.reduce(a * b) for a, b in zip(forms, scales, strict=True)]

    def _factored(self, form: Ratio) -> Factored:
        """The factors that vary, each with the sign that makes it nonnegative."""
        found = {}
        for factor, power in self.algebra.reduce(form).factors()[1].items():
            part = Ratio.polynomial(factor)
            if unknowns(self.algebra, part):
                sign = self.cloud.sign(part)
                kept = part * Ratio.of(sign) if sign else part**2
                found[kept.numerator] = Fraction(power, 1 if sign else 2)
        return found

    def _form(self, factors: Factored) -> Ratio:
        parts = (self.algebra.power(Ratio.polynomial(f), Ratio.of(p)) for f, p in factors.items())
        return prod(parts, start=UNIT)

    def _bases(self) -> list[list[Factored]]:
        """Each rule takes a factor's power in the term's power to its power in the weight."""
        size, found = self.aim.power, list[list[Factored]]()
        above = (
            lambda p: 0,
            lambda p: ceil(p / size),
            lambda p: 1,
            lambda p: p,
            lambda p: p / size,
        )
        for up, down in product(above, (0, -1)):
            base = [
                {f: q for f, p in factors.items() if (q := Fraction(up(p) if p > 0 else down))}
                for factors in self.powers
            ]
            # The root of a lone variable can be named, but any other would stay.
            plain = all(q.denominator == 1 or len(f) == 1 for w in base for f, q in w.items())
            found += [base] if plain and base not in found else []
        return found

    def _cost(self, base: list[Factored], sign: int) -> float:
        """Roughly the degree of what is left to prove."""
        count, size = len(base), self.aim.power
        lean, own = (1 - size, 1) if self.aim.is_upper else (size, -1)
        ratios = [
            {f: lean * w.get(f, Fraction(0)) + own * t.get(f, Fraction(0)) for f in (*w, *t)}
            for w, t in zip(base, self.powers, strict=True)
        ]
        linear = count * (abs(lean) * (lean * sign < 0) + size * (sign < 0)) + abs(sign) * size
        height = max(sum(abs(p) * _degree(f) for f, p in w.items()) for w in base)
        roots = max(p.denominator for w in base for p in (*w.values(), Fraction(1)))
        return float(roots * (_cleared(ratios) + size * _cleared(base) + height) + linear)

    def _turns(self) -> list[tuple[int, ...]]:
        """For each term, the permutation of the variables that takes the first term to it."""
        size, points = len(self.cloud.names), self.cloud.points[:, -_GLANCE:]
        if size not in _COEFFICIENTS:
            return []
        rotations = [tuple((k + shift) % size for k in range(size)) for shift in range(size)]
        orders = dict.fromkeys([*rotations, *permutations(range(size))])
        images = {order: self.cloud.of(self.aim.terms[0], points[list(order)]) for order in orders}
        found = [
            next((o for o in orders if np.allclose(images[o], row[-_GLANCE:], 1e-6, 0)), ())
            for row in self.values
        ]
        return found if all(found) else []

    def _constants(self, weights: Floats) -> list[Ratio] | None:
        """Ones, or else the numbers that lose nothing at the tightest point."""
        options = [[Fraction(1)] * len(weights)]
        ideal = self.values[:, 0] / weights[:, 0]
        for error in (1e-9, 1e-2) if np.isfinite(ideal).all() and ideal.min() > 0 else ():
            ends = (map(Fraction, ideal / ideal.min() * (1 + side * error)) for side in (-1, 1))
            options.append(list(map(simplest_between, *ends)))
        for scales in options:
            is_short = max(scale.denominator for scale in scales) < 1000
            if is_short and self._serve(weights * np.array(scales, float)[:, None]):
                return list(map(Ratio.of, scales))
        return None

    def _linear(self, weights: Floats, sign: int) -> list[Ratio] | None:
        names, case = self.cloud.names, self.cloud.case
        has_scale = any(len(by_degree(self.algebra, c.form)) > 1 for c in case.domain)
        ranges = [_COEFFICIENTS[len(names)]] * len(names) + [range(4 if has_scale else 1)]
        rows = sorted((r for r in product(*ranges) if gcd(*r) == 1 and any(r[:-1])), key=sum)
        ones = np.ones((1, self.values.shape[1]))
        turned = np.array([np.vstack([self.cloud.points[list(o)], ones]) for o in self.turns])
        alive = np.array(rows, float)
        case.spend(len(rows) / 100)
        for count in (_GLANCE, 8 * _GLANCE):
            some = slice(None, None, max(1, ones.size // count))
            lines = np.einsum("cv,tvp->ctp", alive, turned[:, :, some]) ** sign
            alive = alive[self._serve(weights[:, some] * lines, some)][: 4 * _GLANCE]
        for row in alive[:_GLANCE]:
            if self._serve(weights * np.einsum("v,tvp->tp", row, turned) ** sign):
                terms = ([*(names[k] for k in order), ONE] for order in self.turns)
                return [self._line(row, [*map(self.algebra.form, own)]) ** sign for own in terms]
        return None

    @staticmethod
    def _line(row: Floats, forms: list[Ratio]) -> Ratio:
        return Ratio.sum(Ratio.of(int(c)) * form for c, form in zip(row, forms, strict=True))

    def _serve(self, weights: Floats, some: slice = slice(None)) -> NDArray[np.bool_]:
        """Whether they give the bound at every point. The last axes are terms and points."""
        order, total = self.aim.order, weights.sum(-2, keepdims=True)
        shares, values = weights / total, self.values[:, some] / self.bound[some]
        lean = order if self.aim.is_upper else -order
        # A term that is 0 with its weight counts for nothing.
        loss = np.nansum(shares * (values / shares) ** lean, -2)
        return np.asarray(((loss <= 1 + NOISE) & ~(weights < 0).any(-2)).all(-1))


def _degree(factor: Polynomial) -> int:
    return max(sum(power for _, power in monomial) for monomial, _ in factor)


def _cleared(products: list[Factored]) -> Fraction:
    """The degree of their common denominator."""
    below = {f: -min(other.get(f, p) for other in products) for w in products for f, p in w.items()}
    return sum((p * _degree(f) for f, p in below.items() if p > 0), Fraction(0))
