"""Reads a polynomial case as a homogeneous one on an orthant.

The coordinates are some of the linear constraints, so a simplex, a chain a >= b >= c >= 0 and the
sides of a triangle each become the whole orthant. The number 1 counts as a positive variable.
"""

from collections.abc import Iterator
from itertools import combinations, islice

from flint import fmpq, fmpq_mat, fmpq_mpoly, fmpq_mpoly_ctx

from verify.kernel.ratios import Ratio
from verify.language.operators.leaves import ONE
from verify.language.syntax.node import Node
from verify.prove.scalar.case import Case, StuckError
from verify.prove.scalar.forms import by_degree, common_unit, unknowns
from verify.prove.scalar.orthant.cells import Cell, Condition
from verify.prove.scalar.orthant.writing import term_of

_MOST_VARIABLES = 7
_MOST_BASES = 200


def on_an_orthant(case: Case) -> tuple[Cell, list[Node]]:
    """A cell, and the values of its variables at which its conditions are facts of the case."""
    algebra, names = case.algebra, sorted(case.unknowns, key=str)
    places = {algebra.form(name).atoms[0]: place for place, name in enumerate(names)}
    usable = [
        c
        for c in case.constraints
        if c.is_inequality
        and c.form
        and not c.form.denominator
        and places.keys() >= set(c.form.atoms)
    ]
    if case.target not in usable or not 0 < len(names) <= _MOST_VARIABLES:
        raise StuckError
    has_unit = any(len(by_degree(case.algebra, c.form)) > 1 for c in usable)
    ring = fmpq_mpoly_ctx.get(("u", len(names) + has_unit))
    conditions = [Condition(ring.gens()[-1], True)] if has_unit else []
    for constraint in usable:
        case.stated(constraint)
        conditions.append(
            Condition(_homogeneous(constraint.form, places, ring), constraint.is_strict)
        )
    lines = [c for c in conditions[:-1] if c.polynomial.total_degree() == 1]
    basis, old = min(_bases(lines, ring), key=lambda b: _leftover(lines, b[1]), default=((), []))
    if not basis:
        raise StuckError
    rest = (Condition(c.polynomial.compose(*old), c.strict) for c in conditions if c not in basis)
    positive = frozenset(place for place, line in enumerate(basis) if line.strict)
    values = [term_of(line.polynomial, [*names, ONE][: ring.nvars()]) for line in basis]
    return Cell(tuple(rest), positive), [algebra.canonical(value) for value in values]


def unbounded(case: Case) -> list[Node]:
    """The unknowns that no linear constraint mentions."""
    lines = [
        c.form for c in case.domain if c.is_inequality and max(by_degree(case.algebra, c.form)) == 1
    ]
    return [name for name in case.unknowns if name not in unknowns(case.algebra, *lines)]


def _homogeneous(form: Ratio, places: dict[int, int], ring: fmpq_mpoly_ctx) -> fmpq_mpoly:
    """With coprime integer coefficients, so that symmetric constraints look alike."""
    degree = max(sum(power for _, power in monomial) for monomial in form.terms)
    unit = common_unit([value for _, value in form.numerator])
    terms = {}
    for monomial, value in form.numerator:
        powers = [0] * ring.nvars()
        for atom, power in monomial:
            powers[places[atom]] = power
        powers[-1] += degree - sum(powers)
        terms[tuple(powers)] = int(value / unit)
    return ring.from_dict(terms)


def _bases(
    lines: list[Condition], ring: fmpq_mpoly_ctx
) -> Iterator[tuple[tuple[Condition, ...], list[fmpq_mpoly]]]:
    """Each choice of independent lines, with the old variables in terms of them."""
    variables = ring.gens()
    for basis in islice(combinations(lines, len(variables)), _MOST_BASES):
        matrix = fmpq_mat([[line[x.monoms()[0]] for x in variables] for line, _ in basis])
        if matrix.det() != 0:
            rows = (zip(row, variables, strict=True) for row in matrix.inv().tolist())
            yield basis, [sum((x * fmpq(c) for c, x in row), ring.from_dict({})) for row in rows]


def _leftover(lines: list[Condition], old: list[fmpq_mpoly]) -> int:
    """How far the other lines are from following from the basis."""
    return sum(value < 0 for line, _ in lines for value in line.compose(*old).coeffs())
