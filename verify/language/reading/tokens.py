"""Splitting a line into tokens. What only affects layout is dropped here."""

import difflib
import re
import unicodedata
from dataclasses import replace

from verify.language.reading.characters import fold
from verify.language.reading.source import Phrase, Source
from verify.language.reading.vocabulary import FUNCTIONS, REFUSED, SHORT_NAMES, TOKENS
from verify.language.typesetting.letters import ACCENTS, GREEK, VARIANTS

_BRACED = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_END = r"(?![a-zA-Z])"
_BREAK = re.compile(r"\n|\\\\(?:\[[0-9.]+[a-z]{2}\])?")
_SPACE = re.compile(
    r"[^\S\n]|~(?!=)|\\[ ,;:>]|\\(?:thinspace|enspace)" + _END + r"|\\hspace\*?" + _BRACED
)
_LAYOUT = re.compile(
    r"[$`]|&(?!&)|\\[][()!]|(?:np|numpy|math|sympy|mpmath)\.(?=[a-z])"
    rf"|\\(?:begin|end)\{{(?:equation|align|aligned|gather|multline|split|eqnarray|displaymath)\*?\}}"
    rf"|\\(?:label|tag\*?){_BRACED}"
    rf"|\\(?:displaystyle|textstyle|nonumber|notag|limits){_END}"
)
_SIZE = re.compile(rf"\\(?:m?(left|right)|[bB]igg?([lr]?)){_END}\s*(\.?)")
_UPRIGHT = re.compile(
    r"(?:\\(?:operatorname\*?|mathrm|mathit|mathbb|text|textrm|textit|mbox)\s*\{|\{\\rm\s+)"
    r"([^{}]*)\}"
)
_ACCENTED = re.compile(
    rf"\\({'|'.join(ACCENTS)}){_END}\s*(\{{)?\s*(\\[a-zA-Z]+|[^\W\d_])(?(2)\s*\}})"
)
_NUMBER = re.compile(
    r"(?:[0-9]*\.[0-9]+|[0-9]+(?:\.(?=[eE][-+]?[0-9]|\s*[-+*/)<>=]))?)(?:[eE][-+]?[0-9]+)?"
)
_DIGIT_ARGUMENT = re.compile(r"\s*([0-9])")
_COMMAND = re.compile(r"\\([a-zA-Z]+)\s*")
_WORD = re.compile(r"log(?:2|10|1p)(?![0-9.])|expm1|[a-zA-Z]+")
_ALL_SIGNS = sorted(
    (s for s in (*TOKENS, *REFUSED) if not re.fullmatch(r"\\?[a-zA-Z]+", s)), key=len
)
_SIGN = re.compile("|".join(re.escape(sign) for sign in reversed(_ALL_SIGNS)))
_EVERY = re.compile(r"\s+(?:all|any|every|each)\b")
_ACCENT_MARKS = re.compile("[\u0300-\u030c]*")
_DIGITS = re.compile(r"[0-9]+")
_MARK = re.compile(r"'|\^\s*(\{)?\s*(?:(\\prime)|[*∗⋆]|\\star|\\ast)(?(1)\s*\})")
_SUBSCRIPT = re.compile(rf"_({_BRACED}|[0-9]+|[a-zA-Z]+[0-9]*|[^\W_])")
_LATEX_SUBSCRIPT = re.compile(
    rf"\s*_\s*((?:\\mathrm|\\text)?{_BRACED}|[0-9]+|\\[a-zA-Z]+|max|min|[^\W_])"
)
_SUBSCRIPT_LAYOUT = re.compile(r"\\(?:mathrm|text|textrm|rm|operatorname)\b|\\[,;!]|[\\{}\s]")

ENDS_OPERAND = frozenset({"NUMBER", "NAME", "INFINITY", "CLOSE", "RIGHT", "POSITIVE_PART"})
STARTS_OPERAND = frozenset(
    {"NUMBER", "NAME", "INFINITY", "OPEN", "LEFT", "FUNCTION", "FRACTION", "ROOT", "INDEXED_ROOT"}
)


def tokenize(source: Source) -> list[Phrase]:
    scanner = _Scanner(source)
    while scanner.position < len(scanner.text):
        scanner.step()
    return _without_idle_separators(scanner.found)


