"""The `cases` environment, as a value by cases."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from verify.language.reading.characters import Folded
from verify.language.reading.source import Phrase
from verify.language.syntax.node import Node, make

if TYPE_CHECKING:
    from verify.language.reading.typed.terms import TypedReader

_ROW_END = re.compile(r"\\\\(?:\[[^][]*\])?")
_TEST = re.compile(
    r"(?:\s|\\[,; ]|\\q?quad)*+"
    r"(?:\\(?:text[a-z]*|mbox|mathrm)\s*\{\s*(?:(?P<last>otherwise|else|o\.w)|if|for|when)[.,]?\s*\})?"
)
_FORM = "Cases are read as `value & \\text{if } test`, ending with otherwise."


def read_cases(reader: TypedReader, token: Phrase) -> Node:
    held = token.held or Folded("", ())
    cuts = [0, *(at for end in _ROW_END.finditer(held.text) for at in end.span()), len(held.text)]
    rows = [held.part(start, end) for start, end in zip(cuts[::2], cuts[1::2], strict=True)]
    cases = [_case(row, token) for row in rows if row.text.strip()]
    if not cases or cases[-1][1] is not None:
        raise token.error(_FORM)
    value = reader.value_in(token.source, cases[-1][0])
    for result, test in reversed(cases[:-1]):
        if test is None:
            raise token.error(_FORM)
        holds = reader.event(reader.phrase_in(token.source, test))
        value = make("where", holds, reader.value_in(token.source, result), value)
    return value


def _case(row: Folded, token: Phrase) -> tuple[Folded, Folded | None]:
    """Its value, and its test unless that is `otherwise`."""
    column = row.text.find("&")
    opening = _TEST.match(row.text, column + 1)
    if row.text.count("&") != 1 or not opening:
        raise token.error(_FORM)
    test = row.part(opening.end())
    if opening["last"] and test.text.strip(" \n\t\\,.;"):
        raise token.error(_FORM)
    return row.part(0, column), None if opening["last"] else test
