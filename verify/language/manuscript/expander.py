"""Expands macros and carries out definitions, and hands on the tokens that remain."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeAlias

from verify.language.manuscript.limits import (
    MOST_FILE_DEPTH,
    MOST_NESTING,
    MOST_TOKENS_OF_A_USE,
    UnreadableError,
)
from verify.language.manuscript.macros import Macro, Meaning, Meanings, filled
from verify.language.manuscript.records import Place
from verify.language.manuscript.tokens import Source, Stream, Token, written
from verify.language.manuscript.vocabulary import FIXED, FIXED_IN_PROSE, FONTS, standard

STAND_IN = "(built in)"
# Takes its arguments from the stream. A token that it returns is handed on.
Command: TypeAlias = Callable[["Expander", Token], Token | None]


class Expander:
    """`expansions` give text, and so work inside a name or an \\edef. `actions` do not."""

    def __init__(self) -> None:
        self.stream, self.meanings = Stream(), Meanings()
        self.expansions: dict[str, Command] = {}
        self.actions: dict[str, Command] = {}
        # For a conditional that a package defines, which we have not read.
        self.foreign_switch: Command | None = None
        self.troubles: list[tuple[Place, str]] = []
        # For each open conditional, whether it is undecided, so that all its branches are read.
        self.branches: list[bool] = []
        self.is_global = False
        self._allowances: dict[Token, tuple[Macro | None, int]] = {}
        self._endless: set[Macro | None] = set()
        self._nesting = self._floor = 0

    def learn(self, expansions: Mapping[str, Command], actions: Mapping[str, Command]) -> None:
        for table, commands in ((self.expansions, expansions), (self.actions, actions)):
            for names, command in commands.items():
                table.update({f"\\{name}": command for name in names.split()})

    def next(self, *, acting: bool = True) -> Token | None:
        stream = self.stream
        while True:
            token = stream.source.next()
            if token is None:
                if len(stream.outer) <= self._floor:
                    return None
                stream.leave()
            elif token.text[0] != "\\" or (token := self.step(token, acting=acting)):
                if acting and token.text in "{}":
                    (self.meanings.open if token.text == "{" else self.meanings.close)("{")
                return token

    def step(self, token: Token, *, acting: bool = False) -> Token | None:
        """Expand or carry out one command. One that cannot be is returned, and never dropped."""
        meaning = self.meaning(token.text)
        try:
            if isinstance(meaning, Macro):
                self.apply(meaning, token)
                return None
            command = self.expansions.get(meaning) or (acting and self.actions.get(meaning))
            if acting and meaning != token.text:
                token = Token(meaning, token.place, token.origin or token)
            if not command and self.foreign_switch and meaning.startswith("\\if"):
                command = self.foreign_switch
            if not command:
                return token
            if self._nesting >= MOST_NESTING:
                # Nothing more comes of the command that led here, or each level would try again.
                self._allowances[token.origin or token] = None, -1
                raise UnreadableError("it is nested too deeply")
            self._nesting += 1
            try:
                return command(self, token)
            finally:
                self._nesting -= 1
        except UnreadableError as error:
            self.trouble(token, f"{(token.origin or token).text} cannot be expanded: {error}")
            return token

    def meaning(self, name: str) -> Meaning:
        meaning = self.meanings.table.get(name, name)
        if not self.stream.in_math and name in FIXED_IN_PROSE:
            return name
        # Typesetting code is beyond us, and half of it would do harm.
        if isinstance(meaning, Macro) and not all(map(self.is_defined, meaning.internals)):
            return name
        return meaning

    def is_defined(self, name: str) -> bool:
        meaning = self.meanings.table.get(name, name)
        if meaning == name:
            is_handled = name in self.actions or name in self.expansions
            return is_handled or name in standard() or name.startswith("\\c@")
        return isinstance(meaning, Macro) or not (meaning == "\\relax" or "undef" in meaning)

    def apply(self, macro: Macro, use: Token) -> list[list[Token]]:
        """Put the macro's text in the place of its use. Returns its arguments."""
        if macro in self._endless:
            raise UnreadableError("it expands without end, or past the limit")
        if macro.doubt and self.stream.in_math:
            raise UnreadableError(f"{use.text} {macro.doubt}")
        self.spend(use, 0, macro)
        arguments = macro.arguments(use, self.stream)
        # Counted first, since a long argument may be used many times.
        size = sum(
            len(arguments[at]) for at in macro.body if type(at) is int and at < len(arguments)
        )
        self.spend(use, 1 + len(macro.body) + size, macro, allowed=sum(map(len, arguments)))
        self.stream.push(filled(macro.body, arguments, use))
        return arguments

    def spend(self, use: Token, size: int, macro: Macro | None = None, allowed: int = 0) -> None:
        """Count tokens against the command in the source that led to them."""
        origin = use.origin or use
        if origin not in self._allowances and not size:
            return
        first, left = self._allowances.get(origin, (macro, MOST_TOKENS_OF_A_USE + 10 * allowed))
        self._allowances[origin] = first, left - size
        if left < size:
            if first and first.home != "stand-in":
                self._endless.add(first)
            raise UnreadableError("it expands without end, or past the limit")

    def define(self, name: str, meaning: Meaning, *, is_global: bool = False) -> None:
        is_global, self.is_global = is_global or self.is_global, False
        source, before = self.stream.source, self.meanings.table.get(name)
        if name in FONTS and source.place.file.endswith(".cls"):
            return
        if name[0] != "\\" or (name in FIXED and source.place.file != STAND_IN):
            return
        if isinstance(meaning, Macro) and meaning.home == "paper" and source.is_style:
            meaning = replace(
                meaning, home="stand-in" if source.place.file == STAND_IN else "style"
            )
        is_same = meaning == before or (isinstance(meaning, Macro) and meaning.is_like(before))
        if any(self.branches) and not is_same and self.is_defined(name):
            doubt = "is redefined under a condition that only TeX can decide"
            if isinstance(meaning, Macro):
                meaning = replace(meaning, doubt=doubt)
            elif not name.startswith("\\if"):
                meaning = Macro((), doubt=doubt)
        self.meanings.set(name, meaning, is_global=is_global)

    def trouble(self, token: Token, message: str) -> None:
        if not self.stream.source.is_style:
            self.troubles.append((token.place, message))

    @contextmanager
    def alone(self, source: Source | Sequence[Token]) -> Iterator[None]:
        """Read only this, and then go on where we were."""
        floor, depth = self._floor, len(self.stream.outer)
        if depth >= MOST_FILE_DEPTH + MOST_NESTING:
            raise UnreadableError("it is nested too deeply")
        if isinstance(source, Source):
            self.stream.enter(source)
        else:
            inner = Source("", "", is_style=self.stream.source.is_style)
            inner.place = self.stream.source.place
            self.stream.enter(inner)
            self.stream.push(source)
        self._floor = depth + 1
        try:
            yield
        finally:
            self._floor = floor
            while len(self.stream.outer) > depth:
                self.stream.leave()

    def expanded(self, tokens: Sequence[Token]) -> list[Token]:
        """As \\edef leaves them."""
        found = []
        with self.alone(tokens):
            while token := self.next(acting=False):
                if token.text in {"\\noexpand", "\\protect"} and self.stream.peek():
                    found.append(self.stream.token())
                elif token.text == "\\unexpanded":
                    found += self.stream.argument()
                else:
                    found.append(token)
        return found

    def name(self, tokens: Sequence[Token] | None = None) -> str:
        """These tokens or the next argument, as the name of a file, a label or a counter."""
        tokens = self.stream.argument() if tokens is None else tokens
        is_plain = all(token.text[0] != "\\" for token in tokens)
        return written(tokens if is_plain else self.expanded(tokens))

    def insert(self, use: Token, *parts: str | Iterable[Token]) -> None:
        """Put tokens next. In a string, they are separated by spaces."""
        made = (use.made(part.split()) if isinstance(part, str) else part for part in parts)
        self.stream.push([token for part in made for token in part])
