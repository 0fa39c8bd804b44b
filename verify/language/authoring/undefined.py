"""Refusing a hypothesis that is plainly undefined somewhere in its range.

Such a hypothesis is never true, so anything would follow from it.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice

from verify.language.analysis.conditions import conditions
from verify.language.authoring.linear import as_node, decide, linear_form
from verify.language.errors import StatementError
from verify.language.operators import INTEGER_DOMAINS, RELATIONS
from verify.language.operators.leaves import ZERO
from verify.language.syntax.node import Node, conjuncts, make, number, walk
from verify.language.syntax.shapes import is_integer
from verify.language.syntax.substitution import substitute

_NEARBY = Fraction(1, 10**6)
_MOST_POINTS = 200


def require_defined(hypothesis: Node) -> None:
    asked = (
        c for part in _requirements(hypothesis) for c, necessary in conditions(part) if necessary
    )
    for condition in dict.fromkeys(asked):
        for point, needed in islice(_points(condition, {}), _MOST_POINTS):
            if decide(needed) is False:
                raise StatementError(_complaint(hypothesis, point, needed))


def _complaint(hypothesis: Node, point: dict[Node, Node], needed: Node) -> str:
    place = ", ".join(f"{variable} = {value}" for variable, value in point.items())
    remedy = (
        "Leave that out of its range, as in forall(t >= 1, ...) or forall(i < d, ...)."
        if point
        else "Correct that part."
    )
    return (
        f"the hypothesis {hypothesis} is undefined {f'at {place}' if point else 'everywhere'}, "
        f"where it needs {needed}. Anything would follow from it. {remedy}"
    )


def _points(condition: Node, point: dict[Node, Node]) -> Iterator[tuple[dict[Node, Node], Node]]:
    """Values for the bound variables that lie in their ranges, with what is asked there."""
    if condition.op == "implies":
        if decide(condition.args[0]) is not False:
            yield from _points(condition.args[1], point)
    elif condition.op == "forall":
        variable, guard, body = condition.args
        limits = _requirements(guard)
        while body.op == "implies":
            limits, body = limits + _requirements(body.args[0]), body.args[1]
        for value in _candidates(variable, [*limits, body]):
            if _in_range(variable, value, limits):
                yield from _points(substitute(body, {variable: value}), point | {variable: value})
    else:
        yield point, condition


def _requirements(proposition: Node) -> list[Node]:
    """Propositions that are all true exactly where this one is."""
    op, args = proposition.op, proposition.args
    if op == "named":
        return _requirements(args[0])
    if op in {"forall", "implies"}:
        return [make(op, *args[:-1], part) for part in _requirements(args[-1])]
    parts = conjuncts(proposition)
    return [r for part in parts for r in _requirements(part)] if op == "and" else [proposition]


def _step(variable: Node) -> Fraction:
    return Fraction(1) if variable.domain in INTEGER_DOMAINS else _NEARBY


def _candidates(variable: Node, parts: Sequence[Node]) -> list[Node]:
    """Small numbers, and the places at and beside which a linear part changes sign."""
    if len(variable.shape) == 2:
        return []
    roots, step = [ZERO, number(1), number(-1)], _step(variable)
    for node in walk(*parts):
        if (node.op in RELATIONS or node.op in {"add", "sub"}) and variable in node.free:
            form = linear_form(node.args[0] - node.args[1] if node.op in RELATIONS else node)
            if slope := form.get(variable):
                roots.append(as_node({t: -c / slope for t, c in form.items() if t is not variable}))
    scope = {other for part in parts for other in part.free if other is not variable}
    nearby = (as_node(linear_form(root + shift)) for shift in (0, step, -step) for root in roots)
    return [
        value if value.shape == variable.shape else make("fill", value, *variable.shape)
        for value in dict.fromkeys(nearby)
        if scope.issuperset(value.free)
        and value.shape in {(), variable.shape}
        and (variable.domain not in INTEGER_DOMAINS or is_integer(value))
    ]


def _in_range(variable: Node, value: Node, limits: Sequence[Node]) -> bool:
    """Whether the value is in the range, or is the end of it that a range with members has."""
    declared = {"index": [variable >= 0], "positive": [variable > 0]}.get(str(variable.domain), [])

    def verdicts(at: Node) -> dict[Node, bool | None]:
        return {part: decide(substitute(part, {variable: at})) for part in (*declared, *limits)}

    here = verdicts(value)
    sides = {_side(variable, limit) for limit, verdict in here.items() if verdict is None}
    if False in here.values() or len(sides) > 1 or 0 in sides:
        return False
    return all(False in verdicts(value - side * _step(variable)).values() for side in sides)


def _side(variable: Node, limit: Node) -> int:
    """1 for an upper limit of the variable, -1 for a lower one, and 0 for any other condition."""
    if limit.op not in {"lt", "le", "gt", "ge"}:
        return 0
    slope = linear_form(limit.args[0] - limit.args[1]).get(variable, 0)
    return ((slope > 0) - (slope < 0)) * (1 if limit.op in {"lt", "le"} else -1)
