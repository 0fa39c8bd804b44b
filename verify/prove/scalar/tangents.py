"""Bounds each term of a sum by a tangent, at the point where the claim is tightest.

For Σ f(x) under a constraint on Σ g(x), each f(x) + λ g(x) should be largest at that point. This is
Jensen's inequality where f is concave, and it also holds for many f that are not. A root in several
unknowns is bounded by its tangent plane, which for a sum of lengths is Minkowski's inequality.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import arb

from verify.kernel.certificate import Proof
from verify.kernel.logic import negate
from verify.kernel.ratios import Ratio
from verify.kernel.rules import defined
from verify.language.analysis.gradient import gradient
from verify.language.analysis.signs import NONNEGATIVE, NONZERO, POSITIVE
from verify.language.operators.leaves import ZERO
from verify.language.syntax.node import Node, fold, make, number, variable
from verify.language.syntax.substitution import substitute
from verify.prove.scalar.anchors import closed_forms
from verify.prove.scalar.case import Case, Method, StuckError
from verify.prove.scalar.cloud import NOISE, Cloud, written
from verify.prove.scalar.constraint import Constraint
from verify.prove.scalar.forms import UNIT, roots_in, summands, unknowns, unknowns_of
from verify.prove.scalar.homogenising import levels
from verify.prove.scalar.lemmas import Lemma

_BOUND_WORK = 150
_KNOWN_BITS = 17


class _Separable(NamedTuple):
    """A term whose sign a constraint gives, and its part in each unknown."""

    total: Node
    parts: dict[Node, Node]


def separated(term: Node) -> dict[Node, Node]:
    """For each unknown, the sum of its own terms. Empty unless there are several, all apart."""
    groups: dict[Node, list[Node]] = {}
    for part in summands(term):
        if len(names := unknowns_of(part)) > 1:
            return {}
        for name in names:
            groups.setdefault(name, []).append(part)
    return {name: fold("add", own, ZERO) for name, own in groups.items() if len(groups) > 1}


def by_tangent_lines(case: Case, solve: Method) -> Proof:
    """`solve` proves the inequalities in one unknown."""
    terms = separated(written(case, case.target))
    sums = [_Separable(total, separated(total)) for total in _totals(case)]
    if not (sums := [each for each in sums if terms and each.parts.keys() == terms.keys()]):
        raise StuckError
    cloud = Cloud(case)
    point, (total, parts), first = _tight_point(cloud), sums[0], next(iter(terms))
    slope = substitute(-gradient(terms[first], first) / gradient(parts[first], first), point)
    tilted = {name: term + slope * parts[name] for name, term in terms.items()}
    lemmas = {n: _at_most(cloud, term, substitute(term, point)) for n, term in tilted.items()}
    uses = [case.lemma(case.algebra.canonical(slope) * total >= 0, solve)]
    for name, lemma in lemmas.items():
        uses.append(_in_one_unknown(case, name, _bounds(cloud, name, total), lemma, solve))
    _add_to_target(case, uses)
    case.keep(())
    return solve(case)


def by_tangent_planes(case: Case) -> Proof:
    terms = summands(written(case, case.target))
    roots = [term for term in terms if roots_in(case.algebra, case.algebra.form(term))]
    if len(roots) < 2:
        raise StuckError
    cloud = Cloud(case)
    point = _tight_point(cloud)

    def plane(term: Node) -> Node:
        slopes = (substitute(gradient(term, x), point) * (x - point[x]) for x in unknowns_of(term))
        return fold("add", [substitute(term, point), *slopes], ZERO)

    lemmas = [_at_most(cloud, term, plane(term)) for term in roots]
    others = [term for term in terms if term not in roots]
    _at_most(cloud, fold("add", [*others, *map(plane, roots)], ZERO), ZERO)
    _add_to_target(case, [case.lemma(lemma) for lemma in lemmas])
    return case.finish()


def _totals(case: Case) -> Iterator[Node]:
    """The constraints as they are written, and the logarithms of those that fix a product."""
    algebra = case.algebra
    yield from (written(case, c) for c in case.domain if c.signs != NONZERO)
    for level in levels(case):
        content, factors = level.ratio.factors()
        if len(level.ratio.terms) == 1 and content > 0:
            logs = [p * make("log", algebra.node(Ratio.polynomial(f))) for f, p in factors.items()]
            yield fold("add", logs, ZERO) + make("log", content)


def _tight_point(cloud: Cloud) -> dict[Node, Node]:
    """In closed form where that is recognised. Any point nearby serves if the claim has room."""

    def recognised(value: float) -> Node:
        near = number(Fraction(value).limit_denominator(100))
        return next(closed_forms(arb(value), _KNOWN_BITS), near)

    return dict(zip(cloud.names, map(recognised, cloud.tightest().tolist()), strict=True))


def _at_most(cloud: Cloud, term: Node, bound: Node) -> Node:
    """The comparison, if it holds throughout the cloud."""
    top = cloud.of(bound)
    if not np.isfinite(top).all() or not (cloud.of(term) <= top + NOISE * (1 + abs(top))).all():
        raise StuckError
    return cloud.case.algebra.canonical(term) <= cloud.case.algebra.canonical(bound)


def _add_to_target(case: Case, lemmas: Sequence[Constraint]) -> None:
    parts = (case.target, *lemmas)
    total = Ratio.sum(part.form for part in parts)
    case.target = case.derive_sign(total, case.target.signs, [(UNIT, part) for part in parts])


def _bounds(cloud: Cloud, name: Node, total: Node) -> list[Constraint]:
    """The constraints on one unknown, and one more if the others' terms have signs."""
    case, algebra = cloud.case, cloud.case.algebra
    own = substitute(total, {other: ZERO for other in cloud.names if other is not name})
    if np.isfinite(cloud.of(own)).all() and (side := cloud.sign(own)):
        form = algebra.form(own * side)
        any(case.try_lemma(form, signs, _BOUND_WORK) for signs in (POSITIVE, NONNEGATIVE))
    return [c for c in case.domain if unknowns(algebra, c.form) == (name,)]


def _in_one_unknown(
    case: Case, name: Node, bounds: list[Constraint], claim: Node, solve: Method
) -> Constraint:
    """Terms that differ only in their unknown share one lemma."""
    algebra, own = case.algebra, case.branch.fresh(variable("x"))
    given = [*(c.canonical(algebra) for c in bounds), *defined(claim)]
    facts = [substitute(fact, {name: own}) for fact in (*given, negate(claim))]
    lemma = Lemma([own], list(dict.fromkeys(facts)))
    lemma.prove(case, solve)
    return case.have(claim, lambda branch: lemma.at([name]))
