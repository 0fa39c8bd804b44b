"""Closes a case by the certificate programme, with products of its constraints of rising degree."""

from collections.abc import Sequence
from functools import partial
from math import prod

from verify.kernel.certificate import Combine, Proof, Term
from verify.kernel.logic import negate
from verify.kernel.ratios import Ratio
from verify.language.analysis.signs import NONNEGATIVE, NOUGHT, POSITIVE
from verify.prove.programme.building import Multiple, Programme, Squares, Summand
from verify.prove.programme.grading import Grading
from verify.prove.programme.rows import Premise, Row, Rows
from verify.prove.programme.solving import Certificate, solve
from verify.prove.scalar.case import Case, StuckError
from verify.prove.scalar.constraint import Constraint, relation

_LARGEST_LINEAR_WORK = 1500
_COLUMNS_AFTER_MULTIPLIER = 3000


def by_products(case: Case, most_columns: int) -> Proof:
    """Search with linear programmes."""
    grading = _grading(case)
    for degree in grading.degrees:
        equations = grading.equations(degree)
        if (products := grading.products(degree, most_columns - len(equations))) is None:
            break
        if summands := _solved(case, Programme(grading.rows, products + equations)):
            return case.close(Combine(_terms(case, summands)))
    raise StuckError


def by_squares(case: Case, least_work: float, most_work: float) -> Proof:
    """Search with those semidefinite programmes whose estimated work lies in this range."""
    grading = _grading(case)
    for degree in grading.degrees:
        blocks, work = [], 5.0
        for block in grading.squares(degree):
            blocks.append(block)
            entries = len(block.basis) * (len(block.basis) + 1) / 2
            work += entries / 3 + entries**3 / 2e5
            if work > min(most_work, case.budget.work):
                raise StuckError
        if work <= least_work or all(len(block.basis) == 1 for block in blocks):
            continue
        strict = [Multiple.of(block.row) for block in blocks if block.row.signs == POSITIVE]
        equations = grading.equations(degree)
        case.spend(work)
        programme = Programme(grading.rows, strict + equations, blocks, simplest=False)
        if summands := _solved(case, programme):
            return case.close(Combine(_terms(case, summands)))
        has_multiplier = case.target.is_strict and degree > grading.degrees.start
        if has_multiplier and grading.target and "multiplier" not in case.history:
            case.spend(work)
            if _multiplier_vanishes(case, grading.rows, grading.target, equations, blocks):
                case.history += ("multiplier",)
                linear = partial(by_products, most_columns=_COLUMNS_AFTER_MULTIPLIER)
                return case.attempt(linear) or by_squares(case, 0, most_work)
    raise StuckError


def _multiplier_vanishes(
    case: Case, rows: Rows, target: Row, equations: list[Multiple], blocks: list[Squares]
) -> bool:
    """Find multiplier × target <= 0, for a multiplier like a + b + c that may be zero.

    The target is positive, so the multiplier is at most 0, which joins the domain.
    """
    (aim,), (scale,), algebra = target.premises, target.scales, case.algebra
    counted = [block._replace(counted=aim in block.row.premises) for block in blocks]
    if not (summands := _solved(case, Programme(rows, equations, counted, simplest=False))):
        return False
    multiplier = Ratio.sum(
        prod((p.form for p in premises if p is not aim), start=weight * algebra.form(square) ** 2)
        for weight, premises, square in summands
        if aim in premises
    )
    claim = relation(algebra, algebra.reduce(-multiplier / scale), NONNEGATIVE)
    last = case.term(scale, case.target, Constraint.of(algebra, negate(claim)))
    closing = Combine((*_terms(case, [s for s in summands if aim not in s.premises]), last))
    case.domain += (case.have(claim, lambda branch: case.fork(branch).close(closing)),)
    return True


def _grading(case: Case) -> Grading:
    *domain, target = (Premise(c.form, c.signs, c.fact) for c in case.constraints)
    return Grading(Rows(case.algebra, case.signs), domain, target)


def _solved(case: Case, programme: Programme) -> list[Summand] | None:
    columns = [m.polynomial for m in programme.multiples if m.row.signs != NOUGHT]
    entries = len(programme.multiples) + sum(map(len, columns))
    work = 2 + entries * (1 / 25 + len(set().union(*columns)) / 4000)
    if work > min(case.budget.work, _LARGEST_LINEAR_WORK):
        raise StuckError
    case.spend(work)
    found = solve(programme, case.budget.deadline)
    return found.summands if isinstance(found, Certificate) else None


def _terms(case: Case, summands: Sequence[Summand]) -> tuple[Term, ...]:
    return tuple(
        case.term(weight, *(Constraint(*premise) for premise in premises), square=square)
        for weight, premises, square in summands
    )
