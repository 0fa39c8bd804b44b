"""From the phrase of an expression of any type to its tree. A subclass says what names mean."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from verify.language.errors import StatementError
from verify.language.reading import ambiguities
from verify.language.reading.ambiguities import (
    base_of,
    check_partners,
    inside,
    is_function,
    unbraced,
)
from verify.language.reading.characters import Folded, fold
from verify.language.reading.conditions import NO_RELATION, gather
from verify.language.reading.relations import RelationReader, join
from verify.language.reading.source import Phrase, ReadingError, Source
from verify.language.reading.syntax import parse
from verify.language.reading.terms import UNCLEAR_DENOMINATOR, TermReader, listed
from verify.language.reading.typed import algebra
from verify.language.reading.typed.cases import read_cases
from verify.language.reading.typed.reach import outermost
from verify.language.reading.typed.scripts import (
    TRANSPOSED,
    Script,
    Scripted,
    bracket_of,
    is_bracket,
    taken_apart,
)
from verify.language.reading.typed.tokens import blaming_the_unknown, read_tokens
from verify.language.syntax.node import Node, make, p_norm, walk

# Each level of scripts is tokenized anew, so the grammar's limit on nesting does not see it.
_DEEPEST_SCRIPT = 12
Factor = tuple[Node, int]


@contextmanager
def pointing_at(phrase: Phrase) -> Iterator[None]:
    """Gives the language's own errors a place in the text."""
    try:
        yield
    except ReadingError:
        raise
    except StatementError as error:
        problem = str(error).replace("\0", "")
        starts_with_a_word = re.match(r"[a-z]{2,} ", problem)
        raise phrase.error(
            problem[0].upper() + problem[1:] if starts_with_a_word else problem
        ) from error


def _check_towers(above: Sequence[Script]) -> None:
    """Neither a^b^c nor n!! is one operation after the other."""
    for first, second in pairwise(above):
        one, other = first.token, second.token
        is_next = one is not other and not one.source.text[one.end : other.start].strip()
        is_sign = any(s.is_mark or s.text in {TRANSPOSED, "T"} for s in (first, second))
        if is_next and first.sign == second.sign and not is_sign:
            raise one.through(other).error("Use brackets, as in (a^b)^c, a^{b^c} or (n!)!.")


