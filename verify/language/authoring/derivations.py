"""A proposition that was read from a display, and so knows its links."""

from collections.abc import Sequence

from verify.language.authoring.expressions import Expression
from verify.language.operators.leaves import TRUE
from verify.language.syntax.node import Node, fold


class Derivation(Expression):
    """All of its links hold. `chain` checks each on its own."""

    __slots__ = ("links",)

    def __init__(self, links: Sequence[Node]) -> None:
        super().__init__(fold("and", links, TRUE))
        self.links = tuple(links)
