"""A letter or word in its font and with its accents, as Unicode; and the spelling of a stretch."""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from string import ascii_lowercase

from verify.language.reading.limits import MOST_NESTING
from verify.language.reading.vocabulary import FUNCTIONS, TOKENS
from verify.language.typesetting.letters import ACCENTS, GREEK, VARIANTS


def _table(groups: dict[str, str]) -> dict[str, str]:
    return {name: meaning for meaning, names in groups.items() for name in names.split()}


FONTS = _table(
    {
        "BOLD": "mathbf boldsymbol bm pmb bf bfseries textbf mathbfit symbf boldmath mathbold",
        "SCRIPT": "mathcal cal",
        "BOLD SCRIPT": "mathscr",
        "DOUBLE-STRUCK": "mathbb mathbbm mathds Bbb",
        "FRAKTUR": "mathfrak",
        "": "mathrm mathsf mathtt mathit mathnormal mathop mathord operatorname ensuremath rm sf "
        "tt it sc text textrm textsf texttt textit textsc textup textnormal mbox hbox",
    }
)
_SWITCHES = frozenset({"bf", "bfseries", "boldmath", "cal", "rm", "sf", "tt", "it", "sc"})
MARKS = ACCENTS | {
    "vec": "\u20d7",
    "dot": "\u0307",
    "ddot": "\u0308",
    "check": "\u030c",
    "widecheck": "\u030c",
    "breve": "\u0306",
    "mathring": "\u030a",
    "underline": "\u0332",
}
# Each shape of a letter is a name of its own, as some authors mean two things by them.
_SHAPES = {"epsilon": "ϵ", "phi": "ϕ", "vartheta": "ϑ", "varrho": "ϱ", "varkappa": "ϰ"}
_LETTERS = (
    GREEK
    | VARIANTS
    | _SHAPES
    | {"nabla": "∇", "partial": "∂", "varpi": "ϖ", "varsigma": "ς", "eps": "ε"}
    | {
        prefix + name: GREEK[name]
        for name in GREEK
        for prefix in ["var" if name.istitle() else "up"]
    }
)
OPERATOR_WORDS = frozenset(
    {*FUNCTIONS, "arg", "argmin", "argmax", "sup", "inf", "det", "Pr", "tr", "Tr", "Var"}
)
INDICATORS = frozenset("𝟙𝟏𝕀")
_SIGNS = {"\\star": "*", "\\ast": "*", "⋆": "*", "∗": "*", "\\prime": "'", "\\infty": "∞"}
_SIGNS |= {"\\top": "⊤", "\\intercal": "⊤", "\\cdot": "·", "\\times": "×", "\\mid": "|"}
_SIGNS |= dict.fromkeys(["\\|", "\\Vert", "\\lVert", "\\rVert"], "‖")
_SIGNS |= dict.fromkeys(["\\vert", "\\lvert", "\\rvert"], "|")
_SIGNS |= dict.fromkeys(["\\dots", "\\ldots", "\\cdots", "\\dotsc", "\\dotsb"], "…")
_SIGNS |= {"\\langle": "⟨", "\\rangle": "⟩", "\\in": "∈", "\\sim": "∼", "\\sum": "∑"}
_SIGNS |= {
    spelling: {"le": "≤", "ge": "≥", "ne": "≠"}[text]
    for spelling, (_, text) in TOKENS.items()
    if text in {"le", "ge", "ne"}
}
_COMMAND = re.compile(r"\\([a-zA-Z]+)\*?\s*")
_LAYOUT = re.compile(
    r"(?:[\s~$]|\\[,;:! ]|\\(?:m?left|m?right|middle|[bB]igg?[lrm]?|q?quad|limits|nolimits"
    r"|(?:display|text|script|scriptscript)style|tiny|small|scriptsize)(?![a-zA-Z]))*"
)
_PIECE = re.compile(r"\\[a-zA-Z]+|\\.|.", re.DOTALL)
_BRACES = re.compile(r"\\.|[{}]", re.DOTALL)
_RAISED_PRIMES = re.compile(r"\n\^\n\{(?:\n')+\n\}|(?:\n\^)?(?:\n')+")
_WORD = re.compile(r"[^\W\d_][\w.-]+")


def closing_brace(text: str, opening: int) -> int:
    """The position of its partner, or the length of the text if it has none."""
    return _partners(text).get(opening, len(text))


@lru_cache(maxsize=64)
def _partners(text: str) -> dict[int, int]:
    partners, opened = {}, []
    for brace in _BRACES.finditer(text):
        if brace[0] == "{":
            opened.append(brace.start())
        elif brace[0] == "}" and opened:
            partners[opened.pop()] = brace.start()
    return partners


def past_layout(text: str, position: int) -> int:
    passed = _LAYOUT.match(text, position)
    return passed.end() if passed else position


