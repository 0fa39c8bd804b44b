"""The text between formulas, without its markup."""

import re
from collections.abc import Sequence

from verify.language.manuscript.expander import Expander
from verify.language.manuscript.limits import UnreadableError
from verify.language.manuscript.tokens import PARAGRAPH, Token, written
from verify.language.manuscript.vocabulary import (
    CITATIONS,
    NAMED_REFERENCES,
    REFERENCES,
    as_text,
    commands,
    symbols,
)

# A reference may point forward, so it stays a mark until all is read: its form, then its label.
REFERENCE = re.compile("\x02([#(N])([^\x02\x03]*)\x03")
_ACCENTS = commands("' ` ^ \" ~ = . c v u H r k")
_CHARACTERS = {"{": "", "}": "", "\\-": "", "~": " ", "&": " ", "\\ ": " ", PARAGRAPH: "\n"}
# How many arguments are not prose.
_SILENT = {
    **dict.fromkeys(
        commands(
            "vspace hspace includegraphics index colorbox thanks todo href label "
            "bibliography bibliographystyle pagestyle thispagestyle theoremstyle "
            "scalebox raisebox parbox phantom hphantom vphantom linespread setlist captionsetup "
            "tikzset hypersetup inst orcid thanksref IEEEmembership tnoteref fnref corref"
        ),
        1,
    ),
    **dict.fromkeys(
        commands("setlength addtolength rule resizebox fontsize markboth multicolumn multirow"), 2
    ),
    **dict.fromkeys(commands("addcontentsline definecolor"), 3),
    **dict.fromkeys(commands(r"\ hyperref footnotemark footnote caption linebreak pagebreak"), 0),
}


def spoken(expander: Expander, token: Token) -> str:
    """What a token of prose prints, with any arguments that belong to it."""
    text, stream = token.text, expander.stream
    try:
        if text in _SILENT or text in CITATIONS:
            stream.take("*")
            notes = [stream.optional() for _ in range(1 + (text in CITATIONS))]
            if text in CITATIONS:
                parts = [expander.name(), *(plain(expander, note) for note in notes if note)]
                return f"[{', '.join(parts)}]"
            for _ in range(_SILENT[text]):
                stream.argument()
            return " " if text in {"\\\\", "\\footnote", "\\caption"} else ""
        if text in _CHARACTERS or text[0] != "\\":
            return _CHARACTERS.get(text, text)
        if text in REFERENCES or text in NAMED_REFERENCES:
            stream.take("*")
            form = "N" if text in NAMED_REFERENCES else "(" if text == "\\eqref" else "#"
            return ", ".join(f"\x02{form}{name.strip()}\x03" for name in expander.name().split(","))
        # In tabbing, some of these are no accents, and a formula may follow.
        if text in _ACCENTS and stream.peek() not in {"$", "\\(", "\\begin", "\\end"}:
            return as_text(f"{text}{{{written(stream.argument())}}}")
    except UnreadableError:
        return ""
    return symbols().get(text, "")


def plain(expander: Expander, tokens: Sequence[Token], labels: list[str] | None = None) -> str:
    """A title or a name on one line. Labels in it are added to `labels`."""
    pieces: list[str] = []
    formula: list[Token] | None = None
    stream = expander.stream
    in_math, stream.in_math = stream.in_math, False
    try:
        with expander.alone(tokens):
            while token := expander.next():
                if token.text in {"$", "\\(", "\\)"}:
                    pieces.append(as_text(written(formula or [])))
                    formula = [] if formula is None else None
                    stream.in_math = formula is not None
                elif formula is not None:
                    formula.append(token)
                elif token.text == "\\label" and labels is not None and stream.peek() == "{":
                    labels.append(expander.name())
                else:
                    pieces.append(spoken(expander, token))
    finally:
        stream.in_math = in_math
    return " ".join(tidied("".join(pieces)).split())


def tidied(text: str) -> str:
    """With one line for each paragraph, and TeX's dashes and quotes."""
    for ligature, character in (("---", "—"), ("--", "–"), ("``", "“"), ("''", "”")):
        text = text.replace(ligature, character)
    return re.sub(r"\s+", lambda blank: "\n" if "\n" in blank[0] else " ", text)
