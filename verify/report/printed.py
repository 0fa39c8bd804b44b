"""A formula of a paper's source as MathML. Whatever the source says, it stays text.

latex2mathml's own output unescapes the source's text and keeps its links and styles. So only its
tree is taken, and written out here from a list of harmless elements and attributes.
"""

import re
import unicodedata
from contextlib import suppress
from xml.etree.ElementTree import Element

from markupsafe import Markup, escape

_LONGEST = 20_000
_ELEMENTS = re.compile(
    "m(ath|row|i|n|o|text|space|frac|sqrt|root|style|padded|phantom|sub|sup|subsup|under|over|"
    "underover|table|tr|td)"
)
_WORDS = "display displaystyle stretchy fence form accent movablelimits largeop columnalign"
_LENGTHS = "width minsize maxsize lspace rspace linethickness scriptlevel"
_ATTRIBUTES = {
    **dict.fromkeys(_WORDS.split(), re.compile("[a-z]+")),
    **dict.fromkeys(_LENGTHS.split(), re.compile(r"\d(\.\d+)?(em|pt|ex)?")),
    "mathvariant": re.compile("normal"),
}
# What a pair of braces holds, with up to four more pairs nested in it.
_GROUP = r"\{((?:[^{}]" + r"|\{(?:[^{}]" * 4 + r")*\}" * 4 + r")*)\}"
# What the library lacks or prints wrongly, in terms that it has.
_REWRITTEN = (
    (r"\\label\{[^{}]*\}|\\(nonumber|notag|qedhere|allowdisplaybreaks|displaybreak|limits)\b", ""),
    (r"\\\\\*?\[[^\]]*\]", r"\\\\"),
    (r"\\eqref\{([^{}]*)\}", r"(\1)"),
    (r"\\(?:short)?intertext" + _GROUP, r"\\text{\1}\\\\"),
    (r"\\tag\*?" + _GROUP, r"\\qquad\\text{(\1)}"),
    (r"\\operatorname\*?\{((?:[^{}]*\{[^{}]*\})+[^{}]*)\}", r"{\1}"),
    (r"\\operatorname\*?\{([^{}]*\\[^{}]*)\}", r"\\mathrm{\1}"),
    (r"\\(arg|log|ln|exp|sin|cos|tan)(?![A-Za-z])", r"\\operatorname{\1}"),
    (r"\{subarray\}", "{array}"),
    (r"\\enskip\b", r"\\;"),
    (r"\\math(bbm|ds)\b", r"\\mathbb"),
    (r"\\(begin|end)\{(aligned|gathered)\}", r"\\\1{split}"),
)
# Browsers ignore `mathvariant`, so letters are replaced by those that Unicode has for it.
_FONTS = {"double-struck", "script", "fraktur", "bold", "bold-italic", "sans-serif", "monospace"}


def mathml(latex: str, *, display: bool = False) -> Markup:
    """For a formula without its delimiters. One that cannot be converted is shown as its source."""
    from latex2mathml.converter import convert_to_element

    # The library would expand definitions with no limit.
    if len(latex) <= _LONGEST and not re.search(r"\\(def|(re)?new[a-z]+|Declare)", latex):
        # It raises all sorts on a malformed formula.
        with suppress(Exception):
            tree = convert_to_element(_prepared(latex), display="block" if display else "inline")
            return Markup(_written(tree))
    return Markup('<code class="latex">{}</code>').format(latex)


def _prepared(latex: str) -> str:
    for pattern, replacement in _REWRITTEN:
        latex = re.sub(pattern, replacement, latex)
    latex = re.sub(r"\\(?:text(?:rm|normal|up|sc)?|mbox|condition)" + _GROUP, _text, latex)
    has_rows = re.search(r"(?<!\\)&|\\\\", re.sub(r"(?s)\\begin\{(\w+)\}.*?\\end\{\1\}", "", latex))
    return f"\\begin{{split}}{latex}\\end{{split}}" if has_rows else latex


def _text(found: re.Match[str]) -> str:
    """The library takes no formula and no braces inside \\text."""
    parts = re.split(r"(?<!\\)\$", found[1])
    words = (re.sub(r"\\(emph|text[a-z]+)\b|[{}]|\\(?=[ %&#_])", "", part) for part in parts[::2])
    texts = (f"\\text{{{part}}}" if part else "" for part in words)
    return "{" + "".join(map("{}{}".format, texts, [*parts[1::2], ""])) + "}"


def _written(element: Element) -> str:
    tag = element.tag if _ELEMENTS.fullmatch(element.tag) else "mrow"
    attributes = "".join(
        f' {name}="{value}"'
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES and _ATTRIBUTES[name].fullmatch(value)
    )
    text = re.sub(r"&#x([0-9A-Fa-f]{4,5});", _character, element.text or "")
    # The library takes some relations for letters, and some letters for operators.
    if tag in {"mi", "mo"} and len(text) == 1:
        is_sign = unicodedata.category(text) == "Sm" and text > "⨀"
        tag = "mi" if text in "∞∂" else "mo" if is_sign else tag
    if (font := element.get("mathvariant")) in _FONTS:
        text = "".join(_styled(letter, font) for letter in text)
    return f"<{tag}{attributes}>{escape(text)}{''.join(map(_written, element))}</{tag}>"


def _character(reference: re.Match[str]) -> str:
    character = chr(int(reference[1], 16))
    return reference[0] if unicodedata.category(character) in {"Cs", "Cc"} else character


def _styled(letter: str, font: str) -> str:
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    style = font.upper().replace("BOLD-", "BOLD ")
    for prefix in (f"MATHEMATICAL {style}", style.replace("FRAKTUR", "BLACK-LETTER")):
        with suppress(KeyError):
            return unicodedata.lookup(f"{prefix} {name}")
    return letter
