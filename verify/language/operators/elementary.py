"""Functions of one real number, which act on a vector entry by entry."""

from collections.abc import Callable

from verify.language.analysis.conditions import Where, everywhere, needs
from verify.language.analysis.continuity import continuous, may_jump
from verify.language.analysis.definitions import primitive
from verify.language.analysis.gradient import Edge, no_derivative, scaled
from verify.language.analysis.signs import (
    NOUGHT,
    Signs,
    any_sign,
    never_negative,
    positive,
    power_signs,
    same_sign,
)
from verify.language.operators.forms import derived
from verify.language.operators.leaves import PI
from verify.language.syntax.node import Node, make
from verify.language.syntax.notation import Notation, call
from verify.language.syntax.record import OPERATORS, declare
from verify.language.syntax.shapes import takes, value

_REAL = takes("point", lambda x: value(x.shape), entrywise=True)
_WHOLE = takes("point", lambda x: value(x.shape, True), entrywise=True)
_KEEPS_WHOLE = takes("point", lambda x: value(x.shape, x.whole), entrywise=True)


def _call(name: str) -> Notation:
    is_inverse = name[0] == "a" and name[1:] in OPERATORS
    return call("arc" + name[1:] if is_inverse else name)


def _formula(name: str, signs: Callable[[Node], Signs], formula: Callable[[Node], Node]) -> None:
    derived(name, _REAL, formula, signs, _call(name))


def _smooth(
    name: str, domain: Where, signs: Callable[[Node], Signs], slope: Callable[[Node, Node], Node]
) -> None:
    """Continuous on its domain. `slope` takes x and the value y, and is undefined at any kink."""

    def edges(node: Node, _: Node) -> list[Edge]:
        return [scaled(node.args[0], slope(node.args[0], node))]

    signature = _KEEPS_WHOLE if name == "abs" else _REAL
    declare(name, signature, primitive, domain, signs, edges, continuous, _call(name))


def _stepped(name: str, signs: Callable[[Node], Signs]) -> None:
    declare(name, _WHOLE, primitive, everywhere, signs, no_derivative, may_jump, call(name))


def _sign_of_square(node: Node) -> Signs:
    return power_signs(same_sign(node), 2)


def _may_round_to_zero(sign: int) -> Callable[[Node], Signs]:
    return lambda node: same_sign(node) | NOUGHT if sign in same_sign(node) else same_sign(node)


def _root(x: Node) -> Node:
    return make("sqrt", x)


_stepped("sign", same_sign)
_stepped("floor", _may_round_to_zero(1))
_stepped("ceil", _may_round_to_zero(-1))
_smooth("abs", everywhere, _sign_of_square, lambda x, y: x / y)
_smooth("sqrt", Where(lambda x: needs("ge", x)), _sign_of_square, lambda x, y: 1 / (2 * y))
_smooth("exp", everywhere, positive, lambda x, y: y)
_smooth("log", Where(lambda x: needs("gt", x)), any_sign, lambda x, y: 1 / x)
_smooth("sin", everywhere, any_sign, lambda x, y: make("cos", x))
_smooth("cos", everywhere, any_sign, lambda x, y: -make("sin", x))
_smooth("tan", Where(lambda x: needs("ne", make("cos", x))), any_sign, lambda x, y: 1 + y**2)
_smooth("atan", everywhere, same_sign, lambda x, y: 1 / (1 + x**2))
_smooth("sinh", everywhere, same_sign, lambda x, y: make("cosh", x))
_smooth("cosh", everywhere, positive, lambda x, y: make("sinh", x))
_smooth("tanh", everywhere, same_sign, lambda x, y: 1 - y**2)
_smooth("asinh", everywhere, same_sign, lambda x, y: 1 / _root(1 + x**2))
_formula("asin", same_sign, lambda x: 2 * make("atan", x / (1 + _root(1 - x**2))))
_formula("acos", never_negative, lambda x: PI / 2 - make("asin", x))
_formula("acosh", never_negative, lambda x: make("log", x + _root(x - 1) * _root(x + 1)))
_formula("atanh", any_sign, lambda x: make("log", (1 + x) / (1 - x)) / 2)
