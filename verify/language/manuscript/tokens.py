"""Text as TeX's tokens, read on demand, and the arguments that commands take from them."""

import re
from collections.abc import Iterable, Sequence

from pylatexenc.latexwalker import LatexWalker
from pylatexenc.macrospec import LatexContextDb

from verify.language.manuscript.limits import MOST_TOKENS, TooLargeError, UnreadableError
from verify.language.manuscript.records import Place

PARAGRAPH = "\\par"
# Marks the end of an environment's opening code. The search for an argument passes over it.
OPENED = "\\end of opening"
_BLANK = re.compile(r"\s*")
_NAMES = {extra: re.compile(rf"\\[A-Za-z{extra}]+") for extra in ("@", "@_:")}
_ENDS_OF_FORMULAS = {"$", "\\end", "\\]", "\\)", PARAGRAPH}


class Token:
    """One character, or a command with its backslash."""

    __slots__ = ("origin", "place", "text")

    def __init__(self, text: str, place: Place, origin: "Token | None" = None) -> None:
        self.text, self.place = text, place
        # The command in the source whose expansion made this token.
        self.origin = origin

    def made(self, texts: Iterable[str]) -> list["Token"]:
        place, origin = self.place, self.origin or self
        return [Token(text, place, origin) for text in texts]

    def braced(self, tokens: Iterable["Token"]) -> list["Token"]:
        return [*self.made("{"), *tokens, *self.made("}")]


def is_word(text: str) -> bool:
    """Whether a letter after this command would be taken for part of its name."""
    return text[0] == "\\" and text[-1].isalpha()


def written(tokens: Iterable[Token]) -> str:
    pieces = [" "]
    for token in tokens:
        needs_space = token.text[0].isalpha() and is_word(pieces[-1])
        pieces += [" ", token.text] if needs_space else [token.text]
    return "".join(pieces).strip()


def split(tokens: Iterable[Token], separators: Sequence[str] = ",") -> list[list[Token]]:
    """At the separators that stand outside braces."""
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if depth == 0 and token.text in separators:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def trimmed(tokens: Sequence[Token]) -> list[Token]:
    kept = [at for at, token in enumerate(tokens) if token.text not in {" ", PARAGRAPH}]
    return list(tokens[kept[0] : kept[-1] + 1]) if kept else []


def unbraced(tokens: list[Token]) -> list[Token]:
    """Without the braces, if they make the whole one group."""
    if tokens and tokens[0].text == "{":
        depth = 0
        for at, token in enumerate(tokens):
            depth += (token.text == "{") - (token.text == "}")
            if depth == 0:
                return tokens[1:-1] if at == len(tokens) - 1 else tokens
    return tokens


def keys(tokens: Sequence[Token] | None) -> dict[str, list[Token]]:
    """The values of `key=value, …`."""
    pairs = (split(item, "=") for item in split(tokens or []))
    return {written(pair[0]): unbraced(trimmed(pair[1])) for pair in pairs if len(pair) > 1}


class Source:
    """A file being read, behind the tokens that expansion has put back."""

    def __init__(self, name: str, text: str, *, letters: str = "", is_style: bool = False) -> None:
        self.text, self.position, self.place = text, 0, Place(name, 1)
        self.pending: list[Token] = []  # the next one last
        self.letters = letters  # that count as letters in names, beside the usual ones
        self.is_style = is_style
        self._walker = LatexWalker(text, LatexContextDb()) if text else None
        self._state = self._walker and self._walker.make_parsing_state()

    def next(self) -> Token | None:
        while not self.pending:
            if self.position >= len(self.text):
                return None
            character = self.text[self.position]
            if character in "\\%":
                self._command_or_comment()
            elif character.isspace():
                place = self.place
                return Token(PARAGRAPH if self._skip_blank() > 1 else " ", place)
            else:
                self.position += 1
                return Token(character, self.place)
        return self.pending.pop()

    def run(self, pattern: re.Pattern[str]) -> str:
        """Ordinary characters within a line, at once, which is much faster than one by one."""
        if self.pending or not (found := pattern.match(self.text, self.position)):
            return ""
        self.position = found.end()
        return found[0]

    def skip_past(self, pattern: str) -> bool:
        """Pass over verbatim text."""
        if found := re.compile(pattern).search(self.text, self.position):
            self._move_to(found.end())
        return bool(found)

    def end(self) -> None:
        self.position = len(self.text)

    def _command_or_comment(self) -> None:
        start, place = self.position, self.place
        if start + 1 == len(self.text) or self._walker is None:
            return self.end()
        found = self._walker.get_token(start, environments=False, parsing_state=self._state)
        if found.tok == "comment":
            self.position += 1 + len(found.arg)
        else:
            name = found.arg if found.tok.startswith("mathmode") else "\\" + found.arg
            if self.letters and (longer := _NAMES[self.letters].match(self.text, start)):
                name = longer[0]
            self._move_to(start + len(name))
            self.pending.append(Token("\\ " if name[1].isspace() else name, place))
            if len(name) == 2 and not name[1].isalpha():
                return None
        if self._skip_blank() > 1:
            self.pending.insert(0, Token(PARAGRAPH, place))
        return None

    def _skip_blank(self) -> int:
        blank = _BLANK.match(self.text, self.position)
        return self._move_to(blank.end()) if blank else 0

    def _move_to(self, position: int) -> int:
        if lines := self.text.count("\n", self.position, position):
            self.place = Place(self.place.file, self.place.line + lines)
        self.position = position
        return lines


