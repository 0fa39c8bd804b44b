"""Splitting a line into tokens: the signs and names of formulas, and the words around them."""

import difflib
import re
import unicodedata

from verify.language.reading import prose, sets
from verify.language.reading.characters import Folded, fold, subscripts_first
from verify.language.reading.layout import BRACED, END, RELATION, Cursor, Mode
from verify.language.reading.limits import MOST_NAME_CHARACTERS
from verify.language.reading.source import Gap, Phrase, Source
from verify.language.reading.vocabulary import (
    ENDS_OPERAND,
    FUNCTIONS,
    OPERATORS,
    REFUSED,
    SHORT_NAMES,
    TOKENS,
)
from verify.language.typesetting.letters import ACCENTS, GREEK, VARIANTS

_ACCENTED = re.compile(
    rf"\\({'|'.join(ACCENTS)}){END}\s*(\{{)?\s*(\\[a-zA-Z]+|[^\W\d_])(?(2)\s*\}})"
)
# A point with no digit after it is a programmer's `1./x`, unless it can end a sentence.
_NUMBER = re.compile(
    r"(?:[0-9]*\.[0-9]+|[0-9]+(?:\.(?=[eE][-+]?[0-9]|[-+]|\s*[+*/)<>=]| - ))?)(?:[eE][-+]?[0-9]+)?"
)
_STOP = re.compile(r"\.(?=[\s$}`~]|\\[])\\,; ]|\\(?:end|label|tag|q?quad|text|no)|[A-Z][a-z]|$)")
_DIGIT_ARGUMENT = re.compile(r"\s*([0-9])")
_INDEX = re.compile(r"\s*\[")
_COMMAND = re.compile(r"\\([a-zA-Z]+)")
# The printed statement quotes a variable that is named like a constant or a norm.
_QUOTED = re.compile(r'"([^\W\d_]{1,9}[0-9]{0,9})"')
_SUCH_THAT = re.compile(r"s\.\s?t\.")
_WORD = re.compile(
    r"log(?:2|10|1p)(?![0-9.])|expm1|[Nn]on[-\s](?:negative|positive|zero)|well-known|[a-zA-Z]+"
)
_OPERATOR_NEXT = re.compile(rf"[_0-9']|\s*(?:[*/^+]|{RELATION})")
_ALL_SIGNS = sorted(
    (s for s in (*TOKENS, *REFUSED) if not re.fullmatch(r"\\?[a-zA-Z]+", s)), key=len
)
_SIGN = re.compile("|".join(re.escape(sign) for sign in reversed(_ALL_SIGNS)))
# TeX sets a sign in braces with no space around it.
_BRACED_SIGN = re.compile(rf"\{{\s*([-+]|\\times|\\cdot|{RELATION})\s*\}}")
_ZERO = re.compile(r"\s*0(?!\.?[0-9])")
_ACCENT_MARKS = re.compile("[\u0300-\u030c]*")
_DIGITS = re.compile(r"[0-9]+")
_MARK = re.compile(r"'|\^\s*(\{)?\s*(?:(\\prime)|[*∗⋆]|\\star|\\ast)(?(1)\s*\})")
_SUBSCRIPT = re.compile(rf"_({BRACED}|[0-9]+|[a-zA-Z]+[0-9]*|[^\W_])")
_LATEX_SUBSCRIPT = re.compile(
    rf"\s*_\s*((?:\\mathrm|\\text)?{BRACED}|[0-9]+|\\[a-zA-Z]+|max|min|[^\W_])"
)
_SUBSCRIPT_LAYOUT = re.compile(r"\\(?:mathrm|text|textrm|rm|operatorname)\b|\\[,;!]|[\\{}\s]")


def tokenize(source: Source) -> list[Phrase]:
    scanner = Scanner(source, subscripts_first(fold(source.text), source.is_latex))
    scanner.pass_heading()
    return prose.read_words(scanner.tokens())


