"""From the lines of a display to their links, or to their one value."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from verify.language.reading.characters import Folded
from verify.language.reading.displays import Line, Span
from verify.language.reading.limits import check_counts
from verify.language.reading.relations import join
from verify.language.reading.source import Phrase, Source
from verify.language.reading.typed import algebra, properties
from verify.language.reading.typed.entries import check_free_positions
from verify.language.reading.typed.logic import QUALIFIERS, Logic, is_bracketed, positions
from verify.language.reading.typed.terms import pointing_at
from verify.language.reading.typed.tokens import read_tokens
from verify.language.syntax.node import Node

if TYPE_CHECKING:
    from verify.language.reading.typed.declared import DeclaredReader

_STATING = {"RELATION", *properties.WORDS}


def part_of(source: Source, span: Span) -> Folded:
    return source.part(*span)


def read_lines(
    reader: DeclaredReader, source: Source, lines: Sequence[Line]
) -> Iterator[tuple[Node, int]]:
    """Each link, or the value of a line that has none, with the offset of its relation."""
    read = [read_tokens(source, part_of(source, line.span)) for line in lines]
    check_counts([token for tokens in read for token in tokens])
    for line in lines:
        if line.doubt:
            raise source.error(*line.doubt[0], f"{line.doubt[1]} Give the formula with tex(...).")
    ranged = [tokens for tokens in read if positions(tokens, *QUALIFIERS)]
    if ranged and len(ranged) < len(read):
        raise ranged[0][positions(ranged[0], *QUALIFIERS)[0]].error(
            "It is not clear which rows this governs."
        )
    for line, tokens in zip(lines, read, strict=True):
        if not tokens:
            raise source.error(*line.span, "A formula is missing here.")
        with pointing_at(tokens[0].through(tokens[-1])):
            is_value = _STATING.isdisjoint(token.kind for token in tokens) or _is_value(tokens)
            found = (
                [reader.value_in(source, part_of(source, line.span))]
                if is_value
                else Logic(reader).read(tokens)
            )
            check_free_positions(reader, found)
            offsets = [link.sign.start for link in line.links]
            offsets = offsets if len(offsets) == len(found) else [line.span.start] * len(found)
            yield from zip(map(algebra.settled, found), offsets, strict=True)


def read_event(reader: DeclaredReader, token: Phrase) -> Node:
    return join("and", Logic(reader).read(read_tokens(token.source, token.held)))


def _is_value(tokens: Sequence[Phrase]) -> bool:
    """Whether its relations are all inside a value, as in ℙ(X > 0) or (a if p, else b)."""
    if positions(tokens, *_STATING, "JOIN", "IMPLIES", "ALL", "EXISTS", "NOT"):
        return False
    return (
        not is_bracketed(tokens)
        or len(tokens) < 3
        or bool(positions(tokens[1:-1], "WHEN"))
        or _is_value(tokens[1:-1])
    )
