"""Plans a derivative-sign argument: which unknown to move, what to divide by, and where to start.

Dividing by the coefficient of a logarithm makes the logarithm vanish from the derivative. The
samples show which plans could work; where none does, they show how to split the domain.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain, combinations, groupby, islice, product
from math import prod

from verify.kernel.certificate import Proof
from verify.kernel.ratios import Ratio
from verify.language.analysis.signs import NONNEGATIVE, POSITIVE, Signs
from verify.language.syntax.node import Node
from verify.prove.programme.solvers.exact import simplest_between
from verify.prove.scalar import anchors
from verify.prove.scalar.case import Case, Method, StuckError
from verify.prove.scalar.forms import (
    UNIT,
    carriers,
    coefficients,
    complexity,
    factors_of,
    has_waves,
    of_atom,
    parts_of,
    unknowns,
)
from verify.prove.scalar.mean_value import Curve, between_anchors, from_anchor
from verify.prove.scalar.samples import Column, Samples, fraction_of, sign_of
from verify.prove.scalar.simplification import divide

_MOST_DERIVATIVES = 12
_MOST_PLANS = 4
_MOST_CUTS = 7
_MOST_DIVISORS = 5
_SHARES_OF_THE_WAY = (0.8, 0.5, 0.2, 1 / 64)


class Angle:
    """The target divided by a form of one sign, seen as a function of one unknown."""

    def __init__(self, case: Case, name: Node, divisor: list[tuple[Ratio, int]]) -> None:
        self.case, self.name, self.divisor, algebra = case, name, divisor, case.algebra
        self.form = (case.target.form / prod((f**p for f, p in divisor), start=UNIT)).cancelled()
        self.curve = Curve(algebra.node(self.form), name)
        slope = self.curve.slope.term
        case.spend(len(parts_of(slope)) / 8)
        self.slope = algebra.form(slope)
        case.spend(len(self.slope.numerator) / 4)
        self.rising = case.samples.signs(self.slope)
        self.place = case.samples.columns[name]
        factors = [f for f, p in factors_of(self.slope) if p > 0 and len(case.signs(f)) > 1]
        self.difficulty = max((complexity(algebra, f) for f in factors), default=(0, 0, 0, 0))

    @cached_property
    def anchors(self) -> list[Ratio]:
        case, name, algebra = self.case, self.name, self.case.algebra
        found = [*anchors.landmarks(case, name), *anchors.roots(algebra, self.slope, name)]
        found += (bounds := [end for side in anchors.ends(case, name) for end in side])
        if len(case.unknowns) == 1:
            found += anchors.contacts(case, name, self.curve.term, algebra.node(self.slope))
        distinct = {algebra.node(anchor): anchor for anchor in found}.values()
        # Surds in the other unknowns make the value at the anchor harder than the problem was.
        plain = [
            a
            for a in distinct
            if a in bounds or not unknowns(algebra, a) or complexity(algebra, a)[1] <= 1
        ]
        return [a for a in plain if all(x.is_finite() for x in case.samples.of(a))]

    def _moved(self, column: Column) -> Samples:
        self.case.spend(len(column) * (5 + len(self.slope.numerator)) / 400)
        return self.case.samples.moved(self.name, column)

    def falls_from(self, anchor: Ratio) -> list[bool]:
        """At each sample, whether the slope points towards the anchor."""
        pairs = zip(self.place, self.case.samples.of(anchor), self.rising, strict=True)
        return [(sign_of(x - start) or 0) * (slope or 0) <= 0 for x, start, slope in pairs]

    def at(self, anchor: Ratio) -> list[int | None]:
        return self._moved(self.case.samples.of(anchor)).signs(self.form)

    def on_the_way(self, anchor: Ratio, form: Ratio) -> Iterator[list[int | None]]:
        """The form's signs at points between the anchor and each sample."""
        start = self.case.samples.of(anchor)
        for share in _SHARES_OF_THE_WAY:
            column = [a + (x - a) * share for a, x in zip(start, self.place, strict=True)]
            yield self._moved(column).signs(form)

    def serves(self, anchor: Ratio, thorough: bool = True) -> list[bool]:
        """At each sample, whether an argument from this anchor would work."""
        good = [
            a and sign in (-1, 0)
            for a, sign in zip(self.falls_from(anchor), self.at(anchor), strict=True)
        ]
        sides = self.case.samples.signs(self.case.algebra.form(self.name) - anchor)
        for slopes in self.on_the_way(anchor, self.slope) if thorough and any(good) else ():
            good = [
                a and (b or 0) * (c or 0) <= 0 for a, b, c in zip(good, sides, slopes, strict=True)
            ]
        return good

    def plans(self) -> Iterator[Method]:
        found = [a for a in self.anchors if all(self.falls_from(a)) and all(self.serves(a))]
        for anchor in sorted(found, key=self._awkwardness)[:2]:
            yield partial(self._argue, anchors=(anchor,))

    def is_outside(self, anchor: Ratio) -> bool:
        there = self._moved(self.case.samples.of(anchor))
        return there.within(self.case.domain).size < there.size

    def _awkwardness(self, anchor: Ratio) -> tuple[object, ...]:
        """Outside the domain the samples see little; at a contact there is nothing left to show."""
        zeros = self.at(anchor).count(0)
        return self.is_outside(anchor), -zeros, complexity(self.case.algebra, anchor)

    def convex_plans(self) -> Iterator[Method]:
        samples, algebra = self.case.samples, self.case.algebra
        held = [a for a in self.anchors if set(self.at(a)) <= {-1, 0}]
        lows = [a for a in held if -1 not in samples.seen(algebra.form(self.name) - a)]
        highs = [a for a in held if 1 not in samples.seen(algebra.form(self.name) - a)]
        if lows and highs:
            bend = algebra.form(Curve(algebra.node(self.slope), self.name).slope.term)
            for pair in product(lows, highs) if -1 not in samples.seen(bend) else ():
                if all(-1 not in signs for a in pair for signs in self.on_the_way(a, bend)):
                    yield partial(self._argue, anchors=pair)
                    return

    def _argue(self, case: Case, anchors: tuple[Ratio, ...]) -> Proof:
        for factor, _ in self.divisor:
            if case.signs(factor) != POSITIVE:
                case.assume(factor, POSITIVE)
        if self.divisor:
            divide(case, prod((f**p for f, p in self.divisor), start=UNIT))
        return (between_anchors if anchors[1:] else from_anchor)(case, self.curve, *anchors)


