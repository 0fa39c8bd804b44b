"""The variables that stand after a ∀ or under a sup, and what is asked of each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from verify.language.operators.leaves import TRUE, ZERO
from verify.language.operators.properties import all_of
from verify.language.reading import sets
from verify.language.reading.conditions import DIRECTIONS
from verify.language.reading.source import Phrase
from verify.language.reading.terms import listed
from verify.language.reading.typed.binders import endless_range, plain_name, whole_range
from verify.language.reading.typed.reach import mentions
from verify.language.syntax.node import Node, conjuncts, variable
from verify.language.syntax.record import Sort
from verify.language.syntax.substitution import substitute

if TYPE_CHECKING:
    from verify.language.reading.typed.declared import DeclaredReader

_COUNTERS = frozenset("ijklmn")


class Bound(NamedTuple):
    name: str
    variable: Node
    guard: Node = TRUE
    # The first and the last value of an index, if both are written.
    ends: tuple[Node, Node] | None = None


def own_variable(reader: DeclaredReader, name: str, domain: str, *sizes: Node) -> Node:
    """The declared variable of this name and kind, if there is one, so the tree is the author's."""
    declared = reader.declarations.whole(name)
    if declared and (declared.domain, declared.args) == (domain, sizes):
        return declared
    return variable(name, domain, *sizes)


def declared_variable(reader: DeclaredReader, name: str) -> Node | None:
    """In minₓ ‖x − xₜ‖, the letter of a sequence stands for one more point of its kind."""
    shape = reader.declarations.shape_of_terms(name)
    like_a_term = None if shape is None else variable(name, "real", *shape)
    return reader.declarations.whole(name) or like_a_term


def bound_variables(
    reader: DeclaredReader,
    conditions: Phrase,
    earlier: Sequence[Bound] = (),
    *,
    is_closed: bool = True,
) -> list[Bound]:
    """The earlier variables and the new ones. All that follows a colon is a condition.

    Unless the list `is_closed`, an item that is no variable's range may be a claim of its own.
    """
    parts = conditions.parts
    colon = next((k for k, part in enumerate(parts) if part.text == "given"), len(parts))
    head = replace(conditions, parts=parts[:colon])
    if any(separator.text == "or" for separator in head.parts[1::2]):
        raise conditions.error("Put the alternatives in brackets.")
    found = list(earlier)
    is_listed = any(part.text == "…" for part in head.parts)
    for item in [head] if is_listed else _one_each(head):
        with reader.ranging(found):
            name = _subject(item.parts[0])
            name = None if name and _is_a_term(reader, name) else name
            if found and (
                (name is None and is_closed) or any(name == bound.name for bound in found)
            ):
                found[-1] = with_guard(found[-1], _condition(reader, item, found))
            elif name is None:
                raise item.error(
                    "Name the variable first, as in x \\in K. Put `with` before a condition."
                )
            else:
                found.append(_counted(reader, name, item) or _described(reader, name, item))
    if parts[colon:]:
        with reader.ranging(found):
            further = reader.event(replace(conditions, parts=parts[colon + 1 :]))
        found[-1] = with_guard(found[-1], further)
    return found


def _is_a_term(reader: DeclaredReader, name: str) -> bool:
    """xₜ names no new variable where x is declared."""
    stem, _, index = name.partition("_")
    is_declared = reader.declarations.whole(name) is not None
    return bool(index) and not is_declared and declared_variable(reader, stem) is not None


def _condition(reader: DeclaredReader, item: Phrase, bounds: Sequence[Bound]) -> Node:
    condition = reader.event(item)
    if not any(bound.variable in condition.free for bound in bounds):
        raise item.error("This is no range. Put `with` before a condition.")
    return condition


def with_guard(bound: Bound, condition: Node) -> Bound:
    return bound._replace(guard=all_of(bound.guard, condition))


def check_all_are_used(bounds: Sequence[Bound], bodies: Sequence[Node], ranges: Phrase) -> None:
    """In `∀ x ∈ K, a ≤ b`, the a is no second variable if nothing else speaks of it."""
    for position, bound in enumerate(bounds[1:], start=1):
        users = [*bodies, *(later.guard for later in bounds[position + 1 :])]
        if bound.guard is not TRUE and not any(bound.variable in user.free for user in users):
            raise ranges.error(
                f"This may be a range for {bound.name}, which is not used, or something else. "
                "Put `with` before a condition, and a second claim in a formula of its own."
            )


def _one_each(conditions: Phrase) -> Iterator[Phrase]:
    """In `x, y ∈ K`, the range is that of both."""
    waiting: list[Phrase] = []
    for separator, item in zip(
        (conditions, *conditions.parts[1::2]), conditions.parts[::2], strict=True
    ):
        if item.kind != "chain":
            waiting.append(item)
            continue
        is_in_own_range = mentions(list(item.tokens()), {name.text for name in waiting})
        if waiting and (item.parts[3:] or separator.text == "and" or is_in_own_range):
            raise conditions.error("Give each variable a range of its own.")
        for name in (*waiting, item.parts[0]):
            yield replace(conditions, parts=(replace(item, parts=(name, *item.parts[1:])),))
        waiting = []
    yield from (replace(conditions, parts=(name,)) for name in waiting)


