"""From conditions to propositions."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

from verify.language.authoring.linear import decide
from verify.language.operators import INTEGER_DOMAINS
from verify.language.reading import sets
from verify.language.reading.ambiguities import check_partners
from verify.language.reading.conditions import (
    DIRECTIONS,
    NO_RELATION,
    Condition,
    Link,
    alternatives,
)
from verify.language.reading.names import names_in
from verify.language.reading.source import Phrase
from verify.language.reading.terms import TermReader, listed
from verify.language.syntax.node import Node, equal, make


class RelationReader:
    def __init__(self, terms: TermReader) -> None:
        self._terms = terms
        # Each member of a set that may or may not hold 0, with that set.
        self._unsettled: list[tuple[Node, Phrase]] = []

    def read(self, conditions: Sequence[Condition], *, is_claim: bool = False) -> list[Node]:
        """Propositions that all hold."""
        runs = list(alternatives(conditions))
        for earlier, later in pairwise(runs):
            _check_comma(earlier, later, is_claim)
        return [part for run in runs for part in self._run(run, is_claim)]

    def check_zero_is_settled(self, hypotheses: Sequence[Node]) -> None:
        """`n in N` is clear if a hypothesis such as n >= 1 settles whether n may be 0."""
        for member, domain in self._unsettled:
            if not any(_is_above_zero(member, hypothesis) for hypothesis in hypotheses):
                raise domain.error(
                    "Authors differ on whether sets such as N hold 0. "
                    "Write `positive integer` or `nonnegative integer`, or add n >= 1."
                )

    def _run(self, run: Sequence[Condition], is_claim: bool) -> list[Node]:
        words = [condition.separator for condition in run[1:] if condition.separator]
        for word, following in pairwise(words):
            if word.text != following.text:
                raise following.error("Use brackets to say whether `and` or `or` comes first.")
        found = [self._condition(condition, is_claim) for condition in run]
        if not words or words[0].text == "and":
            return [part for parts in found for part in parts]
        if not all(found):
            raise words[0].error("One alternative always holds. Remove the whole condition.")
        return [join("or", [join("and", parts) for parts in found])]

    def _condition(self, condition: Condition, is_claim: bool) -> list[Node]:
        for part in condition.inner:
            if part.is_bare:
                raise part.span.error(NO_RELATION)
        if condition.inner:
            return self.read(condition.inner, is_claim=is_claim)
        has_words = any(link.right.kind == "KIND" for link in condition.links)
        is_plain = all(link.right.kind == "KIND" for link in condition.links)
        if is_claim and has_words and (condition.items[0].kind == "introduced" or not is_plain):
            raise condition.span.error("Put `for` before the words that describe a variable.")
        return [part for link in condition.links for part in self._link(link, is_claim)]

    def _link(self, link: Link, is_claim: bool) -> list[Node]:
        left, relation, right = link
        if relation == "defined" and is_claim:
            raise left.through(right).error("Put a definition among the hypotheses, after `where`.")
        if relation != "in":
            return self._compare(left, "eq" if relation == "defined" else relation, right)
        if (said := self._terms.membership(left, right)) is not None:
            return said
        if right.kind == "union":
            cases = [self._in_brackets(left, part) for part in right.parts[::2]]
            return [join("or", [join("and", case) for case in cases])] if all(cases) else []
        if right.kind in {"SET", "KIND"}:
            return self._in_named_set(left, right)
        return self._in_brackets(left, right)

    def _compare(self, left: Phrase, relation: str, right: Phrase) -> list[Node]:
        direction = DIRECTIONS.get(relation)
        for side, other, outwards in ((right, left, 1), (left, right, -1)):
            if direction and _infinite_sign(side) == direction * outwards:
                return _is_real(self._terms.read(other))
        return [self._terms.relate(left, relation, right)]

    def _in_named_set(self, member: Phrase, named: Phrase) -> list[Node]:
        value, domain = self._terms.read(member), sets.domain_of(named)
        if domain.unsettled:
            self._unsettled.append((value, named))
        found = [make(relation, value, bound) for relation, bound in domain.bounds]
        if value.domain == "dimension" and all(decide(make(r, value, b)) for r, b in domain.bounds):
            return []
        if domain.integer and value.domain not in INTEGER_DOMAINS:
            found.insert(0, equal(make("floor", value), value))
        return found or _is_real(value)

    def _in_brackets(self, member: Phrase, group: Phrase) -> list[Node]:
        if group.kind == "group":
            opening, closing, items = group.parts[0].text, group.parts[2].text, listed(group)
            if opening.endswith("{"):
                check_partners(group)
                value = self._terms.read(member)
                return [join("or", [equal(value, self._terms.read(item)) for item in items])]
            if len(items) == 2 and closing in ")]":
                above = self._compare(items[0], "le" if opening == "[" else "lt", member)
                return above + self._compare(member, "le" if closing == "]" else "lt", items[1])
        raise group.error("Write an interval such as [0, 1), a set such as {1, 2}, R or Z.")


def join(op: str, propositions: Sequence[Node]) -> Node:
    return reduce(lambda left, right: make(op, left, right), propositions)


def _check_comma(earlier: Sequence[Condition], later: Sequence[Condition], is_claim: bool) -> None:
    comma = (later[0].separator or later[0].span).through(later[0].span)
    if is_claim:
        raise comma.error(
            "This may be a hypothesis or a second conclusion. "
            "Put `for` before a hypothesis, or `and` before a conclusion."
        )
    has_choice = any(part.joined_by == "or" for part in [*earlier, *later])
    left, right = (
        names_in(*(s for part in run for s in part.subjects)) for run in (earlier, later)
    )
    is_declared = all(link.right.kind in {"SET", "KIND"} for link in earlier[-1].links)
    if has_choice and later[0].joined_by == "," and left & right and not is_declared:
        raise comma.error("Use brackets to say whether the comma or `or` comes first.")


def _is_real(value: Node) -> list[Node]:
    """It holds of every real number, but only where the value is defined."""
    return [] if value.op == "variable" else [equal(value, value)]


def _is_above_zero(value: Node, hypothesis: Node) -> bool:
    direction = DIRECTIONS.get(hypothesis.op)
    if not direction:
        return False
    low, high = hypothesis.args[::direction]
    is_strict = hypothesis.op in {"lt", "gt"}
    return high is value and low.op == "number" and (low.data > 0 or (is_strict and not low.data))


def _infinite_sign(phrase: Phrase) -> int:
    if phrase.kind == "signed":
        return _infinite_sign(phrase.parts[1]) * (-1 if phrase.parts[0].text == "-" else 1)
    return int(phrase.kind == "INFINITY")