class TypedReader(TermReader, ABC):
    # Whether a scalar may stand for each entry of a vector, and a function act on each entry.
    entrywise = False

    def __init__(self) -> None:
        super().__init__({}, has_euler=True)
        # The variables of the binders around the part that is being read, by name.
        self.bound: dict[str, Node] = {}
        self._depth = 0

    @abstractmethod
    def named(self, symbol: Scripted, later: Sequence[Phrase]) -> Factor:
        """The factor that starts with this name, and how many later phrases belong to it."""

    @abstractmethod
    def governed(self, binder: Phrase) -> Node:
        """A sum, a product, an extremum or an integral."""

    @abstractmethod
    def norm(self, value: Node, kind: Sequence[Script], fence: Phrase) -> Node: ...

    @abstractmethod
    def entry(self, value: Node, positions: Sequence[Script]) -> Node: ...

    def phrase_in(self, source: Source, part: Folded | None = None) -> Phrase:
        """What the line, or this part of it, holds between its commas."""
        tokens = read_tokens(source, part or fold(source.text))
        while tokens and (tokens[-1].kind == "STOP" or tokens[-1].text in {",", ";"}):
            tokens.pop()
        if not tokens:
            start = min(part.origins, default=0) if part else 0
            raise source.error(start, start, "A formula is missing here.")
        for position in outermost(tokens, 0, len(tokens)):
            # The colon of x : ‖x‖ ≤ 1 means what a bar does.
            if tokens[position].kind == "THEN":
                tokens[position] = replace(tokens[position], kind="JOIN", text="given")
        with blaming_the_unknown(tokens):
            return parse(tokens)

    def value_in(self, source: Source, part: Folded | None = None) -> Node:
        phrase = self.phrase_in(source, part)
        if phrase.parts[1:]:
            raise phrase.error("A list is not a value.")
        with self.nested(phrase):
            return self.operand(phrase.parts[0])

    @contextmanager
    def nested(self, phrase: Phrase) -> Iterator[None]:
        if self._depth >= _DEEPEST_SCRIPT:
            raise phrase.error(f"Scripts are nested more than {_DEEPEST_SCRIPT} deep here.")
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def script(self, script: Script) -> Node:
        return self.value_in(script.token.source, script.held)

    def event(self, conditions: Phrase) -> Node:
        gathered = gather(conditions)
        for condition in gathered:
            if condition.is_bare:
                raise condition.span.error(NO_RELATION)
            if condition.joined_by in {"given", "sim"}:
                raise condition.span.error("Join conditions with a comma, `and` or `or`.")
        return join("and", RelationReader(self).read(gathered) or [make("true")])

    @contextmanager
    def binding(self, variables: Mapping[str, Node]) -> Iterator[None]:
        outside, self.bound = self.bound, {**self.bound, **variables}
        try:
            yield
        finally:
            self.bound = outside

    def relate(self, left: Phrase, relation: str, right: Phrase) -> Node:
        sides = self.read(left), self.read(right)
        with pointing_at(left.through(right)):
            return self.related(sides[0], relation, sides[1])

    def related(self, left: Node, relation: str, right: Node) -> Node:
        # Many authors write |x| for a length, where the language takes each entry's size.
        has_bars = any(node.op == "abs" and node.shape for node in walk(left, right))
        return algebra.related(left, relation, right, repeats=self.entrywise and not has_bars)

    def operand(self, phrase: Phrase) -> Node:
        with pointing_at(phrase):
            return super().operand(phrase)

    def _build(self, phrase: Phrase) -> Node:
        parts = phrase.parts
        match phrase.kind:
            case "NAME" | "scripted":
                return self._next_factor([phrase])[0]
            case "bound":
                return self.governed(phrase)
            case "group" if parts[0].text == "⟨":
                return self._inner(phrase)
            case "fence" if parts[0].text == "norm":
                return self.norm(self.read(parts[1]), (), phrase)
            case "fraction" if parts[0].text == "binomial":
                return make(
                    "binomial", self.operand(parts[1]), algebra.integer(self.operand(parts[2]))
                )
            case "over":
                return self._build(
                    replace(phrase, kind="fraction", parts=(parts[1], parts[0], parts[2]))
                )
            case "choice":
                return make("where", self.event(parts[2]), self.read(parts[0]), self.read(parts[4]))
            case "UNKNOWN":
                raise phrase.error(phrase.text)
            case "CASES":
                return read_cases(self, phrase)
            case "fence" | "root" | "call":
                return self._of_scalars(super()._build(phrase))
        return super()._build(phrase)

    def _of_scalars(self, value: Node) -> Node:
        return value if self.entrywise else algebra.require(value, 0)

    def _inner(self, group: Phrase) -> Node:
        check_partners(group)
        sides = group.parts[1].parts
        if len(sides) != 3 or sides[1].text not in {",", ";", "given"}:
            raise group.error("An inner product takes two values, with a comma between them.")
        left, right = algebra.alike(self.read(sides[0]), self.read(sides[2]), repeats=False)
        if left.shape[1:]:
            return make("trace", make("transpose", left) @ right)
        return make("inner", algebra.require(left, 1), right)

    def _next_factor(self, row: Sequence[Phrase]) -> Factor:
        if is_function(row[0]) and row[1:]:
            return self._applied(row)
        first = taken_apart(row[0])
        with pointing_at(row[0]):
            if first.base.kind == "NAME":
                value, used = self.named(first, row[1:])
                return value, used + 1
            if not first.below and not first.above:
                if unbraced(row[0]).kind == "scripted":
                    raise row[0].error("This script is empty. Complete it.")
                return super()._next_factor(row[:1])
            return self._with_scripts(first, row[1:]), 1

    def _applied(self, row: Sequence[Phrase]) -> Factor:
        """An elementary function with no bracket next to its name."""
        if is_bracket(row[1], "([{") and row[1].kind == "group":
            return self._of_scalars(self._call(row[0], bracket_of(row[1]))), 2
        if base_of(row[1]).kind != "group":
            argument, used = self._next_factor(row[1:])
            if all(
                base_of(after).kind in {"function", "call", "bound"}
                for after in row[used + 1 :][:1]
            ):
                return self._of_scalars(self._apply(row[0], [argument])), used + 1
        value, used = super()._next_factor(row)
        return self._of_scalars(value), used

    def _apply(self, function: Phrase, arguments: Sequence[Node]) -> Node:
        if function.kind == "scripted":
            raise function.error("Put the argument in brackets, and the power after them.")
        return super()._apply(function, arguments)

    def _call(self, function: Phrase, group: Phrase) -> Node:
        return super()._call(function, bracket_of(group))

    def _with_scripts(self, scripted: Scripted, later: Sequence[Phrase]) -> Node:
        base, below, above, phrase = scripted
        if base.kind == "fence" and base.parts[0].text == "norm":
            stars = [script for script in above if script.text == "*"]
            value = self.norm(self.read(base.parts[1]), [*below, *stars], base)
            return self.raised(value, [script for script in above if script not in stars], later)
        ambiguities.check_braces(base, "sum", "product", "signed", "row")
        ambiguities.check_power_of_call(replace(phrase, parts=(base,)))
        value = self.operand(base)
        if [script.text for script in (below or above[:1])] == ["+"]:
            value, below, above = make("max", value, 0), (), above[not below :]
        if below and base.kind == "group" and base.parts[0].text == "⟨":
            if [script.text for script in below] != ["F" if value.op == "trace" else "2"]:
                raise phrase.error("Only the Euclidean inner product is read. Write this one out.")
            below = ()
        return self.raised(self.entry(value, below) if below else value, above, later)

    def raised(self, value: Node, above: Sequence[Script], later: Sequence[Phrase] = ()) -> Node:
        _check_towers(above)
        for script in above:
            if script.sign == "!":
                value = make("factorial", algebra.integer(value))
            elif script.text == TRANSPOSED or (
                script.text == "T" and self.transposes(value, later)
            ):
                value = algebra.transposed(value)
            elif value.shape[1:] and (script.text, above[-1].text) == ("-", TRANSPOSED):
                value = make("inverse", value)
            elif value.shape[1:] and script.text == "-T":
                value = make("transpose", make("inverse", value))
            elif script.token.source.is_latex and re.fullmatch(r"\(\w\)", script.text):
                raise script.token.error(f"This may number a term, but {value} is no sequence.")
            elif algebra.is_marked(value) or script.is_mark:
                raise script.token.error(f"This script has no meaning on {value}.")
            else:
                value = algebra.power(value, self.script(script), entrywise=self.entrywise)
        return value

    def transposes(self, value: Node, later: Sequence[Phrase]) -> bool:
        """Whether a raised T after this value is a transpose."""
        return bool(value.shape)

    def arguments(self, call: Phrase) -> list[Node]:
        group = bracket_of(call)
        check_partners(group)
        return [algebra.settled(self.read(item)) for item in listed(group)]

    def after_call(self, value: Node, call: Phrase, later: Sequence[Phrase]) -> Node:
        """The scripts on a call's bracket, which belong to its value."""
        _, below, above, _ = taken_apart(call)
        if [script.text for script in below] == ["+"]:
            value, below = make("max", value, 0), ()
        return self.raised(self.entry(value, below) if below else value, above, later)

    def usual_norm(self, value: Node, kind: Sequence[Script]) -> Node | None:
        """The norms that need no declaration."""
        order = ",".join(script.text for script in kind)
        order = "∞" if order in {"inf", "oo", "infty"} else order
        if order in {"F", "fro", "Fro", "Frob", "HS"}:
            return make("frobenius_norm", algebra.require(value, 2))
        if order in {"op", "2→2", "2\\to2", "sp"} or (value.shape[1:] and order in {"", "2"}):
            return make("operator_norm", algebra.require(value, 2))
        if not re.fullmatch(r"(ℓ_)?([1-9][0-9]{0,3}(\.[0-9]{1,9}|/[1-9][0-9]{0,8})?|∞)|", order):
            return None
        size = order.removeprefix("ℓ_") or "2"
        if size != "∞" and Fraction(size) < 1:
            return None
        return p_norm(algebra.require(value, 1).shape, "inf" if size == "∞" else Fraction(size))(
            value
        )

    def _check_bracket(self, group: Phrase) -> None:
        """Papers group with square and curly brackets, unless a lone number is inside."""
        if inside(group).kind in {"NAME", "NUMBER", "product"} and group.parts[0].text != "⟨":
            super()._check_bracket(group)

    def _check_neighbours(self, left: Phrase, right: Phrase) -> None:
        is_plain = right.kind == "NUMBER" and left.kind not in {"NUMBER", "NAME"}
        is_inner = base_of(right).kind == "group" and base_of(right).parts[0].text in {"⟨", ""}
        # Pasted from a PDF, the 2 of ‖x‖2 has lost its place above or below.
        if not is_inner and not (is_plain and right.source.is_formula):
            super()._check_neighbours(left, right)

    def _add(self, op: str, left: Node, right: Node) -> Node:
        return algebra.added(op, left, right, repeats=self.entrywise)

    def _negate(self, value: Node) -> Node:
        return algebra.negative(value)

    def _multiply(self, factors: Sequence[Node]) -> Node:
        return algebra.multiplied(factors)

    def _times(self, left: Node, sign: Phrase, factors: Sequence[Node]) -> Node:
        if (len(left.shape) == 1 and not algebra.is_marked(left)) or sign.text == "⊙":
            right = self._multiply(factors)
            is_pair = len(right.shape) == 1 and not algebra.is_marked(right)
            if sign.text == "⊙" or (is_pair and sign.typed == "*" and not sign.source.is_latex):
                return algebra.require(left, 1) * algebra.require(right, 1)
            if is_pair and sign.typed in {"\\cdot", "·", "⋅", "@"}:
                return make("inner", left, right)
        return self._multiply([left, *factors])

    def _divide(self, top: Node, bottom: Node) -> Node:
        return algebra.quotient(top, self._of_scalars(bottom))

    def _denominators(self, top: Node, factors: Sequence[Node], right: Phrase) -> str:
        return f"{UNCLEAR_DENOMINATOR} Write \\frac{{...}}{{...}}, or put it in brackets."
