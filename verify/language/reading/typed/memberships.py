"""What x ∈ S says, for a space, a declared set, a box, a subdifferential or an argmin."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from verify.language.authoring.expressions import Expression
from verify.language.authoring.images import Image
from verify.language.authoring.properties import minimises
from verify.language.authoring.sets import member
from verify.language.errors import ShapeError
from verify.language.operators.leaves import ONE, TRUE, ZERO
from verify.language.operators.properties import all_of, has_property
from verify.language.reading import sets
from verify.language.reading.ambiguities import inside
from verify.language.reading.source import Phrase
from verify.language.reading.terms import listed
from verify.language.reading.typed import algebra, norms, notations, variables
from verify.language.reading.typed.binders import counted_set
from verify.language.reading.typed.scanner import PLACEHOLDER
from verify.language.reading.typed.scripts import is_bracket, taken_apart
from verify.language.syntax.node import Node, fresh, make, zero
from verify.language.syntax.record import Sort
from verify.language.syntax.shapes import describe, is_norm
from verify.language.syntax.substitution import substitute

if TYPE_CHECKING:
    from verify.language.reading.typed.declared import DeclaredReader

_CONES = {"": "symmetric", "+": "psd", "++": "positive_definite"}


def read(reader: DeclaredReader, point: Phrase, region: Phrase) -> list[Node] | None:
    """None if the set is one of numbers, which needs no types."""
    if region.kind == "SET":
        return _in_space(reader, reader.read(point), region)
    if region.kind in {"union", "KIND"}:
        return None
    value = algebra.settled(reader.read(point))
    if is_described(region) and region.parts[1].parts[1:]:
        own, guard = _members(reader, region)
        return [all_of(*_has_kind_of(own, value), substitute(guard, {own: value}))]
    if region.kind == "group" and (ends := counted_set(reader, region)):
        return [algebra.integer(value) >= ends[0], value <= ends[1]]
    if (said := _in_image(reader, value, region) or _in_cone(reader, value, region)) is not None:
        return [said]
    found = set_of(reader, region)
    if found is None:
        return None
    if found.op == "argmin":
        return _minimises(value, *found.args)
    return [member(Expression(value), Expression(found)).node]


def set_of(reader: DeclaredReader, region: Phrase) -> Node | None:
    """None for an interval or a list of numbers, and for the value of an operator."""
    base, below, above, _ = taken_apart(region)
    if region.kind in {"row", "sum"} and region.parts[0].kind != "bound":
        return None
    if base.kind != "group" or is_described(base) or base.parts[0].text == "{":
        return reader.operand(region)
    if base.parts[0].text == r"\{" or len(listed(base)) != 2 or below or above[1:]:
        return None
    if any(token.kind == "INFINITY" for token in base.tokens()):
        return None
    low, high = map(reader.read, listed(base))
    if above and is_interval(base):
        size = reader.script(above[0])
        return make("box", make("fill", low, size), make("fill", high, size))
    if not low.shape or not high.shape:
        return None
    if not reader.customs.is_ours or not is_interval(base):
        raise region.error("This may be a segment or a box. Write its bounds as inequalities.")
    return make("box", low, high)


def is_interval(phrase: Phrase) -> bool:
    ends = [part.text for part in phrase.parts[::2]] if phrase.kind == "group" else []
    return ends == ["[", "]"] and [part.text for part in phrase.parts[1].parts[1::2]] == [","]


def is_described(region: Phrase) -> bool:
    """Whether it is {x : …} or {‖·‖ ≤ r in ℝᵈ}."""
    if region.kind != "group" or region.parts[0].text != r"\{":
        return False
    parts = region.parts[1].parts
    has_dot = parts[0].kind == "chain" and any(t.text == PLACEHOLDER for t in parts[0].tokens())
    return has_dot or any(join.text == "given" for join in parts[1::2])


def ball(reader: DeclaredReader, region: Phrase) -> Node:
    """The one kind of set that can be a value, written out."""
    first, *rest = region.parts[1].parts
    if not rest and [sign.text for sign in first.parts[1::2]] == ["le", "in"]:
        size, radius, space = first.parts[::2]
        if space.kind == "SET" and not sets.domain_of(space).bounds:
            norm = norms.named(reader, size, tuple(reader.sizes_in(space)))
            return make("ball", norm, reader.read(radius))
    point, guard = _members(reader, region)
    length, bound = guard.args if guard.op == "le" else (guard, guard)
    is_length = length.op == "apply" and is_norm(length.args[0]) and length.args[1] is point
    if not is_length or point in bound.free:
        raise region.error("Only a ball can be written out here. Declare this set.")
    return make("ball", length.args[0], bound)


def _members(reader: DeclaredReader, region: Phrase) -> tuple[Node, Node]:
    first, *others = variables.bound_variables(reader, region.parts[1])
    if others:
        raise region.error("Describe a set by one variable.")
    return first.variable, first.guard


def _in_space(reader: DeclaredReader, value: Node, space: Phrase) -> list[Node] | None:
    domain = sets.domain_of(space)
    if not value.shape and not sets.sizes_of(space):
        if domain.unsettled and space.source.is_formula:
            return [algebra.integer(value) >= _least_natural(reader, space)]
        return None
    if list(value.shape) != reader.sizes_in(space):
        raise space.error(f"{value} is not declared to lie in this space.")
    has_hole = any(relation == "ne" for relation, _ in domain.bounds)
    lacks_only_zero = [bound for _, bound in domain.bounds] == [0] and space.text.endswith("}")
    if domain.integer or (has_hole and not lacks_only_zero) or (value.shape[1:] and domain.bounds):
        raise space.error(
            "Write \\mathbb{R}^d or \\mathbb{R}^{n \\times d}, and bounds on their own."
        )
    return [make(relation, value, bound) for relation, bound in domain.bounds]


def _least_natural(reader: DeclaredReader, space: Phrase) -> Node:
    least = reader.declarations.given("ℕ")
    if least is ZERO or least is ONE:
        return least
    raise space.error(
        "Authors differ on whether this set holds 0. "
        'Give its least member, as in names={r"\\mathbb{N}": 1}.'
    )


def _in_cone(reader: DeclaredReader, value: Node, region: Phrase) -> Node | None:
    """𝕊ⁿ, 𝕊ⁿ₊ and 𝕊ⁿ₊₊."""
    symbol = taken_apart(region)
    cone = _CONES.get("".join(script.text for script in symbol.below))
    if symbol.stem != "𝕊" or not cone or len(symbol.above) != 1 or reader.look_up(symbol):
        return None
    if value.shape != (reader.script(symbol.above[0]),) * 2:
        raise region.error(f"{value} is not declared a square matrix of this size.")
    return has_property(cone, value)


def _minimises(value: Node, point: Node, guard: Node, cost: Node) -> list[Node]:
    """Any minimiser belongs to the set, where the value argmin is one that has been picked."""
    kind = _has_kind_of(point, value)
    is_plain = cost.op == "apply" and cost.args[1:] == (point,) and point.domain == "real"
    if is_plain and point not in cost.args[0].free and not is_norm(cost.args[0]):
        region = guard.args[0] if guard.data == "member" and guard.args[1] is point else None
        if guard is TRUE or (region and point not in region.free):
            # The proof search knows this property by its name.
            on = Expression(region) if region else None
            return [minimises(Expression(value), Expression(cost.args[0]), on=on).node]
    if point in value.free:
        other = fresh(point, (*value.free, *guard.free, *cost.free))
        point, guard, cost = (
            other,
            substitute(guard, {point: other}),
            substitute(cost, {point: other}),
        )
    is_least = make("forall", point, guard, substitute(cost, {point: value}) <= cost)
    return [all_of(*kind, substitute(guard, {point: value}), is_least)]


def _has_kind_of(own: Node, value: Node) -> list[Node]:
    """What a variable's declaration asks of a value that takes its place."""
    if own.shape != value.shape:
        raise ShapeError(f"{describe(value)} differs in shape from the members of this set.")
    if own.whole:
        algebra.integer(value)
    bounds = (
        {"positive": make("gt", value, 0), "index": make("ge", value, 0)} if not own.shape else {}
    )
    return [bounds[own.domain]] if own.domain in bounds and own.domain != value.domain else []


