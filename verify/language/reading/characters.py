"""Unicode's many forms of a character, folded into one, with each character's origin kept."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from verify.language.typesetting.letters import VARIANTS

_LOOKALIKES = (
    dict.fromkeys("−–‐‑‒", "-")
    | dict.fromkeys("′’ʹ´", "'")
    | dict.fromkeys("\N{EM SPACE}\N{EM QUAD}", "\t")
    | {"″": "''", "∆": "Δ"}
)
# Unicode would fold these into other letters, from which authors keep them apart.
_DISTINCT = re.compile(r"BOLD|SCRIPT|FRAKTUR|BLACK-LETTER|DOUBLE-STRUCK (CAPITAL|DIGIT)")
_SCRIPT_SIGNS = {"<super>": "^", "<sub>": "_"}
_SUBSCRIPT = r"(_(?:\{[^{}]*\}|\\[a-zA-Z]+|[0-9]+|[^\W_]))"
_POWER_FIRST = re.compile(r"(\^(?:\{[^{}]*\}|[0-9]+|\*))" + _SUBSCRIPT)
_LATEX_POWER_FIRST = re.compile(r"(\^(?:\{[^{}]*\}|[0-9]+|\\[a-zA-Z]+|[^\s{(]))" + _SUBSCRIPT)


class Folded(NamedTuple):
    text: str
    # For each character, its position in what was typed.
    origins: Sequence[int]

    def part(self, start: int, end: int | None = None) -> "Folded":
        return Folded(self.text[start:end], self.origins[start:end])


def fold(typed: str) -> Folded:
    """Raised and lowered characters become `^{...}` and `_{...}`."""
    if typed.isascii():
        return Folded(typed, range(len(typed)))
    pieces: list[tuple[str, int]] = []
    visible = [item for item in enumerate(typed) if unicodedata.category(item[1]) != "Cf"]
    for sign, items in groupby(visible, key=lambda item: _script_sign(item[1])):
        run = [(_plain(character), position) for position, character in items]
        pieces += [(sign + "{", run[0][1]), *run, ("}", run[-1][1])] if sign else run
    return _joined([(letter, position) for piece, position in pieces for letter in piece])


def subscripts_first(folded: Folded, is_latex: bool) -> Folded:
    letters = list(zip(folded.text, folded.origins, strict=True))
    for match in (_LATEX_POWER_FIRST if is_latex else _POWER_FIRST).finditer(folded.text):
        start, middle, end = match.start(), match.end(1), match.end()
        letters[start:end] = letters[middle:end] + letters[start:middle]
    return _joined(letters)


def _joined(letters: Sequence[tuple[str, int]]) -> Folded:
    return Folded("".join(letter for letter, _ in letters), tuple(origin for _, origin in letters))


def _script_sign(character: str) -> str:
    return _SCRIPT_SIGNS.get(unicodedata.decomposition(character).partition(" ")[0], "")


def _plain(character: str) -> str:
    if character in _LOOKALIKES:
        return _LOOKALIKES[character]
    decomposition = unicodedata.decomposition(character).split()
    if decomposition[:1] == ["<font>"]:
        distinct = _DISTINCT.search(unicodedata.name(character))
        return character if distinct else chr(int(decomposition[1], 16))
    if character in VARIANTS:
        return character
    # Accents are split from their letters, but not the stroke from ≠ or ∉.
    plain = unicodedata.normalize("NFKD" if character.isalpha() else "NFKC", character)
    if decomposition[:1] == ["<fraction>"]:
        return "{" + plain + "}"
    return plain.replace("−", "-")
