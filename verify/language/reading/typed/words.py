"""The words in a formula that state a property or a limit, as the report prints them."""

import re

_TEXT = r"\\text\{\s*"
_PLAIN = "convex|quadratic|monotone"
_WITH_CONSTANT = "smooth|strongly convex|Lipschitz|strongly monotone|cocoercive"
_GROWS = r"\s*(?P<held>[a-zA-Z])\s*\\(?:to|rightarrow)\s*\+?\s*\\infty\s*"
_AS_IT_GROWS = rf"{_TEXT}as\s*\}}(?:\s|\\[,; ])*{_GROWS}"

# The kind of each token. The group `text` is its text, and `held` is a formula of its own.
TOKENS = {
    re.compile(r"\\text\{ if \}(?=.{1,2000}?\\text\{, else \})"): "WHEN",
    re.compile(r"\\text\{, else \}"): "OTHERWISE",
    re.compile(r"\\text\{\s*not\s+\}"): "NOT",
}
STATEMENTS = {
    re.compile(rf"{_TEXT}is (?P<text>{_PLAIN})\s*\}}"): "PROPERTY",
    re.compile(
        rf"{_TEXT}is\s*\}}(?=.{{1,500}}?{_TEXT}-(?P<text>{_WITH_CONSTANT})\s*\}})"
    ): "PROPERTY",
    re.compile(rf"{_TEXT}(?P<text>minimi[sz]es)\s*\}}"): "PROPERTY",
    re.compile(rf"\\(?P<text>to|rightarrow)\b(?=.{{1,500}}?{_TEXT}as\s*\}})"): "PROPERTY",
    re.compile(rf"\\lim(?:\\limits)?\s*_\s*\{{{_GROWS}\}}"): "LIMIT",
}
# These follow a property.
MANNERS = {
    re.compile(rf"{_TEXT}-(?:{_WITH_CONSTANT})\s*\}}"): "MANNER",
    re.compile(rf"{_TEXT}(?P<text>on|in(?=\s*\}}\s*\\(?:\||lVert))|relative to)\s*\}}"): "MANNER",
    re.compile(_AS_IT_GROWS): "LIMIT",
}
OF_A_MATRIX = re.compile(
    rf"(?P<in_text>{_TEXT})?\b(?:is|are|be)\s+(?:(?:symmetric,?\s+(?:and\s+)?)?"
    r"(?:(?P<psd>positive\s+semi-?definite|psd|PSD)|(?P<pd>positive\s+definite))"
    r"|(?P<symmetric>symmetric))\b(?(in_text)\s*\})"
)
# As a statement's plain text has them, so that it can be given back.
CALLED = re.compile(r"\b(?:(?P<psd>psd)|(?P<pd>positive_definite)|(?P<symmetric>symmetric))(?=\()")
# They add nothing to the space that follows.
NOUNS = re.compile(
    r"\b(?:(?:is|are|be)\s+(?:an?\s+)?)?(?:vectors?|matrix|matrices)\s+"
    r"(?=(?:\$?\\?\w+\$?,\s*)*(?:\$?\\?\w+\$?\s*)?(?:\\in\b|∈|\bin\b))"
)


def are_in_formula(text: str, position: int) -> bool:
    """Whether the words that start here belong to the formula, and are no remark on it."""
    patterns = (OF_A_MATRIX, *STATEMENTS, *MANNERS)
    found = next((match for p in patterns if (match := p.match(text, position))), None)
    if found is None or found.re not in MANNERS:
        return found is not None
    return any(p.search(text, max(0, position - 600), position + 20) for p in STATEMENTS)
