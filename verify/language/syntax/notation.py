"""A tree as one short line of plain text, close to what its author typed, for messages.

It leaves out guards, domains and definitions, which typesetting/full_text.py adds. Stored results
hold this text and replay compares it, so the way that an operator is written must not change.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

# A Node. Nodes are built on these definitions, which therefore cannot name the class.
Tree: TypeAlias = Any

LOOSEST, LOGIC, RELATION, SUM, PRODUCT, NEGATION, POWER, ATOM = range(8)


class Writer:
    # Shared subtrees can make the full text exponentially long.
    def __init__(self, most_nodes: float = 2000) -> None:
        self.remaining = most_nodes

    def __call__(self, *nodes: Tree, level: int = LOOSEST) -> str:
        """The nodes with commas between, each in brackets if it binds more loosely than `level`."""
        parts = []
        for node in nodes:
            self.remaining -= 1
            written, binding = self.text(node) if self.remaining >= 0 else ("…", ATOM)
            parts.append(written if binding >= level else f"({written})")
        return ", ".join(parts)

    def text(self, node: Tree) -> tuple[str, int]:
        notation: Notation = node.operator.notation
        return notation.text(self, node)

    def bound(self, variable: Tree) -> str:
        return str(variable.name)


class Notation(NamedTuple):
    # The plain text, and how tightly it binds.
    text: Callable[[Writer, Tree], tuple[str, int]]
    # It is typeset as this name applied to its arguments, or if None by a rule in typesetting/.
    symbol: str | None = None


def as_call(write: Writer, node: Tree) -> tuple[str, int]:
    return f"{node.op}({write(*node.args)})", ATOM


def call(symbol: str | None = None) -> Notation:
    return Notation(as_call, symbol)


def atom(text: Callable[[Writer, Tree], str]) -> Notation:
    return Notation(lambda write, node: (text(write, node), ATOM))


def infix(sign: str, level: int) -> Notation:
    def text(write: Writer, node: Tree) -> tuple[str, int]:
        left, right = node.args
        chains = level >= SUM or (left.op == node.op and level > LOOSEST)
        return write(left, level=level + (not chains)) + sign + write(right, level=level + 1), level

    return Notation(text)


WORD, NAME = atom(lambda _, node: node.op), atom(lambda _, node: node.name)
SUBSCRIPT = atom(lambda write, node: f"{write(node.args[0], level=ATOM)}[{write(node.args[1])}]")
CALL_OF_DATA = atom(lambda write, node: f"{node.data}({write(*node.args)})")
