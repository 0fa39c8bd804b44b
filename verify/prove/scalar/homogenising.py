"""Trades a constraint such as abc = 1 or a² + b² + c² >= 3 for homogeneity.

Such a *level* has terms of two degrees, so it fixes the scale of the unknowns and nothing else.
"""

from collections.abc import Iterator
from math import gcd
from typing import NamedTuple

import numpy as np

from verify.kernel.certificate import Proof
from verify.kernel.ratios import Ratio
from verify.language.analysis.signs import NONNEGATIVE, NONZERO, NOUGHT, POSITIVE
from verify.language.operators.leaves import ONE, ZERO
from verify.language.syntax.node import Node, equal, fold, make
from verify.language.syntax.substitution import substitute
from verify.prove.scalar.case import Case, Method, StuckError
from verify.prove.scalar.cloud import NOISE, Cloud, written
from verify.prove.scalar.constraint import Constraint
from verify.prove.scalar.forms import UNIT, by_degree, summands, unknowns
from verify.prove.scalar.radicals import root_of
from verify.prove.scalar.simplification import solve_equation
from verify.prove.scalar.variables import change

_LARGEST_DEGREE = 24


class Level(NamedTuple):
    """The constraint is `scale` × (ratio - 1), and the ratio is homogeneous of this degree."""

    constraint: Constraint
    ratio: Ratio
    degree: int
    scale: Ratio


def _is_polynomial(case: Case, form: Ratio) -> bool:
    """In the unknowns. Its coefficients may be any constants."""
    nodes = (case.algebra.nodes[atom] for atom in form.atoms)
    return not form.denominator and all(n.op == "variable" or not n.free for n in nodes)


def levels(case: Case) -> Iterator[Level]:
    """Those that are not linear, and tie several unknowns."""
    algebra = case.algebra
    for constraint in case.domain:
        form = constraint.form
        above = Ratio.polynomial(form.numerator)
        if constraint.signs == NONZERO or not _is_polynomial(case, above):
            continue
        parts = by_degree(case.algebra, above)
        if len(parts) == 2 and max(parts) > 1 and unknowns(algebra, form)[1:]:
            scale = -parts[min(parts)]
            ratio = algebra.reduce(parts[max(parts)] / scale)
            yield Level(constraint, ratio, max(parts) - min(parts), scale * form.over_denominator())


def _beside_one(case: Case, level: Level, order: int) -> tuple[Ratio, Constraint]:
    """This root of the level's ratio, and how it compares with 1."""
    algebra, (constraint, ratio, _, scale) = case.algebra, level
    if len(case.signs(scale)) > 1:
        seen = case.samples.seen(scale) - {0}
        if len(seen) != 1:
            raise StuckError
        case.assume(scale * Ratio.of(*seen), POSITIVE)
    side = Ratio.of(1 if constraint.signs == NOUGHT else min(case.signs(scale), default=1))
    weight = algebra.reduce(side / scale)
    gap = case.derive_sign(side * (ratio - UNIT), constraint.signs, [(weight, constraint)])
    if case.signs(ratio) != POSITIVE:
        if side.constant == 1:
            case.derive_sign(ratio, POSITIVE, [(UNIT, gap)])
        else:
            case.assume(ratio, POSITIVE)
    if order == 1:
        return ratio, gap
    root = algebra.form(root_of(algebra.node(ratio), order))
    cofactor = algebra.reduce(Ratio.sum(root**k for k in range(order)))
    return root, case.derive_sign(side * (root - UNIT), gap.signs, [(UNIT, gap)], cofactor)


