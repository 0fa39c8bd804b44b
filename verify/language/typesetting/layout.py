"""A tree as a typeset line. Definitions stay folded; `context.py` lists their formulas."""

from functools import lru_cache

from verify.language.syntax.node import Node
from verify.language.typesetting.boxes import Line
from verify.language.typesetting.labels import Labels
from verify.language.typesetting.rules import RULES
from verify.language.typesetting.rules.logic import RELATION_SIGNS, declaration
from verify.language.typesetting.setter import (
    LOOSEST,
    Setter,
    relation,
)


def formula(node: Node, labels: Labels | None = None) -> Line:
    """The node on its own, or with the labels of the statement that it belongs to."""
    return laid_out((labels or Labels(node)).show(node))


@lru_cache(maxsize=1 << 11)
def laid_out(shown: Node, level: int = LOOSEST) -> Line:
    """A labelled tree, in brackets if it binds more loosely than `level`."""
    return Setter(RULES).within(shown, level)


def continuation(link: Node, labels: Labels) -> Line:
    """A relation without its left side, as a line of a derivation."""
    return relation(RELATION_SIGNS[link.op]) + formula(link.args[1], labels)


def declared(*variables: Node) -> Line:
    return declaration(Setter(RULES), *variables)
