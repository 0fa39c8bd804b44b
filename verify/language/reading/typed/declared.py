"""Reading a formula whose names are declared. Types decide each script, and nothing is guessed."""

from collections.abc import Sequence
from dataclasses import dataclass

from verify.language.authoring.expressions import Expression, unwrap
from verify.language.authoring.sets import member
from verify.language.errors import StatementError
from verify.language.operators.leaves import ONE, ZERO
from verify.language.reading import sets
from verify.language.reading.source import Phrase
from verify.language.reading.typed import algebra, notations, ranges
from verify.language.reading.typed.declarations import DUAL_NORM, PLAIN_NORM, Declarations, Found
from verify.language.reading.typed.scripts import (
    TRANSPOSED,
    Script,
    Scripted,
    is_bracket,
    name_of,
)
from verify.language.reading.typed.terms import Factor, TypedReader, pointing_at
from verify.language.syntax.node import Node, make
from verify.language.syntax.record import Sort
from verify.language.syntax.shapes import class_of, is_norm

_INDEXED = {Sort.SEQUENCE, Sort.FUNCTIONS}


@dataclass(frozen=True)
class Customs:
    """What a formula alone does not say."""

    # It may use what only this language writes: entrywise functions, and our ℱ for the past.
    is_ours: bool
    # The number of a vector's first entry, if it is known.
    first_entry: int | None = None


