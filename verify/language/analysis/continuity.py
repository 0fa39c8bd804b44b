"""Continuity that the form of a term shows. Trusted.

An operator's rule gives the parts of which it is a continuous function while its other parts stay
fixed, or None if it may jump as the variable moves.
"""

from verify.language.analysis.definitions import unfolded
from verify.language.syntax.node import Node


def is_continuous(term: Node, variable: Node) -> bool:
    """Whether the term is continuous in the variable on the set where it is defined."""
    seen, pending = set(), [term]
    while pending:
        node = unfolded(pending.pop())
        if node not in seen and node is not variable and variable in node.free:
            seen.add(node)
            parts = node.operator.continuity(node, variable)
            if parts is None:
                return False
            pending += parts
    return True


def continuous(node: Node, variable: Node) -> tuple[Node, ...]:
    return node.args


def may_jump(node: Node, variable: Node) -> None:
    return None


def continuous_in_last(node: Node, variable: Node) -> tuple[Node, ...] | None:
    return None if any(variable in part.free for part in node.args[:-1]) else node.args[-1:]
