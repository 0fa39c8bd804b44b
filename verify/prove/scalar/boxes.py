"""Branch and bound: plans a subdivision for the kernel to replay.

It proves what holds with room to spare. Where the target touches zero no box excludes it, so the
search heads for the worst box first and fails early.
"""

from collections import Counter
from fractions import Fraction
from math import isinf

from flint import ctx

from verify.enclosure import interval
from verify.enclosure.interval import Interval
from verify.kernel.certificate import Cut, Exclude, Proof, Subdivide
from verify.kernel.logic import gap
from verify.kernel.normal_form import Algebra
from verify.kernel.ratios import Ratio
from verify.kernel.subdivision import Box, enclose, excludes, first_box, halves, program
from verify.language.operators.leaves import ZERO
from verify.language.syntax.node import Node, make
from verify.prove.scalar.anchors import ends
from verify.prove.scalar.case import Case, StuckError
from verify.prove.scalar.constraint import Constraint
from verify.prove.scalar.forms import UNIT, as_linear, coefficients, of_atom, unknowns
from verify.prove.scalar.samples import fraction_of

_CONSTANT_PRECISIONS = (64, 256, 1024, 4096, 16384)
_PRECISION = 320
_FARTHEST = 2**1100


def by_subdivision(case: Case, depth: int = 48) -> Proof:
    coordinates = case.unknowns
    bounds = [_as_bound(case, constraint) for constraint in case.domain]
    targets = _spellings(case)
    facts = tuple(dict.fromkeys(bounds + targets))
    for precision in (_PRECISION,) if coordinates else _CONSTANT_PRECISIONS:
        with ctx.workprec(precision):
            box = first_box(facts, coordinates)
            others = [fact for fact in bounds if coordinates[1:] or fact.args[0] not in box]
            plan = _Planner(case, targets, others, box).plan(box, depth * len(coordinates))
        if plan is not None:
            used = {move.fact for move in plan if isinstance(move, Exclude)}
            needed = tuple(fact for fact in facts if fact in used or fact in bounds)
            return case.close(Subdivide(needed, coordinates, precision, tuple(plan)))
    raise StuckError


def by_evaluation(case: Case) -> Proof:
    """For a target that is a constant, whatever the domain."""
    case.keep(())
    return by_subdivision(case)


def has_room(case: Case) -> bool:
    """Whether the target stays clear of zero at the samples and at the ends of their ranges."""
    form, samples = case.target.form, case.samples
    bounds = [(n, end) for n in case.unknowns for side in ends(case, n) for end in side]
    on_ends = (samples.moved(name, samples.of(end)) for name, end in bounds)
    return all(0 not in points.within(case.domain).signs(form) for points in (samples, *on_ends))


def _as_bound(case: Case, constraint: Constraint) -> Node:
    """The constraint as a fact, with an unknown alone on one side where that is possible."""
    algebra = case.algebra
    for name in reversed(unknowns(algebra, constraint.form) if constraint.is_inequality else ()):
        line = as_linear(algebra, constraint.form, name)
        if line is not None and len(signs := case.signs(line[0])) == 1 and 0 not in signs:
            op = ("g" if 1 in signs else "l") + ("t" if constraint.is_strict else "e")
            bound = make(op, name, algebra.node(line[1]))
            case.derive(bound, [(UNIT, constraint)], line[0] * Ratio.of(*signs))
            return bound
    return _written(case, constraint)


def _written(case: Case, constraint: Constraint) -> Node:
    if constraint.fact is not None and case.is_plain(constraint):
        return constraint.fact
    case.derive(constraint.canonical(case.algebra), [(UNIT, constraint)])
    return constraint.canonical(case.algebra)


def _spellings(case: Case) -> list[Node]:
    """The target as it was written, and nested so that it has an enclosure on unbounded boxes."""
    target, algebra = case.target, case.algebra
    written = _written(case, target)
    if not case.unknowns or target.form.denominator:
        return [written]
    nested = make(target.canonical(algebra).op, _horner(algebra, target.form), ZERO)
    case.derive(nested, [(UNIT, target)])
    return list(dict.fromkeys([written, nested]))


def _horner(algebra: Algebra, form: Ratio) -> Node:
    uses = Counter(atom for monomial, _ in form.numerator for atom, _ in monomial)
    if len(form.numerator) <= 1 or max(uses.values()) == 1:
        return algebra.node(form)
    atom = max(uses, key=lambda atom: (uses[atom], atom))
    parts = coefficients(form, atom)
    lowest = next(power for power, part in enumerate(parts) if part and power)
    rest = Ratio.sum(part * of_atom(atom) ** k for k, part in enumerate(parts[lowest:]))
    product = algebra.node(of_atom(atom) ** lowest) * _horner(algebra, rest)
    return product + _horner(algebra, parts[0]) if parts[0] else product


class _Planner:
    def __init__(self, case: Case, targets: list[Node], others: list[Node], whole: Box) -> None:
        self.case, self.whole = case, whole
        self.gap = gap(targets[0])[0]
        self.tests = [Exclude(fact) for fact in targets + others]
        if whole:
            self.tests.append(Exclude(targets[0], 8 if len(whole) == 1 else 2))

    def plan(self, box: Box, depth: int) -> list[Cut | Exclude] | None:
        for test in self.tests:
            size = len(program(gap(test.fact)[0], tuple(box)))
            self.case.spend(size * (1 + (len(box) if test.order else 0)) / 120)
            if excludes(box, test.fact, test.order):
                return [test]
        if depth == 0 or (cut := self._cut(box)) is None:
            return None
        parts = halves(box, cut)
        plans = {}
        for side in sorted((0, 1), key=lambda side: -self._badness(parts[side])):
            if (plan := self.plan(parts[side], depth - 1)) is None:
                return None
            plans[side] = plan
        return [cut, *plans[0], *plans[1]]

    def _badness(self, box: Box) -> float:
        if not all(side.is_bounded for side in box.values()):
            return float("inf")
        centre = {name: interval.centre(side) for name, side in box.items()}
        return float(enclose(self.gap, centre).high)

    def _cut(self, box: Box) -> Cut | None:
        name = max(box, key=lambda name: self._width(name, box[name]))
        low, high = (fraction_of(end) if end.is_finite() else None for end in box[name])
        if low is not None:
            at = _beyond(low) if high is None else _between(low, high)
        else:
            at = Fraction(0) if high is None else -_beyond(-high)
        return Cut(name, at) if abs(at) < _FARTHEST else None

    def _width(self, name: Node, side: Interval) -> float:
        """Relative to the first box. An unbounded side counts less the farther out it starts."""
        width, whole = float(side.high - side.low), self.whole[name]
        near, far = sorted(abs(float(end)) for end in side)
        if not side.is_bounded:
            return 2.0 if isinf(near) else (1 + near) ** -0.25
        return width / ((float(whole.high - whole.low) or 1.0) if whole.is_bounded else 1 + far)


def _beyond(end: Fraction) -> Fraction:
    return Fraction(0 if end < 0 else int(end) + 1 if end < 4 else int(end) ** 2)


def _between(low: Fraction, high: Fraction) -> Fraction:
    """A short binary fraction near the middle; for ends of very different sizes, in ratio."""
    if high < -1:
        return -_between(-high, -low)
    if low >= 1 and high > 16 * low:
        return Fraction(2) ** ((int(low).bit_length() + int(high).bit_length()) // 2 - 1)
    width = high - low
    step = Fraction(2) ** (width.numerator.bit_length() - width.denominator.bit_length() - 3)
    return min(max(round((low + high) / 2 / step) * step, low), high)
