"""Entries of vectors and matrices. The language counts them from 0, and most papers from 1."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from verify.language.authoring.expressions import Expression
from verify.language.errors import StatementError
from verify.language.operators.leaves import ONE, ZERO
from verify.language.reading.typed import algebra
from verify.language.reading.typed.scripts import Script
from verify.language.syntax.node import Node, walk

if TYPE_CHECKING:
    from verify.language.reading.typed.declared import DeclaredReader

_UNKNOWN_START = "entries may be counted from 0 or from 1. Give first_entry=0 or first_entry=1."


def places_in(reader: DeclaredReader, value: Node, positions: Sequence[Script]) -> list[Node]:
    """A matrix may have its two indices side by side, as in A_{ij}."""
    if len(positions) == 1 and value.shape[1:] and len(positions[0].pieces) == 2:
        both = reader.phrase_in(positions[0].token.source, positions[0].held).parts[0]
        if both.kind == "row":
            return [reader.operand(part) for part in both.parts]
    return [reader.script(position) for position in positions]


def picked(reader: DeclaredReader, value: Node, places: Sequence[Node]) -> Node:
    if len(places) != len(value.shape) or algebra.is_marked(value):
        raise StatementError(f"{value} has no such subscript. If this is a name, declare it.")
    part = Expression(value)
    for place, length in zip(places, value.shape, strict=True):
        part = part[Expression(reader.position(algebra.integer(place), length))]
    return part.node


def position(reader: DeclaredReader, place: Node, length: Node) -> Node:
    """A written position, counted from 0."""
    first = reader.customs.first_entry
    if place in reader.ends and reader.ends[place] is None:
        return place
    if first is not None:
        if place is ZERO and first:
            raise StatementError("there is no entry 0, as first_entry is 1.")
        return algebra.shifted(place, first)
    low, high = reader.ends.get(place) or (None, None)
    if low is ZERO or place is ZERO:
        return place
    if low is ONE and high is length:
        return place - 1
    is_free = all(own not in reader.ends and own.domain != "dimension" for own in place.free)
    if not place.free or not is_free:
        raise StatementError(_UNKNOWN_START)
    reader.free_positions.update(own for own in place.free if own.whole)
    return place


def check_free_positions(reader: DeclaredReader, parts: Sequence[Node]) -> None:
    """An index that only picks entries may start anywhere. In uᵢ ≤ i, or for i ≤ d, it matters."""
    for node in walk(*parts) if reader.free_positions else ():
        if node.bound or reader.free_positions.isdisjoint(node.args):
            continue
        meets_a_length = any(arg.domain == "dimension" for arg in node.args)
        if node.op in {"entry", "basis"} or (node.op == "lt" and meets_a_length):
            continue
        if not reader.customs.is_ours or (node.op in {"le", "ge"} and meets_a_length):
            raise StatementError(_UNKNOWN_START)


def lengths_at(body: Node, place: Node) -> list[Node]:
    """The lengths of the vectors whose entries are picked at this position."""
    entries = (n.args[0].shape[0] for n in walk(body) if n.op == "entry" and n.args[1] is place)
    rows = (n.args[1] for n in walk(body) if n.op == "basis" and n.args[0] is place)
    return list(dict.fromkeys([*entries, *rows]))


def as_vector(term: Node, place: Node) -> Node | None:
    """The vector that has this term at each position, if its form shows one."""
    index = place.free[0]
    if term.shape:
        return None
    if index not in term.free:
        return term
    if term.op == "entry" and term.args[1] is place and index not in term.args[0].free:
        return term.args[0]
    if not term.operator.signature.entrywise:
        return None
    parts = [as_vector(arg, place) for arg in term.args]
    return term.with_args(filter(None, parts)) if all(parts) else None
