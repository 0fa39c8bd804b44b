"""A line that a user typed, the phrases found in it, and errors that point into it."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from verify.language.errors import StatementError

_CONTEXT = 50


@dataclass(frozen=True)
class Source:
    text: str
    role: str

    @property
    def is_latex(self) -> bool:
        return "\\" in self.text or "$" in self.text

    def error(self, start: int, end: int, problem: str) -> StatementError:
        end = min(end, start + _CONTEXT)
        before = _visible(self.text[max(0, start - _CONTEXT) : start])
        if start > _CONTEXT:
            before = "…" + before
        marked = _visible(self.text[start:end])
        after = _visible(self.text[end : end + _CONTEXT])
        if end + _CONTEXT < len(self.text):
            after += "…"
        caret = " " * _width(before) + "^" * max(1, _width(marked))
        return StatementError(
            f"cannot read {self.role}:\n  {before}{marked}{after}\n  {caret}\n{problem}"
        )


@dataclass(frozen=True)
class Phrase:
    """A token, whose kind is in capitals, or a rule of the grammar with its parts."""

    source: Source
    kind: str
    start: int
    end: int
    # A token's text in its standard spelling.
    text: str = ""
    # Whether a space comes before it.
    spaced: bool = False
    parts: tuple[Phrase, ...] = ()

    @property
    def typed(self) -> str:
        return _visible(self.source.text[self.start : self.end]).strip()

    def error(self, problem: str) -> StatementError:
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