def looks_like_a_word(letters: str) -> bool:
    """`Regret` and `diag` do. `LR`, `nkt` and `abc` look like products."""
    is_cased = len(letters) > 2 and letters[1:].islower() and letters not in ascii_lowercase
    has_vowel = bool(set(letters.lower()) & set("aeiou"))
    return letters in OPERATOR_WORDS or (is_cased and has_vowel) or len(letters) > 4


def styled(stem: str, font: str) -> str:
    if not font or _WORD.fullmatch(stem):
        return stem
    name = unicodedata.name(stem[0], "")
    own = re.sub(r"^(LATIN|GREEK|MATHEMATICAL) | LETTER|LUNATE ", "", name)
    older = font.replace("FRAKTUR", "BLACK-LETTER")
    for candidate in (f"MATHEMATICAL {font} {own}", f"{older} {own}"):
        with suppress(KeyError):
            return unicodedata.lookup(candidate) + stem[1:]
    # Unicode has no such letter, yet it must differ from the plain one.
    return stem if font in name else stem + "\u0331"


def is_bold(stem: str) -> bool:
    return "BOLD" in unicodedata.name(stem[0], "").replace("BOLD SCRIPT", "") or "\u20d7" in stem


def plain(stem: str) -> str:
    """Without a bold font or an arrow, and in its letter's usual shape."""
    first = unicodedata.normalize("NFKC", stem[0]) if is_bold(stem) else stem[0]
    return VARIANTS.get(first, first) + stem[1:].replace("\u20d7", "")


def read_letter(text: str, position: int, depth: int = 0) -> tuple[str, int] | None:
    """The letter, or the word in a font of its own, that starts here, and where it ends."""
    if position >= len(text) or depth > MOST_NESTING:
        return None
    character = text[position]
    if character == "{":
        return _read_group(text, position, None, depth)
    if (
        character.isalpha()
        or character in "∇∂"
        or (character.isdigit() and not character.isascii())
    ):
        end = position + 1
        while end < len(text) and unicodedata.combining(text[end]):
            end += 1
        return text[position:end], end
    command = _COMMAND.match(text, position)
    if not command:
        return None
    name, end = command[1], command.end()
    if name in _LETTERS or (name in OPERATOR_WORDS and name != "sqrt"):
        return _LETTERS.get(name, name), command.end(1)
    if name not in FONTS and name not in MARKS:
        return None
    if text.startswith("{", end):
        found = _read_group(text, end, FONTS.get(name), depth)
    elif text[end : end + 1] in {"0", "1"} and FONTS.get(name):
        found = text[end], end + 1
    else:
        found = read_letter(text, end, depth + 1)
    if not found:
        return None
    stem, end = found
    return stem + MARKS[name] if name in MARKS else styled(stem, FONTS[name]), end


def _read_group(text: str, opening: int, font: str | None, depth: int) -> tuple[str, int] | None:
    """`font` is that of the command whose argument it is. Only then may it hold a word."""
    end, start = closing_brace(text, opening), past_layout(text, opening + 1)
    if end == len(text):
        return None
    switch = _COMMAND.match(text, start)
    own = ""
    if switch and switch[1] in _SWITCHES:
        font = own = FONTS[switch[1]]
        start = past_layout(text, switch.end())
    found = read_letter(text, start, depth + 1)
    if found and past_layout(text, found[1]) == end:
        return styled(found[0], own), end + 1
    if font is None or end - start > 80:
        return None
    word = "".join(spelling(text[start:end]))
    if word in {"0", "1"} and font:
        return styled(word, own), end + 1
    is_word = _WORD.fullmatch(word) and "_" not in word and word.isascii()
    return (word, end + 1) if is_word and (font != "BOLD" or looks_like_a_word(word)) else None


@lru_cache(maxsize=1 << 14)
def spelling(text: str) -> tuple[str, ...]:
    """Its letters, words and signs. Stretches that differ only in layout are spelled alike."""
    pieces: list[str] = []
    opened: list[int] = []
    position = past_layout(text, 0)
    while position < len(text):
        piece, position = read_letter(text, position) or _next_piece(text, position)
        if piece == "{":
            opened.append(len(pieces))
        start = opened.pop() if piece == "}" and opened else None
        is_whole = start == 0 and past_layout(text, position) == len(text)
        if start is not None and (len(pieces) - start <= 2 or is_whole):
            del pieces[start]
        else:
            pieces.append(_SIGNS.get(piece, piece))
        position = past_layout(text, position)
    # A primed letter is one name, however its primes are raised.
    joined = _RAISED_PRIMES.sub(lambda primes: "'" * primes[0].count("'"), "\n".join(pieces))
    return tuple(joined.split("\n")) if joined else ()


def _next_piece(text: str, position: int) -> tuple[str, int]:
    piece = _PIECE.match(text, position)
    return (piece[0], piece.end()) if piece else ("", len(text))
