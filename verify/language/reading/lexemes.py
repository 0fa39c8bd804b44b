"""What gives a display its structure: rows, columns, relations, punctuation and words.

It looks at the outermost level only, and knows nothing of the formulas in between. So a part that
the grammar cannot read does not keep its neighbours from being read.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from verify.language.reading import prose
from verify.language.reading.layout import BRACED, END
from verify.language.reading.typed.letters import closing_brace
from verify.language.reading.typed.scanner import RELATIONS

_LOOSE = r"approx simeq lesssim gtrsim ll gg asymp propto equiv cong lessapprox gtrapprox"
_OTHER = (
    "in notin ni subset subseteq supset supseteq subsetneq sim to rightarrow longrightarrow mapsto "
    "leftarrow gets perp eqqcolon"
)
_LOGIC = (
    "iff implies impliedby Rightarrow Longrightarrow Leftarrow Longleftarrow Leftrightarrow "
    "Longleftrightarrow therefore land lor"
)
_WRAPPERS = "split|aligned|alignedat|gathered|multlined|lgathered|equation|displaymath"
_DISPLAYS = f"{_WRAPPERS}|align|gather|multline|eqnarray|flalign|alignat"


def _commands(names: str) -> str:
    return rf"\\(?:{'|'.join(names.split())}){END}"


_RELATION = "|".join(
    re.escape(s) + END * s[-1].isalpha() for s in sorted(RELATIONS, key=len, reverse=True)
)
_SPACE = r"(?:\\[ ,;:>]|~)"
_PATTERNS = {
    "row": r"\\\\\*?(?:\s*\[\s*-?[0-9.]+\s*[a-z]{2}\s*\])?|\\cr\b",
    "blank": rf"\\label\s*{BRACED}"
    rf"|\\(?:begin|end)\s*\{{(?:{_DISPLAYS})\*?\}}(?:\[[tcb]\])?(?:\{{\d\}})?"
    rf"|\\(?:MoveEqLeft|displaybreak)(?:\[[^]]*\])?|\\(?:[hv]?phantom|color|vspace\*?)\s*{BRACED}|[_^]\s*\{{\s*\}}|\{{\s*\}}(?!\s*[_^])"
    rf"|\\stepcounter{BRACED}|\\addtocounter{BRACED}{BRACED}|\\footnote(?:text)?\s*{BRACED}|\$|\\[][()]|"
    + _commands(
        "nonumber notag qedhere qed displaystyle textstyle allowbreak numberthis "
        "square blacksquare Box footnotemark IEEEnonumber"
    ),
    "tag": r"\\tag\*?\s*(?=\{)|\\(?:eq|leq)no(?![a-zA-Z]).*",
    "inter": r"\\(?:short)?intertext\s*(?=\{)",
    "wrapper": r"\\(?:lefteqn|shoveleft|shoveright|boxed|Aboxed|mathrel|mathclap)\s*\{",
    "stack": r"\\(?:stackrel|overset|underset)\s*",
    "column": r"&",
    "wide": rf"\\(?:q?quad|hfill){END}|\\hspace\*?\s*{BRACED}|{_SPACE}(?:\s*{_SPACE}){{2,}}",
    "space": rf"\s+|{_SPACE}|\\!|\\enspace{END}",
    "loose": _commands(_LOOSE) + "|[≈≃≲≳≪≫]|<<|>>",
    "other": _commands(_OTHER) + r"|=\s*:|\\not\s*\\[a-z]+|[∈∼→←⊂⊆]",
    "logic": _commands(_LOGIC) + "|[⇒⟹⇔⟺]",
    "relation": rf":\s*=|{_RELATION}",
    "all": r"\\(?:forall|exists)(?![a-zA-Z])|[∀∃]",
    "words": r"\\(?:text(?:rm|it|normal|up|sf|bf|sl)?|mbox|hbox|emph|mathrm)\s*(?=\{)"
    r"|\\(?:eqref|[cC]?ref|autoref|cite[a-z]*)\s*(?=\{)|\\because",
    "operator": r"[-+]|\\(?:times|cdot|pm|mp)(?![a-zA-Z])",
    "open": r"\\begin\s*\{[^{}]*\}|\\(?:left|[bB]igg?l?)\s*<|[({\[⟨]|\\\{|"
    + _commands("langle lbrace lbrack lfloor lceil"),
    "close": r"\\end\s*\{[^{}]*\}|\\(?:right|[bB]igg?r?)\s*>|[)}\]⟩]|\\\}|"
    + _commands("rangle rbrace rbrack rfloor rceil"),
    "operand": r"\.\.\.|[0-9]*\.[0-9]+|\\m?(?:left|right)\s*\.|\\[bB]igg?[lr]?\s*\."
    rf"|[_^]\s*(?:[-+*<>=]|\\(?:perp|to)\b|\\(?:text[a-z]*|mathrm|mbox)\s*{BRACED})",
    "stop": r"[,;.:]|\\colon(?![a-zA-Z])",
}
_LEXEME = re.compile(
    "|".join(f"(?P<{kind}>{p})" for kind, p in _PATTERNS.items()) + r"|\\[a-zA-Z]+|\\?.", re.DOTALL
)
_STACKED = re.compile(r"\s*(\{)?\s*")
_ANGLES = re.compile(r"<(?:(?!\\q?quad|\\\\|\\text)[^<>=&])*,(?:(?!\\q?quad|\\\\|\\text)[^<>=&])*>")
_NEW_ROW = re.compile(rf"\s*(?:\\nonumber|\\notag)?\s*(?:&\s*(?:{_RELATION})|(?:{_RELATION})\s*&)")
_SYSTEM = re.compile(
    rf"(\\left\s*\\\{{)\s*\\begin\{{(?:{_WRAPPERS})\}}.*?(\\right\s*\.)", re.DOTALL
)
_EXTRA_WORDS = frozenset({"s.t", "st", "a.s", "w.p", "i.e", "e.g", "as", "by", "iff", "a.e"})


class Lexeme(NamedTuple):
    kind: str
    start: int
    end: int
    # A relation's standard name, or the text of words or of a tag.
    text: str = ""


def lexemes(text: str) -> list[Lexeme]:
    """A bracket with all that it holds is one operand, though rows and labels in it are blanks."""
    found: list[Lexeme] = []
    opened: list[str] = []
    for lexeme in _flat(text):
        in_brackets = all(
            bracket[0] not in "{" and not bracket.startswith(r"\begin") for bracket in opened
        )
        if lexeme.kind == "row" and in_brackets and _NEW_ROW.match(text, lexeme.end):
            opened.clear()  # a bracket that its author never closed spoils one side only
        is_inner = any(bracket.startswith(r"\begin") for bracket in opened)
        if not opened or lexeme.kind in {"blank", "tag"}:
            found.append(
                lexeme._replace(kind="operand") if lexeme.kind in {"open", "close"} else lexeme
            )
        elif lexeme.kind in {"row", "column", "wide"} and not is_inner:
            found.append(lexeme._replace(kind="blank"))
        else:
            found.append(lexeme._replace(kind="operand"))
        if lexeme.kind == "open":
            opened.append(text[lexeme.start : lexeme.end])
        elif lexeme.kind == "close" and opened:
            opened.pop()
    return found


def _flat(text: str) -> Iterator[Lexeme]:
    blanks = {
        span[0]: span[1]
        for system in _SYSTEM.finditer(text)
        for span in (system.span(1), system.span(2))
    }
    position = 0
    while match := _LEXEME.match(text, position):
        kind, start, position = match.lastgroup or "operand", match.start(), match.end()
        said = match[0]
        if start in blanks:
            kind, position = "blank", blanks[start]
        elif kind == "wrapper":
            closing = closing_brace(text, position - 1)
            kind, blanks[closing] = "blank", closing + 1
        elif kind in {"tag", "inter", "words"} and text.startswith("{", position):
            closing = closing_brace(text, position)
            said, position = text[position + 1 : closing], min(closing + 1, len(text))
            kind = (
                kind if kind != "words" or _is_prose(match[0], said, text[position:]) else "operand"
            )
        elif kind == "stack":
            kind, position, said = _stacked(text, position, blanks)
        elif kind == "relation" and (angles := _ANGLES.match(text, start)):
            kind, position = "operand", angles.end()
        elif kind == "relation":
            said = RELATIONS.get(said, "defined")
        if kind != "space":
            yield Lexeme(kind, start, position, said)


def _stacked(text: str, position: int, blanks: dict[int, int]) -> tuple[str, int, str]:
    """A relation under a label is that relation, unless the label says `def` or `in law`."""
    is_braced = text.startswith("{", position)
    label = _LEXEME.match(text, position)
    after = closing_brace(text, position) + 1 if is_braced else label.end() if label else position
    gap = _STACKED.match(text, after)
    sign = gap and _LEXEME.match(text, gap.end())
    if (
        not gap
        or not sign
        or sign.lastgroup not in {"relation", "loose", "other", "logic", "stack"}
    ):
        return "operand", position, ""
    kind, end, said = sign.lastgroup, sign.end(), RELATIONS.get(sign[0], "defined")
    if kind == "stack":
        kind, end, said = _stacked(text, end, blanks)
    end = min(closing_brace(text, gap.start(1)) + 1, len(text)) if gap[1] else end
    words = re.sub(r"\\(?:text|math|script|tiny|rm|mbox)[a-z]*|[\s{}.]", "", text[position:after])
    if re.fullmatch(r"(?i)def(?:inition)?|\\Delta|\\triangle", words):
        said = "defined"
    elif re.fullmatch(r"[dDpP]|law|as|iid|\?|!|\\?cal[DL]", words):
        kind = "loose"
    return kind, end, said


def _is_prose(command: str, said: str, after: str) -> bool:
    """Words in a font are a name, such as \\text{Regret}, unless they read as a sentence does."""
    if "ref" in command or "cite" in command:
        return True
    bare = re.sub(r"\\[ ,;]|~", " ", said)
    words = re.findall(r"[a-z][a-z.]*[a-z]", bare.lower())
    is_known = any(word in prose.WORDS or word in _EXTRA_WORDS for word in words)
    is_used = (
        bool(re.match(r"\s*(?:[_^(\[]|\\left)", after)) and len(words) < 2 and bare == bare.strip()
    )
    if command.startswith(r"\mathrm"):
        return (
            is_known
            and not is_used
            and (bare != bare.strip() or words[0] in prose.RESERVED | {"s.t"})
        )
    is_remark = (
        bool(re.match(r"\s*[(\[,.]", bare)) or "$" in bare or "ref{" in bare or len(words) > 2
    )
    return is_remark or (is_known and not is_used) or not bare.strip()