def by_derivative(case: Case) -> Proof:
    """Try the plans whose derivatives are simplest, and failing those, split the domain."""
    if not case.target.is_inequality or case.history.count("derivative") >= _MOST_DERIVATIVES:
        raise StuckError
    if case.samples.size < 3:
        raise StuckError
    names = unknowns(case.algebra, case.target.form)
    angles = [
        Angle(case, name, d)
        for name in names
        for d in islice(_divisors(case, name), _MOST_DIVISORS)
    ]
    angles.sort(key=lambda angle: angle.difficulty)
    for plan in islice(_plans(case, angles), _MOST_PLANS):
        if proof := case.attempt(plan, 0.7):
            return proof
    raise StuckError


def _plans(case: Case, angles: list[Angle]) -> Iterator[Method]:
    """Angles that remove the most functions come first, with all that can be done from them."""
    lone = len(case.unknowns) == 1
    waves = has_waves(case.algebra, case.target.form)
    # A wave has zeros far out that the samples miss, so an unbounded range is cut first.
    cut_first = lone and waves and not all(anchors.ends(case, *case.unknowns))
    for _, group in groupby(angles, key=lambda angle: angle.difficulty[0]):
        alike, splitter = list(group), _cuts_of_the_line if lone else _cuts_between_anchors
        kinds = (Angle.plans, Angle.convex_plans)
        direct = islice((plan for kind in kinds for angle in alike for plan in kind(angle)), 2)
        cuts = islice((partial(_split, *cut) for angle in alike for cut in splitter(angle)), 1)
        yield from chain(cuts, direct) if cut_first else chain(direct, cuts)


def _split(form: Ratio, signs: Signs, case: Case) -> Proof:
    case.history += ("cut",)
    if case.history[-_MOST_CUTS:] == ("cut",) * _MOST_CUTS:
        raise StuckError
    case.assume(form, signs)
    return case.finish()


