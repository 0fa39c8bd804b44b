"""Gathering a list into conditions: `a, b > 0` is one, and so is `positive integers m and n`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, product
from typing import NamedTuple

from verify.language.reading import ambiguities, sets
from verify.language.reading.names import CONSTANTS, identity, names_in
from verify.language.reading.source import Gap, Phrase

DIRECTIONS = {"lt": 1, "le": 1, "gt": -1, "ge": -1}
_NEAR = {"e": (2.7, 2.8), "π": (3.1, 3.2)}
NO_RELATION = "A relation is missing. Compare this with something, using <=, <, =, !=, > or >=."


class Link(NamedTuple):
    left: Phrase
    relation: str
    right: Phrase


@dataclass(frozen=True)
class Condition:
    # What joins it to the one before: a comma, a semicolon, `and` or `or`.
    separator: Phrase | None
    items: tuple[Phrase, ...]
    # Empty for a list of bare names, as in `for all x, y`.
    links: tuple[Link, ...] = ()
    # What it is about, if it reads as the range of some variables: x and y in `0 < x < y`.
    subjects: tuple[Phrase, ...] = ()
    # The names that it treats as variables, whatever else they could stand for.
    declared: tuple[Phrase, ...] = ()
    # What it holds, if it is a bracket.
    inner: tuple[Condition, ...] = ()

    @property
    def span(self) -> Phrase:
        return self.items[0].through(self.items[-1])

    @property
    def joined_by(self) -> str:
        return self.separator.text if self.separator else ""

    @property
    def follows_comma(self) -> bool:
        return self.joined_by in {",", ";"}

    @property
    def is_bare(self) -> bool:
        return not self.links and not self.inner

    @cached_property
    def names(self) -> set[str]:
        return names_in(*self.items)

    def introduces(self, seen: set[str]) -> bool:
        """Whether it gives the range of a variable that is not among those seen."""
        return not names_in(*self.subjects) <= seen


def gather(conditions: Phrase, *, is_binder: bool = False) -> list[Condition]:
    """After a binder such as `for all`, a list of names may end with no relation of its own."""
    ambiguities.check_decimal_commas(conditions, is_list=False)
    parts = conditions.parts
    groups: list[tuple[Phrase | None, list[Phrase]]] = [(None, [parts[0]])]
    for join, item in zip(parts[1::2], parts[2::2], strict=True):
        ambiguities.check_wedge(groups[-1][1][-1], join, item)
        if _continues(groups[-1][1], join, item, is_binder):
            groups[-1][1].append(item)
        else:
            groups.append((join, [item]))
    found = [_condition(separator, items) for separator, items in groups]
    for earlier, later in pairwise(found):
        _check_reach(earlier, later)
    return found


def alternatives(conditions: Sequence[Condition]) -> Iterator[list[Condition]]:
    """The runs that `and` or `or` join, between commas."""
    run: list[Condition] = []
    for condition in conditions:
        if run and condition.follows_comma:
            yield run
            run = []
        run.append(condition)
    if run:
        yield run


def certain(conditions: Sequence[Condition]) -> Iterator[Condition]:
    """The conditions that hold outright, and not as one of several alternatives."""
    for run in alternatives(conditions):
        if all(condition.joined_by != "or" for condition in run):
            for condition in run:
                yield from certain(condition.inner) if condition.inner else [condition]


def _core(item: Phrase) -> Phrase:
    """The item without the words that describe it."""
    return (
        item.parts[item.kind == "introduced"] if item.kind in {"introduced", "described"} else item
    )


def _is_bracket(item: Phrase) -> bool:
    return item.kind == "group" and any(t.kind in {"RELATION", "KIND"} for t in item.tokens())


def _continues(items: list[Phrase], join: Phrase, item: Phrase, is_binder: bool) -> bool:
    first, last = items[0], items[-1]
    if join.text not in {",", "and"} or item.kind == "introduced" or last.kind == "described":
        return False
    if _is_bracket(last) or _is_bracket(item):
        return False
    if "chain" in (_core(first).kind, _core(last).kind):
        return join.text == "," and _continues_chain(_core(first), _core(last), _core(item))
    core = _core(item)
    if _core(last).kind == "NAME" and (is_binder or first.kind == "introduced"):
        subject, *bounds = core.parts if core.kind == "chain" else (core,)
        if subject.kind != "NAME" or names_in(subject, *bounds) & names_in(*items):
            return False
        if bounds:
            _check_shared_range(first, join, item)
        return True
    if join.text == "and" and core.kind == "chain":
        raise last.error(NO_RELATION)
    return True


def _check_shared_range(first: Phrase, join: Phrase, item: Phrase) -> None:
    """`for all x, y > 0` bounds both. `for all x and y > 0` may bound y alone."""
    kind = first.parts[0] if first.kind == "introduced" else None
    apart = join.text == "and"
    if kind and not sets.is_plural(kind):
        apart |= join.gap >= Gap.BORDER or (sets.is_singular(kind) and item.spaced)
    if apart:
        raise first.through(item).error(
            "This range may be meant for the last variable or for all of them. "
            "Give each its own, as in `for real x and real y > 0`, or write `x, y > 0`."
        )


def _continues_chain(first: Phrase, last: Phrase, item: Phrase) -> bool:
    """Whether the item goes on with a list that has a lower bound, as in `0 < a, b, c < 1`."""
    if len(first.parts) != 3 or first.kind != "chain" or not first.parts[0].is_constant:
        return False
    if first.parts[-1].kind != "NAME" or (last is not first and last.kind == "chain"):
        return False
    if item.kind != "chain":
        return True
    direction = DIRECTIONS.get(item.parts[1].text)
    goes_on = direction and direction == DIRECTIONS.get(first.parts[1].text)
    if not goes_on or item.parts[0].kind != "NAME" or names_in(item) & names_in(first, last):
        if last is not first and goes_on and item.parts[-1].is_constant:
            raise first.through(item).error("Bound each of these on its own, as in 0 < a < 1.")
        return False
    if last is first:
        low, high = first.parts[0].through(first.parts[1]), item.parts[1].through(item)
        raise first.through(item).error(
            f"Write {first.typed} {high.typed}, {low.typed} {item.typed} to bound both "
            f"on both sides, or {first.typed} and {item.typed} for one bound each."
        )
    return True


def _condition(separator: Phrase | None, items: list[Phrase]) -> Condition:
    bare = Condition(separator, tuple(items))
    if _is_bracket(items[0]):
        ambiguities.check_partners(items[0])
        inner = gather(items[0].parts[1])
        subjects = [name for condition in inner for name in condition.subjects]
        return replace(bare, inner=tuple(inner), subjects=tuple(subjects))
    # Each side lists the expressions that share it, as a and b do in `a, b > 0`.
    sides: list[list[Phrase]] = [[]]
    relations: list[str] = []
    for core in map(_core, items):
        if core.kind == "chain":
            ambiguities.check_chain(core)
        for part in core.parts if core.kind == "chain" else (core,):
            if part.kind == "RELATION":
                relations.append(part.text)
                sides.append([])
            else:
                sides[-1].append(part)
    for member in (member for side in sides if len(side) > 1 for member in side):
        if member.kind == "NUMBER":
            raise bare.span.error(
                "A comma beside a number may be part of it. Write the number with no comma, "
                "or give each relation on its own."
            )
    links = [
        link
        for relation, (lefts, rights) in zip(relations, pairwise(sides), strict=True)
        for left, right in product(lefts, rights)
        for link in _coordinates(Link(left, relation, right))
    ]
    subjects = _subjects(sides) or [link.left for link in links if link.relation == "in"]
    subjects = [subject for subject in subjects if subject.kind == "NAME"]
    described = list(_descriptions(items, sides))
    if not links and not described and len(subjects) < len(items):
        raise bare.span.error(NO_RELATION)
    declared = [name for side in sides if len(side) > 1 or len(sides) == 1 for name in side]
    declared += [name for link in described + links for name in _given_a_range(link)]
    known = CONSTANTS.keys() - names_in(*(name for name in declared if name.kind == "NAME"))
    return replace(
        bare,
        links=tuple(described + links),
        subjects=tuple(name for name in subjects if identity(name.text) not in known),
        declared=tuple(name for name in declared if name.kind == "NAME"),
    )


def _coordinates(link: Link) -> list[Link]:
    """`(x, y) in R^2` and `(x, y) in [0, 1]^2` say one thing of each coordinate."""
    left, relation, right = link
    if relation != "in" or (left.kind != "group" and left.source.names is not None):
        return [link]
    members = left.parts[1].parts[::2] if left.kind == "group" else (left,)
    dimension = str(sets.domain_of(right).dimension) if right.kind == "SET" else "1"
    if right.kind == "power":
        right, dimension = right.parts[0], ambiguities.inside(right.parts[2]).text
    if dimension != str(len(members)):
        raise link.right.error("Name each coordinate, as in (x, y) in R^2, or one vector.")
    if right.kind == "SET":
        right = replace(right, text=re.sub(r"\^\s*\{?\s*[2-9]\s*\}?", "", right.text))
    return [Link(member, relation, right) for member in members]


def _subjects(sides: list[list[Phrase]]) -> list[Phrase]:
    """The names that are a side by themselves and are in no other. The last side is a bound."""
    has_floor = all(member.is_constant for member in sides[0])
    found = []
    for position, side in enumerate(sides if has_floor or len(sides) == 1 else sides[:-1]):
        others = names_in(*(m for k, other in enumerate(sides) if k != position for m in other))
        for member in side:
            name = member.parts[1] if member.kind == "fence" else member
            if name.kind == "NAME" and identity(name.text) not in others:
                found.append(name)
    return found


def _descriptions(items: list[Phrase], sides: list[list[Phrase]]) -> Iterator[Link]:
    """What words such as `positive` or `are integers less than 5` say of a list."""
    if items[0].kind == "introduced":
        kind = items[0].parts[0]
        yield from (Link(name, "in", kind) for name in _described(kind, sides, leads=True))
    if items[-1].kind == "described":
        _, kind, *tail = items[-1].parts
        for member in _described(kind, sides, leads=False):
            yield Link(member, "in", kind)
            if tail:
                yield Link(member, tail[0].text, tail[1])


def _described(kind: Phrase, sides: list[list[Phrase]], *, leads: bool) -> list[Phrase]:
    """In `let m < n be integers` it is both. In `for integers m < n` it may be m alone."""
    if len(sides) == 1 and (not leads or all(member.kind == "NAME" for member in sides[0])):
        return sides[0]
    names = [member for side in sides for member in side if member.kind == "NAME"]
    if len(sides[0]) == 1:
        names = [name for name in names if identity(name.text) not in CONSTANTS] or names
    in_one_side = any(all(name in side for name in names) for side in sides)
    is_all = sets.domain_of(kind) == sets.REALS or (sets.is_plural(kind) and not leads)
    if names and len(sides) > 1 and (in_one_side or is_all):
        return names
    if len(sides) == 2 and not sets.is_plural(kind) and sides[0][0] in names:
        return sides[0]
    raise kind.error(
        "It is not clear which variables these words describe. "
        "Name them first, as in `for integers m, n with m < n`."
    )


def _given_a_range(link: Link) -> list[Phrase]:
    """Nobody assumes `e > 0` or `e = x - y` of the constant. `pi < 3.15` is about the constant."""
    left, relation, right = link
    if _approximates(right, left) or _approximates(left, right):
        return []
    if relation in {"in", "eq", "defined"} or right.is_constant:
        return [left]
    return [right] if left.is_constant else []


def _approximates(bound: Phrase, name: Phrase) -> bool:
    """Whether it is a decimal or a fraction close to the constant that the name may be."""
    written = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?)(?:/([1-9][0-9]*))?", bound.typed)
    if not written or identity(name.text) not in _NEAR:
        return False
    low, high = _NEAR[identity(name.text)]
    return low <= float(written[1]) / float(written[2] or 1) <= high


def _check_reach(earlier: Condition, later: Condition) -> None:
    """Words may or may not reach the neighbour: `integers n > 0 and x > 0`, or the reverse."""
    if earlier.items[0].kind == "introduced":
        kind = earlier.items[0].parts[0]
        may_reach = not sets.is_singular(kind) and _is_open_range(later, earlier)
        _refuse_reach(kind, later, may_reach or later.joined_by == "or")
    if later.items[-1].kind == "described":
        kind = later.items[-1].parts[1]
        lacks_subject = sets.is_plural(kind) and len(later.subjects) == 1
        _refuse_reach(kind, later, lacks_subject and bool(earlier.subjects))


def _is_open_range(condition: Condition, neighbour: Condition) -> bool:
    """Whether it bounds a new variable, and does not say what kind of number that is."""
    has_set = any(link.right.kind in {"KIND", "SET"} for link in condition.links)
    return not has_set and condition.introduces(neighbour.names)


def _refuse_reach(kind: Phrase, later: Condition, may_reach: bool) -> None:
    if may_reach and later.joined_by != ";" and sets.domain_of(kind) != sets.REALS:
        raise kind.error(
            "It is not clear which variables these words describe. "
            "Describe each, as in `for integers n >= 1 and real x > 0`."
        )
