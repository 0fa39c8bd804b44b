"""Arithmetic as it is printed, where what stands side by side multiplies as its shapes allow.

A transposed vector, and an identity matrix of no stated size, are no values of the language. They
are marked until a neighbour settles them, and a mark that is left over is refused.
"""

from collections.abc import Sequence
from functools import reduce

from verify.language.errors import ShapeError
from verify.language.operators.leaves import ONE, ZERO
from verify.language.reading import functions
from verify.language.syntax.node import Node, Shape, make, number, walk, zero
from verify.language.syntax.record import Sort
from verify.language.syntax.shapes import describe

_ROW, _UNIT = "transposed", "times I"
_RANKS = ("a scalar", "a vector", "a matrix")
_ORDERS = {"psd": "psd", "nsd": "psd", "pd": "positive_definite", "nd": "positive_definite"}
_HIGHEST_MATRIX_POWER = 8


class MisfitError(ShapeError):
    """It would fit if one of these values had the number of axes that stands with it."""

    def __init__(self, message: str, *wanted: tuple[Node, int]) -> None:
        super().__init__(message)
        self.wanted = wanted


def _marked(node: Node, mark: str) -> Node:
    return make("named", node, data=f"({node}) {mark}\0")


def _is(node: Node, mark: str) -> bool:
    return node.op == "named" and node.name.endswith(f" {mark}\0")


def is_marked(node: Node) -> bool:
    return node.op == "named" and node.name.endswith("\0")


def unit(scale: Node = ONE) -> Node:
    return _marked(scale, _UNIT)


def scale_of_identity(node: Node) -> Node | None:
    """The s of sI."""
    if node.op == "identity" or _is(node, _UNIT):
        return ONE if node.op == "identity" else node.args[0]
    is_scaled = node.op == "mul" and node.args[1].op == "identity"
    return node.args[0] if is_scaled else None


def settled(node: Node) -> Node:
    for part in walk(node):
        if _is(part, _ROW):
            raise ShapeError(f"the transpose of {part.args[0]} multiplies no vector.")
        if _is(part, _UNIT):
            raise ShapeError("nothing says how large this identity matrix is. Write I_d.")
    return node


def require(node: Node, rank: int) -> Node:
    if node.sort is not Sort.VALUE or len(settled(node).shape) != rank:
        raise MisfitError(f"{describe(node)} is not {_RANKS[rank]}.", (node, rank))
    return node


def transposed(node: Node) -> Node:
    if is_marked(node):
        return node.args[0] if _is(node, _ROW) else node
    return make("transpose", node) if node.shape[1:] else _marked(require(node, 1), _ROW)


def negative(node: Node) -> Node:
    if is_marked(node):
        return _like(node, negative(node.args[0]))
    return functions.negative(node)


def _like(marked: Node, value: Node) -> Node:
    return _marked(value, _ROW if _is(marked, _ROW) else _UNIT)


def quotient(top: Node, bottom: Node) -> Node:
    if is_marked(top):
        return _like(top, quotient(top.args[0], bottom))
    return functions.quotient(top, bottom)


def _sized(node: Node, shape: Shape) -> Node:
    if node is ZERO and shape[1:]:
        return zero(shape)
    if not _is(node, _UNIT):
        return node
    identity = make("identity", shape[0])
    return identity if node.args[0] is ONE else node.args[0] * identity


def alike(left: Node, right: Node, *, repeats: bool) -> tuple[Node, Node]:
    """Two sides of a sum or a relation. If it `repeats`, a scalar stands for each entry."""
    for one, other in ((left, right), (right, left)):
        if _is(one, _UNIT):
            require(other, 2)
    left, right = _sized(left, right.shape), _sized(right, left.shape)
    low, high = sorted((left, right), key=lambda side: len(side.shape))
    if len(low.shape) < len(high.shape) and not (repeats or low is ZERO):
        raise MisfitError(
            f"{describe(left)} and {describe(right)} differ in shape.", (low, len(high.shape))
        )
    return left, right


def added(op: str, left: Node, right: Node, *, repeats: bool) -> Node:
    if any(_is(left, mark) and _is(right, mark) for mark in (_ROW, _UNIT)):
        return _like(left, make(op, left.args[0], right.args[0]))
    return make(op, *alike(left, right, repeats=repeats))


