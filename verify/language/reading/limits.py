"""How large a statement may be. The estimates here only refuse; they decide nothing."""

import math
import operator
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from verify.language.operators import ELEMENTARY
from verify.language.reading.source import Phrase, Source
from verify.language.reading.vocabulary import OPENERS
from verify.language.statement import MAX_DEPTH
from verify.language.syntax.node import Node

MOST_CHARACTERS = 50_000
MOST_NAME_CHARACTERS = 40
MOST_VARIABLES = 1_500
MOST_RELATIONS = 500
MOST_NESTING = 30
MOST_DEGREE = 1_000
MOST_NUMERAL_DIGITS = 10_000
MOST_CONSTANT_DIGITS = 1_000_000

_LARGEST_NUMERAL = 10**MOST_NUMERAL_DIGITS
_ESTIMATE_DIGITS = 1_060
_MOST_BITS = MOST_CONSTANT_DIGITS * math.log2(10)
# A power that would be longer than this as a fraction is measured by its size alone.
_MOST_EXACT_BITS = 1 << 15
_RATIONAL: dict[str, Any] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
}
_ON_NUMBERS = {*_RATIONAL, *ELEMENTARY, "pow", "pi"}
TOO_MANY_OPERATIONS = f"This chains {MAX_DEPTH} or more operations. Group its terms in brackets."
_TOO_LONG = f"This number needs more than {MOST_NUMERAL_DIGITS:,} digits. Use a shorter one."
_TOO_LARGE = (
    f"This constant needs more than {MOST_CONSTANT_DIGITS:,} digits. "
    "Take logarithms of both sides, or use a smaller one."
)


class _Size(NamedTuple):
    degree: float
    # A Fraction, an estimate from mpmath, or None if it has variables or no value.
    value: Any = None


def check_lengths(sources: Sequence[Source]) -> None:
    left = MOST_CHARACTERS
    for source in sources:
        if len(source.text) > left:
            raise source.error(left, left + 1, _too_many(MOST_CHARACTERS, "characters"))
        left -= len(source.text)


def check_counts(tokens: Sequence[Phrase]) -> None:
    names = list({token.text: token for token in tokens if token.kind == "NAME"}.values())
    if len(names) > MOST_VARIABLES:
        raise names[MOST_VARIABLES].error(_too_many(MOST_VARIABLES, "names"))
    relations = [token for token in tokens if token.kind in OPENERS or token.kind == "RELATION"]
    if len(relations) > MOST_RELATIONS:
        raise relations[MOST_RELATIONS].error(_too_many(MOST_RELATIONS, "relations and clauses"))


def _too_many(limit: int, what: str) -> str:
    return f"All lines together may have {limit:,} {what}. State a larger claim in a Python file."


def read_numeral(numeral: Phrase) -> Fraction:
    # Decimal has no limit on the digits that it reads, as int has.
    exponent = numeral.text.lower().partition("e")[2]
    if abs(Decimal(exponent or 0)) > MOST_NUMERAL_DIGITS:
        raise numeral.error(_TOO_LONG)
    return Fraction(Decimal(numeral.text))


class Sizes:
    """Measures each tree as it is built, so that an error can point at the part to blame."""

    def __init__(self) -> None:
        self._known: dict[Node, _Size] = {}

    def check(self, node: Node, phrase: Phrase) -> _Size:
        if node.depth >= MAX_DEPTH:
            raise phrase.error(TOO_MANY_OPERATIONS)
        if node not in self._known:
            size = _measure(node, [self.check(arg, phrase) for arg in node.args], phrase)
            if size.degree > MOST_DEGREE:
                raise phrase.error(
                    f"The degree here is above {MOST_DEGREE:,}. Use a smaller exponent, "
                    "or a variable in its place."
                )
            if size.value is not None and _bits(size.value) > _MOST_BITS:
                raise phrase.error(_TOO_LARGE)
            self._known[node] = size
        return self._known[node]


def _measure(node: Node, parts: list[_Size], phrase: Phrase) -> _Size:
    if node.op == "number":
        if max(abs(node.data.numerator), node.data.denominator) > _LARGEST_NUMERAL:
            raise phrase.error(_TOO_LONG)
        return _Size(0, node.data)
    values, degrees = [part.value for part in parts], [part.degree for part in parts]
    if node.op in _ON_NUMBERS and all(value is not None for value in values):
        if _would_overflow(node.op, values):
            raise phrase.error(_TOO_LARGE)
        return _Size(0, _value(node.op, values))
    if node.op == "pow" and values[1] is not None:
        return _Size(max(1, degrees[0]) * float(min(abs(values[1]), MOST_DEGREE + 1)))
    if node.op in {"mul", "div"}:
        return _Size(sum(degrees))
    return _Size(max(degrees) if node.op in _RATIONAL else 1)


def _bits(value: Any) -> float:
    if isinstance(value, Fraction):
        return math.log2(max(abs(value.numerator), value.denominator))
    return abs(float(value.context.log(abs(value), 2))) if value else 0


def _would_overflow(op: str, values: list[Any]) -> bool:
    if op == "pow":
        growth = _estimate("log", [abs(values[0]) or 1]) / math.log(2)
        return bool(abs(growth * _estimate("abs", values[1:])) > _MOST_BITS)
    return op in {"exp", "sinh", "cosh"} and bool(abs(values[0]) > _MOST_BITS)


def _value(op: str, values: list[Any]) -> Any:
    try:
        if all(isinstance(value, Fraction) for value in values):
            if op in _RATIONAL:
                return _RATIONAL[op](*values)
            short = op == "pow" and abs(values[1]) <= _MOST_EXACT_BITS / max(1, _bits(values[0]))
            if short and values[1].denominator == 1:
                return values[0] ** values[1]
        return _estimate(op, values)
    except ZeroDivisionError:
        return None


def _estimate(op: str, values: list[Any]) -> Any:
    from mpmath import mp

    with mp.workdps(_ESTIMATE_DIGITS):
        function = _RATIONAL.get(op) or getattr(mp, "power" if op == "pow" else op)
        value = function(*map(mp.convert, values))
        return value if isinstance(value, mp.mpf) and mp.isfinite(value) else None
