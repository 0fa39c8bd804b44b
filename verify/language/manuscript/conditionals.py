"""TeX's conditionals, and the tests of common packages.

A test that only typesetting could decide is never guessed. All its branches are read, and a formula
that depends on it has a problem.
"""

import operator
from collections.abc import Callable
from typing import TypeAlias

from verify.language.manuscript.counters import Counters
from verify.language.manuscript.expander import Command, Expander
from verify.language.manuscript.limits import UnreadableError
from verify.language.manuscript.macros import Macro
from verify.language.manuscript.programming import Constructed
from verify.language.manuscript.tokens import Token, trimmed, written

# None if undecided.
_Test: TypeAlias = Callable[[Expander], bool | None]
_RELATIONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_UNDECIDED = "ifdim ifvmode ifhmode ifinner ifvoid ifhbox ifvbox ifeof ifcat if@undecided"


def _is_conditional(expander: Expander, name: str, previous: str) -> bool:
    if name in expander.expansions:
        return name.startswith("\\if") and name != "\\ifthenelse"
    is_named = previous in {"\\newif", "\\let", "\\ifx", "\\ifdefined"}
    return not is_named and _is_foreign_switch(expander, name)


def _is_foreign_switch(expander: Expander, name: str) -> bool:
    """One of a package that we have not read. Its other tests take braces."""
    return name.startswith("\\if") and name != "\\iff" and expander.stream.peek() != "{"


def _skip(expander: Expander, *stops: str) -> str:
    """Pass over a branch, and say what ended it."""
    passed: list[Token] = []
    depth, name = 0, ""
    while token := expander.stream.source.next():
        passed.append(token)
        if token.text[0] != "\\":
            continue
        previous, meaning = name, expander.meanings.table.get(token.text, token.text)
        name = meaning if isinstance(meaning, str) else ""
        if depth == 0 and (name == "\\fi" or name in stops):
            return name
        depth += _is_conditional(expander, name, previous) - (name == "\\fi")
    expander.stream.push(passed)
    raise UnreadableError("it has no \\fi")


def _branch(expander: Expander, use: Token, holds: bool | None) -> None:
    if holds is None and (expander.stream.in_math or use.origin is None):
        expander.trouble(use, f"only TeX can decide {use.text}, so all its branches are read")
    if holds is not False or _skip(expander, "\\else") == "\\else":
        expander.branches.append(holds is None)


def foreign_switch(expander: Expander, use: Token) -> Token | None:
    if not _is_foreign_switch(expander, str(expander.meaning(use.text))):
        return use
    _branch(expander, use, None)
    return None


def _conditional(test: _Test) -> Command:
    return lambda expander, use: _branch(expander, use, test(expander))


def _else(expander: Expander, use: Token) -> Token | None:
    if not expander.branches:
        return use
    if use.text == "\\fi":
        expander.branches.pop()
    elif not expander.branches[-1]:
        expander.branches.pop()
        _skip(expander)
    return None


def _same_meaning(expander: Expander) -> bool:
    tokens = expander.stream.token(), expander.stream.token()
    first, second = (expander.meanings.table.get(token.text, token.text) for token in tokens)
    if isinstance(first, Macro):
        return first.is_like(second)
    for token, other in (tokens, tokens[::-1]):
        # \csname makes an undefined name \relax.
        is_blank = other.text == "\\relax" and isinstance(token, Constructed)
        if token.text[0] == "\\" and (is_blank or "undef" in other.text.lower()):
            return not expander.is_defined(token.text)
    return first == second


def _same_character(expander: Expander) -> bool:
    tokens = expander.next(acting=False), expander.next(acting=False)
    return len({token and token.text[0] for token in tokens}) == 1


def _is_defined(expander: Expander) -> bool:
    return expander.is_defined(expander.stream.token().text)


def _is_name_defined(expander: Expander) -> bool:
    return expander.is_defined("\\" + expander.name(expander.stream.until(["\\endcsname"])))


def _unless(expander: Expander, use: Token, tests: dict[str, _Test]) -> None:
    meaning = expander.meaning(expander.stream.token().text)
    test = tests.get(meaning[1:]) if isinstance(meaning, str) else None
    holds = test(expander) if test else None
    _branch(expander, use, None if holds is None else not holds)


def _holds(expander: Expander, counters: Counters, test: list[Token]) -> bool | None:
    """The simple tests of the ifthen package."""
    stream = expander.stream
    with expander.alone(trimmed(test)):
        is_negated = stream.take("\\not") or stream.take("\\NOT")
        holds: bool | None
        if stream.take("\\equal"):
            first, second = (expander.expanded(stream.argument()) for _ in range(2))
            holds = [token.text for token in first] == [token.text for token in second]
        elif stream.take("\\isempty"):
            holds = not trimmed(stream.argument())
        elif stream.take("\\isundefined"):
            holds = not expander.is_defined(written(stream.argument()))
        elif stream.take("\\boolean"):
            meaning = expander.meaning(f"\\if{expander.name()}")
            holds = meaning == "\\iftrue" if meaning in {"\\iftrue", "\\iffalse"} else None
        else:
            holds = _compared(expander, counters)
        return None if holds is None or stream.peek() else holds != is_negated


def _compared(expander: Expander, counters: Counters) -> bool | None:
    left = counters.number()
    relation = expander.stream.peek()
    if left is None or relation not in _RELATIONS:
        return None
    expander.stream.take(relation)
    right = counters.number()
    return None if right is None else bool(_RELATIONS[relation](left, right))


def expansions(counters: Counters) -> dict[str, Command]:
    def odd(expander: Expander) -> bool | None:
        number = counters.number()
        return None if number is None else number % 2 == 1

    def case(expander: Expander, use: Token) -> None:
        number, ending = counters.number(), "\\or"
        while number and ending == "\\or":
            number, ending = number - 1, _skip(expander, "\\or", "\\else")
        if ending != "\\fi":
            _branch(expander, use, None if number is None else True)

    def choice(expander: Expander, use: Token) -> None:
        test, then, otherwise = (expander.stream.argument() for _ in range(3))
        holds = _holds(expander, counters, test)
        if holds is None:
            expander.insert(use, "\\if@undecided", then, "\\else", otherwise, "\\fi")
        else:
            expander.insert(use, then if holds else otherwise)

    tests: dict[str, _Test] = {
        "iftrue": lambda expander: True,
        "iffalse": lambda expander: False,
        "ifmmode": lambda expander: expander.stream.in_math,
        "ifx": _same_meaning,
        "if": _same_character,
        "ifdefined": _is_defined,
        "ifcsname": _is_name_defined,
        "ifnum": lambda expander: _compared(expander, counters),
        "ifodd": odd,
        _UNDECIDED: lambda expander: None,
    }
    return {name: _conditional(test) for name, test in tests.items()} | {
        "unless": lambda expander, use: _unless(expander, use, tests),
        "ifcase": case,
        "ifthenelse": choice,
        "else or fi": _else,
    }