class Stream:
    """The sources that are open. An argument never runs past the end of the innermost."""

    def __init__(self) -> None:
        self.source = Source("", "")
        self.outer: list[Source] = []
        self.in_math = False
        self.moved = 0

    def enter(self, source: Source) -> None:
        self.outer.append(self.source)
        self.source = source

    def leave(self) -> None:
        self.source = self.outer.pop()

    def push(self, tokens: Sequence[Token]) -> None:
        self.moved += len(tokens)
        if self.moved > MOST_TOKENS:
            where = tokens[0].place if tokens else self.source.place
            raise TooLargeError(f"{where}: the macros expand to over {MOST_TOKENS} tokens in all.")
        self.source.pending.extend(reversed(tokens))

    def peek(self) -> str:
        """The next token after any spaces, or nothing at the end."""
        passed = self._through_spaces()
        self.source.pending.extend(reversed(passed))
        return passed[-1].text if passed else ""

    def take(self, text: str) -> bool:
        return self.peek() == text and bool(self._through_spaces())

    def token(self) -> Token:
        """The very next one."""
        if (token := self.source.next()) is None:
            raise UnreadableError("its argument is missing")
        return token

    def argument(self) -> list[Token]:
        """One token, or what a pair of braces holds."""
        ahead = self.peek()
        if ahead in {"", "}", " ", OPENED} or (self.in_math and ahead in _ENDS_OF_FORMULAS):
            raise UnreadableError("its argument is missing")
        return self.optional("{", "}") or [] if ahead == "{" else self._through_spaces()[-1:]

    def optional(self, opening: str = "[", closing: str = "]") -> list[Token] | None:
        if self.peek() != opening:
            return None
        first = self._through_spaces()[-1]
        try:
            # LaTeX's square brackets do not nest, but the other pairs do.
            found = self.until((closing,), nests="" if opening in {"[", "{", closing} else opening)
        except UnreadableError:
            self.push([first])
            raise
        return found if opening == "{" else unbraced(found)

    def until(self, ending: Sequence[str], nests: str = "") -> list[Token]:
        """The tokens before this ending, outside braces. If it never comes, none are taken."""
        found: list[Token] = []
        depth = nested = environments = 0
        last, length, following = ending[-1], len(ending), self.source.next
        # The last brace of an \end{…} is met one level down.
        level = int(length > 1 and last == "}")
        while token := following():
            text = token.text
            found.append(token)
            if depth == level and text == last:
                if nested:
                    nested -= 1
                elif length == 1 or [token.text for token in found[-length:]] == list(ending):
                    return found[:-length]
            depth += (text == "{") - (text == "}")
            nested += depth == 0 and text == nests
            environments += (text == "\\begin") - (text == "\\end")
            if depth < 0 or (self.in_math and (environments < -level or text == PARAGRAPH)):
                break
        self.push(found)
        raise UnreadableError(f"its argument has no closing {''.join(ending)}")

    def _through_spaces(self) -> list[Token]:
        passed = []
        while token := self.source.next():
            passed.append(token)
            if token.text != " " and token.text != OPENED:
                break
        return passed
