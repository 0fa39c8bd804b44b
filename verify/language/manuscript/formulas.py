"""Reads one formula to its end, expanding macros and numbering its rows."""

import re

from verify.language.manuscript.counters import Counters
from verify.language.manuscript.environments import BEGIN, END, Boundary, Environments
from verify.language.manuscript.expander import Expander
from verify.language.manuscript.limits import UnreadableError
from verify.language.manuscript.macros import Macro
from verify.language.manuscript.prose import plain
from verify.language.manuscript.records import Formula, Label, Place
from verify.language.manuscript.tokens import OPENED, PARAGRAPH, Token, is_word, split, trimmed
from verify.language.manuscript.vocabulary import DISPLAYS, ROWS, SECTIONS, commands

_ORDINARY = re.compile(r"[^\\{}$%\s]+")
# For each argument, whether it is mathematics or text. A macro given to one of these without braces
# is one argument, however long it expands. That is not so after ^, _, \sqrt or \overline.
_ARGUMENTS = {
    **dict.fromkeys(
        commands("frac dfrac tfrac cfrac binom dbinom tbinom overset underset stackrel"), "mm"
    ),
    **dict.fromkeys(
        commands(
            "hat widehat tilde widetilde bar vec dot ddot check breve acute grave underline "
            "mathbf mathrm mathit mathsf mathtt mathcal mathbb mathscr mathfrak mathbbm mathds "
            "boldsymbol pmb operatorname underbrace overbrace boxed substack phantom smash pmod"
        ),
        "m",
    ),
    **dict.fromkeys(
        commands(
            "text textrm textbf textit textsf texttt textsc textup textnormal emph mbox hbox fbox "
            "makebox intertext shortintertext tag footnote condition"
        ),
        "t",
    ),
    **dict.fromkeys(commands("scalebox raisebox rotatebox colorbox parbox"), "tt"),
    "\\resizebox": "ttt",
}
_BOXES = commands("scalebox resizebox raisebox")
_NEVER_INSIDE = commands(" ".join(SECTIONS[1:]) + " item")
_DELIMITERS = {"$", "$$", "\\(", "\\["}


class _TextBrace(Token):
    """Opens an argument that is text."""


