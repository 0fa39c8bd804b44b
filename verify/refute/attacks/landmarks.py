"""The expressions whose zeros and minima mark the special places of a statement."""

from collections.abc import Iterator
from typing import NamedTuple

from verify.language.analysis.conditions import Where
from verify.language.operators import RELATIONS
from verify.language.operators.leaves import PI
from verify.language.syntax.node import Node, make, walk
from verify.refute.evaluate.ranges import ordered
from verify.refute.lower.instance import Instance

_MOST_LANDMARKS = 14


class Landmark(NamedTuple):
    expression: Node
    # Whether it is its least value that matters, or its zeros.
    signed: bool


def landmarks_of(instance: Instance) -> list[Landmark]:
    """Gaps of the goals first, then what can have a pole or an edge, then factors and kinks."""
    relations = [node for node in walk(*instance.goals) if node.op in RELATIONS]
    pairs = filter(None, map(ordered, relations))
    found = [Landmark(high - low, signed=True) for low, high in pairs]
    found += [
        Landmark(part, signed=False)
        for rule in (_edges, _turns)
        for node in instance.nodes
        for part in rule(node)
    ]
    known = set(instance.variables)
    usable = [
        landmark
        for landmark in dict.fromkeys(found)
        if (node := landmark.expression).args
        and node.free
        and not node.shape
        and known.issuperset(node.free)
    ]
    return usable[:_MOST_LANDMARKS]


def _edges(node: Node) -> Iterator[Node]:
    """What is 0 where a relation changes, or where the node stops being defined."""
    if node.op in RELATIONS and not any(
        side.domain and not other.free
        for side, other in zip(node.args, node.args[::-1], strict=True)
    ):
        yield node.args[0] - node.args[1]
    elif isinstance(domain := node.operator.domain, Where):
        needed = (condition.proposition for condition in domain.own(*node.args))
        yield from (part.args[0] for part in needed if part.op in RELATIONS)


def _turns(node: Node) -> Iterator[Node]:
    """What is 0 where the node changes its sign or its formula."""
    if node.op in {"mul", "pow", "abs", "sign"}:
        yield from (arg for arg in node.args[: 1 + (node.op == "mul")] if arg.op in {"add", "sub"})
    elif node.op == "sqrt":
        yield node.args[0]
    elif node.op in {"min", "max"}:
        yield node.args[0] - node.args[1]
    elif node.op in {"floor", "ceil"}:
        yield make("sin", PI * node.args[0])