def _subject(item: Phrase) -> str | None:
    """The x of x, x ∈ K, ‖x‖ ≤ 1, 0 < x and a ≤ x ≤ b."""
    sides = item.parts[::2] if item.kind == "chain" else (item,)
    if sides[3:]:
        raise item.error("Give each variable a range of its own, as in t \\le T, k \\le t.")
    is_second = bool(sides[2:]) or (bool(sides[1:]) and sides[0].is_constant)
    side = sides[is_second]
    fence = side.parts[0] if side.kind == "scripted" else side
    return plain_name(fence.parts[1] if fence.kind == "fence" else side)


def _is_unit_interval(item: Phrase) -> bool:
    """Nobody writes 0 ≤ t ≤ 1 or t ∈ [0, 1] of a whole number."""
    sides = item.parts[::2] if item.kind == "chain" else ()
    if len(sides) == 2 and sides[1].kind == "group" and sides[1].parts[0].text in {"(", "["}:
        return [end.text for end in listed(sides[1])] == ["0", "1"]
    return len(sides) == 3 and {sides[0].text, sides[2].text} == {"0", "1"}


def _counted(reader: DeclaredReader, name: str, item: Phrase) -> Bound | None:
    """A variable that counts, as in t = 1, …, T. In a ≤ t ≤ b, its declaration says so."""
    first, declared = item.parts[0], declared_variable(reader, name)
    if first.kind == "chain" and first.parts[3:]:
        counts = declared.whole if declared else name in _COUNTERS
        ends = (reader.operand(side) for side in first.parts[::4])
        if not counts or _is_unit_interval(first) or not all(end.whole for end in ends):
            return None
    if (start := endless_range(reader, item)) is not None:
        index = own_variable(reader, name, "index")
        return Bound(name, index, index >= start)
    if not (found := whole_range(reader, item)):
        return None
    _, low, high = found
    index = own_variable(reader, name, "integer" if _is_negative(low) else "index")
    return Bound(name, index, all_of(index >= low, index <= high), (low, high))


def _described(reader: DeclaredReader, name: str, item: Phrase) -> Bound:
    first, own = item.parts[0], declared_variable(reader, name)
    if item.parts[1:]:
        raise item.error("Write the range as 1, \\dots, n, or as 1, 2, \\dots if it has no end.")
    if own is not None and own.domain == "dimension":
        raise item.error(
            f"A claim holds in every dimension already. Leave out the range of {name}."
        )
    is_said = first.kind != "chain"
    if _is_unit_interval(first) and (own is None or own.whole):
        own = own_variable(reader, name, "real")
    elif first.kind == "chain" and first.parts[1].text == "in":
        own, is_said = _member_of(reader, name, first.parts[2], own)
    if own is None:
        raise item.error(
            f"Declare {name}, or say where it lies, as in {name} \\in \\mathbb{{R}}^d."
        )
    with reader.binding({name: own}):
        guard = TRUE if is_said else reader.event(item)
    if _reaches_lower(guard, own):
        wider = variable(own.name, "integer" if own.whole else "real")
        own, guard = wider, substitute(guard, {own: wider})
    return Bound(name, own, guard)


def _is_negative(end: Node) -> bool:
    while end.op in {"mul", "div"}:
        end = end.args[0]
    return end.op == "neg" or (end.op == "number" and end.data < 0)


def _reaches_lower(guard: Node, own: Node) -> bool:
    """Whether the written range has values that the declaration lacks, as λ ≥ 0 may."""
    if own.domain not in {"positive", "index"}:
        return False
    for part in conjuncts(guard):
        if part.op in DIRECTIONS:
            low, high = part.args[:: DIRECTIONS[part.op]]
            adds_zero = low is ZERO and own.domain == "positive" and part.op in {"le", "ge"}
            if low is abs(own) or (high is own and (adds_zero or _is_negative(low))):
                return True
    return False


def _member_of(
    reader: DeclaredReader, name: str, region: Phrase, own: Node | None
) -> tuple[Node | None, bool]:
    """A variable for the members of a set, and whether its declaration says all of that."""
    if region.kind == "SET":
        domain, sizes = sets.domain_of(region), reader.sizes_in(region)
        is_natural = domain.integer and domain.bounds == sets.NATURALS.bounds
        kind = "index" if is_natural else "integer" if domain.integer else "real"
        is_said = (not domain.bounds or is_natural) and not domain.unsettled
        return own_variable(reader, name, kind, *sizes), is_said
    found = reader.set_of(region)
    if found is not None and found.sort is Sort.SET:
        return own_variable(reader, name, "real", *found.inputs[0]), False
    return own or (variable(name) if region.kind == "group" else None), False
