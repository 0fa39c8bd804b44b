"""Scanning a formula whose names have types. A name is its stem, and each script is a token."""

import re
from dataclasses import replace

from verify.language.reading import sets
from verify.language.reading.characters import Folded
from verify.language.reading.layout import BRACED, END, Mode
from verify.language.reading.source import Gap, ReadingError, Source
from verify.language.reading.typed import letters, words
from verify.language.reading.typed.stems import StemScanner
from verify.language.reading.vocabulary import ENDS_OPERAND, TOKENS, spellings
from verify.language.typesetting.letters import GREEK

_TOKENS = spellings(
    {
        ("BAR", "norm"): r"‖ ∥ \| \Vert \parallel",
        ("LEFT", "norm"): r"\lVert",
        ("RIGHT", "norm"): r"\rVert",
        ("OPEN", "⟨"): r"⟨ 〈 \langle",
        ("CLOSE", "⟩"): r"⟩ 〉 \rangle",
        ("JOIN", "given"): r"\mid",
        ("JOIN", "sim"): r"∼ \sim",
        ("TIMES", "⊙"): r"⊙ \odot",
        ("TIMES", "@"): "@",
        ("FRACTION", "binomial"): r"\binom \tbinom \dbinom",
        ("OVER", "frac"): r"\over",
        ("OVER", "binomial"): r"\choose",
        ("BINDER", "sum"): r"∑ \sum",
        ("BINDER", "product"): r"∏ \prod",
        ("BINDER", "integral"): r"∫ \int",
        ("NAME", "…"): r"... \dots \ldots \cdots \dotsc \dotsb",
        ("RELATION", "psd"): r"⪰ ≽ \succeq \succcurlyeq",
        ("RELATION", "nsd"): r"⪯ ≼ \preceq \preccurlyeq",
        ("RELATION", "pd"): r"≻ \succ",
        ("RELATION", "nd"): r"≺ \prec",
        ("EXISTS", ""): r"∃ \exists",
        ("NOT", ""): r"¬ \neg \lnot",
    }
)

RELATIONS = {sign: text for sign, (kind, text) in (TOKENS | _TOKENS).items() if kind == "RELATION"}
_SIGN = re.compile(
    "|".join(re.escape(sign) + END * sign[-1].isalpha() for sign in sorted(_TOKENS, reverse=True))
)
_UNSEEN = re.compile(
    rf"\\(?:(?:text)?color\s*(?:\[\w+\])?|[hv]?phantom|vspace\*?|ensuremath\s*(?=\{{\}}))\s*{BRACED}"
    rf"|\\(?:middle|[bB]igg?m|nolimits|mathstrut|strut|relax|allowbreak|xspace|protect|negthinspace"
    rf"|script(?:script)?style|small|footnotesize){END}|\\m?(?:kern|skip)\s*-?[0-9.]+\s*(?:mu|pt|em)"
    r"|\\math(?:open|close)(?:\s*\{\s*\})?|\\/|\{\s*\}(?!\s*[_^])"
)
_WRAPPER = re.compile(
    r"\\(?:ensuremath|smash|mathop|mathord|mathbin|mathrel|mathinner|mathclap|underbracket)\s*(?=\{)"
)
_BRACE = re.compile(r"\\(?:under|over)brace\s*(?=\{)")
_CASES = re.compile(r"\\begin\{(d?cases)\}(.*?)\\end\{\1\}", re.DOTALL)
_DERIVATIVE = re.compile(
    r"\\[dt]?frac\s*\{?\s*(\\partial|d|\{?\\(?:mathrm|rm|text|operatorname)\s*\{?d\}*)(?![a-zA-Z]{2})"
    r"(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*?\}\s*\{\s*\1\s*[\\a-zA-Z{]"
)
_UPRIGHT_D = re.compile(r"\{\\(?:rm|mathrm) d\}|\\(?:mathrm|text|operatorname)\s*(?:\{d\}|d)")
_STEP = r"(?:\s|\\[,!])*((?:\\(?:" + "|".join(GREEK) + r")|[^\W\d_])'*(?:\^\{(?:\\prime ?)+\})?)"

