"""Connectives and quantifiers, which stand between the relations that the grammar reads."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from verify.language.operators.leaves import TRUE
from verify.language.reading.conditions import NO_RELATION, gather
from verify.language.reading.limits import MOST_NESTING
from verify.language.reading.relations import RelationReader, join
from verify.language.reading.source import Phrase
from verify.language.reading.syntax import parse
from verify.language.reading.typed import properties
from verify.language.reading.typed.binders import plain_name
from verify.language.reading.typed.reach import outermost
from verify.language.reading.typed.variables import (
    Bound,
    bound_variables,
    check_all_are_used,
    declared_variable,
    with_guard,
)
from verify.language.syntax.node import Node, make
from verify.language.syntax.record import Sort

if TYPE_CHECKING:
    from verify.language.reading.typed.declared import DeclaredReader

QUALIFIERS = {"ALL", "FOR", "IF"}


def is_bracketed(tokens: Sequence[Phrase]) -> bool:
    return (
        tokens[0].text == "("
        and tokens[-1].text == ")"
        and len(list(outermost(tokens, 0, len(tokens)))) == 1
    )


def positions(tokens: Sequence[Phrase], *kinds: str) -> list[int]:
    return [k for k in outermost(tokens, 0, len(tokens)) if tokens[k].kind in kinds]


def _joins(tokens: Sequence[Phrase], *texts: str) -> list[int]:
    return [k for k in positions(tokens, "JOIN") if tokens[k].text in texts]


def _trimmed(tokens: Sequence[Phrase]) -> Sequence[Phrase]:
    def counts(k: int) -> bool:
        return tokens[k].kind != "STOP" and tokens[k].text not in {",", ";"}

    start = next(filter(counts, range(len(tokens))), len(tokens))
    return tokens[start : next(filter(counts, reversed(range(len(tokens)))), -1) + 1]


def _between(tokens: Sequence[Phrase], cuts: Sequence[int]) -> list[Sequence[Phrase]]:
    pieces = [_trimmed(tokens[a + 1 : b]) for a, b in pairwise([-1, *cuts, len(tokens)])]
    return [piece for piece in pieces if piece]


def _aside(piece: Sequence[Phrase]) -> Phrase:
    return parse(list(piece[1:-1] if is_bracketed(piece) and piece[2:] else piece))


def _without_spare_gaps(tokens: Sequence[Phrase]) -> list[Phrase]:
    """A space or a comma beside `and` parts nothing more."""
    words = set(_joins(tokens, "and", "or"))
    spare = {k for k in _joins(tokens, ";", ",") if words & {k - 1, k + 1}}
    return [token for k, token in enumerate(tokens) if k not in spare]


def _is_parameter(reader: DeclaredReader, bound: Bound) -> bool:
    """Whether hypotheses are likely to speak of it, so that it is no mere name for all values."""
    own = bound.variable
    sequences = (node for node in reader.declarations.nodes() if node.sort is Sort.SEQUENCE)
    is_limited = own.domain == "positive" and bound.guard is not (own > 0)
    return not own.whole and (is_limited or any(own in node.free for node in sequences))


def _under(op: str, bounds: Sequence[Bound], parts: list[Node], ranges: Phrase) -> list[Node]:
    """Each link is quantified on its own, so that a chain keeps its links."""
    check_all_are_used(bounds, parts, ranges)
    parts = parts if op == "forall" else [join("and", parts)]
    for bound in reversed(bounds):
        parts = [make(op, bound.variable, bound.guard, part) for part in parts]
    return parts


class Logic:
    def __init__(self, reader: DeclaredReader) -> None:
        self._reader, self._depth = reader, 0

    def read(self, tokens: Sequence[Phrase]) -> list[Node]:
        """Propositions that all hold."""
        self._depth += 1
        try:
            if self._depth > MOST_NESTING:
                raise tokens[0].error(f"This is nested more than {MOST_NESTING} deep.")
            return self._read(_without_spare_gaps(tokens))
        finally:
            self._depth -= 1

    def _read(self, tokens: Sequence[Phrase]) -> list[Node]:
        if tokens[0].kind in {"ALL", "EXISTS"}:
            return self._with_prefix(tokens)
        if tokens[0].kind == "IF" and (cuts := positions(tokens, "THEN")[:1]):
            if len(sides := _between(tokens[1:], [cuts[0] - 1])) != 2:
                raise tokens[cuts[0]].error(_NEEDS_SIDES)
            return self._conditional(*sides)
        if cuts := positions(tokens, *QUALIFIERS):
            return self._with_suffix(tokens, cuts[0])
        if cuts := positions(tokens, "IMPLIES"):
            if len(sides := _between(tokens, cuts)) != 2 or cuts[1:]:
                raise tokens[cuts[-1]].error("Write one premise, one arrow and one conclusion.")
            return [make("implies", *map(self._whole, sides))]
        opens_a_range = positions(tokens, "EXISTS")[:1] or [len(tokens)]
        if words := positions(tokens[: opens_a_range[0]], "WITH", "THEN", "SUPPOSE", "STOP"):
            raise tokens[words[0]].error(_NOT_HERE)
        is_worded = bool(positions(tokens, *properties.WORDS))
        if (cuts := _joins(tokens, ";")) and not _joins(tokens, "and", "or") and not is_worded:
            return self._side_by_side(tokens, cuts)
        if cuts := _joins(tokens, "and", "or"):
            if len({tokens[k].text for k in cuts}) > 1:
                raise tokens[cuts[-1]].error(
                    "Use brackets to say whether `and` or `or` comes first."
                )
            pieces = _between(tokens, cuts)
            if len(pieces) <= len(cuts):
                raise tokens[cuts[-1]].error(_NEEDS_SIDES)
            if tokens[cuts[0]].text == "or":
                return [join("or", list(map(self._whole, pieces)))]
            return [part for piece in pieces for part in self.read(piece)]
        if tokens[0].kind == "NOT" and tokens[1:]:
            return [make("not", self._whole(tokens[1:]))]
        if is_bracketed(tokens) and tokens[2:]:
            return [self._whole(tokens[1:-1])]
        if quantifiers := positions(tokens, "EXISTS"):
            raise tokens[quantifiers[0]].error(_NOT_HERE)
        if is_worded:
            return [properties.read(self._reader, tokens)]
        condition, *others = gather(parse(list(tokens)))
        if others:
            raise others[0].span.error(_CONDITION_OR_CLAIM)
        if condition.is_bare:
            raise condition.span.error(NO_RELATION)
        return RelationReader(self._reader).read([condition]) or [TRUE]

    def _whole(self, tokens: Sequence[Phrase]) -> Node:
        return join("and", self.read(tokens))

    def _side_by_side(self, tokens: Sequence[Phrase], cuts: Sequence[int]) -> list[Node]:
        """In `A, \\quad t = 1, …, T` the second is a range. Two formulas are both claimed."""
        pieces = _between(tokens, cuts)
        for count, piece in enumerate(pieces[1:], start=1):
            phrase = _aside(piece)
            if self._is_range(phrase):
                for later in map(_aside, pieces[count + 1 :]):
                    if not self._is_range(later):
                        raise later.error(_CONDITION_OR_CLAIM)
                start = tokens.index(piece[0])
                is_one_aside = is_bracketed(piece) and piece is pieces[-1]
                ranges = piece[1:-1] if is_one_aside else tokens[start:]
                return self._ranged(ranges, _trimmed(tokens[:start]), may_be_claim=True)
            if is_bracketed(piece) or self._may_be_condition(phrase.parts[-1]):
                raise phrase.error(_CONDITION_OR_CLAIM)
        return [part for piece in pieces for part in self.read(piece)]

    def _variable(self, side: Phrase) -> Node | None:
        name = plain_name(side)
        return declared_variable(self._reader, name) if name else None

    def _may_be_condition(self, chain: Phrase) -> bool:
        """A membership may, and so may a relation with a number or one variable for a side."""
        is_member = any(sign.text == "in" for sign in chain.parts[1::2])
        sides = chain.parts[::2]
        return is_member or any(side.kind == "NUMBER" or self._variable(side) for side in sides)

    def _is_range(self, phrase: Phrase) -> bool:
        """As t = 1, …, T, t ≥ 1, 1 ≤ t ≤ T and x ∈ K are."""
        last = phrase.parts[-1]
        if any(part.text == "…" for part in phrase.parts):
            return True
        if last.kind != "chain":
            return False
        sides = last.parts[::2]
        own = self._variable(sides[-2])
        if last.parts[1].text == "in":
            return own is not None or sides[0].kind == "NAME"
        has_ends = len(sides) == 3 or sides[-1].kind == "NUMBER"
        return own is not None and own.whole and has_ends

    def _with_prefix(self, tokens: Sequence[Phrase]) -> list[Node]:
        gaps = [k for k in _joins(tokens[:-1], ";") if tokens[k + 1].kind != "ALL"]
        words = positions(tokens, "WITH")[:1] if tokens[0].kind == "EXISTS" else []
        cuts = positions(tokens, "THEN")[:1] or words or gaps or _joins(tokens, ",")[-1:]
        if len(cuts) != 1 or not (body := _trimmed(tokens[cuts[0] + 1 :])):
            raise tokens[0].error("Mark where its range ends with a colon.")
        if tokens[0].kind == "ALL":
            return self._quantified("forall", tokens[1 : cuts[0]], body)
        if body[0].kind not in {"ALL", "EXISTS"} and (later := positions(body, "ALL", "FOR")):
            raise body[later[0]].error("Write the quantifiers in front, in their order.")
        return self._quantified("exists", tokens[1 : cuts[0]], body)

    def _with_suffix(self, tokens: Sequence[Phrase], cut: int) -> list[Node]:
        body, rest = _trimmed(tokens[:cut]), _trimmed(tokens[cut + 1 :])
        if not body or not rest:
            raise tokens[cut].error(_NEEDS_SIDES)
        if tokens[cut].kind == "ALL":
            return self._quantified("forall", rest, body)
        if tokens[cut].kind == "FOR":
            return self._ranged(rest, body, may_be_claim=False)
        if later := positions(rest, *QUALIFIERS):
            raise rest[later[0]].error("It is not clear what this governs. Use brackets.")
        return self._conditional(rest, body)

    def _conditional(self, condition: Sequence[Phrase], body: Sequence[Phrase]) -> list[Node]:
        return [make("implies", self._whole(condition), part) for part in self.read(body)]

    def _ranged(
        self, ranges: Sequence[Phrase], body: Sequence[Phrase], *, may_be_claim: bool
    ) -> list[Node]:
        """With no `all`, what follows may give a range, or a condition such as η = 1/L."""
        bounds, parts = self._bound_over(ranges, body)
        first, span = bounds[0], ranges[0].through(ranges[-1])
        is_used = any(first.variable in part.free for part in parts)
        if first.guard.op == "eq" or (not is_used and first.guard is not TRUE):
            if may_be_claim:
                raise span.error(_CONDITION_OR_CLAIM)
            return self._conditional(ranges, body)
        if _is_parameter(self._reader, first):
            raise span.error(
                f"This may be said of every {first.name}, or be a condition on the declared one. "
                "Give the formula with tex(...), and write \\forall or \\text{ if } before this."
            )
        return _under("forall", bounds, parts, span)

    def _quantified(self, op: str, ranges: Sequence[Phrase], body: Sequence[Phrase]) -> list[Node]:
        bounds, parts = self._bound_over(ranges, body)
        return _under(op, bounds, parts, ranges[0].through(ranges[-1]))

    def _bound_over(
        self, ranges: Sequence[Phrase], body: Sequence[Phrase]
    ) -> tuple[list[Bound], list[Node]]:
        ranges, reader = _trimmed(ranges), self._reader
        opening = next(iter(positions(ranges, "WITH", "IF")), len(ranges))
        named, further = ranges[:opening], _trimmed(ranges[opening + 1 :])
        pieces = _between(named, sorted([*_joins(named, ";"), *positions(named, "ALL", "FOR")]))
        if not pieces or positions(ranges, "EXISTS") or (ranges[opening:] and not further):
            raise body[0].error(
                "Give each quantifier its variable, and end its range with a colon."
            )
        bounds: list[Bound] = []
        for piece in pieces:
            bounds = bound_variables(
                reader, parse(_without_spare_gaps(piece)), bounds, is_closed=False
            )
        with reader.ranging(bounds):
            if further:
                bounds[-1] = with_guard(bounds[-1], self._whole(further))
            return bounds, self.read(_trimmed(body))


_NEEDS_SIDES = "A relation must stand on each side of this."
_NOT_HERE = "This cannot be read here. Give the rest to tex(...), and state this in given=."
_CONDITION_OR_CLAIM = (
    "This may be a condition or a second claim. Give the formula with tex(...), and write "
    "\\text{ and } or \\text{ for } before this."
)