class Scanner(Cursor):
    """For scalars, whose subscripts and marks are part of their names."""

    def __init__(self, source: Source, folded: Folded) -> None:
        super().__init__(source, folded)
        self.found: list[Phrase] = []

    def tokens(self) -> list[Phrase]:
        while self.position < len(self.text):
            self.step()
        return self.found

    @property
    def in_formula(self) -> bool:
        return self.mode in {Mode.FORMULA, Mode.BARE}

    @property
    def follows_operand(self) -> bool:
        return bool(self.found) and self.found[-1].kind in ENDS_OPERAND

    def emit(self, kind: str, text: str) -> None:
        self.found.append(self.here(self.side if kind == "BAR" and self.side else kind, text))
        self.gap, self.side, self.start = Gap.NONE, "", self.position

    def step(self) -> None:
        self.start = self.position
        if self.pass_layout() or self.named_set():
            return
        if accented := self.take(_ACCENTED):
            self.accented(accented[3].removeprefix("\\"), ACCENTS[accented[1]])
        elif number := self.take(_NUMBER):
            self.emit("NUMBER", number[0])
        elif self.follows_operand and (braced := self.take(_BRACED_SIGN)):
            self.fixed(braced[1])
        elif sign := self.take(_SIGN):
            self.check_sign(sign[0])
            self.fixed(sign[0])
        elif self.take(_STOP):
            self.emit("STOP", "")
        elif command := self.take(_COMMAND):
            self.command(command[1])
        elif quoted := self.take(_QUOTED):
            self.emit("NAME", quoted[1])
        elif self.take(_SUCH_THAT):
            self.emit("WORD", "such that")
        elif self.mode != Mode.FORMULA and self.take(prose.ARTICLE):
            self.emit("WORD", "a")
        elif word := self.take(_WORD):
            self.word(word[0])
        else:
            self.character(self.text[self.position])

    def named_set(self) -> bool:
        expected = self.found and self.found[-1].text in {"in", "on", "to", "set"}
        symbol = self.take(sets.SYMBOL) if expected else None
        if symbol:
            self.emit("SET", symbol[0])
        return bool(symbol)

    def check_sign(self, sign: str) -> None:
        is_spaced = self.text[self.position : self.position + 1].isspace()
        if sign == "-" and self.mode == Mode.PROSE and is_spaced:
            raise self.here().error(
                "This may be a dash or a minus. Remove it, or move it into the formula."
            )
        is_attached = not self.gap and (self.in_formula or is_spaced)
        if sign == "!=" and is_attached and not _ZERO.match(self.text, self.position):
            raise self.here().error(
                "This may be a factorial, which is not available. "
                "For `is not equal to`, write \\neq or put a space before it."
            )

    def fixed(self, spelling: str) -> None:
        if spelling in REFUSED:
            raise self.here().error(REFUSED[spelling])
        kind, text = TOKENS[spelling]
        if kind == "ROOT" and _INDEX.match(self.text, self.position):
            kind = "INDEXED_ROOT"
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
            close = (
                [] if self.source.is_lenient else difflib.get_close_matches(word, known, 1, 0.75)
            )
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
        elif self.is_prose(word, following):
            self.emit("WORD", re.sub(r"^non\W", "non", word.lower()).replace("-", " "))
        elif len(word) == 1 or word in GREEK or word in SHORT_NAMES or self.mode == Mode.PLAIN:
            self.name(word)
        elif self.mode == Mode.PROSE:
            raise prose.unknown_word(self.here())
        else:
            self.letters(word)

    def is_prose(self, word: str, following: str) -> bool:
        if not word.isalpha():
            return not word[-1].isdigit()
        is_cased = word.islower() or word.istitle() or word in {"AND", "OR"}
        if len(word) == 1 or not is_cased or word.lower() not in prose.WORDS or following == "_":
            return False
        before = self.found[-1].kind if self.found else ""
        if word.lower() in prose.RESERVED or self.mode == Mode.PROSE or before == "WORD":
            return True
        if before in OPERATORS or _OPERATOR_NEXT.match(self.text, self.position):
            return False
        apart = following in {" ", ","} and (bool(self.gap) or not before)
        return len(word) > 2 or self.mode == Mode.PLAIN or (self.mode == Mode.BARE and apart)

    def letters(self, word: str) -> None:
        """Letters side by side in a formula. `disguises.py` checks that they are no word."""
        if hidden := next((name for name in FUNCTIONS if name in word), None):
            raise self.here().error(
                f"Write \\{hidden} for the function, * for a product, or \\text{{...}} for a name."
            )
        for letter in word:
            self.position = self.start + 1
            self.name(letter)

    def character(self, character: str) -> None:
        self.position += 1
        description = unicodedata.name(character, f"U+{ord(character):04X}")
        mathematical = description.startswith(("GREEK", "MATHEMATICAL", "SCRIPT"))
        if character.isalpha() and mathematical and "DOUBLE-STRUCK" not in description:
            self.name(character)
        elif character == ".":
            raise self.here().error(
                "A full stop belongs in a decimal or at the end of a sentence. "
                "For a product write *."
            )
        else:
            raise self.here().error(
                f"This character ({description.lower()}) has no meaning here. Retype or remove it."
            )

    def name(self, stem: str) -> None:
        """Reads what belongs to a name after its stem: accents, a subscript, primes and a star."""
        if self.mode == Mode.PLAIN and self.text.startswith("}", self.position):
            self.leave_font()
        accents = self.take(_ACCENT_MARKS)
        stem += accents[0] if accents else ""
        digits = None if self.in_formula else self.take(_DIGITS)
        marks = self.marks()
        subscript = self.take(_LATEX_SUBSCRIPT if self.in_formula else _SUBSCRIPT)
        lowered = _SUBSCRIPT_LAYOUT.sub("", subscript[1]) if subscript else ""
        if subscript and re.search(RELATION, subscript[1]):
            raise self.here().error("A subscript cannot hold a condition. Check each case alone.")
        if lowered:
            simple = re.fullmatch(r"[0-9]+|[a-zA-Z]+|[^\W_]", lowered)
            lowered = f"_{lowered}" if simple else f"_{{{lowered}}}"
        marks += self.marks()
        name = stem + (digits[0] if digits else "") + lowered + marks
        if len(name) > MOST_NAME_CHARACTERS:
            raise self.here().error(
                f"A name may have {MOST_NAME_CHARACTERS} characters. Use a shorter one."
            )
        self.emit("NAME", name)

    def marks(self) -> str:
        marks = ""
        while mark := self.take(_MARK):
            marks += "'" if mark[0] == "'" or mark[2] else "^*"
        return marks
