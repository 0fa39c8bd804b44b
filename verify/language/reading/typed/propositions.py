"""From a line of a display to propositions, with connectives and the ranges of variables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from verify.language.operators.leaves import TRUE
from verify.language.reading.characters import Folded, fold
from verify.language.reading.conditions import NO_RELATION, gather
from verify.language.reading.displays import Line, Span
from verify.language.reading.relations import RelationReader, join
from verify.language.reading.source import Phrase, Source
from verify.language.reading.syntax import parse
from verify.language.reading.typed import algebra
from verify.language.reading.typed.binders import plain_name, whole_range
from verify.language.reading.typed.declared import DeclaredReader
from verify.language.reading.typed.ranges import bound_variable
from verify.language.reading.typed.reach import outermost
from verify.language.reading.typed.terms import pointing_at
from verify.language.reading.typed.tokens import read_tokens
from verify.language.syntax.node import Node, make

_QUALIFIERS = {"ALL", "FOR", "IF"}


def part_of(source: Source, span: Span) -> Folded:
    text, origins = fold(source.text[span.start : span.end])
    return Folded(text, [span.start + origin for origin in origins])


def read_lines(
    reader: DeclaredReader, source: Source, lines: Sequence[Line]
) -> Iterator[tuple[Node, int]]:
    """Each link, or the value of a line that has none, with the offset of its relation."""
    read = [read_tokens(source, part_of(source, line.span)) for line in lines]
    ranged = [tokens for tokens in read if _positions(tokens, *_QUALIFIERS)]
    if ranged and len(ranged) < len(read):
        raise ranged[0][_positions(ranged[0], *_QUALIFIERS)[0]].error(
            "It is not clear which rows this governs."
        )
    for line, tokens in zip(lines, read, strict=True):
        if line.doubt:
            raise source.error(*line.doubt[0], f"{line.doubt[1]} Give the formula with tex(...).")
        with pointing_at(tokens[0].through(tokens[-1])):
            is_value = not any(token.kind == "RELATION" for token in tokens) or _is_value(tokens)
            found = (
                [reader.value_in(source, part_of(source, line.span))]
                if is_value
                else _Logic(reader).read(tokens)
            )
            offsets = [link.sign.start for link in line.links]
            offsets = offsets if len(offsets) == len(found) else [line.span.start] * len(found)
            yield from zip(map(algebra.settled, found), offsets, strict=True)


def _is_value(tokens: Sequence[Phrase]) -> bool:
    """Whether its relations are all inside a value, as in ℙ(X > 0) or (a if p, else b)."""
    if _positions(tokens, "RELATION", "JOIN", "IMPLIES", "ALL", "EXISTS", "NOT"):
        return False
    return (
        not _is_bracketed(tokens)
        or bool(_positions(tokens[1:-1], "WHEN"))
        or _is_value(tokens[1:-1])
    )


def _is_bracketed(tokens: Sequence[Phrase]) -> bool:
    return tokens[0].text == "(" and len(list(outermost(tokens, 0, len(tokens)))) == 1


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


class _Logic:
    def __init__(self, reader: DeclaredReader) -> None:
        self._reader = reader

    def read(self, tokens: Sequence[Phrase]) -> list[Node]:
        """Propositions that all hold."""
        if tokens[0].kind in {"ALL", "EXISTS"}:
            return self._with_prefix(tokens)
        if cuts := _positions(tokens, *_QUALIFIERS):
            return self._with_suffix(tokens, cuts[0])
        if cuts := _positions(tokens, "IMPLIES"):
            if len(sides := _between(tokens, cuts)) != 2 or cuts[1:]:
                raise tokens[cuts[-1]].error("Write one premise, one arrow and one conclusion.")
            return [make("implies", *map(self._whole, sides))]
        if (cuts := _joins(tokens, ";")) and not _joins(tokens, "and", "or"):
            return self._side_by_side(tokens, cuts)
        if cuts := _joins(tokens, "and", "or"):
            if len({tokens[k].text for k in cuts}) > 1:
                raise tokens[cuts[-1]].error(
                    "Use brackets to say whether `and` or `or` comes first."
                )
            pieces = _between(tokens, cuts)
            if tokens[cuts[0]].text == "or":
                return [join("or", list(map(self._whole, pieces)))]
            return [part for piece in pieces for part in self.read(piece)]
        if tokens[0].kind == "NOT" and tokens[1:]:
            return [make("not", self._whole(tokens[1:]))]
        if _is_bracketed(tokens) and tokens[2:]:
            return [self._whole(tokens[1:-1])]
        if unknown := _positions(tokens, "WITH", "THEN", "SUPPOSE", "STOP", "EXISTS", "ALL"):
            raise tokens[unknown[0]].error(
                "This cannot be read here. State it in given=, or in Python."
            )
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
        for cut in cuts:
            piece = _between(tokens[cut:], _joins(tokens[cut:], ";"))[0]
            phrase = parse(list(piece))
            last = phrase.parts[-1] if not whole_range(self._reader, phrase) else None
            sides = last.parts[::2] if last and last.kind == "chain" else ()
            names = [
                self._reader.declarations.whole(name)
                for side in sides
                if (name := plain_name(side))
            ]
            is_count = any(name and name.whole for name in names) and any(
                side.kind == "NUMBER" for side in sides
            )
            if last is None or (names and (is_count or last.parts[1].text == "in")):
                return self._quantified("forall", tokens[cut + 1 :], tokens[:cut])
            if any(names) or any(side.kind == "NUMBER" for side in sides):
                raise piece[0].through(piece[-1]).error(_CONDITION_OR_CLAIM)
        return [part for piece in _between(tokens, cuts) for part in self.read(piece)]

    def _with_prefix(self, tokens: Sequence[Phrase]) -> list[Node]:
        cuts = (
            _positions(tokens, "THEN")[:1] or _joins(tokens, ";")[-1:] or _joins(tokens, ",")[-1:]
        )
        if not cuts or not _trimmed(tokens[cuts[0] + 1 :]):
            raise tokens[0].error("Mark where its range ends with a colon.")
        op = "forall" if tokens[0].kind == "ALL" else "exists"
        return self._quantified(op, tokens[1 : cuts[0]], tokens[cuts[0] + 1 :])

    def _with_suffix(self, tokens: Sequence[Phrase], cut: int) -> list[Node]:
        body, rest = _trimmed(tokens[:cut]), _trimmed(tokens[cut + 1 :])
        if not body or not rest:
            raise tokens[cut].error("A relation must stand on each side of this.")
        if tokens[cut].kind != "IF":
            return self._quantified("forall", rest, body)
        return [make("implies", self._whole(rest), part) for part in self.read(body)]

    def _quantified(self, op: str, ranges: Sequence[Phrase], body: Sequence[Phrase]) -> list[Node]:
        """Each link is quantified on its own, so that a chain keeps its links."""
        ranges = _trimmed(ranges)
        if not ranges or _positions(ranges, "EXISTS"):
            raise body[0].error(
                "Give each quantifier its variable, and end its range with a colon."
            )
        opening = _positions(ranges, "WITH", "IF")[:1]
        variables = self._variables(ranges[: next(iter(opening), None)])
        with self._reader.binding({name: own for name, own, _ in variables}):
            further = [self._whole(ranges[opening[0] + 1 :])] if opening else []
            parts = self.read(_trimmed(body))
        parts = parts if op == "forall" else [join("and", parts)]
        for _, own, guard in reversed(variables):
            guard, further = (
                join("and", [g for g in (guard, *further) if g is not TRUE] or [TRUE]),
                [],
            )
            parts = [make(op, own, guard, part) for part in parts]
        return parts

    def _variables(self, ranges: Sequence[Phrase]) -> list[tuple[str, Node, Node]]:
        """In `x, y ∈ K`, the range is that of both."""
        cuts = sorted([*_joins(ranges, ";", "and"), *_positions(ranges, "ALL", "FOR")])
        found: list[tuple[str, Node, Node]] = []
        for piece in _between(ranges, cuts):
            phrase = parse(list(piece))
            for item in [phrase] if whole_range(self._reader, phrase) else _one_each(phrase):
                with self._reader.binding({name: own for name, own, _ in found}):
                    name, own, guard = bound_variable(self._reader, item)
                if any(name == earlier for earlier, _, _ in found):
                    found[-1] = (*found[-1][:2], make("and", found[-1][2], guard))
                else:
                    found.append((name, own, guard))
        return found


def _one_each(conditions: Phrase) -> Iterator[Phrase]:
    waiting: list[Phrase] = []
    for item in conditions.parts[::2]:
        if item.kind != "chain":
            waiting.append(item)
            continue
        for name in (*waiting, item.parts[0]):
            yield replace(conditions, parts=(replace(item, parts=(name, *item.parts[1:])),))
        waiting = []
    yield from (replace(conditions, parts=(name,)) for name in waiting)


_CONDITION_OR_CLAIM = (
    "This may be a condition or a second claim. Give the formula with tex(...), and write "
    "\\text{ and } or \\text{ for } before this."
)