def related(left: Node, relation: str, right: Node, *, repeats: bool) -> Node:
    if _is(left, _ROW) and _is(right, _ROW):
        left, right = left.args[0], right.args[0]
    if relation == "symmetric":
        return make("property", require(left, 2), data=relation)
    if relation not in _ORDERS:
        if relation not in {"eq", "ne"} and (left.shape[1:] or right.shape[1:]):
            raise ShapeError("matrices are compared with ⪰, ⪯, ≻ or ≺, as in A \\succeq 0.")
        is_bound = relation not in {"eq", "ne"} and "number" in {left.op, right.op}
        return make(relation, *alike(left, right, repeats=repeats or is_bound))
    high, low = (right, left) if relation.startswith("n") else (left, right)
    gap = high if low is ZERO else added("sub", high, low, repeats=False)
    return make("property", require(gap, 2), data=_ORDERS[relation])


def power(base: Node, exponent: Node, *, entrywise: bool) -> Node:
    if base.shape[1:]:
        count = exponent.data if exponent.op == "number" and exponent.whole else 0
        if not 0 < abs(count) <= _HIGHEST_MATRIX_POWER:
            raise ShapeError(f"of a matrix, only whole powers to {_HIGHEST_MATRIX_POWER} are read.")
        factor = base if count > 0 else make("inverse", base)
        return reduce(Node.__matmul__, [factor] * abs(int(count)))
    if (base.shape or exponent.shape) and not entrywise:
        raise MisfitError(f"{describe(base)} has no power {exponent}.", (base, 2))
    return functions.power(settled(base), exponent)


def multiplied(factors: Sequence[Node]) -> Node:
    """From left to right, but each transposed vector first takes the next vector."""
    done: list[Node] = []
    position = 0
    while position < len(factors):
        factor = factors[position]
        position += 1
        if _is(factor, _ROW):
            factor, used = _with_row(done, factor.args[0], factors[position:])
            position += used
        done.append(factor)
    return reduce(_times, done)


def _with_row(done: list[Node], vector: Node, later: Sequence[Node]) -> tuple[Node, int]:
    """An inner or an outer product, or a longer row; and how many later factors it takes."""
    shaped = [k for k, factor in enumerate(done) if factor.shape]
    if shaped and len(done[shaped[-1]].shape) == 1 and not is_marked(done[shaped[-1]]):
        return make("outer", done.pop(shaped[-1]), vector), 0
    for count, factor in enumerate(later, start=1):
        if len(factor.shape) == 1:
            between = [part for part in later[: count - 1] if part.shape or is_marked(part)]
            scalars = [part for part in later[: count - 1] if part not in between]
            if _is(factor, _ROW):
                raise MisfitError("two transposed vectors meet.", *((s, 1) for s in scalars[::-1]))
            column = reduce(_times, [*between, factor])
            return reduce(_times, [*scalars, make("inner", vector, column)]), count
    plain = [factor for factor in later if not factor.shape and not is_marked(factor)]
    if plain:
        wanted = [(factor, 1) for factor in (*plain[::-1], *done[::-1])]
        raise MisfitError(f"the transpose of {vector} multiplies no vector.", *wanted)
    for factor in later:
        vector = _times(transposed(factor), vector)
    return _marked(vector, _ROW), len(later)


def _times(left: Node, right: Node) -> Node:
    if _is(left, _UNIT) or _is(right, _UNIT):
        scales = [side.args[0] if _is(side, _UNIT) else side for side in (left, right)]
        value = reduce(_times, [scale for scale in scales if scale is not ONE] or [ONE])
        return value if value.shape else unit(value)
    if _is(right, _ROW) and not left.shape:
        return _marked(left * right.args[0], _ROW)
    if not left.shape or not right.shape:
        return left * right
    if len(left.shape) == 1 or is_marked(right):
        problem = f"{describe(left)} cannot multiply {describe(right)}. Write a transpose or ⊙."
        raise MisfitError(problem, (left, 2))
    return left @ right


def integer(node: Node) -> Node:
    if not node.whole:
        raise MisfitError(f"{describe(node)} is not declared an integer.", (node, -1))
    return node


def shifted(position: Node, by: int) -> Node:
    return (
        number(position.data - by) if position.op == "number" else position - by if by else position
    )
