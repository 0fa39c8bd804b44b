"""Witnesses at a closed form such as π/2 or √2, for a failure that no rational point shows.

Floats only suggest the formulas. The certifier then decides the claim where the variables equal
them, and needs the formulas to cancel exactly if the failure is a tie or a pole.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product

from verify.language.operators.leaves import PI
from verify.language.syntax.node import Node, make, number
from verify.refute.approximate.floats import Floats
from verify.refute.certify import witness as witnesses
from verify.refute.certify.witness import Point
from verify.refute.evaluate.arithmetic import Array, entrywise
from verify.refute.examine.state import SearchState
from verify.refute.explain.certification import certify
from verify.refute.findings import ClosedForm
from verify.refute.sample.cells import Cell, exact_genes
from verify.refute.sample.rationals import meant_by, to_digits

_TOLERANCE, _LARGEST_DENOMINATOR, _LARGEST_SURD = 1e-13, 1000, 12
_MOST_TRIED, _WORK = 8, 6e4


def try_pinned(search: SearchState) -> str | None:
    """Why the pinned witness is none, or an empty string. None if it has no closed form."""
    pinned = search.claim.witness or {}
    stored = {
        n: v for n, v in pinned.items() if isinstance(v, dict) and set(v) == {"text", "terms"}
    }
    if not stored:
        return None
    forms = {name: ClosedForm(**form) for name, form in stored.items()}
    rest = {name: value for name, value in pinned.items() if name not in forms}
    found = certify(search.claim.statement, rest, search.families, forms, search.meter)
    search.irrational = found.violation and replace(found.violation, origin="pinned")
    return found.reason


def try_suspects(search: SearchState) -> None:
    """Failures on an equation with no rational solution. Short genes make short formulas."""
    for digits, (cell, genes) in product((1, 2), search.suspects):
        if search.catch is None and cell.is_small:
            exact = exact_genes(genes) if genes.dtype == float else genes
            try_point(search, cell, entrywise(to_digits, 2)(exact, digits))


def try_point(search: SearchState, cell: Cell, genes: Array) -> None:
    if search.irrational is not None or len(search.tried_forms) >= _MOST_TRIED:
        return
    floats = cell.float_values(Floats().array(genes), search.meter)
    statement, values, forms = search.claim.statement, {}, {}
    for variable in cell.shapes:
        own = cell.part(floats, variable)
        is_number = variable.domain in {"real", "positive"} and not variable.shape
        form = _recognised(own.item()) if is_number and variable in statement.variables else None
        if form is None:
            values[variable] = entrywise(meant_by)(own)
        else:
            forms[variable.name] = ClosedForm.of(form)
    witness = witnesses.write(Point(cell.instance, cell.sizes, values))
    if forms and (witness, forms) not in search.tried_forms:
        search.tried_forms.append((witness, forms))
        found = certify(statement, witness, search.families, forms, search.meter, _WORK)
        search.irrational = found.violation


def _recognised(value: float) -> Node | None:
    """None for a short rational, and for a number that fits no formula."""
    if not 1e-6 < abs(value) < 1e6 or _short(value) is not None:
        return None
    return next(_formulas(value), None)


def _short(value: float) -> Fraction | None:
    near = Fraction(value).limit_denominator(_LARGEST_DENOMINATOR)
    return (
        near if near and abs(near) < 1e4 and abs(near - value) < _TOLERANCE * abs(value) else None
    )


def _formulas(value: float) -> Iterator[Node]:
    size, sign = abs(value), Fraction(1 if value > 0 else -1)
    if ratio := _short(value / math.pi):
        yield _times(ratio, PI)
    if square := _short(value**2):
        yield _times(sign, make("sqrt", square))
    if exponent := _short(math.log(size)):
        yield _times(sign, make("exp", exponent))
    if ratio := _short(value / math.e):
        yield _times(ratio, make("exp", 1))
    if size < 9 and (power := _short(math.exp(size))):
        yield _times(sign, make("log", power))
    for order in (3, 4):
        if power := _short(size**order):
            yield _times(sign, number(power) ** Fraction(1, order))
    # A root of a·x² + b·x + c, for small whole numbers.
    for a, b in product(range(1, _LARGEST_SURD), range(-2 * _LARGEST_SURD, 2 * _LARGEST_SURD)):
        c = -(a * value + b) * value
        if size < _LARGEST_SURD and abs(c - round(c)) < _TOLERANCE * a * _LARGEST_SURD:
            root = make("sqrt", b * b - 4 * a * round(c))
            yield make("add" if 2 * a * value + b > 0 else "sub", -b, root) / (2 * a)


def _times(ratio: Fraction, term: Node) -> Node:
    above = term if abs(ratio.numerator) == 1 else abs(ratio.numerator) * term
    above = above if ratio > 0 else -above
    return above if ratio.denominator == 1 else above / ratio.denominator
