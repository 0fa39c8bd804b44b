"""Which bars pair up, in a formula that has absolute values, norms and conditional means."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from verify.language.reading.source import Phrase
from verify.language.reading.vocabulary import ENDS_OPERAND


def pair_bars(tokens: Sequence[Phrase]) -> list[Phrase]:
    """Each bar closes if it can. One that is left over in a bracket means `given`."""
    for attempt, is_strict in product((list(_doubled(tokens)), tokens), (True, False)):
        if (paired := _paired(attempt, is_strict=is_strict)) is not None:
            _check_for_nesting(attempt, paired)
            return paired
    bars = [token for token in tokens if token.kind in {"BAR", "LEFT", "RIGHT"}]
    raise (bars[0].through(bars[-1])).error("These bars do not pair up. Write \\lVert and \\rVert.")


def _check_for_nesting(tokens: Sequence[Phrase], paired: Sequence[Phrase]) -> None:
    """Nobody means |2|a| − b| to be |2|·a·|−b|."""
    has_closed = False
    for position, token in enumerate(paired[:-1]):
        is_plain = tokens[position].kind == "BAR"
        if is_plain and token.kind == "LEFT" and has_closed:
            is_after_factor = paired[position - 1].kind in ENDS_OPERAND - {"RIGHT"}
            if is_after_factor and paired[position + 1].kind == "SIGN":
                raise token.error("These bars pair up in two ways. Write \\left and \\right.")
        has_closed |= is_plain and token.kind == "RIGHT"


def _doubled(tokens: Sequence[Phrase]) -> Iterator[Phrase]:
    """With || for a norm."""
    held: Phrase | None = None
    for token in tokens:
        is_bar = token.kind in {"BAR", "LEFT", "RIGHT"} and token.text == "abs"
        is_pair = held and is_bar and token.kind == held.kind
        if held and is_pair and (not token.spaced or token.kind != "BAR"):
            yield replace(held, text="norm", end=token.end)
            held = None
            continue
        yield from [held] if held else []
        held = token if is_bar and "vert" not in token.typed else None
        yield from [] if held else [token]
    yield from [held] if held else []


def _paired(tokens: Sequence[Phrase], *, is_strict: bool) -> list[Phrase] | None:
    """If it `is_strict`, only \\right closes \\left."""
    found = list(tokens)
    levels: list[list[int]] = [[]]
    for position, token in enumerate(tokens):
        opened = levels[-1]
        if token.kind == "OPEN":
            levels.append([])
        elif token.kind == "CLOSE" and levels[1:]:
            if opened[1:]:
                return None
            for left in levels.pop():
                found[left] = replace(found[left], kind="JOIN", text="given")
        elif token.kind in {"BAR", "LEFT", "RIGHT"}:
            partner = tokens[opened[-1]] if opened else None
            closes = (
                partner is not None
                and partner.text == token.text
                and token.kind != "LEFT"
                and found[position - 1].kind in ENDS_OPERAND
                and not (is_strict and (partner.kind == "BAR") != (token.kind == "BAR"))
            )
            found[position] = replace(token, kind="RIGHT" if closes else "LEFT")
            if closes:
                opened.pop()
            else:
                opened.append(position)
    return None if levels[0] else found
