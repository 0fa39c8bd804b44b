"""Regrouping long sums, products and conjunctions, which Python builds one level a term."""

from verify.language.statement import MAX_DEPTH
from verify.language.syntax.node import Node, make, walk

_INVERSES = {"add": "sub", "mul": "div"}
_GROUPS = {"sub": "add", "div": "mul"} | {op: op for op in (*_INVERSES, "and", "or", "min", "max")}
# Shared subtrees can make a chain exponentially long.
_MOST_TERMS = 100_000

# A term, and whether it is subtracted or divided by.
_Term = tuple[Node, bool]


def shallow(root: Node) -> Node:
    """The tree as it was written, unless that is too deep. Its value and domain stay the same."""
    if root.depth <= MAX_DEPTH:
        return root
    lengths: dict[Node, int] = {}
    for node in walk(root):
        lengths[node] = sum(lengths[arg] if _continues(node, arg) else 1 for arg in node.args)
    done: dict[Node, Node] = {}
    pending = [root]
    while pending:
        node = pending[-1]
        is_chain = node.op in _GROUPS and 2 < lengths[node] <= _MOST_TERMS
        terms = _terms(node) if is_chain else [(arg, False) for arg in node.args]
        if waiting := [term for term, _ in dict.fromkeys(terms) if term not in done]:
            pending += waiting
        elif is_chain:
            done[pending.pop()], _ = _joined(_GROUPS[node.op], [(done[t], i) for t, i in terms])
        else:
            done[pending.pop()] = node.with_args(done[arg] for arg in node.args)
    return done[root]


def _continues(node: Node, arg: Node) -> bool:
    return node.op in _GROUPS and _GROUPS.get(arg.op) == _GROUPS[node.op]


def _terms(chain: Node) -> list[_Term]:
    found: list[_Term] = []
    pending = [(chain, False)]
    while pending:
        node, is_inverted = pending.pop()
        # A quotient that is divided by stays whole, as a / (b / c) needs c to be nonzero.
        if _continues(chain, node) and not (is_inverted and node.op == "div"):
            flips = node.op in _INVERSES.values()
            pending += [(node.args[1], is_inverted != flips), (node.args[0], is_inverted)]
        else:
            found.append((node, is_inverted))
    return found


def _joined(op: str, terms: list[_Term]) -> _Term:
    """The terms in a balanced tree, which is inverted only if all of them are."""
    if len(terms) == 1:
        return terms[0]
    middle = (len(terms) + 1) // 2
    (left, first), (right, second) = _joined(op, terms[:middle]), _joined(op, terms[middle:])
    if first == second:
        return make(op, left, right), first
    return make(_INVERSES[op], *((left, right) if second else (right, left))), False
