"""Sums, products, extrema and integrals over declared names."""

from __future__ import annotations

from typing import TYPE_CHECKING

from verify.language.authoring.expressions import Expression
from verify.language.authoring.flows import integral
from verify.language.authoring.quantifiers import product_over, summation
from verify.language.authoring.sets import argmin, infimum, supremum
from verify.language.operators.leaves import ONE, TRUE, ZERO
from verify.language.reading import sets
from verify.language.reading.characters import fold
from verify.language.reading.relations import join
from verify.language.reading.source import Phrase, Source
from verify.language.reading.typed import algebra
from verify.language.reading.typed.binders import (
    Binder,
    binder_of,
    check_last_factor,
    plain_name,
    whole_range,
)
from verify.language.syntax.node import Node, make, variable, walk
from verify.language.syntax.record import Sort
from verify.language.syntax.substitution import substitute

if TYPE_CHECKING:
    from verify.language.reading.typed.declared import DeclaredReader

_EXTREMA = {"supremum": supremum, "infimum": infimum, "argmin": argmin, "argmax": argmin}
_RANGE = "Write its range as i=1 below and n above, as i \\in [n], or as 1 \\le i \\le n."


def governed(reader: DeclaredReader, phrase: Phrase) -> Node:
    binder = binder_of(reader, phrase)
    if binder.below is None:
        raise phrase.error("Say what this runs over, in a script below it.")
    if binder.op == "integral":
        return _integral(reader, binder, binder.below)
    if binder.op in _EXTREMA:
        return _extremum(reader, binder, binder.below)
    if found := whole_range(reader, binder.below, binder.above):
        name, low, high = found
        index = _own(reader, name, "index")
        body = _body(reader, binder, name, index, (low, high))
        if binder.op == "product":
            check_last_factor(binder, body, index)
            return product_over(*map(Expression, (index, low, high, body))).node
        whole = (
            _as_vector(body, index - 1)
            if low is ONE and _lengths(body, index - 1) == [high]
            else None
        )
        return (
            make("total", whole)
            if whole
            else summation(*map(Expression, (index, low, high, body))).node
        )
    if not binder.bare_name:
        raise phrase.error(_RANGE)
    index = _own(reader, binder.bare_name, "index")
    body = _body(reader, binder, binder.bare_name, index, None)
    length = _only_length(body, index, phrase)
    if binder.op == "sum" and (whole := _as_vector(body, index)):
        return make("total", whole)
    return make(binder.op, index, ZERO, length - 1, body)


def _own(reader: DeclaredReader, name: str, domain: str, *sizes: Node) -> Node:
    """The declared variable of this name and kind, if there is one, so the tree is the author's."""
    declared = reader.declarations.whole(name)
    return (
        declared
        if declared and (declared.domain, declared.args) == (domain, sizes)
        else variable(name, domain, *sizes)
    )


def _body(
    reader: DeclaredReader, binder: Binder, name: str, index: Node, ends: tuple[Node, Node] | None
) -> Node:
    outside, reader.ends = reader.ends, {**reader.ends, index: ends}
    try:
        with reader.binding({name: index}):
            return algebra.settled(reader.read(binder.body))
    finally:
        reader.ends = outside


def _lengths(body: Node, position: Node) -> list[Node]:
    entries = (n.args[0].shape[0] for n in walk(body) if n.op == "entry" and n.args[1] is position)
    rows = (n.args[1] for n in walk(body) if n.op == "basis" and n.args[0] is position)
    return list(dict.fromkeys([*entries, *rows]))


def _only_length(body: Node, index: Node, phrase: Phrase) -> Node:
    """An index with no range runs over the entries that it picks, if it does nothing else."""
    lengths = _lengths(body, index)
    others = (n for n in walk(body) if index in n.args and n.op not in {"entry", "basis"})
    if len(lengths) != 1 or next(others, None):
        raise phrase.error(_RANGE)
    return lengths[0]


def _as_vector(term: Node, position: Node) -> Node | None:
    """The vector that has this term at each position, if its form shows one."""
    index = position.free[0]
    if index not in term.free:
        return None if term.shape else term
    if term.op == "entry" and term.args[1] is position and index not in term.args[0].free:
        return term.args[0]
    parts = (
        [_as_vector(arg, position) for arg in term.args]
        if term.operator.signature.entrywise
        else []
    )
    return term.with_args(filter(None, parts)) if parts and all(parts) and not term.shape else None


