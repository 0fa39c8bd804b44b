"""A line that a user typed, the phrases found in it, and errors that point into it."""

from __future__ import annotations

import unicodedata
from collections.abc import Container, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from verify.language.errors import StatementError
from verify.language.reading.characters import Folded, fold

_CONTEXT = 50


class Gap(IntEnum):
    """The space before a token. `spacing.py` decides where one parts two formulas."""

    NONE = 0
    SPACE = 1
    THIN = 2
    MEDIUM = 3
    # A new line, or the border between a formula and prose.
    BORDER = 4
    WIDE = 5
    ROW = 6


class ReadingError(StatementError):
    """Text that cannot be read. Its message points at the fault, which is also kept apart."""

    start = 0
    marked = problem = ""


@dataclass(frozen=True)
class Source:
    text: str
    role: str
    # Where names have types, those that are not to be taken apart. None for a line of scalars.
    names: Container[str] | None = None
    # It is the inside of a LaTeX formula, whether or not it has a backslash.
    is_formula: bool = False
    # What has no rule becomes a token, which is refused only if its meaning is asked for.
    is_lenient: bool = False

    @cached_property
    def is_latex(self) -> bool:
        return self.is_formula or "\\" in self.text or "$" in self.text

    def part(self, start: int, end: int) -> Folded:
        text, origins = fold(self.text[start:end])
        return Folded(text, [start + origin for origin in origins])

    def error(self, start: int, end: int, problem: str) -> ReadingError:
        end = min(end, start + _CONTEXT)
        before = _visible(self.text[max(0, start - _CONTEXT) : start])
        if start > _CONTEXT:
            before = "…" + before
        marked = _visible(self.text[start:end])
        after = _visible(self.text[end : end + _CONTEXT])
        if end + _CONTEXT < len(self.text):
            after += "…"
        caret = " " * _width(before) + "^" * max(1, _width(marked))
        error = ReadingError(
            f"cannot read {self.role}:\n  {before}{marked}{after}\n  {caret}\n{problem}"
        )
        error.start, error.marked, error.problem = start, marked.strip(), problem
        return error


@dataclass(frozen=True)
class Phrase:
    """A token, whose kind is in capitals, or a rule of the grammar with its parts."""

    source: Source
    kind: str
    start: int
    end: int
    # A token's text in its standard spelling.
    text: str = ""
    gap: Gap = Gap.NONE
    parts: tuple[Phrase, ...] = ()
    # What a script holds. Only its owner's type says whether that is a formula or part of a name.
    held: Folded | None = None

    @property
    def spaced(self) -> bool:
        return self.gap > Gap.NONE

    @property
    def is_constant(self) -> bool:
        """Whether it is written with no name."""
        return all(token.kind != "NAME" for token in self.tokens())

    @property
    def typed(self) -> str:
        return _visible(self.source.text[self.start : self.end]).strip()

    def error(self, problem: str) -> ReadingError:
        return self.source.error(self.start, self.end, problem)

    def through(self, last: Phrase) -> Phrase:
        """The stretch from this phrase to `last`."""
        return Phrase(self.source, "stretch", self.start, last.end)

    def tokens(self) -> Iterator[Phrase]:
        if not self.parts:
            yield self
        for part in self.parts:
            yield from part.tokens()


def _visible(text: str) -> str:
    """Control characters would move the caret, or act on the terminal."""
    kept = (character for character in text if unicodedata.category(character) != "Cf")
    return "".join(character if character.isprintable() else " " for character in kept)


def _width(text: str) -> int:
    return sum(
        2 if unicodedata.east_asian_width(character) in "WF" else 1
        for character in text
        if not unicodedata.combining(character)
    )
