"""The numeric factor of a conclusion's bound, and the conclusion with another in its place."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from verify.language.statement import Statement
from verify.language.syntax.node import Node, fresh, make, variable, walk

# These hold a comparison last, and get no harder as that gets easier.
_AROUND = {"forall", "exists", "implies", "surely"}


class Factor(NamedTuple):
    was: Fraction
    # 1 if it is on the larger side, and -1 if on the smaller.
    sign: int
    at: Callable[[Node], Node]
    unknown: Node
    # What it multiplies, if anything.
    rest: Node | None

    def bound(self, value: Node) -> Node:
        return _scaled(value, self.rest)

    @property
    def opened(self) -> Node:
        return self.at(self.unknown)


def numeric_factor(statement: Statement, place: int) -> Factor | None:
    """On the larger side, unless only the smaller has one. A product without one has 1."""
    outer, node = list[Node](), statement.conclusions[place]
    while node.op in {*_AROUND, "named"}:
        outer, node = [*outer, node] if node.op != "named" else outer, node.args[-1]
    if node.op not in {"le", "lt", "ge", "gt"} or any(side.shape for side in node.args):
        return None
    larger = int(node.op in {"le", "lt"})
    parts = [_apart(side) for side in node.args]
    marked = [k for k in (larger, 1 - larger) if parts[k][0] not in (0, 1)]
    products = [k for k in (larger, 1 - larger) if node.args[k].op in {"mul", "div", "number"}]
    side = next((k for k in (*marked, *products) if parts[k][0] > 0), None)
    if side is None:
        return None
    was, rest = parts[side]

    def at(value: Node) -> Node:
        sides = list(node.args)
        sides[side] = _scaled(value, rest)
        whole = node.with_args(sides)
        for around in reversed(outer):
            whole = around.with_args([*around.args[:-1], whole])
        return whole

    taken = (part for part in walk(*statement.parts) if part.op == "variable")
    unknown = fresh(variable("c", "positive"), taken)
    return Factor(was, 1 if side == larger else -1, at, unknown, rest)


def _apart(node: Node) -> tuple[Fraction, Node | None]:
    """The product of its numbers, and what is left, if anything."""
    if node.op == "number":
        return node.data, None
    if node.op not in {"mul", "div"}:
        return Fraction(1), node
    (first, left), (second, right) = map(_apart, node.args)
    if node.op == "mul":
        return first * second, left * right if left and right else left or right
    if not second:
        return Fraction(1), node
    return first / second, make("div", left or 1, right) if right else left


def _scaled(value: Node, rest: Node | None) -> Node:
    if rest is None or (value.op == "number" and value.data == 1):
        return rest or value
    if rest.op in {"mul", "div"}:
        is_bare = rest.args[0].op == "number"
        return rest.with_args([_scaled(value, None if is_bare else rest.args[0]), rest.args[1]])
    return value * rest
