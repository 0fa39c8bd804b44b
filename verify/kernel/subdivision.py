"""Replays a branch-and-bound subdivision in interval arithmetic. Trusted.

At any point of a branch, the coordinates have values in the first box. A cut covers a box with two
closed halves, so those values lie in some leaf. Every fact is defined and true at that point, yet
each leaf has a fact that is false wherever in the leaf it is defined. So the branch has no point.
A coordinate may be any scalar term: forgetting how terms depend on each other only adds points.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias, TypeVar

from flint import ctx

from verify.enclosure import interval, series
from verify.enclosure.interval import Interval
from verify.kernel.certificate import Cut, InvalidCertificateError, Subdivide
from verify.kernel.logic import gap, has_entries, head
from verify.language.analysis.definitions import unfold
from verify.language.analysis.signs import signs_of
from verify.language.operators import RELATIONS
from verify.language.syntax.node import Node

Box: TypeAlias = Mapping[Node, Interval]
_Value = TypeVar("_Value")

MAX_PRECISION = 1 << 16
# Counted in operations. One on numbers of over 512 bits counts for more, as it costs more.
MAX_WORK = 4_000_000


def check_subdivision(step: Subdivide) -> None:
    """Raise unless the plan covers the first box with leaves that each exclude a fact."""
    relations = [head(fact) for fact in step.facts]
    if any(relation.op not in RELATIONS or has_entries(relation) for relation in relations):
        raise InvalidCertificateError("a subdivision uses comparisons of scalars only")
    if not 2 <= step.precision <= MAX_PRECISION:
        raise InvalidCertificateError(f"the precision must be from 2 to {MAX_PRECISION} bits")
    size = sum(len(program(gap(relation)[0], step.coordinates)) for relation in relations)
    passes = (1 + len(step.coordinates)) * len(step.plan)
    if size * passes * (1 + (step.precision // 512) ** 2) > MAX_WORK:
        raise InvalidCertificateError("the subdivision is too large to replay")
    with ctx.workprec(step.precision):
        pending = [first_box(relations, step.coordinates)]
        for move in step.plan:
            if not pending:
                raise InvalidCertificateError("the subdivision goes on after its last box")
            if isinstance(move, Cut):
                pending += reversed(halves(pending.pop(), move))
            elif move.fact not in step.facts or not 0 <= move.order <= series.MAX_ORDER:
                raise InvalidCertificateError(f"cannot exclude {move.fact} at order {move.order}")
            elif not excludes(pending.pop(), head(move.fact), move.order):
                raise InvalidCertificateError(f"{move.fact} is not excluded from one of the boxes")
    if pending:
        raise InvalidCertificateError("the subdivision leaves a box open")


def first_box(relations: Sequence[Node], coordinates: Sequence[Node]) -> Box:
    """What the declarations allow, narrowed by each fact that has a coordinate as one side."""
    box = {coordinate: interval.of_signs(signs_of(coordinate)) for coordinate in coordinates}
    for relation in relations:
        difference, allowed = gap(relation)
        room, (larger, smaller) = interval.of_signs(allowed), difference.args
        for side, op, other in ((larger, "add", smaller), (smaller, "sub", larger)):
            if side in box:
                narrowed = box[side].meet(interval.apply(op, enclose(other, box), room))
                if narrowed.low <= narrowed.high:
                    box[side] = narrowed
    return box


def halves(box: Box, cut: Cut) -> tuple[Box, Box]:
    whole, at = box.get(cut.coordinate), interval.of_rational(cut.at)
    if whole is None or not whole.low <= at.low <= whole.high:
        raise InvalidCertificateError(f"a cut of {cut.coordinate} is outside its box")
    lower, upper = Interval(whole.low, at.low), Interval(at.low, whole.high)
    return {**box, cut.coordinate: lower}, {**box, cut.coordinate: upper}


def excludes(box: Box, relation: Node, order: int) -> bool:
    """Whether the relation is false throughout the box. Order 0 is plain interval arithmetic."""
    difference, allowed = gap(relation)
    try:
        values = _taylor(difference, box, order) if order else enclose(difference, box)
    except series.NotAnalyticError:
        return False
    return not values.signs & allowed


def enclose(term: Node, box: Box) -> Interval:
    """Holds every value that the term takes where it is defined in the box."""
    return evaluate(term, box, interval.of_rational, interval.apply)


def _taylor(term: Node, box: Box, order: int) -> Interval:
    """Moves from the centre one coordinate at a time, by Taylor's theorem with its remainder.

    `reached` holds the points visited so far. The remainder's series exists only if the term is
    analytic on all of the wider set, which contains each segment that is travelled.
    """
    if not all(side.is_bounded for side in box.values()):
        raise series.NotAnalyticError
    reached = {coordinate: interval.centre(side) for coordinate, side in box.items()}

    def expansion(moving: Node | None) -> series.Series:
        values = {c: series.of_interval(x, int(c is moving), order) for c, x in reached.items()}
        return evaluate(term, values, series.of_rational, series.apply)

    total = series.coefficient(expansion(None), 0)
    for coordinate, side in box.items():
        offset, at_centre = interval.apply("sub", side, reached[coordinate]), expansion(coordinate)
        reached[coordinate] = side
        for degree in range(1, order + 1):
            source = at_centre if degree < order else expansion(coordinate)
            power = interval.apply("pow", offset, interval.of_rational(Fraction(degree)))
            share = interval.apply("mul", series.coefficient(source, degree), power)
            total = interval.apply("add", total, share)
    return total


def evaluate(
    term: Node,
    given: Mapping[Node, _Value],
    constant: Callable[[Fraction], _Value],
    apply: Callable[..., _Value],
) -> _Value:
    """The term's value in some arithmetic, from the values of its coordinates."""
    values = dict(given)
    for node, alias in program(term, tuple(given)):
        if alias is not None:
            values[node] = values[alias]
        elif node.op == "number":
            values[node] = constant(node.data)
        else:
            values[node] = apply(node.op, *(values[arg] for arg in node.args))
    return values[term]


@lru_cache(maxsize=1 << 10)
def program(term: Node, coordinates: tuple[Node, ...]) -> tuple[tuple[Node, Node | None], ...]:
    """The subterms to compute, arguments first, each with the term it stands for, if any."""
    order: dict[Node, Node | None] = {}

    def visit(node: Node) -> None:
        if node in order or node in coordinates:
            return
        alias = node.args[0] if node.op == "guarded" else unfold(node)
        if alias is None and node.op != "number" and node.op not in interval.OPERATIONS:
            raise InvalidCertificateError(f"{node} must be a coordinate of the subdivision")
        for part in node.args if alias is None else (alias,):
            visit(part)
        order[node] = alias

    visit(term)
    return tuple(order.items())
