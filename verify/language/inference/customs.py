"""What letters and scripts mean by the custom of papers, where nothing else says."""

import re
from collections.abc import Sequence

from verify.language.reading.typed import letters
from verify.language.reading.typed.declarations import HOLE
from verify.language.reading.typed.scripts import TRANSPOSED, Script, Scripted, name_of

PARAMETERS = frozenset("αβγδεηκλμνρστcdklmnrtCKLNRT")
# Constants that are raised to the horizon, as in ρ^T.
RATES = frozenset("γδεηκρτ")
FUNCTIONS = frozenset("fghFGℓφψΦΨℒ")
MATRICES = frozenset("ABDHJMPQSUVWXZΣΛΦΓΠ")
POINTS = frozenset("xyzwuvθgpdsmhXYZW")
ORDERS_OF_GROWTH = frozenset({"O", "𝒪", "o", "Θ", "Ω", "ω", "poly", "polylog"})
_TERM = r"(?:[0-9]+|[0-9]*[hijklmnpqrstℓτHIJKMNRST]'*)"
_INDEX = re.compile(rf"{_TERM}(?:[-+]{_TERM})*")
_NUMERAL = re.compile(r"-?(?:[0-9.]+(?:/[0-9]+)?|\\[dt]?frac[0-9{}]+)")
_LABEL = re.compile(r"[a-zA-Z.-]{2,}|[^\w(]|\\[a-z]+")


def letter_of(stem: str) -> str:
    """Without its accent and its bold font. A word stays as it is."""
    return stem if is_word(stem) else letters.plain(stem)[0]


def is_word(stem: str) -> bool:
    return len(stem) > 1 and stem[1].isalnum() and stem[0] != "Δ"


def is_index(script: Script) -> bool:
    text = script.text[1:-1] if is_bracketed(script) else script.text
    return all(len(piece) == 1 or "'" in piece for piece in script.pieces) and bool(
        _INDEX.fullmatch(text)
    )


def is_bracketed(script: Script) -> bool:
    return script.text[0] + script.text[-1] == "()" and script.text.count("(") == 1


def is_numeral(script: Script) -> bool:
    return bool(_NUMERAL.fullmatch(script.text)) and script.text not in "01"


def is_operation(script: Script) -> bool:
    """Whether a raised script acts on its base, whatever that is."""
    return script.sign == "!" or script.text in {TRANSPOSED, "T", "-T"} or is_numeral(script)


def is_label(script: Script) -> bool:
    is_one_sign = len(script.pieces) == 1 and bool(_LABEL.fullmatch(script.text))
    return script.is_mark or script.text in "01" or is_one_sign or is_bracketed(script)


def hole(script: Script) -> str:
    return f"({HOLE})" if is_bracketed(script) else HOLE


def _tells_apart(raised: Script) -> bool:
    """x^* may differ from x in its shape, as may the entry x^i. The iterate x^0 does not."""
    is_own = is_label(raised) and not is_operation(raised) and raised.text not in "01"
    return is_own or raised.text in {"i", "j", "l"}


def family_of(stem: str, below: Sequence[Script], above: Sequence[Script]) -> str:
    """The name with # for each index, and without what may be a power: x_# for x_{t+1}^2."""
    raised = list(filter(_tells_apart, above))
    return name_of(
        stem, *([hole(s) if is_index(s) else s.text for s in part] for part in (below, raised))
    )


def family(symbol: Scripted) -> str:
    return family_of(symbol.stem, symbol.below, symbol.above)