def by_homogenising(case: Case) -> Proof:
    """Multiply the terms of lower degree by powers of something that the level makes 1."""
    level = next((each for each in levels(case) if each.constraint.signs == NOUGHT), None)
    if level is None or not _is_polynomial(case, case.target.form):
        raise StuckError
    others = [c for c in case.constraints if c is not level.constraint]
    graded = {c: by_degree(case.algebra, c.form) for c in others if _is_polynomial(case, c.form)}
    step = gcd(level.degree, *(max(parts) - low for parts in graded.values() for low in parts))
    unit, is_one = _beside_one(case, level, level.degree // step)
    for constraint, parts in graded.items():
        lifts = {(max(parts) - degree) // step: part for degree, part in parts.items()}
        if any(lifts):
            lifted = Ratio.sum(part * unit**k for k, part in lifts.items())
            cofactor = Ratio.sum(part * unit**j for k, part in lifts.items() for j in range(k))
            uses = [(UNIT, constraint), (case.algebra.reduce(cofactor), is_one)]
            case.replace(constraint, case.derive_sign(lifted, constraint.signs, uses))
    case.keep([c for c in case.domain if c is not level.constraint])
    return case.finish()


def by_quotients(case: Case, backwards: bool) -> Proof:
    """Positive unknowns with a fixed product are x/y, y/z and z/x, up to a constant."""
    algebra, products = case.algebra, (each for each in levels(case) if len(each.ratio.terms) == 1)
    level = next((each for each in products if each.constraint.signs == NOUGHT), None)
    names = sorted(unknowns(algebra, level.ratio), key=str, reverse=backwards) if level else []
    if level is None or level.degree != len(names) or len(names) < 3:
        raise StuckError
    if any(case.signs(algebra.form(name)) != POSITIVE for name in names):
        raise StuckError
    above = case.let("u", "positive", ONE)
    for name in names[:-1]:
        above = change(case, name, "positive", above / name, above.__truediv__)
    solve_equation(case, names[-1:])
    return case.finish()


def by_boundary(case: Case, then: Method = Case.finish) -> Proof:
    """If the target gets no easier along each ray, an inequality level may be an equation."""
    algebra, names = case.algebra, case.unknowns
    level = next((each for each in levels(case) if each.constraint.is_inequality), None)
    if level is None or any(c.signs == NOUGHT for c in case.constraints):
        raise StuckError
    terms, power = _monotone_terms(case, level)
    size, side = _beside_one(case, level, level.degree)
    value = algebra.node(size)
    scale = case.let("t", "positive", value)
    at, is_named = algebra.form(scale), Constraint.of(algebra, equal(scale, value))
    cofactor = Ratio.sum(at**k * size ** (level.degree - 1 - k) for k in range(level.degree))
    power_is = [(algebra.reduce(cofactor), is_named)]
    way = -UNIT if algebra.reduce(side.form - size + UNIT) else UNIT
    beyond = case.derive_sign(way * (at - UNIT), NONNEGATIVE, [(UNIT, side), (way, is_named)])
    case.replace(
        level.constraint, case.derive_sign(at**level.degree - level.ratio, NOUGHT, power_is)
    )
    moved = {}
    for name in names:
        domain = "positive" if case.signs(algebra.form(name)) == POSITIVE else "real"
        moved[name] = change(case, name, domain, name / scale, scale.__mul__)
    case.domain = (*_without(case, at), beyond)
    target, uses = case.target, []
    for term in terms:
        far = substitute(term, {name: scale * new for name, new in moved.items()}) / scale**power
        uses.append((UNIT, case.lemma(far <= substitute(term, moved), _off_the_level)))
    near = make(target.canonical(algebra).op, substitute(fold("add", terms, ZERO), moved), ZERO)
    case.target = case.derive(near, [(at**-power, target), *uses])
    case.keep([c for c in case.domain if c is not beyond])
    return then(case)


def _off_the_level(case: Case) -> Proof:
    case.keep([c for c in case.domain if c.signs != NOUGHT])
    return case.finish()


def _without(case: Case, scale: Ratio) -> Iterator[Constraint]:
    """The domain with the scale cancelled, less the constraints that depend on it."""
    for constraint in case.domain:
        power = constraint.form.factors()[1].get(scale.numerator, 0)
        rest = (constraint.form / scale**power).cancelled()
        if scale.atoms[0] not in rest.atoms and rest.atoms:
            uses = [(scale**-power, constraint)]
            yield case.derive_sign(rest, constraint.signs, uses) if power else constraint


def _monotone_terms(case: Case, level: Level) -> tuple[list[Node], int]:
    """Terms of the target and a power of the scale, over which each is largest on the level."""
    algebra, cloud, form = case.algebra, Cloud(case), case.target.form
    groupings = [summands(written(case, case.target))]
    if _is_polynomial(case, form):
        groupings.insert(0, list(map(algebra.node, by_degree(case.algebra, form).values())))
    with np.errstate(all="ignore"):
        size = cloud.of(level.ratio) ** (1 / level.degree)
        for terms in groupings:
            far = np.array([cloud.of(term) for term in terms])
            near = np.array([cloud.of(term, cloud.points / size) for term in terms])
            for power in sorted(range(-_LARGEST_DEGREE, _LARGEST_DEGREE + 1), key=abs):
                if (far / size**power <= near + 1e3 * NOISE * (1 + abs(near))).all():
                    return terms, power
    raise StuckError
