"""Whether words beside a formula only explain it, or may change what it says."""

import re

from verify.language.reading.layout import BRACED, END

_REFERENCE = re.compile(rf"\\(?:eqref|[cC]?ref|autoref|cite[a-z]*|label)\s*{BRACED}")
_MARKUP = re.compile(
    r"\\(?:tag|text[a-z]*|math(?:rm|it|sf|clap)|mbox|hbox|emph|(?:short)?intertext|footnote[a-z]*"
    rf"|q?quad|left|right|[bB]igg?[lr]?|tiny|small|script[a-z]*|rm|eqno){END}|\\[ ,;:!]|[~{{}}]"
)
_REASON = re.compile(
    r"(?i)\W*(by|since|because|using|use|from|via|due|see|def\w*|lemma|theorem"
    r"|as(?! long|.*(\\to|rightarrow|→)))\b"
)
# Wherever they stand, these weaken a relation.
_HEDGE = re.compile(
    r"(?i)\b(with (high )?prob\w*|w\.\s?(h\.\s?)?p|eventually|infinitely|asymptotically|up to"
    r"|approximately|in (expectation|probability|distribution|law)|(as|so) long as)\b"
)
_IF = r"if|when|whenever|provided|assuming|unless|otherwise|except"
# In a reason, a condition is the reason's own, unless it is set apart.
_CONDITION_APART = re.compile(rf"(?i)[,;]\s*({_IF})\b")
_CONDITION = re.compile(
    rf"(?i)\b({_IF}|for|where|on the|s\.\s?t|such that|subject to|given|case|only|large|small"
    r"|or|implies|iff|not|false|plus|minus)\b|\\forall|\\exists|\\to\b|rightarrow|[∀∃→]"
)
_RELATION = re.compile(rf"[<>=≤≥≠∈]|\\(?:[lg]eq?(?:slant)?|neq?|in|succ(?:eq)?|prec(?:eq)?){END}")
_WORD = re.compile(r"(?<![\\a-zA-Z])[a-zA-Z]{3}")


def _words(remark: str) -> str:
    return _MARKUP.sub(" ", _REFERENCE.sub(" see ", remark))


def is_reason(remark: str) -> bool:
    return bool(_REASON.match(_words(remark)))


def may_be_a_condition(remark: str) -> bool:
    said = _words(remark)
    if _HEDGE.search(said):
        return True
    if _REASON.match(said):
        return bool(_CONDITION_APART.search(said))
    relation = _RELATION.search(said)
    starts_with_a_relation = relation and not _WORD.search(said, 0, relation.start())
    return bool(starts_with_a_relation or _CONDITION.search(said))
