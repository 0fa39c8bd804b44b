"""What only affects how a line looks: spaces, delimiters, fonts, sizes and labels.

Each pattern says what may be passed over, and whatever fits none is a token or an error.
Spaces are kept, as the gap before the next token. Delimiters and fonts set the mode.
"""

import re
from enum import Enum
from typing import NamedTuple

from verify.language.reading import prose
from verify.language.reading.characters import Folded
from verify.language.reading.source import Gap, Phrase, Source
from verify.language.reading.vocabulary import FUNCTIONS, TOKENS


class Mode(Enum):
    """What a run of letters is, unless it is a known word."""

    PLAIN = "one name, in a line with no LaTeX or in \\mathrm{...}"
    FORMULA = "a product, between delimiters"
    BARE = "a product, in LaTeX that has no delimiters to set its words apart"
    PROSE = "an error, outside the delimiters or among the words of \\text{...}"


END = r"(?![a-zA-Z])"
BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_RELATIONS = (re.escape(sign) for sign, (kind, _) in TOKENS.items() if kind == "RELATION")
RELATION = "(?:" + "|".join(sign + END * sign[-1].isalpha() for sign in _RELATIONS) + ")"
_STACK = r"\\(?:stackrel|overset|underset)"
_GAPS = {
    Gap.ROW: re.compile(r"\\\\\*?(?:\[-?[0-9.]+[a-z]{2}\])?"),
    Gap.WIDE: re.compile(rf"\\(?:q?quad|hfill){END}"),
    Gap.BORDER: re.compile(r"\n"),
    Gap.MEDIUM: re.compile(rf"\t| {{3,}}|\\[ ;:>]|\\enspace{END}|\\hspace\*?{BRACED}"),
    Gap.THIN: re.compile(rf"\\,|\\thinspace{END}"),
    Gap.SPACE: re.compile(r"\s"),
    Gap.NONE: re.compile(
        rf"\\!\s*|\\(?:displaystyle|textstyle|nonumber|notag|limits|noindent|boxed|qed|qedhere){END}"
        rf"|\\label{BRACED}"
        rf"|(?:np|numpy|math|sympy|mpmath)\.(?=(?:{'|'.join(FUNCTIONS)}|e|pi|inf|oo)\b)"
    ),
}
# A tie that starts a condition could be a programmer's negation.
_TIE = re.compile(r"(?<=[^\s$({])~(?!=)|~(?![=(]|\\left|\\big)(?<!^~)")
_ALIGNMENT = re.compile(
    rf"&(?=\s*(?:\{{\}})?(?:{RELATION}|{_STACK}))|\{{\}}(?=\s*(?:[-+&]|{RELATION}))"
)
_COLUMN = re.compile(r"&&?")
_COLUMN_OF_WORDS = re.compile(r"&&(?=\s*\\(?:text|mbox|forall|q?quad))|&(?!&)")
_DISPLAYS = (
    "equation|align|aligned|flalign|gather|gathered|multline|split|eqnarray|displaymath|math"
)
_OPENING = re.compile(
    rf"\$\$?|\\[\[(]|\\begin\{{(?:{_DISPLAYS})\*?\}}|\\begin\{{alignat\*?\}}\{{\d\}}"
)
_CLOSING = re.compile(rf"\\[])]|\\end\{{(?:{_DISPLAYS}|alignat)\*?\}}")
_QUOTE = re.compile(r"(?<!\S)`+(?=[^`]+`)")
_RESULTS = "theorem|lemma|proposition|corollary|claim|fact|remark|problem|exercise|conjecture"
_ENVIRONMENT = rf"\{{(?:{_RESULTS}|thm|lem|prop|cor)\*?\}}"
_TITLE = r"[^\W\d_]{2}[\w\s'.,-]*"
_HEADING = re.compile(
    rf"\s*\\begin{_ENVIRONMENT}(?:\[{_TITLE}\])?|\s*(?:\\text[a-z]{{2}}\{{)?(?:{_RESULTS})"
    rf"(?: [A-Z]?[0-9.]*[0-9])?(?: \({_TITLE}\))?[.:](?:\}}|\s)",
    re.IGNORECASE,
)
_MARKER = r"\(?(?:[a-z]|[ivx]{2,4}|[0-9]{1,3})\)"
_ITEM = re.compile(
    rf"\s*(?:\\item{END}(?:\[{_MARKER}\])?|•|(?:[-*]|[0-9]{{1,3}}\.|{_MARKER})(?=\s+(?:\$|\\[\[(]"
    rf"|\\forall|∀|(?i:{'|'.join(sorted(prose.WORDS - {'a'}))}|{_RESULTS})[\s,])))"
)
_ENDING = re.compile(rf"\\end{_ENVIRONMENT}\s*$")
_LABEL = re.compile(
    rf"\\tag\*?\s*({BRACED})|{_STACK}\s*({BRACED})(?=\s*\{{?\s*(?:{RELATION}|\\Rightarrow|\\implies))"
)
_IN_LABEL = re.compile(
    r"\\(?:eqref|ref|cref|Cref|cite)\{[^{}]*\}|\\(?:text[a-z]*|mathrm|mbox|rm|tiny|scriptsize"
    r"|mathclap|star|ast|dagger|Delta|triangle|[ ,;])|\w\.|[\w\s(){}$*?!',+-]"
)
_BRACE = re.compile(rf"\\(?:under|over)brace\s*(?={BRACED}(\s*[_^]\s*({BRACED}|\w)))")
_BRACED_RELATION = re.compile(r"\s*\{\s*(?=[^{}]*\})")
_SIZE = re.compile(rf"\\(?:m?(left|right)|[bB]igg?([lr]?)){END}\s*(\.?)")
_FONT = re.compile(
    r"\\(operatorname\*?|mathrm|mathit|text|textrm|textit|textnormal|textup|emph|mbox)\s*"
    rf"(?={BRACED})|(?=\{{\\rm\s)(?={BRACED})"
)
_FONT_BODY = re.compile(rf"(?=({BRACED}))\{{(?:\\rm\s+)?")
_OPERATOR = re.compile(r"\\(?:mathrm|text)\{[dE]\}(?=\s*[a-zA-Z\[])")
_CONDITION_IN_LABEL = (
    "This label may state a condition or change the relation. "
    "Remove it, and write any condition as a hypothesis."
)


