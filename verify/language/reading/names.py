"""Which spellings are one variable, and which names may be something else in disguise."""

import difflib
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from verify.language.node import PI, Node, make, variable
from verify.language.reading.source import Phrase
from verify.language.reading.tokens import ENDS_OPERAND, STARTS_OPERAND
from verify.language.reading.vocabulary import FUNCTIONS, SHORT_NAMES
from verify.language.typesetting.letters import GREEK, VARIANTS

EULER = make("exp", 1)
CONSTANTS = {"e": EULER, "π": PI}
_LETTERS = GREEK | VARIANTS


class Use(NamedTuple):
    """One occurrence of a name, between its neighbours."""

    before: Phrase | None
    name: Phrase
    after: Phrase | None


def identity(name: str) -> str:
    """The same text for every spelling of one name: eta_1, η1 and η_1 all give η_1."""
    name = re.sub(r"[a-zA-Z]+|.", lambda word: _LETTERS.get(word[0], word[0]), name)
    return re.sub(r"^([^\W\d_]+)([0-9]+)(?![0-9_])", r"\1_\2", name)


def uses_in(tokens: Sequence[Phrase]) -> Iterator[Use]:
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        # What follows "in" is a set, such as Z.
        if token.kind == "NAME" and not (before and before.text == "in"):
            yield Use(before, token, after)


def declare(uses: Sequence[Use], integers: Sequence[Phrase]) -> dict[str, Node]:
    """The value of each name, by identity. A variable is called what it was first typed as."""
    spellings: dict[str, str] = {}
    for use in uses:
        spellings.setdefault(identity(use.name.text), use.name.text)
    variables = {key: name for key, name in spellings.items() if key not in CONSTANTS}
    _refuse_two_shapes(uses)
    for use in uses:
        _refuse_product_in_disguise(use, spellings)
        _refuse_function_in_disguise(use, uses)
    for name in integers:
        if identity(name.text) not in variables:
            known = ", ".join(variables.values())
            advice = f"Its variables are {known}." if known else "It has no variables."
            raise name.error(f"{name.typed} is not a variable of the statement. {advice}")
    whole = {identity(name.text) for name in integers}
    return CONSTANTS | {
        key: variable(name, "integer" if key in whole else "real")
        for key, name in variables.items()
    }


def _refuse_two_shapes(uses: Sequence[Use]) -> None:
    """Some authors mean two things by φ and ϕ, so one line may not have both."""
    first: dict[tuple[object, str], Phrase] = {}
    for _, name, _ in uses:
        other = first.setdefault((name.source, identity(name.text)), name)
        if (_stem(other.text) in VARIANTS) != (_stem(name.text) in VARIANTS):
            raise name.error(
                f"{other.typed} and {name.typed} are two shapes of one letter. "
                "Use one shape for one variable, and another letter for a second."
            )


def _stem(name: str) -> str:
    return re.split(r"[0-9_'^]", name)[0]


def _is_word(name: str) -> bool:
    """Whether it starts with several letters that are not known to be one name."""
    stem = _stem(name)
    return bool(re.match(r"[a-zA-Z]{2}", stem)) and stem not in {*_LETTERS, *SHORT_NAMES}


def _refuse_product_in_disguise(use: Use, spellings: dict[str, str]) -> None:
    name, key = use.name, identity(use.name.text)
    others = {text for item in spellings.items() if item[0] != key for text in item}
    stem = _stem(name.text)
    if re.fullmatch(r"\D+[2-9]", name.text) and identity(stem) in {*others, "e"}:
        if not any(identity(stem + digit) in others for digit in "01"):
            digit = name.text[-1]
            raise name.error(f"Write {stem}^{digit} for a power, or {stem}_{digit} for a name.")
    elif stem in GREEK and name.source.is_latex and "\\" not in name.typed:
        if len(stem) == 2 and others.issuperset(stem):
            raise name.error(f"Write \\{stem} for the letter, or {' '.join(stem)} for a product.")
    elif pieces := _pieces(use, others):
        written = "".join(f"{piece} " if piece in FUNCTIONS else f"{piece}*" for piece in pieces)
        raise name.error(
            f"{name.typed} could be one name or several. Write {written[:-1]} for several; "
            "for one, choose a name that is not made of the others."
        )


def _pieces(use: Use, others: set[str]) -> Sequence[str]:
    """The factors that a name may stand for: those of the statement, or nearly so."""
    name = use.name.text
    if not _is_word(name):
        joined = re.fullmatch(r"(.+_[a-zA-Z])([a-zA-Z]+)", name)
        return joined.groups() if joined and others.issuperset(joined.groups()) else ()
    stem = _stem(name)
    short_words = [_stem(other) for other in others if _is_word(other) and len(_stem(other)) <= 3]
    letters = {*map(_stem, others), *"".join(short_words)}
    if pieces := _split(name, frozenset({*others, *letters, *FUNCTIONS, "e", "pi"} - {name})):
        return pieces
    strangers = sum(letter not in letters for letter in stem)
    raised = len(stem) == 2 and use.after is not None and use.after.kind == "POWER"
    if len(stem) <= 3 and (strangers <= 1 or raised):
        return [*stem[:-1], name[len(stem) - 1 :]]
    return ()


def _split(word: str, known: frozenset[str]) -> tuple[str, ...]:
    @cache
    def rest(start: int) -> tuple[str, ...] | None:
        if start == len(word):
            return ()
        for end in range(len(word), start, -1):
            if word[start:end] in known and (tail := rest(end)) is not None:
                return (word[start:end], *tail)
        return None

    return rest(0) or ()


def _is_applied(use: Use) -> bool:
    """Whether the name is placed as a function would be, or as a word of prose."""
    before, name, after = use
    if after and after.kind == "OPEN" and after.text in {"(", "["}:
        return not (before and before.kind in {"POWER", "UNDERSCORE", "FUNCTION"})
    if identity(name.text) == "Δ":
        return bool(after and after.kind == "NAME")
    beside = (after and after.kind in STARTS_OPERAND) or (
        before and before.kind in ENDS_OPERAND and name.spaced
    )
    return _is_word(name.text) and bool(beside)


def _refuse_function_in_disguise(use: Use, uses: Sequence[Use]) -> None:
    """x(1 - x) is a product because x also stands alone. f(1 - x) is not."""
    name, key = use.name, identity(use.name.text)
    if key in CONSTANTS or not _is_applied(use):
        return
    if all(_is_applied(other) for other in uses if identity(other.name.text) == key):
        raise name.error(not_a_function(name))


def not_a_function(name: Phrase) -> str:
    close = difflib.get_close_matches(name.text.lower(), FUNCTIONS, n=1, cutoff=0.7)
    advice = f"Did you mean {close[0]}?" if close else "Write out what it stands for."
    return (
        f"`{name.text}` is not a known function or word. {advice} "
        f"If it is a variable, write * between it and the next factor."
    )