def _divisors(case: Case, name: Node) -> Iterator[list[tuple[Ratio, int]]]:
    """Products of positive factors, by which the target may have a simpler derivative."""
    algebra, seen = case.algebra, []
    for candidate, removes_function in _coefficients(case, name):
        factors = [(f, p) for f, p in factors_of(candidate) if carriers(algebra, f, name)]
        signs = [case.samples.seen(factor) - {0} for factor, _ in factors]
        key = [(factor.numerator, power) for factor, power in factors]
        # Dividing by a wave only raises the degree.
        if (
            key not in seen
            and all(len(own) == 1 for own in signs)
            and (removes_function or not has_waves(algebra, *(f for f, _ in factors)))
        ):
            seen.append(key)
            yield [(f * Ratio.of(*own), p) for (f, p), own in zip(factors, signs, strict=True)]


def _coefficients(case: Case, name: Node) -> Iterator[tuple[Ratio, bool]]:
    """1, the denominator that was cleared, each atom's coefficient and each highest exponential."""
    algebra, form, (target, cleared) = case.algebra, case.target.form, case.cleared
    yield UNIT, False
    if target is case.target and set(unknowns(algebra, cleared)) <= set(case.unknowns):
        yield cleared, False
    for atom in reversed(form.atoms):
        yield coefficients(form, atom)[-1], algebra.nodes[atom].op in {"log", "atan"}
    for atom in carriers(algebra, form, name):
        if algebra.nodes[atom].op == "exp":
            yield of_atom(atom) ** (len(coefficients(form, atom)) - 1), False


def _cuts_between_anchors(angle: Angle) -> Iterator[tuple[Ratio, Signs]]:
    """Forms on each of whose sides some one anchor serves."""
    served = [angle.serves(anchor) for anchor in angle.anchors if any(angle.falls_from(anchor))]
    if sum(map(any, zip(*served, strict=True))) < 0.8 * len(angle.place):
        return
    place = angle.case.algebra.form(angle.name)
    for left, right in combinations([place, *angle.anchors], 2):
        signs = angle.case.samples.signs(left - right)
        sides = {side: [i for i, sign in enumerate(signs) if sign == side] for side in (-1, 1)}
        if all(any(all(row[i] for i in side) for row in served) for side in sides.values()):
            if all(sides.values()):
                yield left - right, NONNEGATIVE
            elif 0 in signs and any(sides.values()):
                yield left - right if sides[1] else right - left, POSITIVE


def _cuts_of_the_line(angle: Angle) -> Iterator[tuple[Ratio, Signs]]:
    """A rational point that parts a contact, or an end, from the turning points beyond it."""
    signed = [(x, slope) for x, slope in zip(angle.place, angle.rising, strict=True) if slope]
    runs = [[x for x, _ in run] for _, run in groupby(signed, key=lambda pair: pair[1])]
    samples, place = angle.case.samples, angle.case.algebra.form(angle.name)
    chosen = []
    for anchor in angle.anchors:
        if runs and angle.at(anchor)[0] == 0 and not angle.is_outside(anchor):
            at = samples.of(anchor)[0]
            before = [i for i, run in enumerate(runs) if run[0] < at][-1:]
            after = [i for i, run in enumerate(runs) if run[-1] > at][:1]
            chosen += [runs[i] for i in before if i > 0] + [
                runs[i] for i in after if i + 1 < len(runs)
            ]
    lower, upper = anchors.ends(angle.case, angle.name)
    heights = samples.signs(angle.form)
    if runs[1:]:
        chosen += [runs[-1]] if not upper or heights[-1] != -1 else []
        chosen += [runs[0]] if not lower or heights[0] != -1 else []
        chosen += [runs[-1], runs[0]]
    elif runs and not lower and not upper:
        yield place, NONNEGATIVE
    elif "cut" not in angle.case.history[-2:]:
        chosen += runs
    for run in (run for run in chosen if run[1:]):
        yield place - Ratio.of(_inside(fraction_of(run[0]), fraction_of(run[-1]))), NONNEGATIVE


def _inside(low: Fraction, high: Fraction) -> Fraction:
    """A simple rational well inside a range, and not far along it if it is very long."""
    reach = 4 * max(min(abs(low), abs(high)), Fraction(1))
    low, high = max(low, -reach), min(high, reach)
    return simplest_between((3 * low + high) / 4, (low + 3 * high) / 4)