def bound_variable(reader: DeclaredReader, conditions: Phrase) -> tuple[str, Node, Node]:
    """The name under a sup or after a ∀, its variable, and what is asked of it."""
    if found := whole_range(reader, conditions):
        name, low, high = found
        index = _own(reader, name, "index")
        return name, index, make("and", index >= low, index <= high)
    first = conditions.parts[0]
    sides = first.parts[::2] if first.kind == "chain" else (first,)
    names = list(filter(None, map(plain_name, sides[:-1] or sides)))[-1:]
    names += filter(None, map(_in_bars, sides))
    if not names:
        raise conditions.error("Name the variable first, as in x \\in K.")
    name = names[0]
    own, is_said = reader.declarations.whole(name), first.kind != "chain"
    if first.kind == "chain" and first.parts[1].text == "in":
        own, is_said = _member_of(reader, name, sides[1], own)
    if own is None or own.domain == "dimension":
        raise conditions.error(
            f"Declare {name}, or say where it lies, as in {name} \\in \\mathbb{{R}}^d."
        )
    asked = conditions.parts[2 * is_said :]
    with reader.binding({name: own}):
        guards = [
            reader.event(
                Phrase(conditions.source, "conditions", item.start, item.end, parts=(item,))
            )
            for item in asked[::2]
        ]
    if any(separator.text == "or" for separator in asked[1::2]):
        raise conditions.error("Put the alternatives in brackets.")
    return name, own, join("and", guards or [TRUE])


def _in_bars(side: Phrase) -> str | None:
    fence = side.parts[0] if side.kind == "scripted" else side
    return plain_name(fence.parts[1]) if fence.kind == "fence" else None


def _member_of(
    reader: DeclaredReader, name: str, region: Phrase, own: Node | None
) -> tuple[Node | None, bool]:
    """A variable for the members of a set, and whether its declaration says all of that."""
    if region.kind == "SET":
        domain, sizes = sets.domain_of(region), sizes_in(reader, region)
        kind = (
            "real"
            if not domain.integer
            else "index"
            if domain.bounds == sets.NATURALS.bounds
            else "integer"
        )
        is_said = (not domain.bounds or kind == "index") and not domain.unsettled
        return _own(reader, name, kind, *sizes), is_said
    if region.kind == "group":
        return own or variable(name), False
    found = reader.read(region)
    return _own(reader, name, "real", *found.inputs[0]) if found.sort is Sort.SET else own, False


def sizes_in(reader: DeclaredReader, space: Phrase) -> list[Node]:
    sources = (
        Source(size, space.source.role, space.source.names, is_formula=True)
        for size in sets.sizes_of(space)
    )
    return [reader.value_in(source, fold(source.text)) for source in sources]


def in_space(reader: DeclaredReader, value: Node, space: Phrase) -> list[Node]:
    domain = sets.domain_of(space)
    if (
        list(value.shape) != sizes_in(reader, space)
        or domain.integer
        or any(r == "ne" for r, _ in domain.bounds)
    ):
        raise space.error(f"{value} is not declared to lie in this space.")
    return [make(relation, value, bound) for relation, bound in domain.bounds]


def _extremum(reader: DeclaredReader, binder: Binder, below: Phrase) -> Node:
    if binder.above is not None:
        raise binder.phrase.error("Write the whole range below, as in 1 \\le i \\le n.")
    bare = binder.bare_name
    declared = reader.declarations.whole(bare) if bare else None
    if bare and (declared is None or declared.whole):
        point = _own(reader, bare, "index")
        body = _body(reader, binder, bare, point, None)
        guard = point < _only_length(body, point, binder.phrase)
    else:
        name, point, guard = bound_variable(reader, below)
        ends = whole_range(reader, below)
        with reader.binding({name: point}):
            body = (
                _body(reader, binder, name, point, ends[1:])
                if ends
                else algebra.settled(reader.read(binder.body))
            )
    if not reader.customs.is_ours:
        check_last_factor(binder, body, point)
    value = Expression(-body if binder.op == "argmax" else body)
    if point.domain != "real":
        return make("argmin" if binder.op == "argmax" else binder.op, point, guard, value.node)
    on = None if guard is TRUE else lambda at: Expression(substitute(guard, {point: at.node}))
    return _EXTREMA[binder.op](Expression(point), value, on=on).node


def _integral(reader: DeclaredReader, binder: Binder, below: Phrase) -> Node:
    name = plain_name(binder.step.parts[0]) if binder.step else None
    if not name or binder.above is None or reader.operand(below.parts[0]) is not ZERO:
        raise binder.phrase.error("Only an integral from 0 to a stated end is read.")
    time, end = _own(reader, name, "real"), reader.operand(binder.above.parts[0])
    with reader.binding({name: time}):
        return integral(
            Expression(time), Expression(end), Expression(reader.read(binder.body))
        ).node
