"""The range that is written under a ∑, a ∏ or a sup."""

from collections.abc import Sequence
from typing import NamedTuple

from verify.language.operators.leaves import ONE
from verify.language.reading.ambiguities import inside
from verify.language.reading.source import Phrase
from verify.language.reading.terms import listed
from verify.language.reading.typed import algebra
from verify.language.reading.typed.scripts import name_of, taken_apart
from verify.language.reading.typed.terms import TypedReader
from verify.language.syntax.node import Node


class Binder(NamedTuple):
    op: str
    # The phrases under and over it, and an integral's variable.
    below: Phrase | None
    above: Phrase | None
    step: Phrase | None
    body: Phrase
    phrase: Phrase

    @property
    def bare_name(self) -> str | None:
        """Its variable, if that is all that it has."""
        is_alone = self.below and not self.below.parts[1:] and not self.above
        return plain_name(self.below.parts[0]) if self.below and is_alone else None


def binder_of(reader: TypedReader, phrase: Phrase) -> Binder:
    head, *scripts, body = phrase.parts
    held = {script.text: reader.phrase_in(phrase.source, script.held) for script in scripts}
    if len(held) < len(scripts) or "!" in held:
        raise phrase.error("This takes one script below and one above.")
    below, above, step = map(held.get, "_^d")
    return Binder(head.text, below, above, step, body.parts[1].parts[0], phrase)


def plain_name(phrase: Phrase) -> str | None:
    base, below, above, _ = taken_apart(phrase)
    if base.kind != "NAME" or not all(script.is_mark for script in above):
        return None
    return name_of(base.text, [script.text for script in below], [script.text for script in above])


def whole_range(
    reader: TypedReader, below: Phrase, above: Phrase | None = None
) -> tuple[str, Node, Node] | None:
    """The name and both ends, for i = 1 with n above, i = 1, …, n, i ∈ [n] or 1 ≤ i ≤ n."""
    first, *rest = below.parts[::2]
    sides = first.parts[::2] if first.kind == "chain" else ()
    signs = [sign.text for sign in first.parts[1::2]] if sides else []
    name = plain_name(sides[len(sides) - 2]) if sides else None

    def end(phrase: Phrase) -> Node:
        return algebra.integer(reader.operand(phrase))

    if not name:
        return None
    if above is not None:
        fits = signs == ["eq"] and not rest and len(above.parts) == 1
        return (name, end(sides[1]), end(above.parts[0])) if fits else None
    if signs == ["eq"] and _counts_up([sides[1], *rest]):
        return name, end(sides[1]), end(rest[-1])
    if signs == ["in"] and not rest and sides[1].kind == "group":
        opening, members = sides[1].parts[0].text, listed(sides[1])
        if opening == "[" and len(members) == 1:
            return name, ONE, end(inside(sides[1]))
        if opening == r"\{" and _counts_up(members):
            return name, end(members[0]), end(members[-1])
    if len(signs) == 2 and set(signs) <= {"le", "lt"} and not rest:
        low, high = end(sides[0]), end(sides[2])
        return (
            name,
            algebra.shifted(low, -(signs[0] == "lt")),
            algebra.shifted(high, signs[1] == "lt"),
        )
    return None


def _counts_up(items: Sequence[Phrase]) -> bool:
    """As 1, …, n and 0, 1, 2, …, n do."""
    texts = [item.text for item in items[:-2]]
    is_listed = all(
        text.isdigit() and int(text) == int(texts[0]) + k for k, text in enumerate(texts)
    )
    return len(items) >= 3 and items[-2].text == "…" and (len(texts) == 1 or is_listed)


def check_last_factor(binder: Binder, body: Node, variable: Node) -> None:
    """In ∏ₖ (1 − ηₖ) x₀, nobody means x₀ to be a factor of each term."""
    has_tail = body.op == "mul" and binder.body.kind in {"row", "product"}
    if has_tail and variable in body.free and variable not in body.args[1].free:
        raise binder.phrase.error("It is not clear where this ends. Put it in brackets.")
