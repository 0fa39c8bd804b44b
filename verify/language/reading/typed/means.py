"""Expectations, probabilities and variances over declared names."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from verify.language.authoring import randomness
from verify.language.authoring.expressions import Expression, unwrap
from verify.language.operators.leaves import ZERO
from verify.language.reading.ambiguities import check_partners, inside
from verify.language.reading.source import Phrase
from verify.language.reading.typed import algebra, laws
from verify.language.reading.typed.declarations import HOLE
from verify.language.reading.typed.scripts import (
    TRANSPOSED,
    Script,
    Scripted,
    bracket_of,
    is_bracket,
    taken_apart,
)
from verify.language.reading.typed.terms import Factor
from verify.language.syntax.node import Node

if TYPE_CHECKING:
    from verify.language.reading.typed.declared import DeclaredReader

MEANS = {"𝔼": randomness.expectation, "ℙ": randomness.probability}

MEANS |= dict.fromkeys(["Var", "var", "𝕍"], randomness.variance)
_COMMANDS = {"𝔼": r"\mathbb{E}", "ℙ": r"\mathbb{P}", "ℱ": r"\mathcal{F}"}
UNCLEAR_MEAN = "It is not clear what the mean is of. Put all of that in square brackets."


def mean(reader: DeclaredReader, symbol: Scripted, later: Sequence[Phrase]) -> Factor:
    stem = symbol.stem
    body, condition = split_mean(symbol, later)
    has_law = any("∼" in script.pieces for script in symbol.below)
    if has_law and condition is None and reader.declarations.given(symbol.name) is None:
        value = _over_a_law(reader, symbol, body)
    else:
        before = _known_before(reader, symbol, condition)
        value = MEANS[stem](_subject(reader, stem, body), before=before).node
    if stem == "𝔼":
        _check_bracket(reader, value, later)
    return reader.after_call(value, later[0], later[1:]), 1


def _known_before(
    reader: DeclaredReader, symbol: Scripted, condition: Phrase | None
) -> Expression | None:
    conditions = [(symbol.stem, script) for script in symbol.below]
    if condition is not None:
        past = taken_apart(condition)
        if past.base.kind != "NAME" or len(past.below) != 1 or past.above:
            raise condition.error("Only the past can be conditioned on, as in \\mathcal{F}_t.")
        conditions.append((past.base.text, past.below[0]))
    if conditions[1:]:
        raise symbol.phrase.error("Only one condition can be read.")
    return _step(reader, *conditions[0]) if conditions else None


def _subject(reader: DeclaredReader, stem: str, body: Phrase) -> Expression:
    return Expression(
        reader.event(body) if stem == "ℙ" else algebra.settled(reader.read(body.parts[0]))
    )


def _over_a_law(reader: DeclaredReader, symbol: Scripted, body: Phrase) -> Node:
    token = symbol.below[0].token
    bound, law = laws.drawn(reader, reader.phrase_in(token.source, token.held))
    with reader.ranging(
        [bound._replace(ends=(ZERO, law.args[0] - 1) if law.op == "choice" else None)]
    ):
        subject = _subject(reader, symbol.stem, body)
    return MEANS[symbol.stem](subject, Expression(bound.variable), Expression(law)).node


def _check_bracket(reader: DeclaredReader, value: Node, later: Sequence[Phrase]) -> None:
    """Many papers write 𝔼[X − a]² for the mean of a square. The language does not."""
    call, group = taken_apart(later[0]), bracket_of(later[0])
    opening = group.parts[0].text
    may_be_a_factor = inside(group).kind == "sum" and not reader.customs.is_ours
    if opening == "(" or may_be_a_factor:
        reader.open_means[value] = later[0]
    is_positive_part = any(script.text == "+" for script in (*call.below, *call.above))
    is_raised = any(script.text != TRANSPOSED for script in call.above)
    if is_positive_part or (may_be_a_factor and is_raised):
        raise later[0].error(
            "This script may be inside the mean or outside. Write \\mathbb{E}[(...)^2] or "
            "(\\mathbb{E}[...])^2."
        )
    if may_be_a_factor and later[1:] and is_bracket(later[1], opening[-1]):
        raise later[0].error(UNCLEAR_MEAN)


def split_mean(symbol: Scripted, later: Sequence[Phrase]) -> tuple[Phrase, Phrase | None]:
    """What the bracket after 𝔼 or ℙ holds, and what follows its bar."""
    call = taken_apart(later[0]) if later else symbol
    group = bracket_of(call.base)
    if group.kind != "group" or symbol.above:
        raise symbol.phrase.error(
            "Put what this applies to in brackets, with any power after them."
        )
    is_open = call.above or (later[1:] and is_bracket(later[1]))
    if symbol.stem == "𝔼" and group.parts[0].text == "(" and is_open:
        raise later[0].error(UNCLEAR_MEAN)
    check_partners(group)
    parts = group.parts[1].parts
    bar = next(
        (k for k, part in enumerate(parts) if (part.kind, part.text) == ("JOIN", "given")),
        len(parts),
    )
    if symbol.stem != "ℙ" and bar != 1:
        raise group.error("A mean is of one value.")
    after = parts[bar + 1 :]
    condition = after[0] if len(after) == 1 else after[0].through(after[-1]) if after else None
    return replace(group.parts[1], parts=parts[:bar], end=parts[bar - 1].end), condition


def _step(reader: DeclaredReader, stem: str, script: Script) -> Expression | None:
    """The first step that is not yet known. Authors differ by one on what ℱₜ and 𝔼ₜ know."""
    if reader.declarations.given(f"{stem}_{script.text}") is ZERO:
        return None
    rule = reader.declarations.given(f"{stem}_{HOLE}")
    if rule is not None and not isinstance(rule, Node):
        return Expression(unwrap(rule(Expression(reader.script(script)))))
    if stem == "ℱ" and reader.customs.is_ours:
        return Expression(reader.script(script))
    written = _COMMANDS.get(stem, stem)
    raise script.token.error(
        "Say what this knows. If it is all that comes before step t, give "
        f'names={{r"{written}_#": lambda t: t}}.'
    )
