"""The tokens of a formula whose names have types, ready for the grammar."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from verify.language.reading import prose
from verify.language.reading.characters import Folded, fold
from verify.language.reading.source import Phrase, ReadingError, Source
from verify.language.reading.syntax import check_brackets
from verify.language.reading.typed.bars import pair_bars
from verify.language.reading.typed.letters import INDICATORS
from verify.language.reading.typed.reach import with_reach
from verify.language.reading.typed.scanner import TypedScanner
from verify.language.reading.vocabulary import OPENERS

_LOGIC = {"ALL", "EXISTS", "FOR", "IMPLIES", "NOT"}
_TAKE_EVENTS = {"ℙ", *INDICATORS}


def read_tokens(source: Source, part: Folded | None = None) -> list[Phrase]:
    """The tokens of the whole line or of a part of it, with bars paired and binders bracketed."""
    scanner = TypedScanner(source, part or fold(source.text))
    if part is None:
        scanner.pass_heading()
    tokens = list((_leniently if source.is_lenient else prose.read_words)(scanner.tokens()))
    with blaming_the_unknown(tokens):
        tokens = pair_bars(tokens if source.is_lenient else _with_inner_statements(tokens))
        check_brackets(tokens)
        return with_reach(tokens)


def _with_inner_statements(tokens: Sequence[Phrase]) -> list[Phrase]:
    """An event with a quantifier becomes one token, and the colon of {x : …} a bar."""
    found: list[Phrase] = []
    opened: list[int] = []
    for token in tokens:
        if token.kind == "CLOSE" and opened:
            start = opened.pop() + 1
            earlier = reversed(found[max(0, start - 5) : start - 1])
            before = (t.text for t in earlier if t.kind != "SCRIPT" and t.text != "{")
            if next(before, "") in _TAKE_EVENTS and any(t.kind in _LOGIC for t in found[start:]):
                whole = found[start].through(found[-1])
                held = token.source.part(found[start - 1].end, token.start)
                found[start:] = [replace(whole, kind="CASES", text="event", held=held)]
        elif token.kind == "OPEN":
            opened.append(len(found))
        is_bar = token.kind == "THEN" and bool(opened) and found[opened[-1]].text == r"\{"
        found.append(replace(token, kind="JOIN", text="given") if is_bar else token)
    return found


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