class DeclaredReader(TypedReader):
    def __init__(self, declarations: Declarations, customs: Customs) -> None:
        super().__init__()
        self.declarations, self.customs, self.entrywise = declarations, customs, customs.is_ours
        # The ends of each running index, or None for one that runs over a vector's entries.
        self.ends: dict[Node, tuple[Node, Node] | None] = {}

    def governed(self, binder: Phrase) -> Node:
        return ranges.governed(self, binder)

    def _next_factor(self, row: Sequence[Phrase]) -> Factor:
        with pointing_at(row[0]):
            return notations.inverted(self, row) or super()._next_factor(row)

    def look_up(self, symbol: Scripted) -> Found | None:
        base, below, above, _ = symbol
        marks = [script.text for script in above if script.is_mark]
        for low, high in ((len(below), len(marks)), (0, len(marks)), (len(below), 0), (0, 0)):
            key = name_of(base.text, [script.text for script in below[:low]], marks[:high])
            # A bound t does not hide t' or t_0.
            is_whole = (low, high) == (len(below), len(marks))
            if key in self.bound and (is_whole or not self._is_longer(symbol)):
                return Found(self.bound[key], (), below[low:], above[high:])
        return self.declarations.find(symbol)

    def _is_longer(self, symbol: Scripted) -> bool:
        found = self.declarations.find(symbol)
        return found is not None and (found.below, found.above) != (symbol.below, symbol.above)

    def named(self, symbol: Scripted, later: Sequence[Phrase]) -> Factor:
        found = self.look_up(symbol)
        is_given = found is not None and bool(found.holes) and symbol.stem != "𝔼"
        if not is_given and (standard := notations.read(self, symbol, later, found)):
            return standard
        if found is None:
            return self.undeclared(symbol, later), 0
        value, below, above = self.resolved(found, symbol, later)
        if isinstance(value, Node) and value.sort not in {Sort.FUNCTION, *_INDEXED}:
            if (
                value.shape
                and not below
                and not above
                and later
                and not symbol.phrase.source.is_latex
                and is_bracket(later[0], "[")
                and not later[0].spaced
            ):
                return self._at(value, later), 1
            return self.raised(self.entry(value, below) if below else value, above, later), 0
        if not later or not is_bracket(later[0], "(["):
            if below or above or not isinstance(value, Node):
                raise symbol.phrase.error(f"{symbol.phrase.typed} needs an argument in brackets.")
            return value, 0
        if isinstance(value, Node) and value.sort in _INDEXED:
            return self._at(value, later), 1
        primes = [script for script in above if script.text == "'"]
        if below or len(primes) < len(above) or len(primes) > 2:
            raise symbol.phrase.error(
                "This script has no meaning on a function. Declare the whole name."
            )
        arguments = self.arguments(later[0])
        if primes and isinstance(value, Node):
            op = "grad" if len(primes) == 1 else "hessian"
            result = notations.derivative(
                op, value, arguments, is_subgradient=class_of(value) == "convex"
            )
        else:
            result = _called(value, arguments, symbol)
        return self.after_call(result, later[0], later[1:]), 1

    def undeclared(self, symbol: Scripted, later: Sequence[Phrase]) -> Node:
        raise self.declarations.undeclared(symbol)

    def _at(self, whole: Node, later: Sequence[Phrase]) -> Node:
        """x(t), or x[t] as in Python."""
        positions = tuple(map(Expression, self.arguments(later[0])))
        picked = Expression(whole)[positions if positions[1:] else positions[0]]  # type: ignore[index]
        return self.after_call(picked.node, later[0], later[1:])

    def resolved(
        self, found: Found, symbol: Scripted, later: Sequence[Phrase] = ()
    ) -> tuple["Node | object", Sequence[Script], Sequence[Script]]:
        """The meaning with its indices put in, and the scripts that are left."""
        value, holes, below, above = found
        if holes and not isinstance(value, Node):
            return _called(value, [self.script(hole) for hole in holes], symbol), below, above
        if holes[1:] or (holes and isinstance(value, Node) and value.sort not in _INDEXED):
            raise symbol.phrase.error("In names=, a name with # needs a sequence or a function.")
        if not isinstance(value, Node) or value.sort not in _INDEXED:
            return value, below, above
        position = holes[0] if holes else _index_among(value, below, above, symbol)
        if position is None:
            return value, below, above
        term = make("at", value, algebra.integer(self.script(position)))
        return (
            term,
            [s for s in below if s is not position],
            [s for s in above if s is not position],
        )

    def entry(self, value: Node, positions: Sequence[Script]) -> Node:
        if len(positions) == 1 and value.shape[1:] and len(positions[0].pieces) == 2:
            (both,) = positions
            places = [
                self.operand(part)
                for part in self.phrase_in(both.token.source, both.held).parts[0].parts
            ]
        else:
            places = [self.script(position) for position in positions]
        with pointing_at(positions[0].token):
            if len(places) != len(value.shape) or algebra.is_marked(value):
                raise StatementError(
                    f"{value} has no such subscript. If this is a name, declare it."
                )
            picked = Expression(value)
            for place, length in zip(places, value.shape, strict=True):
                picked = picked[Expression(self.position(algebra.integer(place), length))]
        return picked.node

    def position(self, place: Node, length: Node) -> Node:
        """A written position, counted from 0 as the language does."""
        first = self.customs.first_entry
        ends = self.ends.get(place, (None, None))
        if ends is None or ends[0] is ZERO:
            return place
        if ends == (ONE, length):
            return place - 1
        is_bound = any(own in self.ends for own in place.free)
        if first is None and (place is ZERO or (place.free and not is_bound)):
            return place
        if first is None:
            raise StatementError(
                "entries may be counted from 0 or from 1. Give first_entry=0 or first_entry=1."
            )
        return algebra.shifted(place, first)

    def norm(self, value: Node, kind: Sequence[Script], fence: Phrase) -> Node:
        stars = [script for script in kind if script.text == "*"]
        others = [script for script in kind if script not in stars]
        key = PLAIN_NORM + "".join(f"_{script.text}" for script in kind)
        given = self.declarations.given(key)
        if (
            given is None
            and key == DUAL_NORM
            and isinstance(own := self.declarations.given(PLAIN_NORM), Node)
        ):
            given = make("dual", own)
        if given is not None and len(value.shape) == 1:
            return unwrap(given(Expression(value))) if not isinstance(given, Node) else given(value)
        abstract = [node for node in self.declarations.nodes() if node.domain == "norm"]
        if not others and len(value.shape) == 1 and (stars or abstract):
            raise fence.error(
                'Say which norm this is, as in names={r"\\|\\cdot\\|": N}, or give it a subscript.'
            )
        if (
            not value.shape
            and not others
            and not algebra.is_marked(value)
            and self.has_scalar_norms
        ):
            return abs(value)
        if (
            not stars
            and not (others and self._is_declared(others[0]))
            and (usual := self.usual_norm(value, kind))
        ):
            return usual
        weight = self.script(others[0]) if len(others) == 1 else None
        if weight is not None and is_norm(weight) and len(stars) <= 1:
            return (make("dual", weight) if stars else weight)(value)
        if weight is not None and weight.shape[1:] and not stars:
            return make("sqrt", make("inner", value, weight @ value))
        raise fence.error("A norm's subscript is a number from 1, ∞, F, op, a matrix or a norm.")

    has_scalar_norms = True

    def _is_declared(self, script: Script) -> bool:
        return script.text in self.declarations.stems and any(
            node.op == "variable" and node.name == script.text and (node.shape[1:] or is_norm(node))
            for node in self.declarations.nodes()
        )

    def membership(self, point: Phrase, region: Phrase) -> list[Node] | None:
        if region.kind == "SET":
            value = self.read(point)
            return (
                ranges.in_space(self, value, region)
                if value.shape or sets.sizes_of(region)
                else None
            )
        if region.kind in {"group", "union", "KIND"}:
            return None
        with pointing_at(point.through(region)):
            if (said := notations.in_image(self, self.read(point), region)) is not None:
                return [said]
            return [member(Expression(self.read(point)), Expression(self.read(region))).node]


def _called(function: object, arguments: Sequence[Node], symbol: Scripted) -> Node:
    if isinstance(function, Node):
        return function(*arguments)
    try:
        return unwrap(function(*map(Expression, arguments)))  # type: ignore[operator]
    except TypeError as error:
        raise symbol.phrase.error(f"Its Python function does not take this: {error}.") from error


def _index_among(
    sequence: Node, below: Sequence[Script], above: Sequence[Script], symbol: Scripted
) -> Script | None:
    """The script that numbers a term: one in brackets above, else the first below, else above."""
    upper = [s for s in above if s.sign == "^" and not s.is_mark and s.text != TRANSPOSED][:1]
    if upper and upper[0].text.startswith("("):
        return upper[0]
    is_power = bool(upper) and (
        (upper[0].text.lstrip("-")[:1].isdigit() and upper[0].text not in "01")
        or upper[0].text == "T"
    )
    if below and upper and not is_power and sequence.shape:
        raise symbol.phrase.error(
            'Either script may number the term. Say which, as in names={"x^#": x}.'
        )
    if not below and is_power and upper[0].text != "T" and not sequence.shape:
        raise symbol.phrase.error(
            'This may be a term or a power. For a term, give names={"a^#": a}.'
        )
    return next(iter([*below, *upper]), None)
