"""Trees as JSON: a table with one row `[op, [argument rows], data]` for each distinct subtree.

A row refers only to rows before it, and reading goes through `make`, so a table from a stranger
gives well-typed trees or an error.
"""

import re
from fractions import Fraction
from typing import Any

from verify.language.errors import StatementError
from verify.language.syntax.node import Node, make, walk

_RATIONAL = re.compile(r"-?[0-9]+(/[0-9]*[1-9][0-9]*)?")


def read_rational(text: object) -> Fraction:
    """Read `p` or `p/q`. Exponents are refused, as `1e999999999` would fill the memory."""
    if not isinstance(text, str) or not _RATIONAL.fullmatch(text):
        raise StatementError(f"{text!r} is not a rational number written as p/q.")
    return Fraction(text)


class TableWriter:
    def __init__(self) -> None:
        self.rows: list[list[Any]] = []
        self._positions: dict[Node, int] = {}

    def add(self, root: Node) -> int:
        """Store a tree and return its row."""
        for node in () if root in self._positions else walk(root):
            if node not in self._positions:
                self._positions[node] = len(self.rows)
                data = str(node.data) if isinstance(node.data, Fraction) else node.data
                arguments = [self._positions[arg] for arg in node.args]
                self.rows.append([node.op, arguments, list(data) if node.domain else data])
        return self._positions[root]


class TableReader:
    def __init__(self, rows: Any) -> None:
        self._nodes: list[Node] = []
        try:
            for op, arguments, data in rows:
                self._nodes.append(make(op, *map(self.node, arguments), data=_read_data(op, data)))
        except (TypeError, ValueError) as error:
            raise StatementError(
                f"row {len(self._nodes)} of the terms is damaged: {error}"
            ) from error

    def node(self, row: object) -> Node:
        if type(row) is not int or not 0 <= row < len(self._nodes):
            raise StatementError(f"{row!r} does not refer to a stored term.")
        return self._nodes[row]


def _read_data(op: str, data: Any) -> Any:
    if op == "number" or (op == "lp" and data != "inf"):
        return read_rational(data)
    return tuple(data) if op == "variable" else data
