"""Scanning a name with no scripts: a letter in its font, a word, or an operator such as arg min."""

import re
from dataclasses import replace

from verify.language.reading import prose
from verify.language.reading.characters import Folded
from verify.language.reading.layout import BRACED, Mode
from verify.language.reading.limits import MOST_NAME_CHARACTERS
from verify.language.reading.source import Source
from verify.language.reading.tokens import Scanner
from verify.language.reading.typed import letters
from verify.language.reading.vocabulary import FUNCTIONS
from verify.language.typesetting.letters import GREEK

_EXTREMA = {"sup": "supremum", "max": "supremum", "inf": "infimum", "min": "infimum"}
_EXTREMA |= {"argmin": "argmin", "argmax": "argmax"}
_UNDERSET = re.compile(rf"\\underset\s*({BRACED})\s*(?=\{{)")
_DECORATED = re.compile(r"\\([a-zA-Z]+)\s*\{|\{\s*\\(bf)(?![a-zA-Z])")
_ONLY_INDICES = re.compile(rf"(?:\s*(?:_|\^(?!\s*\{{?\s*[-2-9]))\s*(?:{BRACED}|\\[a-z]+|\S)|')*\s*")
_RUN = re.compile(rf"[a-zA-Z]{{1,{MOST_NAME_CHARACTERS + 1}}}")
_OPENS = re.compile(
    rf"(?:\s*[_^]\s*(?:{BRACED}|\\?[^\W_]+))*+\s*(?:\\[a-zA-Z]+\s*|\\[!,]|\{{)*?(\[|\(|\\\|)"
)


class StemScanner(Scanner):
    def __init__(self, source: Source, folded: Folded) -> None:
        super().__init__(source, folded)
        self._folded = folded
        # Where each font over several letters ends.
        self._fonts: list[tuple[int, str]] = []

    def _emit_holding(self, kind: str, text: str, held: Folded) -> None:
        self.emit(kind, text)
        self.found[-1] = replace(self.found[-1], held=held)

    def _name(self) -> bool:
        if run := _RUN.match(self.text, self.position):
            is_in_text = self.mode == Mode.PLAIN and len(run[0]) > 1 and run[0] in prose.WORDS
            if (
                not self.source.is_formula
                or is_in_text
                or self.text.startswith("s.t.", self.position)
            ):
                return False
            is_word = run[0] in letters.OPERATOR_WORDS or run[0] in (self.source.names or ())
            found = (
                (run[0], run.end()) if is_word else letters.read_letter(self.text, self.position)
            )
        elif under := _UNDERSET.match(self.text, self.position):
            return self._with_script_below(under)
        else:
            found = letters.read_letter(self.text, self.position)
        if not found:
            return self._decorated()
        is_prose = found[0].rstrip(".") in prose.WORDS or found[0] == "s.t."
        if is_prose and len(found[0]) > 1 and found[0] not in (self.source.names or ()):
            return False
        if " " in self.text[self.position : found[1]].strip() and self._is_a_phrase(found[1]):
            return False
        self.position = found[1]
        self.name(found[0])
        return True

    def _is_a_phrase(self, end: int) -> bool:
        """Whether words in a font of their own are prose, and not a name such as `train error`."""
        written = self.text[self.position : end]
        said = re.findall(r"(?<![\\a-zA-Z])[a-zA-Z]{2,}", written)
        return bool(re.match(r"\\(text|mbox)", written)) and not prose.WORDS.isdisjoint(said)

    def _with_script_below(self, under: re.Match[str]) -> bool:
        found = letters.read_letter("\\mathop" + self.text[under.end() :], 0)
        if not found:
            return False
        self.position = under.end() + found[1] - len("\\mathop")
        self.emit(
            *((("BINDER", _EXTREMA[found[0]])) if found[0] in _EXTREMA else ("NAME", found[0]))
        )
        self.start = under.start()
        self._emit_holding("SCRIPT", "_", self._folded.part(under.start(1) + 1, under.end(1) - 1))
        return True

    def _decorated(self) -> bool:
        """A font over several letters, or an accent over a letter and its indices."""
        command = _DECORATED.match(self.text, self.position)
        name = command and (command[1] or command[2])
        if not command or not (letters.FONTS.get(name or "") or name in letters.MARKS):
            return False
        end = letters.closing_brace(self.text, self.text.index("{", self.position))
        self.position = letters.past_layout(self.text, command.end())
        if name not in letters.MARKS:
            self._fonts.append((end, letters.FONTS[name or ""]))
        else:
            found = letters.read_letter(self.text, self.position)
            if not found or not _ONLY_INDICES.fullmatch(self.text, found[1], end):
                raise self.here().error("An accent belongs on one letter. Write out what it means.")
            self.position = found[1]
            self.name(found[0] + letters.MARKS[name or ""])
        self.skip_brace_at(end)
        return True

    def word(self, word: str) -> None:
        following = self.text[self.position : self.position + 1]
        if word in _EXTREMA and following == "_":
            self.name(word)
        else:
            super().word(word)

    def name(self, stem: str) -> None:
        stem = GREEK.get(stem, stem)
        for end, font in self._fonts:
            stem = letters.styled(stem, font) if self.position <= end else stem
        if self.mode == Mode.PLAIN and (digits := self.take(re.compile("[0-9]+"))):
            stem += digits[0]
        if len(stem) > MOST_NAME_CHARACTERS:
            raise self.here().error(f"A name may have {MOST_NAME_CHARACTERS} characters.")
        if stem in {"min", "max"} and self.found and self.found[-1].text == "arg":
            first = self.found.pop()
            stem, self.gap = "arg" + stem, first.gap
        following = self.text[letters.past_layout(self.text, self.position) :][:1]
        is_own = stem in (self.source.names or ())
        if stem in _EXTREMA and following == "_":
            self.emit("BINDER", _EXTREMA[stem])
        elif stem in FUNCTIONS and not is_own:
            self.emit("FUNCTION", FUNCTIONS[stem])
        else:
            self.emit("NAME", stem if is_own else self._standard(stem))

    def _standard(self, stem: str) -> str:
        """𝔼 and ℙ for their other spellings, where a bracket shows that they are operators."""
        opening = _OPENS.match(self.text, self.position) if letters.plain(stem) in "EP" else None
        is_upright = "\\" in self.text[self.start : self.position] and stem.isascii()
        if letters.plain(stem) == "E" and (is_upright or (opening and opening[1] != "(")):
            return "𝔼"
        is_chance = letters.plain(stem) == "P" and opening and (is_upright or opening[1] == "[")
        return "ℙ" if is_chance or stem in {"Pr", "Prob"} else stem
