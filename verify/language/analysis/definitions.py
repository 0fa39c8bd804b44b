"""Unfolding an operator into simpler ones. Every engine does so before it looks for a rule."""

from functools import lru_cache

from verify.language.syntax.node import Node


@lru_cache(maxsize=1 << 16)
def unfold(node: Node) -> Node | None:
    """One step of definition, or None for a primitive."""
    meaning: Node | None = node.operator.meaning(node)
    return meaning


def unfolded(node: Node) -> Node:
    """The node, unfolded until its outermost operator is a primitive."""
    return node if (meaning := unfold(node)) is None else unfolded(meaning)


def primitive(node: Node) -> None:
    """The meaning of an operator for which each engine needs a rule."""
