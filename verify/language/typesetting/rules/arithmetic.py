"""Numbers, names, arithmetic, and the functions that have a notation of their own."""

from verify.language.operators.leaves import ONE
from verify.language.syntax.node import Node
from verify.language.typesetting import atoms
from verify.language.typesetting.boxes import (
    Line,
    bracketed,
    fraction,
    gap,
    is_tall,
    joined,
    radical,
    scripted,
    sign,
    symbol,
    width,
    words,
)
from verify.language.typesetting.setter import (
    ATOM,
    FRACTION,
    LARGE,
    MINUS,
    NEGATION,
    POWER,
    PRODUCT,
    SUM,
    Laid,
    Rule,
    Setter,
    as_call,
    atomic,
)

_WIDEST_EXPONENT = 10
_OPENING_BARS = (r"\lvert", r"\left|", r"\biggl|")


def _number(setter: Setter, node: Node) -> Laid:
    line = atoms.rational(node.data, flat=setter.in_script)
    single = len(line) == 1 and line[0].mathml.startswith("<mn>")
    if setter.in_script and node.data.denominator > 1 and not single:
        return line, SUM
    return line, NEGATION if node.data < 0 else ATOM if single else PRODUCT


def _guarded(setter: Setter, node: Node) -> Line:
    value, *parts = node.args
    if not parts:
        return setter.within(value, ATOM)
    verb = " are defined" if parts[1:] else " is defined"
    guards = words(" if ") + joined(map(setter.within, parts)) + words(verb)
    return bracketed(setter.within(value) + guards)


def _addition(setter: Setter, node: Node) -> Laid:
    left, right = node.args
    between = setter.between("+" if node.op == "add" else "−")
    level = SUM if node.op == "add" and not _starts_with_minus(right) else LARGE
    return setter.within(left, SUM) + between + setter.within(right, level), SUM


def _product(setter: Setter, node: Node) -> Laid:
    left, right = node.args
    negative = _starts_with_minus(left) and left.op not in {"add", "sub"}
    # A summand would swallow a following factor.
    ends_open = right.op in {"sum", "total", "integral"}
    first = setter.within(left, NEGATION if negative else PRODUCT)
    second = setter.within(right, LARGE if ends_open else PRODUCT)
    is_entrywise = node.op == "mul" and left.shape and right.shape
    # Between bars, |a| b |c| and |a |b| c| would be alike.
    opens_bar = setter.in_bars and second[0].latex.lstrip("{").startswith(_OPENING_BARS)
    if is_entrywise:
        between = setter.between("⊙")
    elif opens_bar or second[0].mathml.startswith(("<mn>", "<mfrac", "<msup><mn>")):
        between = setter.between("⋅")
    else:
        between = gap() if second[0].width > 1.5 or first[-1].width > 2.5 else gap(0.06)
    binding = NEGATION if negative else LARGE if is_entrywise or ends_open else PRODUCT
    return first + between + second, binding


def _quotient(setter: Setter, node: Node) -> Laid:
    above, below = node.args
    if setter.in_script:
        return setter.within(above, NEGATION) + sign("/") + setter.within(below, POWER), SUM
    return fraction(setter.within(above), setter.within(below)), FRACTION


def _power(setter: Setter, node: Node) -> Laid:
    return scripted(setter.within(node.args[0], ATOM), above=setter.script(node.args[1])), POWER


def _exponential(setter: Setter, node: Node) -> Laid:
    if node.args[0] is ONE:
        return symbol("e"), ATOM
    exponent = setter.script(node.args[0])
    if width(exponent) <= _WIDEST_EXPONENT and not is_tall(exponent):
        return scripted(symbol("e"), above=exponent), POWER
    return as_call(setter, node)


def _extremum(setter: Setter, node: Node) -> Line:
    return symbol(node.op) + setter.arguments(*_flattened(node), fences="{}")


def _flattened(node: Node) -> list[Node]:
    first, second = node.args
    return [*_flattened(first), second] if first.op == node.op else [first, second]


def _starts_with_minus(node: Node) -> bool:
    while node.op in {"add", "sub", "mul", "matmul"}:
        node = node.args[0]
    return node.op == "neg" or (node.op == "number" and node.data < 0)


RULES: dict[str, Rule] = {
    "number": _number,
    "pi": atomic(lambda *_: symbol("π")),
    **dict.fromkeys(["variable", "named", "lambda"], atomic(lambda _, n: atoms.name(n.name))),
    "guarded": atomic(_guarded),
    "neg": lambda setter, node: (MINUS + setter.within(node.args[0], LARGE), NEGATION),
    **dict.fromkeys(["add", "sub"], _addition),
    **dict.fromkeys(["mul", "matmul"], _product),
    "div": _quotient,
    "pow": _power,
    **dict.fromkeys(["min", "max"], atomic(_extremum)),
    "sqrt": lambda setter, node: (radical(setter.within(node.args[0])), POWER),
    "exp": _exponential,
    "abs": atomic(lambda setter, node: setter.absolute(node.args[0])),
    "floor": atomic(lambda setter, node: setter.arguments(*node.args, fences="⌊⌋")),
    "ceil": atomic(lambda setter, node: setter.arguments(*node.args, fences="⌈⌉")),
}
