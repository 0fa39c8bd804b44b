"""Values under binders, and propositions as cases of linear conditions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from verify.enclosure import real
from verify.language.analysis.definitions import unfold
from verify.language.operators.leaves import TRUE
from verify.language.operators.logic import stopping_time
from verify.language.syntax.node import Node
from verify.refute.evaluate.ranges import range_of
from verify.refute.worst.forms import ONE, Form, UnsupportedError, added, product
from verify.refute.worst.quantities import Cases, Number, Numbers, all_of, any_of, as_constant

_OPPOSITE = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt", "eq": "ne", "ne": "eq"}
_MOST_INDICES = 1100


class Cycle(NamedTuple):
    """Each run is to repeat with this period from this step on."""

    start: int
    period: int
    # "exact": from its own start. "free": from any state. "attracting": it only nears the cycle,
    # which is all that a method can do if its steps can be undone.
    kind: Literal["exact", "free", "attracting"] = "exact"


@dataclass(frozen=True)
class Frame:
    """The values of nodes, given those of some bound variables."""

    evaluate: Callable[[Node, Frame], Any]
    numbers: Numbers
    cycle: Cycle | None
    known: dict[Node, Any] = field(default_factory=dict)
    bound: frozenset[Node] = frozenset()
    parent: Frame | None = None

    def __getitem__(self, node: Node) -> Any:
        if self.parent is not None and self.bound.isdisjoint(node.free):
            return self.parent[node]
        if node not in self.known:
            self.known[node] = self.evaluate(node, self)
        return self.known[node]

    def bind(self, values: Mapping[Node, Any]) -> Frame:
        return replace(self, known=dict(values), bound=frozenset(values), parent=self)

    def at(self, index: Node, position: int) -> Frame:
        return self.bind({index: Form(real.rational(position))})


def steps(node: Node, frame: Frame) -> Iterator[Frame]:
    index, guard, _ = node.args
    span = range_of(index, guard, TRUE)
    if not span.is_finite or span.floor is None:
        raise UnsupportedError(f"{node} ranges over infinitely many values")
    first = whole(frame[span.floor])
    for position in range(first, first + _MOST_INDICES):
        step = frame.at(index, position)
        if not all(is_true(part, step) for part in span.closing):
            return
        if is_true(guard, step):
            yield step
    raise UnsupportedError(f"{node} has too many cases")


def cases(node: Node, holds: bool, frame: Frame) -> Cases:
    """The ways in which the proposition holds, or else fails."""
    op, args = node.op, node.args
    if op in _OPPOSITE and not any(map(stopping_time, args)):
        return _comparison(
            frame.numbers, op if holds else _OPPOSITE[op], *(frame[side] for side in args)
        )
    if (
        op == "property"
        and node.data == "converges"
        and args[0].op == "terms"
        and frame.cycle
        and not holds
    ):
        index, term = args[0].args
        return _comparison(
            frame.numbers, "ne", frame.at(index, frame.cycle.start)[term], frame[args[1]]
        )
    match op:
        case "true" | "false":
            return [[]] if holds == (op == "true") else []
        case "not":
            return cases(args[0], not holds, frame)
        case "and" | "or" | "implies":
            wanted = holds != (op == "implies"), holds
            parts = (cases(*pair, frame) for pair in zip(args, wanted, strict=True))
            return all_of(parts) if holds == (op == "and") else any_of(parts)
        case "forall" | "exists":
            parts = (cases(args[2], holds, step) for step in steps(node, frame))
            return all_of(parts) if holds == (op == "forall") else any_of(parts)
    if (meaning := unfold(node)) is None:
        raise UnsupportedError(f"{node} is no comparison")
    return cases(meaning, holds, frame)


def _comparison(numbers: Numbers, op: str, left: Any, right: Any) -> Cases:
    below = numbers.below
    if isinstance(left, dict) and isinstance(right, dict) and op == "ne":
        apart = added(left, right, -ONE)
        return below(Form(), product(apart, apart), True)
    if isinstance(left, dict) or isinstance(right, dict):
        raise UnsupportedError("it compares vectors entry by entry")
    if op in {"gt", "ge"}:
        left, right = right, left
    if op == "ne":
        return any_of([below(left, right, True), below(right, left, True)])
    return numbers.equal(left, right) if op == "eq" else below(left, right, op[1] == "t")


def is_true(test: Node, frame: Frame) -> bool:
    if any(found := cases(test, True, frame)):
        raise UnsupportedError(f"{test} depends on the run")
    return bool(found)


def whole(number: Number) -> int:
    value = real.as_fraction(as_constant(number))
    if value is None or value.denominator != 1 or abs(value) > _MOST_INDICES:
        raise UnsupportedError("an index is not a small whole number")
    return int(value)
