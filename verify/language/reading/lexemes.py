"""What gives a display its structure: rows, columns, relations, punctuation and words.

It looks at the outermost level only, and knows nothing of the formulas in between. So a part that
the grammar cannot read does not keep its neighbours from being read.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from verify.language.reading import prose
from verify.language.reading.layout import BRACED, END
from verify.language.reading.typed.letters import closing_brace
from verify.language.reading.typed.scanner import RELATIONS
from verify.language.reading.typed.words import are_in_formula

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
    rf"|\\stepcounter{BRACED}|\\addtocounter{BRACED}{BRACED}|\$|\\[][()]|"
    + _commands(
        "nonumber notag qedhere qed displaystyle textstyle allowbreak numberthis "
        "square blacksquare Box footnotemark IEEEnonumber"
    ),
    "tag": r"\\(?:tag\*?|footnote(?:text)?)\s*(?=\{)|\\(?:eq|leq)no(?![a-zA-Z]).*",
    "inter": r"\\(?:short)?intertext\s*(?=\{)",
    "wrapper": r"\\(?:lefteqn|shoveleft|shoveright|boxed|Aboxed|mathrel|mathclap)\s*\{",
    "stack": r"\\(?:stackrel|overset|underset)\s*",
    "column": r"&",
    "wide": rf"\\(?:q?quad|hfill){END}|\\hspace\*?\s*{BRACED}|{_SPACE}(?:\s*{_SPACE}){{2,}}",
    "space": rf"\s+|{_SPACE}|\\!|\\enspace{END}",
    "loose": _commands(_LOOSE) + "|[≈≃≲≳≪≫]|<<|>>",
    "other": _commands(_OTHER) + r"|=\s*:|\\not\s*\\[a-z]+|[∈∼→←⊂⊆]",
    "logic": _commands(_LOGIC) + "|[⇒⟹⇔⟺]",
    "relation": rf"(?::|\\vcentcolon|\\colon)\s*=|\\colonequals{END}|{_RELATION}",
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
_ANY_RELATION = re.compile(_RELATION)
_UNDER_A_LABEL = {"relation", "loose", "other", "logic", "stack"}
_STACKED = re.compile(r"\s*(\{)?\s*")
_ANGLES = re.compile(
    r"<(?:(?!\\q?quad|\\\\|\\text)[^<>=&,])*,(?:(?!\\q?quad|\\\\|\\text)[^<>=&])*>"
)
_NEW_ROW = re.compile(rf"\s*(?:\\nonumber|\\notag)?\s*(?:&\s*(?:{_RELATION})|(?:{_RELATION})\s*&)")
_SYSTEM = re.compile(
    rf"(\\left\s*\\\{{)\s*\\begin\{{(?:{_WRAPPERS})\}}.*?(\\right\s*\.)", re.DOTALL
)
_EXTRA_WORDS = frozenset(
    {"s.t", "st", "a.s", "w.p", "i.e", "e.g", "as", "by", "iff", "a.e", "w.h.p"}
)


class Lexeme(NamedTuple):
    kind: str
    start: int
    end: int
    # A relation's standard name, or the text of words or of a tag.
    text: str = ""
    # What is stacked on a relation.
    label: str = ""


def lexemes(text: str) -> list[Lexeme]:
    """A bracket with all that it holds is one operand, though rows and labels in it are blanks."""
    found: list[Lexeme] = []
    opened: list[str] = []
    depths = Counter[str]()
    for lexeme in _flat(text):
        in_brackets = not depths["{"] and not depths["environment"]
        if lexeme.kind == "row" and in_brackets and _NEW_ROW.match(text, lexeme.end):
            opened.clear()  # a bracket that its author never closed spoils one side only
        if lexeme.kind in {"blank", "tag"} or (not opened and lexeme.kind not in {"open", "close"}):
            found.append(lexeme)
        elif lexeme.kind in {"row", "column", "wide"} and not depths["environment"]:
            found.append(lexeme._replace(kind="blank"))
        else:
            found.append(lexeme._replace(kind="operand"))
        if lexeme.kind == "open":
            is_environment = lexeme.text.startswith(r"\begin")
            opened.append("environment" if is_environment else lexeme.text)
            depths[opened[-1]] += 1
        elif lexeme.kind == "close" and opened:
            depths[opened.pop()] -= 1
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
        said, label = match[0], ""
        if start in blanks:
            kind, position = "blank", blanks[start]
        elif kind == "wrapper":
            closing = closing_brace(text, position - 1)
            # A box round a part of one side groups it, as braces do.
            is_a_part = "boxed" in said and not _ANY_RELATION.search(text, position, closing)
            if is_a_part:
                kind, position = "operand", position - 1
            else:
                kind, blanks[closing] = "blank", closing + 1
        elif kind == "words" and are_in_formula(text, start):
            kind, position = "operand", closing_brace(text, position) + 1
        elif kind in {"tag", "inter", "words"} and text.startswith("{", position):
            closing = closing_brace(text, position)
            said, position = text[position + 1 : closing], min(closing + 1, len(text))
            kind = (
                kind if kind != "words" or _is_prose(match[0], said, text[position:]) else "operand"
            )
        elif kind == "stack":
            kind, position, said, label = _stacked(text, position)
        elif kind == "relation" and (angles := _ANGLES.match(text, start)):
            kind, position = "operand", angles.end()
        elif kind == "relation":
            said = RELATIONS.get(said, "defined")
        if kind != "space":
            yield Lexeme(kind, start, position, said, label)


def _stacked(text: str, position: int, depth: int = 0) -> tuple[str, int, str, str]:
    """A relation under a label is that relation, unless the label says `def` or `in law`."""
    is_braced = text.startswith("{", position)
    first = _LEXEME.match(text, position)
    after = closing_brace(text, position) + 1 if is_braced else first.end() if first else position
    gap = _STACKED.match(text, after)
    sign = gap and _LEXEME.match(text, gap.end())
    if not gap or not sign or sign.lastgroup not in _UNDER_A_LABEL or depth > 2:
        return "operand", position, "", ""
    kind, end, said, inner = sign.lastgroup, sign.end(), RELATIONS.get(sign[0], "defined"), ""
    if kind == "stack":
        kind, end, said, inner = _stacked(text, end, depth + 1)
    end = min(closing_brace(text, gap.start(1)) + 1, len(text)) if gap[1] else end
    words = re.sub(r"\\(?:text|math|script|tiny|rm|mbox)[a-z]*|[\s{}.]", "", text[position:after])
    if re.fullmatch(r"(?i)def(?:inition)?|\\Delta|\\triangle", words):
        said = "defined"
    elif re.fullmatch(r"[dDpP]|law|as|iid|\?|!|\\?cal[DL]|\\(?:cdot|sim|approx)|[-+×]", words):
        kind = "loose"
    return kind, end, said, f"{text[position:after]} {inner}"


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
