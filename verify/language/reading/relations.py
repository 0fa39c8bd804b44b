"""From the phrase of a list of conditions to propositions."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise, product

from verify.language.node import Node, equal, make
from verify.language.reading import ambiguities
from verify.language.reading.names import identity
from verify.language.reading.source import Phrase
from verify.language.reading.terms import TermReader, check_partners, listed

_DIRECTIONS = {"lt": 1, "le": 1, "gt": -1, "ge": -1}
_SIGNED_SETS = {"": None, "{>0}": "gt", "{++}": "gt", "{≥0}": "ge", "{ge0}": "ge", "{geq0}": "ge"}
_NO_RELATION = "A relation is missing. Compare this with something, using <=, <, =, !=, > or >=."


def declared_integers(tokens: Sequence[Phrase]) -> Iterator[Phrase]:
    """The names that `m, n in Z` makes integers."""
    for position, (relation, domain) in enumerate(pairwise(tokens)):
        if relation.text == "in" and domain.text.partition("_")[0] == "Z":
            for first in range(position - 1, -1, -2):
                before = tokens[first - 1] if first else None
                if before and before.kind not in {"JOIN", "GIVEN"}:
                    break
                yield tokens[first]
                if not before or before.text != ",":
                    break


class RelationReader:
    def __init__(self, terms: TermReader) -> None:
        self._terms = terms

    def read(self, conditions: Phrase, *, is_claim: bool = False) -> list[Node]:
        """Propositions that all hold."""
        ambiguities.check_decimal_commas(conditions, is_list=False)
        clauses: list[list[Node]] = [[]]
        words: list[list[Phrase]] = [[]]
        for separator, items in _with_shared_relations(conditions):
            if separator and separator.text in {"and", "or"}:
                words[-1].append(separator)
            elif separator and is_claim:
                raise separator.through(items[-1]).error(
                    "This may be a hypothesis or a second conclusion. "
                    "Put `for` before a hypothesis, or `and` before a conclusion."
                )
            elif separator:
                clauses.append([])
                words.append([])
            found = self._item(items, is_claim)
            if found:
                clauses[-1].append(_join("and", found))
        return [
            part
            for clause, joined_by in zip(clauses, words, strict=True)
            for part in _clause(clause, joined_by)
        ]

    def _item(self, items: Sequence[Phrase], is_claim: bool) -> list[Node]:
        if len(items) == 1 and _is_bracketed_relation(items[0]):
            check_partners(items[0])
            return self.read(items[0].parts[1], is_claim=is_claim)
        if not any(item.kind == "chain" for item in items):
            raise items[0].through(items[-1]).error(_NO_RELATION)
        # Each side lists the expressions that share it, as a and b do in `a, b > 0`.
        sides: list[list[Phrase]] = [[]]
        relations: list[Phrase] = []
        for item in items:
            if item.kind == "chain":
                ambiguities.check_chain(item)
            for part in item.parts if item.kind == "chain" else (item,):
                if part.kind == "RELATION":
                    relations.append(part)
                    sides.append([])
                else:
                    sides[-1].append(part)
        return [
            proposition
            for relation, (lefts, rights) in zip(relations, pairwise(sides), strict=True)
            for left, right in product(lefts, rights)
            for proposition in self._link(left, relation, right, is_claim)
        ]

    def _link(self, left: Phrase, relation: Phrase, right: Phrase, is_claim: bool) -> list[Node]:
        if relation.text == "in":
            if right.kind == "NAME":
                return self._in_named_set(left, right, is_claim)
            return self._in_brackets(left, right)
        return self._compare(left, relation.text, right)

    def _compare(self, left: Phrase, relation: str, right: Phrase) -> list[Node]:
        direction = _DIRECTIONS.get(relation)
        for side, other, outwards in ((right, left, 1), (left, right, -1)):
            if direction and _infinite_sign(side) == direction * outwards:
                # It holds of every real number, but only where the other side is defined.
                value = self._terms.read(other)
                return [] if value.op == "variable" else [equal(value, value)]
        return [make(relation, self._terms.read(left), self._terms.read(right))]

    def _in_named_set(self, member: Phrase, domain: Phrase, is_claim: bool) -> list[Node]:
        letter, _, subscript = domain.text.partition("_")
        if letter not in {"R", "Z"} or subscript not in _SIGNED_SETS:
            raise domain.error(
                "Authors differ on whether sets such as N hold 0. "
                "Write an interval, or a bound such as n >= 1 together with n in Z."
            )
        if is_claim or member.kind != "NAME":
            raise member.through(domain).error(
                "Only a hypothesis can put a variable in R or Z. "
                "To say that x is whole, write floor(x) = x."
            )
        relation = _SIGNED_SETS[subscript]
        return [make(relation, self._terms.read(member), 0)] if relation else []

    def _in_brackets(self, member: Phrase, group: Phrase) -> list[Node]:
        if group.kind == "group":
            opening, closing, items = group.parts[0].text, group.parts[2].text, listed(group)
            if opening.endswith("{"):
                check_partners(group)
                value = self._terms.read(member)
                return [_join("or", [equal(value, self._terms.read(item)) for item in items])]
            if len(items) == 2 and closing in ")]":
                above = self._compare(items[0], "le" if opening == "[" else "lt", member)
                return above + self._compare(member, "le" if closing == "]" else "lt", items[1])
        raise group.error("Write an interval such as [0, 1), a set such as {1, 2}, R or Z.")


def _join(op: str, propositions: Sequence[Node]) -> Node:
    return reduce(lambda left, right: make(op, left, right), propositions)


def _clause(propositions: list[Node], words: list[Phrase]) -> list[Node]:
    for word, following in pairwise(words):
        if word.text != following.text:
            raise following.error("Use brackets to say whether `and` or `or` comes first.")
    if words and words[0].text == "or":
        if len(propositions) <= len(words):
            raise words[0].error("One alternative always holds. Remove the whole condition.")
        return [_join("or", propositions)]
    return [part for proposition in propositions for part in _conjuncts(proposition)]


def _conjuncts(proposition: Node) -> list[Node]:
    found, waiting = [], [proposition]
    while waiting:
        node = waiting.pop()
        if node.op == "and":
            waiting += reversed(node.args)
        else:
            found.append(node)
    return found


def _infinite_sign(phrase: Phrase) -> int:
    if phrase.kind == "signed":
        return _infinite_sign(phrase.parts[1]) * (-1 if phrase.parts[0].text == "-" else 1)
    return int(phrase.kind == "INFINITY")


def _is_bracketed_relation(phrase: Phrase) -> bool:
    return phrase.kind == "group" and any(token.kind == "RELATION" for token in phrase.tokens())


def _with_shared_relations(conditions: Phrase) -> Iterator[tuple[Phrase | None, list[Phrase]]]:
    """Gathers `a, b > 0` and `0 < a, b, c < 1` into one item each, after its separator."""
    parts = conditions.parts
    separator, items = None, [parts[0]]
    for position in range(1, len(parts), 2):
        join, item = parts[position : position + 2]
        if join.text == "," and _continues(items, item):
            items.append(item)
        else:
            yield separator, items
            separator, items = join, [item]
    yield separator, items


def _continues(items: list[Phrase], item: Phrase) -> bool:
    first, last = items[0], items[-1]
    if _is_bracketed_relation(last) or _is_bracketed_relation(item):
        return False
    if all(earlier.kind != "chain" for earlier in items):
        return True
    if last.kind == "chain" and last.parts[-1].kind != "NAME":
        return False
    is_lower_bound = (
        len(first.parts) == 3 and first.kind == "chain" and _is_constant(first.parts[0])
    )
    if item.kind != "chain":
        return is_lower_bound and (last is first or last.kind != "chain")
    direction = _DIRECTIONS.get(item.parts[1].text)
    goes_on = is_lower_bound and direction and direction == _DIRECTIONS.get(first.parts[1].text)
    if last.kind != "chain":
        if not goes_on:
            raise last.error(_NO_RELATION)
        return True
    if goes_on and last is first and item.parts[0].kind == "NAME":
        left, right = first.parts[-1], item.parts[0]
        if identity(left.text) != identity(right.text):
            low, high = first.parts[0].through(first.parts[1]), item.parts[1].through(item)
            raise first.through(item).error(
                f"Write {first.typed} {high.typed}, {low.typed} {item.typed} to bound both "
                f"on both sides, or {first.typed} and {item.typed} for one bound each."
            )
    return False


def _is_constant(phrase: Phrase) -> bool:
    return all(token.kind != "NAME" for token in phrase.tokens())
