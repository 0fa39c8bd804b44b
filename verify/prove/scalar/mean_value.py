"""The derivative-sign argument, as steps of a refutation.

If the target is positive at x but not at an anchor, then its slope points towards x somewhere
strictly between the two. That is a new target, on a domain between the anchor and x.
"""

from dataclasses import dataclass

from verify.kernel.certificate import Contradiction, MeanValue, Proof, Resolve
from verify.kernel.ratios import Ratio
from verify.language.analysis.gradient import gradient
from verify.language.analysis.signs import POSITIVE
from verify.language.syntax.node import Node, fresh, variable
from verify.prove.scalar.case import Case
from verify.prove.scalar.constraint import Constraint, order
from verify.prove.scalar.forms import UNIT, as_linear, replaced, unknowns


@dataclass(frozen=True)
class Curve:
    """A term as a function of one of its unknowns."""

    term: Node
    name: Node

    def at(self, place: Node) -> Node:
        return replaced(self.term, self.name, place)

    @property
    def slope(self) -> "Curve":
        point = fresh(variable("x"), self.term.free)
        return Curve(replaced(gradient(self.at(point), point), point, self.name), self.name)


def from_anchor(case: Case, curve: Curve, anchor: Ratio) -> Proof:
    """For a target that only falls on moving away from the anchor."""
    distance = case.algebra.form(curve.name) - anchor
    start = _not_at(case, curve, anchor)
    _forget_loose_constraints(case, curve.name)

    def towards(child: Case, side: int) -> Proof:
        _leave(child, distance * Ratio.of(side))
        point, slope = _slope_between(child, curve, anchor, start, side)
        _hand_over(child, curve.name, point)
        child.aim_at([slope])
        return child.finish()

    def below(child: Case) -> Proof:
        child.domain, child.target = (*child.domain, child.target), case.target
        return towards(child, -1)

    seen = case.samples.seen(distance)
    if {-1, 1} <= seen:
        case.domain += (case.lemma(case.algebra.node(distance) >= 0, below),)
    return towards(case, 1 if 1 in seen else -1)


def between_anchors(case: Case, curve: Curve, low: Ratio, high: Ratio) -> Proof:
    """A convex target cannot rise after one anchor and then fall before the other."""
    place = case.algebra.form(curve.name)
    starts = [_not_at(case, curve, anchor) for anchor in (low, high)]
    _forget_loose_constraints(case, curve.name)
    _leave(case, place - low)
    _leave(case, high - place)
    first, rising = _slope_between(case, curve, low, starts[0], 1)
    second, falling = _slope_between(case, curve, high, starts[1], -1)
    gap = case.lemma(first < second)
    point, bend = _mean_value(case, curve.slope, gap, [rising, falling], -1)
    _hand_over(case, curve.name, point)
    case.aim_at([bend])
    return case.finish()


def _not_at(case: Case, curve: Curve, anchor: Ratio) -> Constraint:
    """Prove that the target is at most 0 at the anchor, and strictly so if that would help."""
    value = curve.at(case.algebra.node(anchor))
    form = -case.algebra.form(value)
    case.history += ("derivative",)
    helps = not case.target.is_strict and case.samples.seen(form) == {1}
    domain = case.domain
    proved = (helps and case.try_lemma(form, POSITIVE)) or case.lemma(case.algebra.node(form) >= 0)
    case.domain = domain
    return proved


def _leave(case: Case, distance: Ratio) -> None:
    """Deal with the case where the unknown sits on the anchor, or is on its other side."""
    if case.signs(distance) != POSITIVE:
        case.domain += (case.have(case.algebra.node(distance) > 0, case.refute_alongside),)


def _curved_constraints(case: Case, name: Node) -> list[Constraint]:
    """Those that would stop the unknown from being eliminated once the target is free of it."""
    own = (c for c in case.domain if name in unknowns(case.algebra, c.form))
    return [c for c in own if as_linear(case.algebra, c.form, name) is None and c.is_inequality]


def _forget_loose_constraints(case: Case, name: Node) -> None:
    loose = [c for c in _curved_constraints(case, name) if c not in case.samples.binding]
    case.keep([c for c in case.domain if c not in loose])


def _hand_over(case: Case, name: Node, point: Node) -> None:
    """Restate the curved constraints at the new point, where they hold there too."""
    for constraint in _curved_constraints(case, name):
        moved = case.algebra.form(Curve(case.algebra.node(constraint.form), name).at(point))
        if case.samples.seen(moved) <= constraint.signs and case.try_lemma(moved, constraint.signs):
            case.keep([c for c in case.domain if c is not constraint])


def _slope_between(
    case: Case, curve: Curve, anchor: Ratio, start: Constraint, side: int
) -> tuple[Node, Constraint]:
    algebra = case.algebra
    low, high = (algebra.node(anchor), curve.name)[::side]
    return _mean_value(case, curve, case.lemma(low < high), [case.target, start], side)


def _mean_value(
    case: Case, curve: Curve, gap: Constraint, change: list[Constraint], side: int
) -> tuple[Node, Constraint]:
    """A point within `gap` at which the slope has this sign, as the sum of `change` shows."""
    algebra, ordered = case.algebra, case.stated(gap)
    point, (low, high) = case.branch.fresh(variable("ξ")), ordered.args
    (theorem,) = case.apply(MeanValue(point, curve.at(point), low, high))
    _, somewhere = case.apply(Resolve(theorem, (Contradiction(ordered),)))
    *inside, equation = case.read([somewhere])
    point = case.stated(inside[0]).args[1]
    case.domain += tuple(inside)
    slope = algebra.form(curve.slope.at(point)) * Ratio.of(side)
    terms = [*((UNIT, c) for c in change), (Ratio.of(-side), equation)]
    signs = order(any(constraint.is_strict for constraint in change))
    return point, case.derive_sign(slope, signs, terms, gap.form)
