"""Reading a formula whose names are declared. Types decide each script, and nothing is guessed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from verify.language.authoring.expressions import Expression, unwrap
from verify.language.operators.chance import OUTCOME
from verify.language.reading import sets
from verify.language.reading.ambiguities import base_of, function_name, inside
from verify.language.reading.source import Phrase
from verify.language.reading.terms import listed
from verify.language.reading.typed import (
    algebra,
    entries,
    memberships,
    norms,
    notations,
    propositions,
    ranges,
)
from verify.language.reading.typed.declarations import INDEXED, Declarations, Found
from verify.language.reading.typed.means import UNCLEAR_MEAN
from verify.language.reading.typed.scripts import (
    TRANSPOSED,
    Script,
    Scripted,
    bracket_of,
    is_bracket,
    name_of,
)
from verify.language.reading.typed.terms import Factor, TypedReader, pointing_at
from verify.language.reading.typed.variables import Bound
from verify.language.syntax.node import Node, make
from verify.language.syntax.record import Sort
from verify.language.syntax.shapes import class_of

_OF_A_SET = {"min": "infimum", "inf": "infimum", "max": "supremum", "sup": "supremum"}


@dataclass(frozen=True)
class Customs:
    """What a formula alone does not say."""

    # It may use what only this language writes: entrywise functions, and our ℱ for the past.
    is_ours: bool
    # The number of a vector's first entry, if it is known.
    first_entry: int | None = None


class DeclaredReader(TypedReader):
    has_scalar_norms = True

    def __init__(self, declarations: Declarations, customs: Customs) -> None:
        super().__init__()
        self.declarations, self.customs, self.entrywise = declarations, customs, customs.is_ours
        # The ends of each running index, or None for one that runs over a vector's entries.
        self.ends: dict[Node, tuple[Node, Node] | None] = {}
        # Indices with no range that were taken for positions as they are.
        self.free_positions: set[Node] = set()
        # Means in round brackets, which may also be the first factor of a longer one.
        self.open_means: dict[Node, Phrase] = {}

    @contextmanager
    def ranging(self, bounds: Sequence[Bound]) -> Iterator[None]:
        outside, hidden = self.ends, {bound.variable for bound in bounds}
        self.ends = {index: ends for index, ends in outside.items() if index not in hidden}
        self.ends |= {bound.variable: bound.ends for bound in bounds if bound.ends}
        try:
            with self.binding({bound.name: bound.variable for bound in bounds}):
                yield
        finally:
            self.ends = outside

    @contextmanager
    def picking(self, name: str, index: Node) -> Iterator[None]:
        """With an index that runs over a vector's entries."""
        with self.ranging([Bound(name, index)]):
            self.ends[index] = None
            yield

    def governed(self, binder: Phrase) -> Node:
        return ranges.governed(self, binder)

    def _next_factor(self, row: Sequence[Phrase]) -> Factor:
        with pointing_at(row[0]):
            return notations.inverted(self, row) or super()._next_factor(row)

    @property
    def has_abstract_norm(self) -> bool:
        return any(node.domain == "norm" for node in self.declarations.nodes())

    def event(self, conditions: Phrase) -> Node:
        first, *others = conditions.parts
        if first.text != "event" or first.kind != "CASES" or others:
            return super().event(conditions)
        with self.nested(first):
            return propositions.read_event(self, first)

    def _build(self, phrase: Phrase) -> Node:
        if memberships.is_described(phrase):
            return memberships.ball(self, phrase)
        if memberships.is_interval(base_of(phrase)) and (box := self.set_of(phrase)):
            return box
        return super()._build(phrase)

    def _call(self, function: Phrase, group: Phrase) -> Node:
        op = _OF_A_SET.get(function_name(function))
        if op and memberships.is_described(bracket_of(group)):
            return ranges.over_a_set(self, op, bracket_of(group))
        return super()._call(function, group)

    def _multiply(self, factors: Sequence[Node]) -> Node:
        for position, factor in enumerate(factors[:-1]):
            self._check_open_mean(factor, factors[position + 1 :])
        return super()._multiply(factors)

    def _divide(self, top: Node, bottom: Node) -> Node:
        self._check_open_mean(top, [bottom])
        return super()._divide(top, bottom)

    def _check_open_mean(self, factor: Node, later: Sequence[Node]) -> None:
        """In 𝔼(X − a)Y, the mean may or may not take in Y."""
        while factor.op in {"mul", "neg"}:
            factor = factor.args[-1]
        if factor in self.open_means and any(OUTCOME in other.free for other in later):
            raise self.open_means[factor].error(UNCLEAR_MEAN)

    def look_up(self, symbol: Scripted) -> Found | None:
        base, below, above, _ = symbol
        marks = [script.text for script in above if script.is_mark]
        for low, high in ((len(below), len(marks)), (0, len(marks)), (len(below), 0), (0, 0)):
            key = name_of(base.text, [script.text for script in below[:low]], marks[:high])
            if key in self.bound:
                own = Found(self.bound[key], (), below[low:], above[high:])
                if not self._is_another_name(symbol, own):
                    return own
        return self.declarations.find(symbol)

    def _is_another_name(self, symbol: Scripted, own: Found) -> bool:
        """A bound x hides neither x′ and x₀ nor the terms of a sequence x."""
        indices = [s for s in own.above if s.sign == "^" and s.text not in {TRANSPOSED, "T", "2"}]
        found = self.declarations.find(symbol) if own.below or indices else None
        if found is None:
            return False
        if len(found.below) + len(found.above) < len(own.below) + len(own.above):
            return True
        is_term = found.has_sort(*INDEXED) and not (indices and indices[0].is_mark)
        if is_term and not own.below and not self.declarations.shape_of_terms(symbol.stem):
            raise symbol.phrase.error("This may be a term or a power. Rename the bound variable.")
        return is_term

    def named(self, symbol: Scripted, later: Sequence[Phrase]) -> Factor:
        found = self.look_up(symbol)
        is_given = found is not None and bool(found.holes) and symbol.stem != "𝔼"
        if not is_given and (standard := notations.read(self, symbol, later, found)):
            return standard
        if (
            found is None
            and symbol.name in _OF_A_SET
            and later
            and memberships.is_described(later[0])
        ):
            return ranges.over_a_set(self, _OF_A_SET[symbol.name], later[0]), 1
        if found is None:
            return self.undeclared(symbol, later), 0
        value, below, above = self.resolved(found, symbol, later)
        if isinstance(value, Node) and value.sort not in {Sort.FUNCTION, *INDEXED}:
            if value.shape and not below and not above and later and _holds_positions(later[0]):
                return self._entry_in_bracket(value, later), 1
            if later and is_bracket(later[0]) and inside(bracket_of(later[0])).kind == "NAME":
                raise symbol.phrase.through(later[0]).error(
                    f"{symbol.phrase.typed} is not declared a function or a sequence. "
                    "Write a subscript for an entry, or \\cdot for a product."
                )
            return self.raised(self.entry(value, below) if below else value, above, later), 0
        if not later or not is_bracket(later[0], "(["):
            if below or above or not isinstance(value, Node):
                raise symbol.phrase.error(
                    f"{symbol.phrase.typed} needs an argument in brackets. "
                    "If it is a value of its own, give it in names=."
                )
            return value, 0
        if isinstance(value, Node) and value.sort in INDEXED:
            return self._at(value, later), 1
        result = self._applied_to(
            value, symbol._replace(below=(*below,), above=(*above,)), later[0]
        )
        return self.after_call(result, later[0], later[1:]), 1

    def _applied_to(self, function: object, symbol: Scripted, bracket: Phrase) -> Node:
        """f(x), f′(x) or f″(x). The symbol has only the scripts that are no part of its name."""
        primes = [script for script in symbol.above if script.text == "'"]
        is_derivable = isinstance(function, Node) and len(primes) <= 2
        if symbol.below or len(primes) < len(symbol.above) or (primes and not is_derivable):
            raise symbol.phrase.error(
                "This script has no meaning on a function. Declare the whole name."
            )
        arguments = self.arguments(bracket)
        if not primes or not isinstance(function, Node):
            return _called(function, arguments, symbol)
        op, is_subgradient = "hessian" if primes[1:] else "grad", class_of(function) == "convex"
        return notations.derivative(op, function, arguments, is_subgradient=is_subgradient)

    def _entry_in_bracket(self, value: Node, later: Sequence[Phrase]) -> Node:
        if not later[0].source.is_latex:
            return self._at(value, later)
        picked = entries.picked(self, value, self.arguments(later[0]))
        return self.after_call(picked, later[0], later[1:])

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
        if holes[1:] or (holes and isinstance(value, Node) and value.sort not in INDEXED):
            raise symbol.phrase.error("In names=, a name with # needs a sequence or a function.")
        if not isinstance(value, Node) or value.sort not in INDEXED:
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
        if positions[0].text in {"+", "-"}:
            raise positions[0].token.error("For a positive part write (x)_+ or \\max(x, 0).")
        places = entries.places_in(self, value, positions)
        with pointing_at(positions[0].token):
            return entries.picked(self, value, places)

    def position(self, place: Node, length: Node) -> Node:
        return entries.position(self, place, length)

    def norm(self, value: Node, kind: Sequence[Script], fence: Phrase) -> Node:
        return norms.read(self, value, kind, fence)

    def set_of(self, region: Phrase) -> Node | None:
        return memberships.set_of(self, region)

    def sizes_in(self, space: Phrase) -> list[Node]:
        """The n and d of a space of matrices."""
        own = replace(space.source, is_formula=True)
        return [self.value_in(replace(own, text=size)) for size in sets.sizes_of(space)]

    def membership(self, point: Phrase, region: Phrase) -> list[Node] | None:
        with pointing_at(point.through(region)):
            return memberships.read(self, point, region)


def _holds_positions(bracket: Phrase) -> bool:
    """u[i] or A[i, j]. In LaTeX, A[u − v] is a product."""
    if not is_bracket(bracket, "["):
        return False
    if not bracket.source.is_latex:
        return not bracket.spaced
    items = listed(bracket_of(bracket))
    return bool(items[1:]) or items[0].kind in {"NAME", "NUMBER"}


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
    # Only a vector has no powers, and only for a number is a raised T no transpose.
    if (
        not below
        and is_power
        and len(sequence.shape) != 1
        and (sequence.shape or upper[0].text != "T")
    ):
        raise symbol.phrase.error(
            'This may be a term or a power. For a term, give names={"a^#": a}.'
        )
    return next(iter([*below, *upper]), None)
