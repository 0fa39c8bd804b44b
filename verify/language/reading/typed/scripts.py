"""A base with its scripts, cut into the smallest parts that could mean something by themselves."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from verify.language.reading.ambiguities import unbraced
from verify.language.reading.characters import Folded
from verify.language.reading.source import Phrase
from verify.language.reading.typed.letters import spelling

_MARK = re.compile(r"[\s,]*(\{\s*)?(?:['*∗⋆]|\\(?:prime|star|ast)(?![a-zA-Z]))(?(1)\s*\})[\s,]*")
_SMALL = r"(?:[\s,]|\\[,!]|\\(?:script)+style|\\mkern\s*-?[0-9.]+mu)*+"
_TRANSPOSE = re.compile(
    rf"{_SMALL}(\{{)?{_SMALL}(?:⊤|\\top|\\intercal|\\math(?:sf|rm|tt)\s*(?:\{{T\}}|T)"
    rf"|\\text(?:sf|rm)?\{{T\}}|\\(?:sf|rm) T|(?<=\))T){_SMALL}(?(1)\}}){_SMALL}$"
)
_NESTS = re.compile(r"\\[a-zA-Z]+|\\.|[(\[{]|[)\]}]|,")
_LONGEST_TRANSPOSE = 100
TRANSPOSED = "⊤"


class Script(NamedTuple):
    sign: str  # _, ^ or !
    held: Folded
    token: Phrase

    @property
    def pieces(self) -> tuple[str, ...]:
        is_transpose = self.sign == "^" and _TRANSPOSE.match(self.held.text)
        return (TRANSPOSED,) if is_transpose else spelling(self.held.text)

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    @property
    def is_mark(self) -> bool:
        """Whether it can only be part of a name, or a derivative."""
        return self.text in {"'", "*", "+", "-"}


class Scripted(NamedTuple):
    base: Phrase
    below: tuple[Script, ...]
    above: tuple[Script, ...]
    phrase: Phrase

    @property
    def stem(self) -> str:
        return self.base.text

    @property
    def name(self) -> str:
        """With all its scripts."""
        return name_of(self.stem, [s.text for s in self.below], [s.text for s in self.above])


def is_bracket(phrase: Phrase, openings: str = "(") -> bool:
    """Whether it is a printed bracket, which may have scripts."""
    group = bracket_of(phrase)
    opening = group.parts[0].text if group.kind == "group" else "{"
    return opening != "{" and opening[-1:] in set(openings)


def bracket_of(phrase: Phrase) -> Phrase:
    """Without its scripts, and the braces that a macro has put round it."""
    base = taken_apart(phrase).base
    return unbraced(base) if unbraced(base).kind == "group" else base


def taken_apart(phrase: Phrase) -> Scripted:
    """Braces that only protect a script, as in {x_t}^2, are passed over."""
    base, tokens = phrase, list[Phrase]()
    while (inner := unbraced(base)).kind == "scripted":
        base, tokens = inner.parts[0], [*inner.parts[1:], *tokens]
    scripts = [part for token in tokens for part in parts_of(token)]
    return Scripted(
        inner if inner.kind in {"NAME", "fence", "bound", "function"} else base,
        tuple(script for script in scripts if script.sign == "_"),
        tuple(script for script in scripts if script.sign != "_"),
        phrase,
    )


def name_of(stem: str, below: Sequence[str], above: Sequence[str]) -> str:
    """One text for every way to type a name, as in x_{t+1}^*."""
    primes = "".join(part for part in above if part == "'")
    scripts = {"_": ",".join(below), "^": "".join(part for part in above if part != "'")}
    written = (
        sign + (text if len(text) == 1 or text.isalnum() else f"{{{text}}}")
        for sign, text in scripts.items()
        if text
    )
    return stem + (next(written, "") if below else "") + primes + "".join(written)


def parts_of(token: Phrase) -> Iterator[Script]:
    held = token.held or Folded("", ())
    if token.text == "_":
        parts = list(_between_commas(held))
    else:
        parts, position = [], 0
        while mark := _MARK.match(held.text, position):
            parts.append(held.part(*mark.span()))
            position = mark.end()
        transpose = _TRANSPOSE.search(held.text, max(position, len(held.text) - _LONGEST_TRANSPOSE))
        cut = transpose.start() if transpose else len(held.text)
        parts += [held.part(position, cut), held.part(cut)]
    for part in parts:
        start = len(part.text) - len(part.text.lstrip(", "))
        end = len(part.text.rstrip(", "))
        end += part.text.endswith("\\", 0, end)  # the comma of a thin space
        if spelling(part.text[start:end]):
            yield Script(token.text, part.part(start, end), token)


def _between_commas(held: Folded) -> Iterator[Folded]:
    start = depth = 0
    for sign in _NESTS.finditer(held.text):
        depth += (sign[0] in {"(", "[", "{", r"\{"}) - (sign[0] in {")", "]", "}", r"\}"})
        if sign[0] == "," and not depth:
            yield held.part(start, sign.start())
            start = sign.end()
    yield held.part(start)
