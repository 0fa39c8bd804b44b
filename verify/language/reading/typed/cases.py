"""The `cases` environment, as a value by cases."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from verify.language.reading.characters import Folded
from verify.language.reading.source import Phrase
from verify.language.syntax.node import Node, make

if TYPE_CHECKING:
    from verify.language.reading.typed.terms import TypedReader

_CASE = re.compile(
    r"(?P<value>[^&]+?)(?:[\s,;]|\\[,; ])*&(?:\s|\\[,; ]|\\q?quad)*"
    r"(?:\\(?:text[a-z]*|mbox|mathrm)\s*\{\s*(?:(?P<last>otherwise|else|o\.w)|if|for|when)\.?\s*\})?"
    r"(?P<test>[^&]*?)[\s,.;]*(?:\\\\(?:\[[^]]*\])?\s*|$)"
)


def read_cases(reader: TypedReader, token: Phrase) -> Node:
    held, position, rows = token.held or Folded("", ()), 0, []
    while row := _CASE.match(held.text, position):
        rows.append(row)
        position = row.end()
    if held.text[position:].strip() or not rows or not rows[-1]["last"]:
        raise token.error("Cases are read as `value & \\text{if } test`, ending with otherwise.")
    value = reader.value_in(token.source, held.part(*rows[-1].span("value")))
    for row in reversed(rows[:-1]):
        test = reader.event(reader.phrase_in(token.source, held.part(*row.span("test"))))
        value = make(
            "where", test, reader.value_in(token.source, held.part(*row.span("value"))), value
        )
    return value
