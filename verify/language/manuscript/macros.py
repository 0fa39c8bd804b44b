"""A macro as its parameters and its text, whichever command defined it, and where it holds."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

from verify.language.manuscript.limits import MOST_GROUPS, TooLargeError, UnreadableError
from verify.language.manuscript.tokens import Stream, Token, unbraced

NO_VALUE, TRUE, FALSE = "\\NoValue", "\\BooleanTrue", "\\BooleanFalse"
# Tokens, with a number for each use of an argument.
Template: TypeAlias = tuple[str | int, ...]


class Parameter(NamedTuple):
    form: Literal["plain", "until", "between", "flag", "scripts", "body"] = "plain"
    marks: tuple[str, ...] = ()
    default: Template = (NO_VALUE,)


@dataclass(frozen=True, eq=False)
class Macro:
    body: Template
    parameters: tuple[Parameter, ...] = ()
    prefix: tuple[str, ...] = ()  # what must follow its name, as in \def\pair(#1,#2)
    home: Literal["paper", "style", "stand-in"] = "paper"
    doubt: str = ""  # why it may not be the definition that TeX would use

    @cached_property
    def internals(self) -> frozenset[str]:
        """LaTeX's private commands that a style's macro uses."""
        if self.home != "style":
            return frozenset()
        names = [part for part in self.body if isinstance(part, str) and part[0] == "\\"]
        own = {name for verb, name in pairwise(names) if verb in {"\\def", "\\edef", "\\let"}}
        return frozenset(name for name in names if "@" in name and name != "\\@") - own

    def is_like(self, other: object) -> bool:
        shape = (self.body, self.parameters)
        return isinstance(other, Macro) and shape == (other.body, other.parameters)

    def arguments(self, use: Token, stream: Stream) -> list[list[Token]]:
        if not all(map(stream.take, self.prefix)):
            raise UnreadableError("its use does not match its definition")
        found: list[list[Token]] = []
        for form, marks, default in self.parameters:
            if form == "plain":
                found.append(stream.argument())
            elif form == "until":
                found.append(unbraced(stream.until(marks)))
                stream.push(use.made("{" * (marks == ("{",))))
            elif form == "flag":
                found.append(use.made([TRUE if stream.take(marks[0]) else FALSE]))
            elif form == "between":
                given = stream.optional(*marks)
                found.append(filled(default, found, use) if given is None else given)
            elif form == "body":
                found.append(stream.until(marks))
                stream.push(use.made(marks))
            else:
                scripts: dict[str, list[Token]] = {}
                while (mark := stream.peek()) in marks and mark not in scripts:
                    stream.take(mark)
                    scripts[mark] = stream.argument()
                found += [scripts.get(mark, use.made([NO_VALUE])) for mark in marks]
        return found


def filled(body: Template, arguments: Sequence[Sequence[Token]], use: Token) -> list[Token]:
    place, origin = use.place, use.origin or use
    tokens: list[Token] = []
    for part in body:
        if isinstance(part, str):
            tokens.append(Token(part, place, origin))
        elif part < len(arguments):
            tokens += arguments[part]
        else:
            raise UnreadableError(f"its definition uses #{part + 1}, which it does not take")
    return tokens


def template(tokens: Iterable[Token]) -> Template:
    parts: list[str | int] = []
    texts = (token.text for token in tokens)
    for text in texts:
        after = next(texts, "#") if text == "#" else "#"
        parts += (
            [text] if after == "#" else [int(after) - 1] if after in "123456789" else [text, after]
        )
    return tuple(parts)


# A macro, or the name of the built-in command or the character that \let made it stand for.
Meaning: TypeAlias = Macro | str


class Meanings:
    """A definition ends with the group or the environment in which it is made."""

    def __init__(self) -> None:
        self.table: dict[str, Meaning] = {}
        self._groups: list[tuple[str, dict[str, Meaning]]] = []
        self._open: Counter[str] = Counter()

    def set(self, name: str, meaning: Meaning, *, is_global: bool = False) -> None:
        if is_global:
            for _, saved in self._groups:
                saved.pop(name, None)
        elif self._groups:
            self._groups[-1][1].setdefault(name, self.table.get(name, name))
        self.table[name] = meaning

    def open(self, group: str) -> None:
        if len(self._groups) >= MOST_GROUPS:
            raise TooLargeError(f"the source nests groups more than {MOST_GROUPS} deep.")
        self._groups.append((group, {}))
        self._open[group] += 1

    def close(self, group: str) -> None:
        """With any groups left open inside it. A stray brace closes nothing."""
        if not self._open[group] or (group == "{" and self._groups[-1][0] != group):
            return
        closed = None
        while closed != group:
            closed, saved = self._groups.pop()
            self._open[closed] -= 1
            self.table.update(saved)
