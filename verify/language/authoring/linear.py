"""Deciding the relations that linear arithmetic and the declared signs make plain."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from verify.language.analysis import signs
from verify.language.analysis.definitions import unfold
from verify.language.operators import ELEMENTARY, RELATIONS
from verify.language.operators.leaves import ONE
from verify.language.syntax.node import Node, fold, number

# The coefficient of each term, where that of ONE is the constant. None of them is 0.
Form: TypeAlias = dict[Node, Fraction]

_ONE_AT_ZERO = {"exp", "cos", "cosh"}
_ZERO_AT_ZERO = {"total", "abs", "sign", "floor", "ceil", "sqrt", "sin", "tan", "asin", "atan"}
_ZERO_AT_ZERO |= {"sinh", "tanh", "asinh", "atanh"}
_HIGHEST_POWER = 8


def _combined(*parts: tuple[Fraction | int, Form]) -> Form:
    total: Form = {}
    for scale, form in parts:
        for term, coefficient in form.items():
            total[term] = total.get(term, 0) + scale * coefficient
    return {term: coefficient for term, coefficient in total.items() if coefficient}


def _constant(form: Form) -> Fraction | None:
    return form.get(ONE, Fraction(0)) if set(form) <= {ONE} else None


def _of(value: Fraction | int) -> Form:
    return _combined((value, {ONE: Fraction(1)}))


@lru_cache(maxsize=1 << 12)
def linear_form(node: Node) -> Form:
    """The value, or each entry of it, as a combination of terms that are not taken apart."""
    op = node.op
    if op in {"named", "guarded", "fill"}:
        return linear_form(node.args[0])
    if op == "number":
        return _of(node.data)
    if op == "sum" and decide(node.args[1] <= node.args[2]) is False:
        return {}
    if op == "apply" and (meaning := unfold(node)) is not None:
        return linear_form(meaning)
    if op in {"add", "sub", "neg", "mul", "div", "pow", "inner", "total", *ELEMENTARY}:
        forms = list(map(linear_form, node.args))
        first, last = _constant(forms[0]), _constant(forms[-1])
        match op:
            case "add" | "sub":
                return _combined((1, forms[0]), (1 if op == "add" else -1, forms[1]))
            case "neg":
                return _combined((-1, forms[0]))
            case "mul" if first is not None:
                return _combined((first, forms[1]))
            case "mul" | "div" if last:
                return _combined((last if op == "mul" else 1 / last, forms[0]))
            case "mul" | "inner" if 0 in (first, last):
                return {}
            case "pow" if first == 0 and signs.signs_of(node.args[1]) == signs.POSITIVE:
                return {}
            case "pow" if first and last is not None and last.denominator == 1:
                if abs(last) <= _HIGHEST_POWER:
                    return _of(first**last.numerator)
            case "pow" if last == 0:
                return _of(1)
            case "abs" if first is not None:
                return _of(abs(first))
            case "log" | "sqrt" if first == 1:
                return _of(op == "sqrt")
        if first == 0 and op in _ONE_AT_ZERO | _ZERO_AT_ZERO:
            return _of(op in _ONE_AT_ZERO)
    return {node: Fraction(1)}


def as_node(form: Form) -> Node:
    terms = [number(c) if term is ONE else term if c == 1 else c * term for term, c in form.items()]
    return fold("add", terms, number(0))


def decide(proposition: Node) -> bool | None:
    """True or False if the proposition is so wherever it is defined; None if that is not plain."""
    op, args = proposition.op, proposition.args
    if op in {"true", "false"}:
        return op == "true"
    if op in {"named", "not"}:
        inside = decide(args[0])
        return inside if inside is None or op == "named" else not inside
    if op in {"and", "or"}:
        decisive, parts = op == "or", set(map(decide, args))
        return decisive if decisive in parts else None if None in parts else not decisive
    if op not in RELATIONS:
        return None
    possible = _signs(linear_form(args[0] - args[1]))
    wanted = signs.RELATION_SIGNS[op]
    return True if possible <= wanted else None if possible & wanted else False


def _signs(form: Form) -> signs.Signs:
    """A dimension counts as 1 more than something that is not negative."""
    least = sum((c for term, c in form.items() if term is ONE or term.domain == "dimension"), 0)
    rest = (
        (signs.NONNEGATIVE if term.domain == "dimension" else signs.signs_of(term), coefficient)
        for term, coefficient in form.items()
        if term is not ONE
    )
    products = (signs.product_signs([own, signs.sign_of_number(c)]) for own, c in rest)
    return signs.sum_signs([signs.sign_of_number(Fraction(least)), *products])
