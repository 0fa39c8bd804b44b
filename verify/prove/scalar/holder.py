"""Bounds a sum of roots or of quotients by Hölder's inequality, of which Cauchy–Schwarz is a case.

With weights w, (Σ T)ᵏ <= (Σ w)ᵏ⁻¹ Σ Tᵏ/wᵏ⁻¹ and (Σ T)ᵏ Σ wᵏ⁺¹/Tᵏ >= (Σ w)ᵏ⁺¹. Both compare a mean
of some y with the mean of yⁿ, and so follow from a tangent to yⁿ. The kernel needs no rule for it.
"""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from math import lcm

from verify.kernel.certificate import Combine, Proof, Term
from verify.kernel.logic import negate
from verify.kernel.ratios import Ratio
from verify.language.analysis.signs import NONNEGATIVE, POSITIVE
from verify.language.operators.leaves import ONE
from verify.language.syntax.node import Node, equal
from verify.prove.core.branch import Branch
from verify.prove.scalar.case import Case, StuckError
from verify.prove.scalar.cloud import Cloud, written
from verify.prove.scalar.constraint import Constraint, relation
from verify.prove.scalar.forms import UNIT, collect, of_monomial, roots_in, summands, unknowns
from verify.prove.scalar.weights import Sum, weightings

_MOST_TERMS, _MOST_ORDER, _MOST_TRIED, _MOST_NESTED = 6, 4, 3, 2


def by_holder(case: Case, on_roots: bool = True) -> Proof:
    if not case.target.is_inequality or case.history.count("holder") >= _MOST_NESTED:
        raise StuckError
    parts = (_radicals if on_roots else _quotients)(case)
    if len(parts) < 2:
        raise StuckError
    cloud = Cloud(case)
    for aim in _sums(cloud, parts):
        for weights in islice(weightings(cloud, aim), _MOST_TRIED):
            if proof := case.attempt(partial(_bound, aim=aim, weights=weights), 0.6):
                return proof
    raise StuckError


def _radicals(case: Case) -> list[Ratio]:
    """The target's terms with roots, one for each product of roots."""
    algebra, groups = case.algebra, dict[object, list[Ratio]]()
    for form in map(algebra.form, summands(written(case, case.target))):
        roots, below = roots_in(algebra, form), form.over_denominator()
        for key, part in collect(form, roots.__contains__).items() if roots else ():
            term = algebra.reduce(of_monomial(key) * part * below)
            groups.setdefault(tuple(roots_in(algebra, term)), []).append(term)
    return [algebra.reduce(Ratio.sum(terms)) for key, terms in groups.items() if key]


def _quotients(case: Case) -> list[Ratio]:
    algebra = case.algebra
    forms = map(algebra.form, summands(written(case, case.target)))
    return [
        form
        for form in forms
        if unknowns(algebra, form.over_denominator()) and not roots_in(algebra, form)
    ]


def _sums(cloud: Cloud, parts: list[Ratio]) -> Iterator[Sum]:
    """Each side that has several of the terms, against all the rest."""
    case, signs = cloud.case, list(map(cloud.sign, parts))
    algebra = case.algebra
    for side in sorted((1, -1), key=lambda side: -signs.count(side)):
        terms = [p * Ratio.of(side) for p, sign in zip(parts, signs, strict=True) if sign == side]
        order = lcm(*(algebra.powers[atom][0] for t in terms for atom in roots_in(algebra, t)))
        if not 2 <= len(terms) <= _MOST_TERMS or order > _MOST_ORDER or side == order == 1:
            continue
        bound = algebra.reduce(Ratio.sum(terms) - case.target.form * Ratio.of(side))
        if cloud.sign(bound) == 1 and not any(
            roots_in(algebra, _power(case, t, order)) for t in terms
        ):
            yield Sum(terms, order, bound, side == 1)


def _power(case: Case, form: Ratio, exponent: int) -> Ratio:
    return case.algebra.reduce(form**exponent)


def _bound(case: Case, aim: Sum, weights: list[Ratio]) -> Proof:
    """From Σ μy >= S and Σ μ <= M, of which the target is one, Σ μyⁿ >= Sⁿ/Mⁿ⁻¹."""
    algebra, target, power = case.algebra, case.target, aim.power
    case.history += ("holder",)
    total = algebra.reduce(Ratio.sum(weights))
    masses, moments = (weights, aim.terms) if aim.is_upper else (aim.terms, weights)
    least, most = (aim.bound, total) if aim.is_upper else (total, aim.bound)
    divisors = [*weights, aim.bound] if aim.is_upper else [total, aim.bound]
    points = [algebra.reduce(b / a) for a, b in zip(masses, moments, strict=True)]
    for form in divisors:
        _show_positive(case, form)
    if case.target is not target:
        raise StuckError
    value = algebra.node(least) / algebra.node(most)
    mean = case.let("m", "positive", value)
    tangents = [_tangent(case, *pair, mean, power) for pair in zip(masses, points, strict=True)]
    at = algebra.form(mean)
    rise, fall = Ratio.of(power) * at ** (power - 1), Ratio.of(power - 1) * at**power
    highest = Ratio.sum(a * y**power for a, y in zip(masses, points, strict=True))
    gap = algebra.reduce(algebra.reduce(highest) - rise * least + fall * most)
    uses = [(rise if aim.is_upper else fall, target), *((UNIT, tangent) for tangent in tangents)]
    case.target = case.derive_sign(gap, target.signs, uses)
    case.domain = tuple(c for c in case.domain if at.atoms[0] not in c.form.atoms)
    case.rewrite(equal(mean, value))
    return case.finish()


def _show_positive(case: Case, form: Ratio) -> None:
    """Where it may be 0, that case is refuted apart."""
    if case.signs(form) != POSITIVE:
        case.assume(form, POSITIVE)


def _tangent(case: Case, mass: Ratio, point: Ratio, mean: Node, power: int) -> Constraint:
    """μ (yⁿ - n mⁿ⁻¹ y + (n - 1) mⁿ) is μ (y - m)² times a polynomial with positive terms."""
    algebra, y = case.algebra, case.algebra.node(point)
    heavy, far = (case.lemma(relation(algebra, form, NONNEGATIVE)) for form in (mass, point))
    weights = [algebra.canonical((k + 1) * mean**k) for k in range(power)]
    claim = algebra.node(mass) * (y**power - weights.pop() * y + (power - 1) * mean**power) >= 0
    terms = [
        Term(weight, (case.stated(heavy), *[case.stated(far)] * (power - 2 - k)), y - mean)
        for k, weight in enumerate(weights)
    ]

    def combine(branch: Branch) -> Proof:
        return case.fork(branch).close(Combine((*terms, Term(ONE, (negate(claim),)))))

    return case.have(claim, combine)