class FormulaReader:
    """`opening` is a delimiter, the name of an environment, or empty for all that is left."""

    def __init__(
        self, expander: Expander, counters: Counters, environments: Environments, opening: str
    ) -> None:
        self._expander, self._counters, self._kinds = expander, counters, environments.kinds
        self._opening = self._name = opening
        self._pieces: list[str] = []
        self._length = 0
        self._lines: list[tuple[int, Place]] = []
        # What is open inside the formula, each with whether mathematics surrounds it.
        self._inner: list[tuple[str, bool]] = []
        self._labels: list[Label] = []
        self._waiting: list[tuple[str, int]] = []  # labels whose row has no number yet
        self._tag: str | None = None
        self._is_numbered: bool | None = None  # where this row says so itself
        self._problems: list[str] = []

    def read(self, start: Token) -> Formula:
        expander, stream = self._expander, self._expander.stream
        troubles = len(expander.troubles)
        expander.meanings.open("$")
        stream.in_math = True
        try:
            self._options()
        except UnreadableError as error:
            self._problems.append(f"{self._opening} cannot be read: {error}")
        while True:
            if run := stream.source.run(_ORDINARY):
                self._write(run, stream.source.place)
            token = expander.next()
            if token is None:
                self._problems += ["it is not closed"] if self._opening else []
            if token is None or self._take(token):
                break
        stream.in_math = False
        self._end_row(start)
        expander.meanings.close("$")
        self._problems[:0] = [message for _, message in expander.troubles[troubles:]]
        del expander.troubles[troubles:]
        return self._formula(start)

    def _options(self) -> None:
        stream, name = self._expander.stream, self._opening.rstrip("*")
        if name in {"dmath", "empheq", "IEEEeqnarray"}:
            stream.optional()
        if name == "empheq":
            self._name = self._expander.name().partition("=")[0]
        if name in {"alignat", "xalignat", "IEEEeqnarray"}:
            stream.argument()
        if name == "numcases":
            self._problems.append("numcases is not read")

    def _formula(self, start: Token) -> Formula:
        text = "".join(self._pieces).rstrip(" ")
        text += " " * ((len(text) - len(text.rstrip("\\"))) % 2)  # the space of a final "\ "
        if self._inner:
            self._problems.append(f"a {self._inner[-1][0]} in it is not closed")
        if "\ufffd" in text:
            self._problems.append("it has a character that is not in UTF-8")
        name = self._name.rstrip("*")
        is_inline, is_plain = name in {"$", "\\(", "math", ""}, name in {"$$", "\\[", "displaymath"}
        return Formula(
            text,
            "inline" if is_inline else "display" if is_plain else name,
            (*self._labels, *(Label(*label, "") for label in self._waiting)),
            self._problems[0] if self._problems else "",
            place=start.place,
            lines=tuple(self._lines),
        )

    def _write(self, text: str, place: Place) -> None:
        last = self._pieces[-1] if self._pieces else " "
        if text == " " and last == " ":
            return
        if text[0].isalpha() and is_word(last):
            self._write(" ", self._lines[-1][1])
        if not self._lines or self._lines[-1][1] != place:
            self._lines.append((self._length, place))
        self._pieces.append(text)
        self._length += len(text)

    def _take(self, token: Token) -> bool:
        """Whether the formula has ended."""
        text, stream = token.text, self._expander.stream
        if isinstance(token, Boundary):
            return text in {BEGIN, END} and self._boundary(token)
        if text in {"$", "\\(", "\\)", "\\]"}:
            return self._delimiter(token)
        # A blank line is harmless in an array, but otherwise shows that a delimiter is missing.
        is_break = text == PARAGRAPH and not any("begin" in what for what, _ in self._inner)
        if text in _NEVER_INSIDE or (is_break and self._opening in _DELIMITERS):
            return self._cut_short(token)
        if text == "{":
            self._open("{", in_math=stream.in_math and not isinstance(token, _TextBrace))
        elif text == "}" and not self._close("{"):
            self._problems.append("a } in it closes nothing")
        elif text[0] == "\\":
            try:
                self._command(token)
            except UnreadableError as error:
                self._problems.append(f"{text} cannot be read: {error}")
            return False
        self._write(text, token.place)
        return False

    def _open(self, what: str, *, in_math: bool) -> None:
        self._inner.append((what, self._expander.stream.in_math))
        self._expander.stream.in_math = in_math

    def _close(self, what: str) -> bool:
        if not self._inner or self._inner[-1][0] != what:
            return False
        self._expander.stream.in_math = self._inner.pop()[1]
        return True

    def _cut_short(self, token: Token) -> bool:
        self._problems.append("it is not closed")
        self._expander.stream.push([token])
        return True

    def _delimiter(self, token: Token) -> bool:
        stream = self._expander.stream
        if not stream.in_math and token.text in {"$", "\\("}:
            self._open("$", in_math=True)
        elif token.text == "\\]" or not self._close("$"):
            # LaTeX lets \( end with $, and \[ with $$.
            is_display = self._opening in {"$$", "\\["}
            if is_display and (token.text == "\\]" or (token.text == "$" and stream.take("$"))):
                return True
            if self._opening in {"$", "\\("} and token.text in {"$", "\\)"}:
                return True
            self._problems.append(f"it has a stray {token.text}")
        self._write(token.text, token.place)
        return False

    def _boundary(self, token: Boundary) -> bool:
        name = token.name
        if token.text == BEGIN:
            if name.rstrip("*") in DISPLAYS or name in self._kinds or name == "proof":
                return self._cut_short(token)
            self._open(f"\\begin{{{name}}}", in_math=self._expander.stream.in_math)
        elif not self._close(f"\\begin{{{name}}}"):
            if name == self._opening:
                return True
            if all(what != f"\\begin{{{name}}}" for what, _ in self._inner):
                return self._cut_short(token)
            self._problems.append(f"a {self._inner[-1][0]} in it is not closed")
        self._write(f"{token.text}{{{name}}}", token.place)
        return False

    def _command(self, token: Token) -> None:
        text, expander, stream = token.text, self._expander, self._expander.stream
        if text in {OPENED, PARAGRAPH}:
            return
        if text in _BOXES and self._unboxed(token):
            return
        self._write(text, token.place)
        if text == "\\label":
            offset = self._length - len(text)
            stream.optional()
            self._waiting.append((name := expander.name(), offset))
            self._write(f"{{{name}}}", token.place)
        elif text in {"\\nonumber", "\\notag", "\\IEEEnonumber", "\\IEEEyesnumber"}:
            self._is_numbered = "yes" in text
        elif text == "\\IEEEyessubnumber":
            self._counters.values["equation"] = None
        elif text == "\\\\" and not self._inner and self._name.rstrip("*") in ROWS:
            self._end_row(token)
        elif text in _ARGUMENTS:
            self._delimit_arguments(token)

    def _unboxed(self, token: Token) -> bool:
        """A box that only scales a formula, or adjusts a script, gives way to that formula."""
        stream = self._expander.stream
        is_script = "".join(self._pieces[-3:]).rstrip("{").endswith(("^", "_"))
        if not stream.in_math or (token.text == "\\raisebox" and not is_script):
            return False
        arguments = [stream.argument() for _ in _ARGUMENTS[token.text] if stream.peek() == "{"]
        parts = split(trimmed(arguments[-1]), "$") if arguments else []
        if len(parts) == 3 and not parts[0] and not parts[2]:
            stream.push(token.braced(parts[1]) if is_script else parts[1])
            return True
        self._expander.insert(token, *map(token.braced, arguments))
        return False

    def _delimit_arguments(self, token: Token) -> None:
        expander, stream = self._expander, self._expander.stream
        ahead = (
            token.made("*")
            if token.text in {"\\tag", "\\operatorname"} and stream.take("*")
            else []
        )
        try:
            for mode in _ARGUMENTS[token.text]:
                while token.text.endswith(("box", "cfrac", "smash")) and stream.peek() == "[":
                    ahead += [*token.made("["), *(stream.optional() or []), *token.made("]")]
                first = stream.peek()
                macro = expander.meaning(first)
                if first != "{" and not (isinstance(macro, Macro) and not macro.parameters):
                    if first[:1] == "\\" and (first in _ARGUMENTS or isinstance(macro, Macro)):
                        break  # as in \hat\mathbf{x}
                    ahead += stream.argument()
                    continue
                argument = stream.argument()
                if token.text == "\\tag":
                    self._tag = plain(expander, argument)
                first_place, last_place = (
                    t.place for t in (argument[:1] + argument[-1:] or [token] * 2)
                )
                brace = (_TextBrace if mode == "t" else Token)("{", first_place)
                ahead += [brace, *argument, Token("}", last_place)]
        finally:
            stream.push(ahead)

    def _end_row(self, use: Token) -> None:
        is_numbered = self._is_numbered
        if is_numbered is None:
            is_numbered = self._name in DISPLAYS and self._name not in {"math", "displaymath"}
        number = self._tag
        if number is None and is_numbered:
            self._counters.step("equation")
            number = self._counters.printed("equation", use) if self._waiting else ""
        if number is not None:
            self._labels += [Label(*label, number) for label in self._waiting]
            self._waiting = []
        self._tag = self._is_numbered = None
