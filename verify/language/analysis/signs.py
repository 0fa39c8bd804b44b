"""The signs a value can take, as far as its form and the declarations show. Trusted."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache, lru_cache, reduce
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
    return POSITIVE if value.numerator > 0 else NEGATIVE if value.numerator else NOUGHT


@cache
def _times(left: Signs, right: Signs) -> Signs:
    return frozenset(a * b for a in left for b in right)


@cache
def _plus(left: Signs, right: Signs) -> Signs:
    return ANY if -1 in _times(left, right) else frozenset(a or b for a in left for b in right)


def product_signs(factors: Iterable[Signs]) -> Signs:
    return reduce(_times, factors, POSITIVE)


def sum_signs(terms: Iterable[Signs]) -> Signs:
    result = NOUGHT
    for signs in terms:
        if (result := _plus(result, signs)) is ANY:
            break
    return result


@lru_cache(maxsize=1 << 10)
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