def _in_image(reader: DeclaredReader, point: Node, region: Phrase) -> Node | None:
    """That the point is in ∂h(x), in dom h, or in the value of a set-valued operator."""
    if region.kind == "sum":
        return _in_shifted_image(reader, point, region)
    if region.kind != "row":
        return None
    first, *rest = region.parts
    if rest[-1].kind == "scripted" and is_bracket(rest[-1]):
        return None
    if first.text == "∂" and len(rest) == 2:
        function, at = notations.function_of(reader, rest[0]), notations.only(reader, rest[1])
        return has_property("subgradient", function, at, _sized(point, at))
    if first.text == "dom" and len(rest) == 1:
        return has_property("in_domain", notations.function_of(reader, inside(rest[0])), point)
    found = reader.look_up(taken_apart(first)) if first.kind == "NAME" else None
    if found and len(rest) == 1 and found.has_sort(Sort.RELATION):
        at = notations.only(reader, rest[0])
        return Image.of(reader.read(first), at).holding(_sized(point, at))
    if len(rest) == 3 and rest[0].text == "∂" and (step := reader.read(first)).domain == "positive":
        return _in_image(reader, point / step, replace(region, parts=tuple(rest)))
    return None


def _in_shifted_image(reader: DeclaredReader, point: Node, region: Phrase) -> Node | None:
    """0 ∈ ∇f(x) + ∂h(x) says that −∇f(x) is a subgradient."""
    parts = region.parts
    held = [k for k in range(0, len(parts), 2) if any(t.text == "∂" for t in parts[k].tokens())]
    if len(held) != 1 or (held[0] and parts[held[0] - 1].text != "+"):
        return None
    for k in range(0, len(parts), 2):
        if k != held[0]:
            term, is_added = reader.read(parts[k]), not k or parts[k - 1].text == "+"
            if point is ZERO:
                point = -term if is_added else term
            else:
                point = algebra.added("sub" if is_added else "add", point, term, repeats=False)
    return _in_image(reader, point, parts[held[0]])


def _sized(point: Node, like: Node) -> Node:
    return zero(like.shape) if point is ZERO else point