class _Region(NamedTuple):
    mode: Mode
    opening: str = ""
    # The position of the character that ends it, where that is known at its start.
    end: int = -1


class Cursor:
    """A position in a line, with the mode there and the layout since the latest token."""

    def __init__(self, source: Source, folded: Folded) -> None:
        self.source = source
        self.text, self.origins = folded
        self.position = self.start = 0
        self.gap = Gap.NONE
        # The side that `\left` or `\right` gives to the next bar.
        self.side = ""
        outside = re.sub(rf"\\(?:text[a-z]*|mbox|tag)\s*{BRACED}|\\\\", "", self.text)
        # With one dollar left over, it is not known which side of it is the formula.
        self._delimited = bool(_OPENING.search(outside)) and outside.count("$") % 2 == 0
        latex = Mode.FORMULA if source.is_formula else Mode.PROSE if self._delimited else Mode.BARE
        self._regions = [_Region(latex if source.is_latex else Mode.PLAIN)]
        # Each \underbrace, by where its label starts.
        self._brace_labels: dict[int, re.Match[str]] = {}

    def pass_heading(self) -> None:
        self.take(_ITEM)
        heading = self.take(_HEADING)
        if heading and prose.states_a_condition(heading[0]):
            raise self.here().error(_CONDITION_IN_LABEL)

    @property
    def mode(self) -> Mode:
        return self._regions[-1].mode

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.text, self.position)
        if match:
            self.position = match.end()
        return match

    def here(self, kind: str = "", text: str = "") -> Phrase:
        origins = self.origins[self.start : max(self.position, self.start + 1)]
        return Phrase(self.source, kind, min(origins), max(origins) + 1, text, self.gap)

    def pass_layout(self) -> bool:
        """Moves past one piece of layout, if one comes next."""
        if self.leave_font() or self._space() or self._delimiter():
            return True
        if size := self.take(_SIZE):
            side = "" if size[3] else (size[1] or size[2])[:1]
            self.side = {"l": "LEFT", "r": "RIGHT", "": ""}[side]
        elif label := self.take(_LABEL):
            self._label(label[1] or label[2], is_stacked=not label[1])
        elif brace := self.take(_BRACE):
            self._brace_labels[brace.start(1)] = brace
        elif brace := self._brace_labels.get(self.position):
            self.position = brace.end(1)
            self._label(brace[2], is_stacked=False)
        elif self.take(_OPERATOR):
            raise self.here().error("Derivatives and expectations need a Python file.")
        elif font := self.take(_FONT):
            self._enter_font(font[1] or "")
        return self.position > self.start

    def skip_brace_at(self, end: int) -> None:
        self._regions.append(_Region(self.mode, end=end))

    def leave_font(self) -> bool:
        if self.position != self._regions[-1].end:
            return False
        self.position += 1
        if self._regions.pop().mode == Mode.PROSE:
            self._widen(Gap.BORDER)
        return True

    def _widen(self, gap: Gap) -> None:
        self.gap = max(self.gap, gap)

    def _space(self) -> bool:
        for gap, pattern in _GAPS.items():
            if self.take(pattern):
                self._widen(gap)
                return True
        in_display = self._regions[-1].opening.startswith(r"\begin")
        if self.take(_ALIGNMENT) or self.take(_ENDING):
            return True
        if self.source.is_latex and self.take(_TIE):
            self._widen(Gap.MEDIUM)
        elif self.source.is_latex and self.take(_COLUMN if in_display else _COLUMN_OF_WORDS):
            self._widen(Gap.WIDE)
        return self.position > self.start

    def _delimiter(self) -> bool:
        opening = self._regions[-1].opening
        if opening.startswith(("$", "`")) and self.text.startswith(opening, self.position):
            self.position += len(opening)
            self._regions.pop()
        elif self.take(_CLOSING):
            if opening.startswith("\\"):
                self._regions.pop()
        elif opened := self.take(_OPENING):
            if self._delimited or self.mode != Mode.BARE:
                self._regions.append(_Region(Mode.FORMULA, opened[0]))
        elif quote := self.take(_QUOTE):
            self._regions.append(_Region(self.mode, quote[0]))
        else:
            return False
        self._widen(Gap.BORDER)
        return True

    def _label(self, label: str, is_stacked: bool) -> None:
        if _IN_LABEL.sub("", label) or prose.states_a_condition(label):
            raise self.here().error(_CONDITION_IN_LABEL)
        if is_stacked and self.take(_BRACED_RELATION):
            self.skip_brace_at(self.text.index("}", self.position))

    def _enter_font(self, command: str) -> None:
        body = self.take(_FONT_BODY)
        end = body.end(1) - 1 if body else self.position
        words = self.text[self.position : end]
        if command.startswith("operatorname") and words.strip().lower() not in FUNCTIONS:
            self.position = end + 1
            raise self.here().error(f"`{words}` is not a known function. Write out its formula.")
        is_prose = bool(re.search(r"[\s~$]", words))
        self._regions.append(_Region(Mode.PROSE if is_prose else Mode.PLAIN, end=end))
        if is_prose:
            self._widen(Gap.BORDER)
