"""The tokens of a formula whose names have types, ready for the grammar."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from verify.language.reading import prose
from verify.language.reading.characters import Folded, fold
from verify.language.reading.source import Phrase, ReadingError, Source
from verify.language.reading.syntax import check_brackets
from verify.language.reading.typed.bars import pair_bars
from verify.language.reading.typed.reach import with_reach
from verify.language.reading.typed.scanner import TypedScanner
from verify.language.reading.vocabulary import OPENERS


def read_tokens(source: Source, part: Folded | None = None) -> list[Phrase]:
    """The tokens of the whole line or of a part of it, with bars paired and binders bracketed."""
    scanner = TypedScanner(source, part or fold(source.text))
    if part is None:
        scanner.pass_heading()
    tokens = list((_leniently if source.is_lenient else prose.read_words)(scanner.tokens()))
    with blaming_the_unknown(tokens):
        tokens = pair_bars(tokens)
        check_brackets(tokens)
        return with_reach(tokens)


@contextmanager
def blaming_the_unknown(tokens: Sequence[Phrase]) -> Iterator[None]:
    """A sign that has no rule is the likely cause of any fault in the grammar."""
    try:
        yield
    except ReadingError:
        if unknown := next((token for token in tokens if token.kind == "UNKNOWN"), None):
            raise unknown.error(unknown.text) from None
        raise


def scan(source: Source) -> list[Phrase]:
    """The tokens as they come, of a formula that need not make sense."""
    return TypedScanner(source, fold(source.text)).tokens()


def _leniently(tokens: Sequence[Phrase]) -> Iterator[Phrase]:
    """Words, colons and the dot of f(·) may stand in a part that is kept whole."""
    for position, token in enumerate(tokens):
        is_dot = token.kind == "TIMES" and (
            not position or tokens[position - 1].kind in {"OPEN", "JOIN", "BAR", "LEFT"}
        )
        if token.kind == "WORD" and token.text in {"and", "or"}:
            yield replace(token, kind="JOIN")
        elif is_dot or token.kind in {*OPENERS, "WORD", "EXISTS", "NOT", "UNION"}:
            yield replace(token, kind="UNKNOWN", text="This has no meaning in a value.")
        else:
            yield token
