"""The range that is written under a ∑, a ∏ or a sup."""

from collections.abc import Sequence
from itertools import pairwise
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
        ends = counted_set(reader, sides[1])
        return (name, *ends) if ends else None
    if len(signs) == 2 and set(signs) <= {"le", "lt"} and not rest:
        low, high = end(sides[0]), end(sides[2])
        return (
            name,
            algebra.shifted(low, -(signs[0] == "lt")),
            algebra.shifted(high, signs[1] == "lt"),
        )
    return None


def counted_set(reader: TypedReader, group: Phrase) -> tuple[Node, Node] | None:
    """The ends of [n], or of {1, …, n}."""
    opening, members = group.parts[0].text, listed(group)
    if opening == "[" and len(members) == 1:
        return ONE, algebra.integer(reader.operand(inside(group)))
    if opening == r"\{" and _counts_up(members):
        low, high = (algebra.integer(reader.operand(end)) for end in (members[0], members[-1]))
        return low, high
    return None


def endless_range(reader: TypedReader, conditions: Phrase) -> Node | None:
    """The 0 of t = 0, 1, 2, …"""
    first, *rest = conditions.parts[::2]
    is_equation = first.kind == "chain" and [sign.text for sign in first.parts[1::2]] == ["eq"]
    if (
        is_equation
        and rest[1:]
        and rest[-1].text == "…"
        and _is_a_run([first.parts[2], *rest[:-1]])
    ):
        return reader.operand(first.parts[2])
    return None


def _counts_up(items: Sequence[Phrase]) -> bool:
    """As 1, …, n and 0, 1, 2, …, n do."""
    if len(items) < 3 or items[-2].text != "…":
        return False
    first, last = items[0].text, items[-1].text
    if last.isdecimal() and not (first.isdecimal() and (len(first), first) <= (len(last), last)):
        return False  # as T, …, 1 counts down
    return len(items) == 3 or _is_a_run(items[:-2])


def _is_a_run(items: Sequence[Phrase]) -> bool:
    numbers = [int(item.text) for item in items if item.text.isdecimal() and len(item.text) < 9]
    return len(numbers) == len(items) and all(b == a + 1 for a, b in pairwise(numbers))


def check_last_factor(binder: Binder, body: Node, variable: Node) -> None:
    """In ∏ₖ (1 − ηₖ) x₀, nobody means x₀ to be a factor of each term."""
    is_product = binder.op == "product"
    has_tail = body.op == "mul" or (is_product and body.op == "div")
    is_open = has_tail and binder.body.kind in {"row", "product"}
    if is_open and variable not in body.args[1].free and (is_product or variable in body.free):
        raise binder.phrase.error("It is not clear where this ends. Put it in brackets.")
