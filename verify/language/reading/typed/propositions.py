"""From a line of a display to propositions, with connectives and the ranges of variables."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from verify.language.operators.leaves import TRUE
from verify.language.reading.characters import Folded, fold
from verify.language.reading.conditions import NO_RELATION, gather
from verify.language.reading.displays import Line, Span
from verify.language.reading.limits import MOST_NESTING, check_counts
from verify.language.reading.relations import RelationReader, join
from verify.language.reading.source import Phrase, Source
from verify.language.reading.syntax import parse
from verify.language.reading.typed import algebra
from verify.language.reading.typed.binders import plain_name
from verify.language.reading.typed.declared import DeclaredReader
from verify.language.reading.typed.entries import check_free_positions
from verify.language.reading.typed.reach import outermost
from verify.language.reading.typed.terms import pointing_at
from verify.language.reading.typed.tokens import read_tokens
from verify.language.reading.typed.variables import (
    Bound,
    bound_variables,
    check_all_are_used,
    declared_variable,
    with_guard,
)
from verify.language.syntax.node import Node, make
from verify.language.syntax.record import Sort

_QUALIFIERS = {"ALL", "FOR", "IF"}


def part_of(source: Source, span: Span) -> Folded:
    text, origins = fold(source.text[span.start : span.end])
    return Folded(text, [span.start + origin for origin in origins])


def read_lines(
    reader: DeclaredReader, source: Source, lines: Sequence[Line]
) -> Iterator[tuple[Node, int]]:
    """Each link, or the value of a line that has none, with the offset of its relation."""
    read = [read_tokens(source, part_of(source, line.span)) for line in lines]
    check_counts([token for tokens in read for token in tokens])
    for line in lines:
        if line.doubt:
            raise source.error(*line.doubt[0], f"{line.doubt[1]} Give the formula with tex(...).")
    ranged = [tokens for tokens in read if _positions(tokens, *_QUALIFIERS)]
    if ranged and len(ranged) < len(read):
        raise ranged[0][_positions(ranged[0], *_QUALIFIERS)[0]].error(
            "It is not clear which rows this governs."
        )
    for line, tokens in zip(lines, read, strict=True):
        if not tokens:
            raise source.error(*line.span, "A formula is missing here.")
        with pointing_at(tokens[0].through(tokens[-1])):
            is_value = not any(token.kind == "RELATION" for token in tokens) or _is_value(tokens)
            found = (
                [reader.value_in(source, part_of(source, line.span))]
                if is_value
                else _Logic(reader).read(tokens)
            )
            check_free_positions(reader, found)
            offsets = [link.sign.start for link in line.links]
            offsets = offsets if len(offsets) == len(found) else [line.span.start] * len(found)
            yield from zip(map(algebra.settled, found), offsets, strict=True)


def _is_value(tokens: Sequence[Phrase]) -> bool:
    """Whether its relations are all inside a value, as in ℙ(X > 0) or (a if p, else b)."""
    if _positions(tokens, "RELATION", "JOIN", "IMPLIES", "ALL", "EXISTS", "NOT"):
        return False
    return (
        not _is_bracketed(tokens)
        or len(tokens) < 3
        or bool(_positions(tokens[1:-1], "WHEN"))
        or _is_value(tokens[1:-1])
    )


def _is_bracketed(tokens: Sequence[Phrase]) -> bool:
    return (
        tokens[0].text == "("
        and tokens[-1].text == ")"
        and len(list(outermost(tokens, 0, len(tokens)))) == 1
    )


def _positions(tokens: Sequence[Phrase], *kinds: str) -> list[int]:
    return [k for k in outermost(tokens, 0, len(tokens)) if tokens[k].kind in kinds]


def _joins(tokens: Sequence[Phrase], *texts: str) -> list[int]:
    return [k for k in _positions(tokens, "JOIN") if tokens[k].text in texts]


def _trimmed(tokens: Sequence[Phrase]) -> Sequence[Phrase]:
    kept = [
        k for k, token in enumerate(tokens) if token.kind != "STOP" and token.text not in {",", ";"}
    ]
    return tokens[kept[0] : kept[-1] + 1] if kept else ()


def _between(tokens: Sequence[Phrase], cuts: Sequence[int]) -> list[Sequence[Phrase]]:
    pieces = [_trimmed(tokens[a + 1 : b]) for a, b in pairwise([-1, *cuts, len(tokens)])]
    return [piece for piece in pieces if piece]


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


class _Logic:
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
        if cuts := _positions(tokens, *_QUALIFIERS):
            return self._with_suffix(tokens, cuts[0])
        if cuts := _positions(tokens, "IMPLIES"):
            if len(sides := _between(tokens, cuts)) != 2 or cuts[1:]:
                raise tokens[cuts[-1]].error("Write one premise, one arrow and one conclusion.")
            return [make("implies", *map(self._whole, sides))]
        opens_a_range = _positions(tokens, "EXISTS")[:1] or [len(tokens)]
        if words := _positions(tokens[: opens_a_range[0]], "WITH", "THEN", "SUPPOSE", "STOP"):
            raise tokens[words[0]].error(_NOT_HERE)
        if (cuts := _joins(tokens, ";")) and not _joins(tokens, "and", "or"):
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
        if _is_bracketed(tokens) and tokens[2:]:
            return [self._whole(tokens[1:-1])]
        if quantifiers := _positions(tokens, "EXISTS"):
            raise tokens[quantifiers[0]].error(_NOT_HERE)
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
        for cut, end in pairwise([*cuts, len(tokens)]):
            piece, rest = _trimmed(tokens[cut:end]), _trimmed(tokens[cut:])
            if not piece:
                continue
            is_aside = _is_bracketed(piece) and len(piece) > 2
            phrase = parse(list(piece[1:-1] if is_aside else piece))
            if self._is_range(phrase):
                ranges = rest[1:-1] if is_aside and len(rest) == len(piece) else rest
                return self._ranged(ranges, tokens[:cut], may_be_claim=True)
            if is_aside or any(map(self._is_lone, phrase.parts[-1].parts[::2])):
                raise phrase.error(_CONDITION_OR_CLAIM)
        return [part for piece in _between(tokens, cuts) for part in self.read(piece)]

    def _variable(self, side: Phrase) -> Node | None:
        name = plain_name(side)
        return declared_variable(self._reader, name) if name else None

    def _is_lone(self, side: Phrase) -> bool:
        """A relation with a number or one variable for a side may be a condition."""
        return side.kind == "NUMBER" or self._variable(side) is not None

    def _is_range(self, phrase: Phrase) -> bool:
        last = phrase.parts[-1]
        if any(part.text == "…" for part in phrase.parts) or last.kind != "chain":
            return bool(phrase.parts[1:])
        sides, is_member = last.parts[::2], last.parts[1].text == "in"
        counts = any(own and own.whole for own in map(self._variable, sides[:-1]))
        if is_member or (len(sides) == 3 and plain_name(sides[1])):
            return bool(plain_name(sides[-2]))
        return counts and any(side.kind == "NUMBER" for side in sides)

    def _with_prefix(self, tokens: Sequence[Phrase]) -> list[Node]:
        gaps = [k for k in _joins(tokens[:-1], ";") if tokens[k + 1].kind != "ALL"]
        words = _positions(tokens, "WITH")[:1] if tokens[0].kind == "EXISTS" else []
        cuts = _positions(tokens, "THEN")[:1] or words or gaps or _joins(tokens, ",")[-1:]
        if len(cuts) != 1 or not (body := _trimmed(tokens[cuts[0] + 1 :])):
            raise tokens[0].error("Mark where its range ends with a colon.")
        if tokens[0].kind == "ALL":
            return self._quantified("forall", tokens[1 : cuts[0]], body)
        if body[0].kind not in {"ALL", "EXISTS"} and (later := _positions(body, "ALL", "FOR")):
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
        if later := _positions(rest, *_QUALIFIERS):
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
        opening = next(iter(_positions(ranges, "WITH", "IF")), len(ranges))
        named, further = ranges[:opening], _trimmed(ranges[opening + 1 :])
        pieces = _between(named, sorted([*_joins(named, ";"), *_positions(named, "ALL", "FOR")]))
        if not pieces or _positions(ranges, "EXISTS") or (ranges[opening:] and not further):
            raise body[0].error(
                "Give each quantifier its variable, and end its range with a colon."
            )
        bounds: list[Bound] = []
        for piece in pieces:
            bounds = bound_variables(reader, parse(_without_spare_gaps(piece)), bounds)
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
