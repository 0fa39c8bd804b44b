"""The meaning of each function name, in the operators of the tree."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from verify.language.analysis.signs import NONNEGATIVE, signs_of
from verify.language.reading.names import EULER
from verify.language.reading.vocabulary import RECIPROCALS
from verify.language.syntax.node import Node, make, number, variable, walk
from verify.language.syntax.substitution import substitute


def negative(value: Node) -> Node:
    return number(-value.data) if value.op == "number" else -value


def quotient(top: Node, bottom: Node) -> Node:
    exact = top.op == bottom.op == "number" and bottom.data != 0
    return number(top.data / bottom.data) if exact else top / bottom


def power(base: Node, exponent: Node) -> Node:
    if exponent is number(1):
        return base
    return make("exp", exponent) if base is EULER else base**exponent


def logarithm(value: Node, base: Node) -> Node:
    natural = make("log", value)
    return natural if base is EULER else natural / make("log", base)


def root(value: Node, index: Node) -> Node:
    """An odd root is real on both sides of 0, where the power 1/3 is not."""
    if index is number(2):
        return make("sqrt", value)
    exponent = quotient(number(1), index)
    if index.op == "number" and index.data % 2 == 1 and not signs_of(value) <= NONNEGATIVE:
        return make("sign", value) * abs(value) ** exponent
    return power(value, exponent)


def drop_needless_signs(parts: Sequence[Node], hypotheses: Sequence[Node]) -> tuple[Node, ...]:
    """Writes sign(x)·|x|^p as x^p where hypotheses such as `a >= 0` make x nonnegative."""
    stand_ins: dict[Node, Node] = {}
    for hypothesis in hypotheses:
        if hypothesis.op in {"lt", "le", "gt", "ge"}:
            low, high = hypothesis.args[:: 1 if hypothesis.op in {"lt", "le"} else -1]
            if high.op == "variable" and low.op == "number" and low.data >= 0:
                stand_ins[high] = abs(variable(high.name))
    plain: dict[Node, Node] = {}
    for node in walk(*parts):
        plain[node] = rebuilt = node.with_args(plain[arg] for arg in node.args)
        if rebuilt.op == "mul" and rebuilt.args[0].op == "sign" and rebuilt.args[1].op == "pow":
            (value,), (size, exponent) = rebuilt.args[0].args, rebuilt.args[1].args
            is_root = size is abs(value) and exponent.op == "number" and exponent.data > 0
            if is_root and signs_of(substitute(value, stand_ins)) <= NONNEGATIVE:
                plain[node] = value**exponent
    return tuple(plain[part] for part in parts)


def takes(name: str, count: int) -> bool:
    return count >= 2 if name in {"min", "max"} else count == (2 if name == "pow" else 1)


def apply(name: str, arguments: Sequence[Node]) -> Node:
    value = arguments[0]
    match name:
        case "min" | "max":
            return reduce(lambda left, right: make(name, left, right), arguments)
        case "pow":
            return power(*arguments)
        case "√" | "∛" | "cbrt":
            return root(value, number(Fraction(2 if name == "√" else 3)))
        case "log2" | "log10":
            return logarithm(value, number(int(name.removeprefix("log"))))
        case "log1p":
            return make("log", 1 + value)
        case "expm1":
            return make("exp", value) - 1
        case "cot":
            return make("cos", value) / make("sin", value)
    return 1 / make(RECIPROCALS[name], value) if name in RECIPROCALS else make(name, value)
