"""The signs a value can take, as far as its form and the declarations show. Trusted."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from verify.language.node import Node
from verify.language.shapes import is_norm

Signs: TypeAlias = frozenset[int]

POSITIVE, NEGATIVE, NOUGHT = frozenset({1}), frozenset({-1}), frozenset({0})
NONNEGATIVE, NONPOSITIVE, NONZERO = POSITIVE | NOUGHT, NEGATIVE | NOUGHT, POSITIVE | NEGATIVE
ANY = NONZERO | NOUGHT

# The signs of `left - right` that make each relation true.
RELATION_SIGNS = {
    "lt": NEGATIVE,
    "le": NONPOSITIVE,
    "gt": POSITIVE,
    "ge": NONNEGATIVE,
    "eq": NOUGHT,
    "ne": NONZERO,
}

_KEEP_SIGN = {"named", "guarded", "fill", "entry", "sign", "asin", "atan", "sinh", "tanh", "asinh"}
_NEVER_NEGATIVE = {"first", "probability", "column_norms", "operator_norm", "acos", "acosh"}


def sign_of_number(value: Fraction) -> Signs:
    return frozenset({(value > 0) - (value < 0)})


def product_signs(factors: Iterable[Signs]) -> Signs:
    result = POSITIVE
    for signs in factors:
        result = frozenset(a * b for a in result for b in signs)
    return result


def sum_signs(terms: Iterable[Signs]) -> Signs:
    result = NOUGHT
    for signs in terms:
        if any(a * b < 0 for a in result for b in signs):
            return ANY
        result = frozenset(a or b for a in result for b in signs)
    return result


def power_signs(base: Signs, exponent: int) -> Signs:
    return frozenset(sign ** abs(exponent) for sign in base)


@lru_cache(maxsize=1 << 16)
def signs_of(node: Node) -> Signs:
    """The signs that the value, or any entry of a vector, can take where it is defined."""
    op, args = node.op, node.args
    if op in _KEEP_SIGN:
        return signs_of(args[0])
    if op in _NEVER_NEGATIVE or node.domain == "index" or (op == "apply" and is_norm(args[0])):
        return NONNEGATIVE
    if op in {"pi", "exp", "cosh"} or node.domain in {"positive", "dimension"}:
        return POSITIVE
    match op:
        case "number":
            return sign_of_number(node.data)
        case "neg":
            return product_signs([NEGATIVE, signs_of(args[0])])
        case "add":
            return sum_signs(map(signs_of, args))
        case "sub":
            return sum_signs([signs_of(args[0]), signs_of(-args[1])])
        case "mul" if args[0] is args[1]:
            return power_signs(signs_of(args[0]), 2)
        case "mul" | "div":
            return product_signs(map(signs_of, args))
        case "abs" | "sqrt":
            return power_signs(signs_of(args[0]), 2)
        case "pow":
            return _power(*args)
        case "min" | "max":
            pick = min if op == "min" else max
            return frozenset(pick(a, b) for a in signs_of(args[0]) for b in signs_of(args[1]))
        case "floor" | "ceil":
            rounds_to_zero = 1 if op == "floor" else -1
            signs = signs_of(args[0])
            return signs | NOUGHT if rounds_to_zero in signs else signs
        case "total" | "inner":
            signs = signs_of(args[0] * args[1] if op == "inner" else args[0])
            return sum_signs([signs, signs])
        case "sum":
            return sum_signs([signs_of(args[3])] * 2) | NOUGHT
    return ANY


def _power(base: Node, exponent: Node) -> Signs:
    signs = signs_of(base)
    if exponent.op == "number":
        whole = exponent.data.denominator == 1
        return power_signs(signs, exponent.data.numerator if whole else 2)
    return signs | POSITIVE if signs <= NONNEGATIVE else ANY
