"""Vectors, matrices, sequences, and the sums and integrals over them."""

from verify.language.syntax.node import Node, make, p_norm, variable
from verify.language.typesetting import atoms
from verify.language.typesetting.boxes import (
    Line,
    bracketed,
    fenced,
    gap,
    integral_sign,
    large_operator,
    numeral,
    scripted,
    sign,
    symbol,
)
from verify.language.typesetting.outcomes import is_name_at_outcome
from verify.language.typesetting.rules.chance import at_outcome
from verify.language.typesetting.setter import (
    ATOM,
    LARGE,
    POWER,
    SUM,
    Laid,
    Rule,
    Setter,
    atomic,
    unused,
)


def entry_of(vector: Node, position: Node) -> Node:
    """One entry of a vector, with the subscript moved in as far as it goes."""
    if not vector.shape:
        return vector
    if vector.operator.signature.entrywise and vector.depth < 12:
        return vector.with_args(entry_of(arg, position) for arg in vector.args)
    return vector.args[0] if vector.op == "fill" else make("entry", vector, position)


def column_norm(setter: Setter, matrix: Node) -> tuple[Line, Line]:
    """The norm of one column, and the position that names it."""
    position = atoms.name(unused("jk", matrix))
    column = scripted(setter.within(matrix, ATOM), sign("⋅") + position)
    return scripted(fenced("‖", column, "‖"), below=numeral("2")), position


def _column_norms(setter: Setter, node: Node) -> Line:
    length, position = column_norm(setter, node.args[0])
    return scripted(bracketed(length), below=position)


def _fill(setter: Setter, node: Node) -> Line:
    entry, length = node.args
    if entry.op == "number" and entry.data in {0, 1}:
        return scripted(symbol("𝟏" if entry.data else "𝟎"), setter.within(length))
    return bracketed(setter.within(entry * make("fill", 1, length)))


def _basis(setter: Setter, node: Node) -> Line:
    position, length = node.args
    return scripted(symbol("𝐞"), setter.script(position), bracketed(setter.within(length)))


def _inner(setter: Setter, node: Node) -> Laid:
    left, right = node.args
    if left is right:
        return scripted(setter.arguments(left, fences="‖‖"), *[numeral("2")] * 2), POWER
    return setter.arguments(left, right, fences="⟨⟩"), ATOM


def _subscript(setter: Setter, node: Node) -> Line:
    whole, position = node.args
    if whole.op == "realised" and is_name_at_outcome(whole):
        term = scripted(setter.within(whole.args[0]), below=setter.script(position))
        return at_outcome(setter, term, whole.args[1])
    plain = node.op == "at" or whole.op in {"variable", "named", "at"}
    owner = setter.within(whole) if plain else setter.arguments(whole, fences="[]")
    return scripted(owner, below=setter.script(position))


def _total(setter: Setter, node: Node) -> Laid:
    position = variable(unused("ijk", node), "index")
    term, below = entry_of(node.args[0], position), setter.within(position)
    if position not in term.free:
        # No vector is left to say how many terms there are.
        below += sign("<") + setter.within(node.args[0].shape[0])
    return large_operator("∑", below) + setter.within(term, LARGE), LARGE


def _sum(setter: Setter, node: Node) -> Laid:
    index, low, high, body = node.args
    start = setter.script(index) + sign("=") + setter.script(low)
    operator = large_operator("∑" if node.op == "sum" else "∏", start, setter.script(high))
    # A reader may take the last factor after ∏ to stand outside it.
    is_open = node.op == "product" and body.op == "mul"
    return operator + setter.within(body, ATOM if is_open else LARGE), LARGE


def _terms(setter: Setter, node: Node) -> Line:
    return scripted(setter.arguments(node.args[1]), below=setter.script(node.args[0]))


def _binomial(setter: Setter, node: Node) -> Line:
    return symbol("binom") + setter.arguments(*node.args)


def _integral(setter: Setter, node: Node) -> Laid:
    time, body = node.args[0].args
    limits = scripted(integral_sign(), numeral("0"), setter.script(node.args[1]))
    step = gap() + symbol("d", upright=True) + setter.within(time)
    return limits + setter.within(body, LARGE) + step, LARGE


def _least_squares(setter: Setter, node: Node) -> Laid:
    matrix, target, radius = node.args
    point = variable(unused("wuv", node), "real", *node.shape)
    ball = setter.script(p_norm(node.shape)(point) <= radius)
    misfit = p_norm(target.shape)(matrix @ point - target)
    return scripted(symbol("argmin"), below=ball) + gap() + setter.within(misfit), SUM


def _transpose(setter: Setter, node: Node) -> Laid:
    return scripted(setter.within(node.args[0], ATOM), above=sign("⊤")), POWER


def _operator_norm(setter: Setter, node: Node) -> Line:
    return scripted(setter.arguments(*node.args, fences="‖‖"), below=symbol("op"))


RULES: dict[str, Rule] = {
    "fill": atomic(_fill),
    "basis": atomic(_basis),
    "inner": _inner,
    "transpose": _transpose,
    "operator_norm": atomic(_operator_norm),
    "column_norms": atomic(_column_norms),
    "least_squares": _least_squares,
    **dict.fromkeys(["at", "entry"], atomic(_subscript)),
    "state": atomic(lambda _, node: atoms.name(node.args[0].args[1 + node.data].name)),
    "recurrence": atomic(lambda setter, node: setter.arguments(*node.bound[1:])),
    "total": _total,
    **dict.fromkeys(["sum", "product"], _sum),
    "terms": atomic(_terms),
    "factorial": lambda setter, node: (setter.within(node.args[0], ATOM) + sign("!"), POWER),
    "binomial": atomic(_binomial),
    "integral": _integral,
}