class _Scanner:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text, self.origins = fold(source.text, source.is_latex)
        self.position = self.start = 0
        self.found: list[Phrase] = []
        self.spaced = False
        # The side that `\left` or `\right` gives to the next bar.
        self.side = ""
        # Inside `\text{...}`, letters form words even in LaTeX.
        self.words_end = 0

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.text, self.position)
        if match:
            self.position = match.end()
        return match

    def here(self, kind: str = "", text: str = "") -> Phrase:
        origins = self.origins[self.start : max(self.position, self.start + 1)]
        return Phrase(self.source, kind, min(origins), max(origins) + 1, text, self.spaced)

    def emit(self, kind: str, text: str) -> None:
        self.found.append(self.here(self.side if kind == "BAR" and self.side else kind, text))
        self.spaced, self.side, self.start = False, "", self.position

    def step(self) -> None:
        self.start = self.position
        if self.position == self.words_end - 1:
            self.position += 1
        elif self.take(_BREAK):
            self.emit("BREAK", ";")
        elif self.take(_SPACE):
            self.spaced = True
        elif self.take(_LAYOUT):
            pass
        elif size := self.take(_SIZE):
            side = "" if size[3] else (size[1] or size[2])[:1]
            self.side = {"l": "LEFT", "r": "RIGHT", "": ""}[side]
        elif upright := self.take(_UPRIGHT):
            self.position, self.words_end = upright.start(1), upright.end()
        elif accented := self.take(_ACCENTED):
            self.accented(accented[3].removeprefix("\\"), ACCENTS[accented[1]])
        elif number := self.take(_NUMBER):
            self.emit("NUMBER", number[0])
        elif sign := self.take(_SIGN):
            self.fixed(sign[0])
        elif command := self.take(_COMMAND):
            self.command(command[1])
        elif word := self.take(_WORD):
            self.word(word[0])
        else:
            self.character(self.text[self.position])

    def fixed(self, spelling: str) -> None:
        if spelling in REFUSED:
            raise self.here().error(REFUSED[spelling])
        kind, text = TOKENS[spelling]
        if kind == "ROOT" and self.text.startswith("[", self.position):
            kind = "INDEXED_ROOT"
        if kind == "GIVEN":
            self.take(_EVERY)
        self.emit(kind, text)
        # TeX takes one digit for an argument, so \frac12 is a half.
        for _ in range({"FRACTION": 2, "ROOT": 1}.get(kind, 0)):
            if digit := self.take(_DIGIT_ARGUMENT):
                self.emit("NUMBER", digit[1])

    def command(self, word: str) -> None:
        if "\\" + word in TOKENS or "\\" + word in REFUSED:
            self.fixed("\\" + word)
        elif word in FUNCTIONS:
            self.emit("FUNCTION", FUNCTIONS[word])
        elif word in GREEK or word in VARIANTS or word == "eps":
            self.name(word)
        else:
            known = [*(s[1:] for s in TOKENS if s.startswith("\\")), *FUNCTIONS, *GREEK]
            close = difflib.get_close_matches(word, known, n=1, cutoff=0.75)
            advice = f"Did you mean \\{close[0]}?" if close else "Write out what it stands for."
            raise self.here().error(f"The command \\{word} is not known. {advice}")

    def accented(self, letter: str, accent: str) -> None:
        letter = (GREEK | VARIANTS).get(letter, letter)
        if len(letter) > 1:
            raise self.here().error("An accent belongs on one letter. Rename this variable.")
        self.name(letter + accent)

    def word(self, word: str) -> None:
        following = self.text[self.position : self.position + 1]
        # `max_x` is a name, and `Max(a, b)` a function.
        function = FUNCTIONS.get(word.lower() if following in {"(", "["} else word)
        if function and (following != "_" or function == "log"):
            self.emit("FUNCTION", function)
        elif (word in TOKENS or word in REFUSED) and following != "_":
            self.fixed(word)
        elif self.in_formula and not (word in GREEK or word in SHORT_NAMES):
            if hidden := next((name for name in FUNCTIONS if name in word), None):
                raise self.here().error(f"Write \\{hidden} for the function, or * for a product.")
            self.position = self.start + 1
            self.name(word[0])
        else:
            self.name(word)

    @property
    def in_formula(self) -> bool:
        return self.source.is_latex and self.position >= self.words_end

    def character(self, character: str) -> None:
        self.position += 1
        description = unicodedata.name(character, f"U+{ord(character):04X}")
        mathematical = description.startswith(("GREEK", "MATHEMATICAL", "SCRIPT"))
        if character.isalpha() and mathematical:
            self.name(character)
        elif character == ".":
            self.emit("STOP", ".")
        else:
            raise self.here().error(
                f"This character ({description.lower()}) has no meaning here. Retype or remove it."
            )

    def name(self, stem: str) -> None:
        """Reads what belongs to a name after its stem: accents, a subscript, primes and a star."""
        if self.position == self.words_end - 1:
            self.position += 1
        accents = self.take(_ACCENT_MARKS)
        stem += accents[0] if accents else ""
        digits = None if self.in_formula else self.take(_DIGITS)
        marks = self.marks()
        subscript = self.take(_LATEX_SUBSCRIPT if self.in_formula else _SUBSCRIPT)
        lowered = _SUBSCRIPT_LAYOUT.sub("", subscript[1]) if subscript else ""
        if lowered:
            simple = re.fullmatch(r"[0-9]+|[a-zA-Z]+|[^\W_]", lowered)
            lowered = f"_{lowered}" if simple else f"_{{{lowered}}}"
        marks += self.marks()
        self.emit("NAME", stem + (digits[0] if digits else "") + lowered + marks)

    def marks(self) -> str:
        marks = ""
        while mark := self.take(_MARK):
            marks += "'" if mark[0] == "'" or mark[2] else "^*"
        return marks


def _without_idle_separators(tokens: list[Phrase]) -> list[Phrase]:
    """Drops closing punctuation, the comma of ", and", and breaks inside one formula."""
    while tokens and (tokens[-1].kind in {"STOP", "BREAK"} or tokens[-1].text in {",", ";"}):
        tokens.pop()
    kept: list[Phrase] = []
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if token.kind == "BREAK":
            closed = kept and kept[-1].kind in ENDS_OPERAND | {"BAR"}
            if closed and following and following.kind in STARTS_OPERAND | {"BAR"}:
                kept.append(replace(token, kind="JOIN"))
            continue
        joins = token.kind in {"GIVEN", "IMPLIES"} or token.text in {"and", "or"}
        if joins and token.kind != "NAME" and kept and kept[-1].text in {",", ";"}:
            kept.pop()
        kept.append(token)
    return kept