_DIFFERENTIALS = re.compile(f"d{_STEP}"), re.compile(f"(?:{_UPRIGHT_D.pattern}){_STEP}")
_SCRIPT = re.compile(r"(_|\^|\*\*)\s*|(['!])(?<!!(?==))|\.(T)\b")
_PLAIN_SCRIPT = re.compile(r"(?<=\^)T(?=[a-zA-Z]{1,2}\b)|-?(?:[0-9]+(?:\.[0-9]+)?|[a-zA-Z]+)|\S")
_LATEX_SCRIPT = re.compile(
    rf"[0-9]+|\\[a-zA-Z]+(?:(?<=frac)\s*(?:{BRACED}|\d)\s*(?:{BRACED}|\w))?|\S"
)
_ANGLE = re.compile(r"<(?=[^<>=&,]*,[^<>=&]*(>)(?:\s*(?:$|[-+)<>=^|,/*≤≥]|\\[lg]e)))")
PLACEHOLDER = "·"
_DOT = re.compile(rf"[·⋅]|\\cdot{END}")
_BLANK = re.compile(r"\s+")
_LABEL_SIGN = re.compile(r"[_^]\s*")


def _past_bracket(text: str, opening: int) -> int:
    depth = 0
    for position in range(opening, len(text)):
        depth += {"(": 1, ")": -1}.get(text[position], 0)
        if not depth:
            return position + 1
    return len(text)


