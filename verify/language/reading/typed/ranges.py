"""Sums, products, extrema and integrals over declared names."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from verify.language.authoring.expressions import Expression
from verify.language.authoring.flows import integral
from verify.language.authoring.quantifiers import product_over, summation
from verify.language.authoring.sets import argmin, infimum, supremum
from verify.language.errors import ShapeError
from verify.language.operators.leaves import ONE, TRUE, ZERO
from verify.language.reading.source import Phrase, ReadingError
from verify.language.reading.typed import algebra, entries
from verify.language.reading.typed.binders import (
    Binder,
    binder_of,
    check_last_factor,
    plain_name,
    whole_range,
)
from verify.language.reading.typed.variables import (
    Bound,
    bound_variables,
    check_all_are_used,
    declared_variable,
    own_variable,
)
from verify.language.syntax.node import Node, make, walk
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
        return _running(reader, binder, *found)
    if (shared := _sharing_a_range(reader, binder, binder.below)) is not None:
        return shared
    if binder.bare_name:
        index, body, length = _over_entries(reader, binder, binder.bare_name)
        if binder.op == "product":
            check_last_factor(binder, body, index)
        elif whole := entries.as_vector(body, index):
            return make("total", whole)
        return make(binder.op, index, ZERO, length - 1, body)
    return _below_a_length(reader, binder, binder.below)


def _body(reader: DeclaredReader, binder: Binder, *bounds: Bound) -> Node:
    with reader.ranging(bounds):
        return algebra.settled(reader.read(binder.body))


def _sharing_a_range(reader: DeclaredReader, binder: Binder, below: Phrase) -> Node | None:
    """∑ over i, j = 1 to n."""
    outer = plain_name(below.parts[0])
    if len(below.parts) != 3 or not outer or below.parts[1].text != "," or binder.op != "sum":
        return None
    if not (found := whole_range(reader, replace(below, parts=below.parts[2:]), binder.above)):
        return None
    name, low, high = found
    index = own_variable(reader, outer, "index")
    if index in low.free or index in high.free:
        return None
    with reader.ranging([Bound(outer, index, ends=(low, high))]):
        inner = _running(reader, binder, name, low, high)
    return summation(*map(Expression, (index, low, high, inner))).node


def _running(reader: DeclaredReader, binder: Binder, name: str, low: Node, high: Node) -> Node:
    index = own_variable(reader, name, "index")
    body = _body(reader, binder, Bound(name, index, ends=(low, high)))
    if binder.op == "product":
        check_last_factor(binder, body, index)
        return product_over(*map(Expression, (index, low, high, body))).node
    has_each_entry = low is ONE and entries.lengths_at(body, index - 1) == [high]
    if has_each_entry and (whole := entries.as_vector(body, index - 1)):
        return make("total", whole)
    return summation(*map(Expression, (index, low, high, body))).node


def _over_entries(reader: DeclaredReader, binder: Binder, name: str) -> tuple[Node, Node, Node]:
    """An index with no range runs over the entries that it picks, if it does nothing else."""
    index = own_variable(reader, name, "index")
    with reader.picking(name, index):
        body = algebra.settled(reader.read(binder.body))
    lengths = entries.lengths_at(body, index)
    others = (n for n in walk(body) if index in n.args and n.op not in {"entry", "basis"})
    if len(lengths) != 1 or next(others, None):
        raise binder.phrase.error(_RANGE)
    return index, body, lengths[0]


def _below_a_length(reader: DeclaredReader, binder: Binder, below: Phrase) -> Node:
    """∑ over i < d, as the language prints it. In a paper, i may start from 0 or from 1."""
    sides = below.parts[0].parts
    name = plain_name(sides[0]) if len(sides) == 3 and sides[1].text == "lt" else None
    if not name or below.parts[1:] or binder.above or not reader.customs.is_ours:
        raise binder.phrase.error(_RANGE)
    length, index = reader.operand(sides[2]), own_variable(reader, name, "index")
    if length.domain != "dimension" or binder.op != "sum":
        raise binder.phrase.error(_RANGE)
    body = _body(reader, binder, Bound(name, index, ends=(ZERO, length - 1)))
    if index not in body.free and not body.shape:
        return make("total", make("fill", body, length))
    return summation(*map(Expression, (index, ZERO, length - 1, body))).node


def _extremum(reader: DeclaredReader, binder: Binder, below: Phrase) -> Node:
    if binder.above is not None:
        return _extremum_between(reader, binder, below)
    bare = binder.bare_name
    declared = declared_variable(reader, bare) if bare else None
    if bare and (declared is None or declared.whole):
        try:
            index, body, length = _over_entries(reader, binder, bare)
        except ReadingError as error:
            if declared or not isinstance(error.__cause__, ShapeError):
                raise
            raise below.error(
                f"Declare {bare}, or say where it lies, as in {bare} \\in \\mathbb{{R}}^d."
            ) from error
        return _best(reader, binder, [Bound(bare, index, index < length)], body)
    bounds = bound_variables(reader, below)
    body = _body(reader, binder, *bounds)
    check_all_are_used(bounds, [body], below)
    if bounds[0].variable not in body.free and not reader.customs.is_ours:
        raise below.error(f"This is read as a range for {bounds[0].name}, which is not used.")
    return _best(reader, binder, bounds, body)


def _extremum_between(reader: DeclaredReader, binder: Binder, below: Phrase) -> Node:
    if not (found := whole_range(reader, below, binder.above)):
        raise binder.phrase.error(_RANGE)
    name, low, high = found
    index = own_variable(reader, name, "index")
    bound = Bound(name, index, make("and", index >= low, index <= high), (low, high))
    return _best(reader, binder, [bound], _body(reader, binder, bound))


def _best(reader: DeclaredReader, binder: Binder, bounds: list[Bound], body: Node) -> Node:
    if bounds[1:] and binder.op.startswith("arg"):
        raise binder.phrase.error("An argmin is over one variable.")
    if not reader.customs.is_ours and not bounds[1:] and binder.phrase.kind == "bound":
        check_last_factor(binder, body, bounds[0].variable)
    body = -body if binder.op == "argmax" else body
    for _, point, guard, _ in reversed(bounds):
        body = _over_one(binder.op, point, guard, body)
    return body


def _over_one(op: str, point: Node, guard: Node, body: Node) -> Node:
    if point.domain != "real":
        return make("argmin" if op == "argmax" else op, point, guard, body)
    on = None if guard is TRUE else lambda at: Expression(substitute(guard, {point: at.node}))
    return _EXTREMA[op](Expression(point), Expression(body), on=on).node


def over_a_set(reader: DeclaredReader, op: str, described: Phrase) -> Node:
    """min{f(x) : x ∈ K}, or the first index min{t ≥ 0 : …}."""
    held = described.parts[1]
    head, name = held.parts[0], plain_name(held.parts[0])
    is_variable = name is not None and declared_variable(reader, name) is not None
    if head.kind != "chain" and not is_variable and held.parts[1].text == "given":
        below = replace(held, parts=held.parts[2:])
        return _extremum(reader, Binder(op, below, None, None, head, described), below)
    bound, *others = bound_variables(reader, held)
    if others or bound.variable.domain != "index" or op != "infimum":
        raise described.error("Write what this runs over in a script below it.")
    return make("first", bound.variable, bound.guard)


def _integral(reader: DeclaredReader, binder: Binder, below: Phrase) -> Node:
    name = plain_name(binder.step.parts[0]) if binder.step else None
    has_ends = binder.above is not None and not below.parts[1:] and not binder.above.parts[1:]
    if not name or not binder.above or not has_ends or reader.operand(below.parts[0]) is not ZERO:
        raise binder.phrase.error("Only an integral from 0 to a stated end is read.")
    time, end = own_variable(reader, name, "real"), reader.operand(binder.above.parts[0])
    body = _body(reader, binder, Bound(name, time))
    return integral(*map(Expression, (time, end, body))).node
