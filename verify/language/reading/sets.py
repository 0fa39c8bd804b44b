"""Sets of numbers, named by a symbol such as ℝ₊ or by words such as `positive integers`."""

import re
from fractions import Fraction
from typing import NamedTuple

from verify.language.reading.source import Phrase
from verify.language.reading.vocabulary import TOKENS

SYMBOL = re.compile(
    r"(?P<outer>\{\s*(?=\\))?(?:\\(?:mathbb|mathbf|mathds|Bbb)\s*(?P<inner>\{)?\s*|\\R(?=R)|\\)?"
    r"(?P<letter>[RZNQCℝℤℕℚℂ])(?(inner)\s*\})(?(outer)\s*\})(?![a-zA-Z])"
    r"(?P<marks>(?:\s*[_^]\s*(?:\{[^{}]*\}|\([^()]*\)|\+\+|\\[a-z]+|[-+*\w]))*+|)\+{0,2}(?![0-9])"
    r"(?P<without>\s*(?:\\setminus|\\backslash|∖|\\|-)\s*\\?\{\s*(?P<point>-?[0-9]{1,9})\s*\\?\})?"
)
_MARK = re.compile(r"([_^])(\{[^{}]*\}|\([^()]*\)|\+\+|\\[a-z]+|.)")
_BOUND = re.compile(r"(\D+?)(-?[0-9]{1,9}(?:\.[0-9]{1,9})?)")
_SIZES = re.compile(r"\^[({]?((?!1\W*$)\w+?)(?:(?:\\times|[×x*])(\w+))?[)}]?")
_LETTERS = dict(zip("ℝℤℕℚℂ", "RZNQC", strict=True))
# The usage of convex analysis for a lowered sign, and of school texts for a raised one.
_SIGNS = {"^+": "gt", "^++": "gt", "_++": "gt", "_+": "ge", "^-": "lt", "_--": "lt", "_-": "le"}
_STARS = {"^*", r"^\ast", r"^\star", r"^\times"}
_ADJECTIVES = {
    "positive": "gt",
    "negative": "lt",
    "nonnegative": "ge",
    "nonpositive": "le",
    "nonzero": "ne",
}
_ZERO = Fraction(0)


class Domain(NamedTuple):
    integer: bool
    # Each relation that a member has to a number.
    bounds: tuple[tuple[str, Fraction], ...]
    # Whether authors differ on its holding 0, so that the hypotheses must settle it.
    unsettled: bool = False
    # The n of ℝⁿ, or 0 if that is not a digit.
    dimension: int = 1


REALS, NATURALS = Domain(False, ()), Domain(True, (("ge", _ZERO),))


def domain_of(token: Phrase) -> Domain:
    return _from_words(token.text.split()) if token.kind == "KIND" else _from_symbol(token)


def is_plural(kind: Phrase) -> bool:
    return bool(
        re.search(r"^are |(real|integer|number|scalar|constant|parameter|value)s", kind.text)
    )


def is_singular(kind: Phrase) -> bool:
    return bool(re.search(r"\b(a|an|integer|number|scalar)\b", kind.text)) and not is_plural(kind)


def sizes_of(token: Phrase) -> tuple[str, ...]:
    """The d of ℝᵈ, or the n and d of a space of matrices."""
    return sizes_in(token.text)


def sizes_in(symbol: str) -> tuple[str, ...]:
    marks = (_SIZES.fullmatch(mark) for mark in _marks(symbol))
    return next((tuple(filter(None, sizes.groups())) for sizes in marks if sizes), ())


def _marks(text: str) -> list[str]:
    symbol = SYMBOL.fullmatch(text)
    written = re.sub(r"\s|\\[,;!]", "", symbol["marks"]) if symbol else ""
    return [side + mark.strip("{}") for side, mark in _MARK.findall(written)]


def _from_words(words: list[str]) -> Domain:
    bounds = tuple((_ADJECTIVES[word], _ZERO) for word in words if word in _ADJECTIVES)
    if "dimension" in words:
        return Domain(True, (("ge", Fraction(1)),))
    if "natural" in words:
        return Domain(True, (*bounds, ("ge", _ZERO)), unsettled=not bounds)
    return Domain("integer" in words or "integers" in words, bounds)


def _from_symbol(token: Phrase) -> Domain:
    symbol = SYMBOL.fullmatch(token.text)
    letter = _LETTERS.get(symbol["letter"], symbol["letter"]) if symbol else ""
    if not symbol or letter in "QC":
        raise token.error("Variables are real or whole. Write R, Z or an interval.")
    marks = _marks(token.text)
    if plain := re.search(r"(?<![_^+])\++$", token.text):
        marks.append("^" + plain[0])
    bounds, dimension = [], 1
    for mark in marks:
        bound = _BOUND.fullmatch(mark[1:])
        if mark in _SIGNS:
            bounds.append((_SIGNS[mark], _ZERO))
        elif mark in _STARS:
            bounds.append(("ne", _ZERO))
        elif bound and TOKENS.get(bound[1], ("", ""))[1] in _ADJECTIVES.values():
            bounds.append((TOKENS[bound[1]][1], Fraction(bound[2])))
        elif re.fullmatch(r"\^[2-9]", mark):
            dimension = int(mark[1])
        elif _SIZES.fullmatch(mark):
            dimension = 0
        elif mark != "_0" or (letter != "N" and "^+" not in marks):
            raise token.error("This set is not known. Write a bound such as x > 0, or R^d.")
    if "_0" in marks:
        bounds = [("ge" if relation == "gt" else relation, value) for relation, value in bounds]
    if symbol["point"]:
        bounds.append(("ne", Fraction(symbol["point"])))
    if letter == "N" and not any(r in {"gt", "ge"} and value >= 0 for r, value in bounds):
        bounds.append(("ge", _ZERO))
    unsettled = letter != "R" and "_0" not in marks and bounds == [("ge", _ZERO)]
    return Domain(letter != "R", tuple(bounds), unsettled and "0" not in symbol["marks"], dimension)
