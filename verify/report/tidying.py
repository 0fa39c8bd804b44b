"""Removing the litter that substitution leaves in a proof's formulas, such as t + 1 + 1 and x/1.

Each rule keeps the value of a term that is defined, as every term of a certificate is.
"""

from functools import lru_cache

from verify.language.operators.chance import OUTCOME
from verify.language.operators.leaves import ONE, ZERO
from verify.language.syntax.node import Node, fresh, number
from verify.language.syntax.substitution import substitute
from verify.language.typesetting.boxes import Line
from verify.language.typesetting.labels import Labels
from verify.language.typesetting.layout import laid_out
from verify.language.typesetting.outcomes import OMEGA
from verify.language.typesetting.setter import LOOSEST


class TidyFormulas:
    """Prints the formulas of one proof, with the labels of its statement."""

    def __init__(self, labels: Labels) -> None:
        self._labels = labels
        self.shown: list[Node] = []
        # What is printed for each outcome that has been fixed on the present branch.
        self.outcomes: dict[Node, Node] = {}

    def __call__(self, node: Node, level: int = LOOSEST) -> Line:
        self.shown.append(self._labels.show(tidy(substitute(node, self.outcomes))))
        return laid_out(self.shown[-1], level)

    def fix(self, outcome: Node) -> Node:
        """The first outcome of a branch is hidden, and the others are ω, ω′, ..."""
        shown = fresh(OMEGA, self.outcomes.values()) if self.outcomes else OUTCOME
        self.outcomes = {**self.outcomes, outcome: shown}
        return shown


@lru_cache(maxsize=1 << 14)
def tidy(node: Node) -> Node:
    if node.op in {"named", "lambda", "recurrence", "variable"}:
        return node
    if node.op == "guarded":
        return tidy(node.args[0])
    if node.op == "apply" and node.args[0].data == "":
        # An integrand has no name to be called by.
        (*parameters, body), arguments = node.args[0].args, node.args[1:]
        return tidy(substitute(body, dict(zip(parameters, arguments, strict=True))))
    node = node.with_args(map(tidy, node.args))
    if node.op in {"add", "sub"}:
        return _sum(node)
    if node.op not in {"mul", "div", "pow"}:
        return node
    left, right = node.args
    if right is ONE:
        return left
    if node.op == "pow" and left in (ZERO, ONE) and right.op == "number" and right.data > 0:
        return left
    if node.op == "mul" and left is ONE:
        return right
    if node.op == "mul" and left is number(-1) and right.op != "number":
        return -right
    if node.op == "mul" and ZERO in (left, right) and not node.shape:
        return ZERO
    if node.op == "mul" and left.op == right.op == "number":
        return number(left.data * right.data)
    return node


def _sum(node: Node) -> Node:
    left, right = node.args
    if node.op == "add" and left.op == "number" and right.domain == "index":
        left, right = right, left
    if right.op != "number":
        if node.op == "add" and (size := _without_minus(right)):
            return left - size
        if left is ZERO:
            return right if node.op == "add" else -right
        return node
    shift = right.data if node.op == "add" else -right.data
    if left.op == "number":
        return number(left.data + shift)
    if left.op in {"add", "sub"} and left.args[1].op == "number":
        shift += left.args[1].data if left.op == "add" else -left.args[1].data
        left = left.args[0]
    return left + shift if shift > 0 else left - -shift if shift else left


def _without_minus(term: Node) -> Node | None:
    """The negative of a term that is printed with a leading minus."""
    if term.op == "neg":
        return term.args[0]
    if term.op == "number" and term.data < 0:
        return number(-term.data)
    if term.op in {"mul", "div", "matmul"} and (size := _without_minus(term.args[0])):
        return tidy(term.with_args([size, term.args[1]]))
    return None
