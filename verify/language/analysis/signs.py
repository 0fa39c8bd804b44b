"""The signs a value can take, as far as its form and the declarations show. Trusted."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from verify.language.syntax.node import Node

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
    return node.operator.signs(node)


def always(signs: Signs) -> Callable[[Node], Signs]:
    return lambda _: signs


def same_sign(node: Node) -> Signs:
    return signs_of(node.args[0])


any_sign, never_negative, positive = always(ANY), always(NONNEGATIVE), always(POSITIVE)
