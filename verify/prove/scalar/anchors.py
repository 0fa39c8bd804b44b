"""Exact places at which to start a derivative-sign argument: ends, roots and points of contact."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from flint import arb

from verify.enclosure.interval import Ball
from verify.kernel.normal_form import Algebra
from verify.kernel.ratios import Ratio
from verify.language.operators.leaves import PI
from verify.language.syntax.node import Node, make, number
from verify.prove.programme.solvers.exact import simplest_between
from verify.prove.scalar.case import Case
from verify.prove.scalar.forms import (
    NIL,
    UNIT,
    as_linear,
    carriers,
    coefficients,
    factors_of,
    unknowns,
)
from verify.prove.scalar.samples import Samples, fraction_of, sign_of

_INVERSES = {"exp": "log", "log": "exp", "atan": "tan"}
_BISECTIONS = 56
_MOST_PEAKS = 5


def ends(case: Case, name: Node) -> tuple[list[Ratio], list[Ratio]]:
    """The lower and the upper bounds that the domain puts on an unknown."""
    lower: list[Ratio] = []
    upper: list[Ratio] = []
    for constraint in (c for c in case.domain if c.is_inequality):
        if (line := as_linear(case.algebra, constraint.form, name)) is not None:
            (upper if -1 in case.samples.seen(line[0]) else lower).append(line[1])
    return lower, upper


def landmarks(case: Case, name: Node) -> Iterator[Ratio]:
    """Where inequalities usually turn into equations."""
    yield from (NIL, UNIT)
    for other in unknowns(case.algebra, case.target.form):
        if other is not name:
            yield from (case.algebra.form(other), case.algebra.form(-other))
    for atom in carriers(case.algebra, case.target.form, name):
        node = case.algebra.nodes[atom]
        if node.op in {"exp", "log", "sin", "cos", "atan"}:
            inside = case.algebra.form(node.args[0])
            yield from roots(case.algebra, inside - UNIT if node.op == "log" else inside, name)


def roots(algebra: Algebra, form: Ratio, name: Node) -> Iterator[Ratio]:
    """Candidates for the zeros of a form in one unknown, by undoing one function at a time."""
    for factor, power in factors_of(form):
        through = carriers(algebra, factor, name)
        if power < 0 or not through:
            continue
        if through[1:]:
            logarithms = all(algebra.nodes[atom].op == "log" for atom in through)
            parts = coefficients(factor, through[0])
            if logarithms and len(parts) == 2 and not carriers(algebra, parts[1], name):
                product = algebra.form(make("exp", algebra.node(factor / parts[1])))
                if all(algebra.nodes[a].op == "variable" for a in carriers(algebra, product, name)):
                    yield from roots(algebra, product - UNIT, name)
            continue
        atom = algebra.nodes[through[0]]
        for value in _solutions(algebra, coefficients(factor, through[0])):
            if atom is name:
                yield algebra.form(value)
            elif atom.op in _INVERSES:
                yield from roots(
                    algebra, algebra.form(atom.args[0] - make(_INVERSES[atom.op], value)), name
                )
            elif through[0] in algebra.powers and atom.op != "cos":
                order, radicand = algebra.powers[through[0]]
                yield from roots(algebra, radicand - algebra.form(value**order), name)


def _solutions(algebra: Algebra, parts: list[Ratio]) -> list[Node]:
    """The real roots of a binomial or a quadratic, where they exist."""
    constant, *middle, leading = map(algebra.node, parts)
    if not any(parts[1:-1]):
        root = (-constant / leading) ** Fraction(1, len(parts) - 1)
        return [root] if len(parts) % 2 == 0 else [root, -root]
    if len(parts) > 3:
        return []
    spread = make("sqrt", middle[0] ** 2 - 4 * constant * leading)
    return [(side * spread - middle[0]) / (2 * leading) for side in (1, -1)]


def contacts(case: Case, name: Node, term: Node, slope: Node) -> Iterator[Ratio]:
    """In one unknown: the local maxima at which `term` is zero, if they can be recognised."""
    samples = case.samples
    signed = [
        (x, sign_of(s)) for x, s in zip(samples.columns[name], samples.of_node(slope), strict=True)
    ]
    steps = pairwise(pair for pair in signed if pair[1])
    peaks = [(low, high) for (low, before), (high, after) in steps if (before, after) == (1, -1)]

    def at(node: Node, place: Ball) -> Ball:
        return Samples(case.algebra, {name: [place]}, 1).of_node(node)[0]

    for low, high in sorted(peaks, key=lambda ends: abs(float(ends[0])))[:_MOST_PEAKS]:
        case.spend(4)
        for _ in range(_BISECTIONS):
            middle = ((low + high) / 2).mid()
            if not (sign := sign_of(at(slope, middle))):
                break
            low, high = (middle, high) if sign > 0 else (low, middle)
        for guess in closed_forms(middle):
            if sign_of(at(term, at(guess, middle))) == 0:
                yield case.algebra.form(guess)
                break


def closed_forms(place: Ball, bits: int = 42) -> Iterator[Node]:
    """Guesses at a number that is known to this many bits."""
    root_sign = 1 if place > 0 else -1
    for value, build in (
        (place, lambda r: r),
        (place / arb.pi(), lambda r: r * PI),
        (place * place, lambda r: root_sign * make("sqrt", r)),
        (place / arb(1).exp(), lambda r: r * make("exp", 1)),
        (place.exp(), lambda r: make("log", r)),
        (place.log(), lambda r: make("exp", r)),
    ):
        if value.is_finite() and abs(value) < 2**40:
            near, error = fraction_of(value), Fraction(1, 2**bits)
            if (simple := simplest_between(near - error, near + error)).denominator < 2 ** (
                8 * bits // 21
            ):
                yield build(number(simple))