class TypedScanner(StemScanner):
    def __init__(self, source: Source, folded: Folded) -> None:
        super().__init__(source, folded)
        # Where each psd(A) ends; where the `>` of each `<x, y>` is; which groups have a label next.
        self._orders: dict[int, re.Match[str]] = {}
        self._angles: set[int] = set()
        self._labelled: set[int] = set()
        self._open_integrals, self._has_property = 0, False
        self._differential = _DIFFERENTIALS[bool(_UPRIGHT_D.search(self.text))]
        self._trusts_sides = self.text.count(r"\lVert") == self.text.count(r"\rVert")

    def step(self) -> None:
        self.start = self.position
        try:
            if not (
                self.leave_font()
                or self._blank()
                or self._unseen()
                or self._script()
                or self._typed()
            ):
                super().step()
            if said := self._orders.pop(self.position, None):
                self.start = said.start()
                self._emit_order(said)
        except ReadingError as error:
            if not self.source.is_lenient:
                raise
            self.position = max(self.position, self.start + 1)
            self.emit("UNKNOWN", error.problem)

    def _blank(self) -> bool:
        if self.source.is_formula and self.take(_BLANK):
            self.gap = max(self.gap, Gap.SPACE)
        return self.position > self.start

    def _unseen(self) -> bool:
        if self.position in self._labelled and self.take(_LABEL_SIGN):
            self._argument()
        elif self.take(_BRACE):
            closing = letters.closing_brace(self.text, self.position)
            self._labelled.add(letters.past_layout(self.text, closing + 1))
        elif not self.take(_UNSEEN) and not letters.read_letter(self.text, self.position):
            self.take(_WRAPPER)
        return self.position > self.start

    def _script(self) -> bool:
        after_function = self.found and self.found[-1].kind == "FUNCTION"
        if after_function or self.mode == Mode.PROSE or not (sign := self.take(_SCRIPT)):
            return False
        if sign[1]:
            self._emit_holding("SCRIPT", "_" if sign[1] == "_" else "^", self._argument())
        else:
            mark = Folded("⊤" if sign[3] else sign[2], self.origins[self.start : self.start + 1])
            self._emit_holding("SCRIPT", "!" if sign[2] == "!" else "^", mark)
        return True

    def _argument(self) -> Folded:
        """What a script holds: a group or one sign, as for TeX, or in plain text a number too."""
        start, text = self.position, self.text
        if text.startswith("{", start) and (end := letters.closing_brace(text, start)) < len(text):
            self.position = end + 1
            return self._folded.part(start + 1, end)
        if not self.source.is_latex and text.startswith("(", start):
            self.position = _past_bracket(text, start)
        elif self.source.is_latex and (letter := letters.read_letter(text, start)):
            self.position = letter[1]
        elif not (found := self.take(_LATEX_SCRIPT if self.source.is_latex else _PLAIN_SCRIPT)):
            raise self.here().error("A script must follow this. Complete it.")
        elif self.source.is_formula and found[0].isdigit() and len(found[0]) > 1:
            raise self.here().error("TeX takes only the first digit. Put the script in braces.")
        elif found[0] in "({" or (found[0] in "+-" and text[self.position :][:1].isdigit()):
            raise self.here().error("TeX takes only the first sign. Put the script in braces.")
        else:
            self._check_end_of_script(found[0])
        return self._folded.part(start, self.position)

    def _check_end_of_script(self, script: str) -> None:
        """For one with no brackets: x^1/2 may be a root, and e^2x may be e^{2x}."""
        if self.text[self.start] == "_":
            return
        following = self.text[self.position : self.position + 3]
        base = self.found[-1] if self.found else self.here()
        is_exponential = base.kind == "NUMBER" or base.text == "e" or script[-1].isalpha()
        goes_on = following[:1].isalnum() and is_exponential and script != "T"
        if (script in {"1", "-1"} and following[:1] == "/") or (
            not self.source.is_latex and (goes_on or re.match(r"[eE][-+]?[0-9]", following))
        ):
            raise self.here().error("It is not clear where the exponent ends. Put it in brackets.")

    def _typed(self) -> bool:
        if self._words():
            return True
        if self.mode == Mode.PROSE:
            return False
        if self.take(_DERIVATIVE):
            raise self.here().error("Of derivatives, only gradients and Hessians are read.")
        if cases := self.take(_CASES):
            self._emit_holding("CASES", "", self._folded.part(*cases.span(2)))
        elif self._open_integrals and (step := self.take(self._differential)):
            self._open_integrals -= 1
            self._emit_holding("STEP", "d", self._folded.part(step.start(1), step.end()))
        elif self._is_placeholder():
            self.emit("NAME", PLACEHOLDER)
        elif not self._angle() and not self._sign() and not self.named_set():
            return self._name()
        return True

    def _words(self) -> bool:
        if not self.source.is_formula and self.take(words.NOUNS):
            self.gap = max(self.gap, Gap.SPACE)
            return True
        is_text = self.text.startswith((r"\text", r"\to", r"\rightarrow", r"\lim"), self.position)
        patterns = words.TOKENS if is_text else {}
        if not self.source.is_lenient:
            if said := self.take(words.OF_A_MATRIX):
                self._emit_order(said)
                return True
            if not self.source.is_latex and (said := self.take(words.CALLED)):
                self._orders[_past_bracket(self.text, self.position)] = said
                return True
            if is_text and self.source.is_formula:
                patterns = (
                    patterns | words.STATEMENTS | (words.MANNERS if self._has_property else {})
                )
        for pattern, kind in patterns.items():
            if said := self.take(pattern):
                self.emit(kind, said.groupdict().get("text", ""))
                self._has_property |= kind == "PROPERTY"
                if "held" in pattern.groupindex:
                    self.found[-1] = replace(
                        self.found[-1], held=self._folded.part(*said.span("held"))
                    )
                return True
        return False

    def _emit_order(self, said: re.Match[str]) -> None:
        """`is psd` becomes ⪰ 0."""
        self.emit("RELATION", next(name for name in ("psd", "pd", "symmetric") if said[name]))
        self.found.append(replace(self.found[-1], kind="NUMBER", text="0"))

    def _is_placeholder(self) -> bool:
        """The dot of ‖·‖, but not that of ‖u‖·‖v‖."""
        *earlier, bar = self.found[-2:] or [self.here()]
        follows_value = any(token.kind in {*ENDS_OPERAND, "BAR"} for token in earlier)
        opens = bar.text == "norm" and (
            bar.kind == "LEFT" or (bar.kind == "BAR" and not follows_value)
        )
        return opens and not self.source.is_lenient and bool(self.take(_DOT))

    def _angle(self) -> bool:
        if self.position in self._angles:
            self.position += 1
            self.emit("CLOSE", "⟩")
            return True
        angle = _ANGLE.match(self.text, self.position)
        is_tight = angle and " " not in self.text[angle.end()] + self.text[angle.start(1) - 1]
        if self.side == "LEFT" and self.text.startswith("<", self.position):
            self.position += 1
        elif self.side == "RIGHT" and self.text.startswith(">", self.position):
            self._angles.add(self.position)
            return True
        elif angle and (is_tight or not self.follows_operand):
            self._angles.add(angle.start(1))
            self.position += 1
        else:
            return False
        self.emit("OPEN", "⟨")
        return True

    def _sign(self) -> bool:
        if not (sign := self.take(_SIGN)):
            return False
        kind, text = _TOKENS[sign[0]]
        self._open_integrals += text == "integral"
        # \lVert and \rVert print alike, so authors mix them up.
        self.emit("BAR" if text == "norm" and not self._trusts_sides else kind, text)
        return True

    def named_set(self) -> bool:
        symbol = sets.SYMBOL.match(self.text, self.position)
        # In a paper, C and Z are the author's own sets.
        is_own = (
            symbol and self.source.is_formula and symbol[0][0].isalpha() and symbol[0].isascii()
        )
        return not is_own and super().named_set()

    def emit(self, kind: str, text: str) -> None:
        # In a formula, a line's end is a space like any other, and the splitter has read the rest.
        if self.source.is_formula and self.gap < Gap.WIDE:
            self.gap = min(self.gap, Gap.SPACE)
        super().emit(kind, text)
